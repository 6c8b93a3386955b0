//! Counts each verdict over many seeds: `cargo run --release --example calibration [SEEDS]`.

use mhreport::error::Result;
use mhreport::files::Inputs;
use mhreport::internals::analysis::Analysis;
use mhreport::internals::case::{Case, Verdict};
use rayon::prelude::*;

const CASES: [(&str, &str); 9] = [
    ("bimodal", include_str!("../cases/bimodal.toml")),
    ("step_size", include_str!("../cases/step_size.toml")),
    ("asymmetric", include_str!("../cases/asymmetric.toml")),
    (
        "far_mode",
        r#"target = { density = "exp(-x^2 / 2) + 0.05 * exp(-(x - 30)^2 / 2)", support = { x = [-inf, inf] } }
        run = [
            { name = "stuck", proposal = "normal(x, sd = 2)", start = 0, steps = 20_000 },
            { name = "jumping", proposal = "normal(x, sd = 20)", start = 0, steps = 20_000 },
        ]"#,
    ),
    (
        "cauchy",
        r#"target = { density = "1 / (1 + x^2)", support = { x = [-inf, inf] } }
        run = [
            { name = "light_tails", proposal = "normal(0, sd = 1)", start = 0, steps = 20_000 },
            { name = "heavy_tails", proposal = "student_t(0.5)", start = 0, steps = 20_000 },
        ]"#,
    ),
    (
        "poisson",
        r#"target = { density = "pdf(poisson(4), k)", support = { k = [0, inf] }, integer = ["k"] }
        run = [{ name = "walk", proposal = "choice([k - 1, k + 1])", start = 4, steps = 10_000 }]"#,
    ),
    (
        "two_variables",
        r#"[target]
        density = "a^2 * exp(-a) * pdf(normal(a, sd = 1.5), b)"
        support = { a = [0, inf], b = [-inf, inf] }
        [[run]]
        name = "step"
        proposal = { a = "normal(a, sd = step)", b = "normal(b, sd = step)" }
        start = { a = 3, b = 3 }
        steps = 20_000
        sweep = { step = [0.1, 0.3, 1, 3] }
        [[run]]
        name = "no_jacobian"
        proposal = { a = "lognormal(log(a), 0.7)", b = "normal(b, sd = 3)" }
        acceptance = "metropolis"
        start = { a = 3, b = 3 }
        steps = 20_000"#,
    ),
    (
        "two_variables_far_mode",
        r#"[target]
        density = "exp(-(a^2 + b^2) / 2) + 0.05 * exp(-((a - 30)^2 + b^2) / 2)"
        support = { a = [-inf, inf], b = [-inf, inf] }
        [[run]]
        name = "stuck"
        proposal = { a = "normal(a, sd = 1.7)", b = "normal(b, sd = 1.7)" }
        start = { a = 0, b = 0 }
        steps = 20_000"#,
    ),
    (
        "ten_variables",
        r#"target = { density = "prod(x^2 * exp(-x))", support = { x = [0, inf] }, size = { x = 10 } }
        run = [
            { name = "tuned", proposal = "lognormal(log(x), 0.45)", start = 3, steps = 20_000 },
            { name = "short_step", proposal = "lognormal(log(x), 0.05)", start = 3, steps = 20_000 },
            { name = "no_jacobian", proposal = "lognormal(log(x), 0.45)", acceptance = "metropolis", start = 3, steps = 20_000 },
        ]"#,
    ),
];

/// Prints a row for each run: the effective sample size, predicted or else the median estimate, and the counts.
fn calibrate(name: &str, text: &str, seeds: u64) -> Result<()> {
    let inputs = Inputs { files: [(format!("cases/{name}.toml"), text.into())].into() };
    let first = Analysis::new(Case::read(&inputs, name)?, &|_| {})?;
    let outcomes = |seed: u64| -> Result<Vec<(Verdict, f64)>> {
        let runs = first.reseeded(seed)?.runs.into_iter();
        Ok(runs.map(|run| (run.verdict, run.quantities[0].summary.ess_bulk.clone().unwrap_or(0.0))).collect())
    };
    let by_seed: Vec<_> = (1..=seeds).into_par_iter().map(outcomes).collect::<Result<_>>()?;
    for (position, run) in first.runs.iter().enumerate() {
        let (verdicts, mut sizes): (Vec<Verdict>, Vec<f64>) = by_seed.iter().map(|runs| runs[position]).unzip();
        sizes.sort_by(f64::total_cmp);
        let size = run.exact_effective_size().unwrap_or(sizes[sizes.len() / 2]);
        let counts = Verdict::ALL.map(|verdict| verdicts.iter().filter(|&&found| found == verdict).count().to_string());
        let label =
            run.run.parameter.as_ref().map_or(run.run.name.clone(), |(name, value)| format!("{name} = {value}"));
        println!("| {name} | {label} | {size:.0} | {} |", counts.join(" | "));
    }
    Ok(())
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let seeds = std::env::args().nth(1).map_or(Ok(500), |text| text.parse::<std::num::NonZeroU64>().map(u64::from))?;
    println!("| case | run | size | {} |", Verdict::ALL.map(Verdict::name).join(" | "));
    println!("|{}", " --- |".repeat(3 + Verdict::ALL.len()));
    for (name, text) in CASES {
        calibrate(name, text, seeds).map_err(|error| error.summary())?;
    }
    Ok(())
}
