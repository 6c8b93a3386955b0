//! Nanoseconds per step of one chain on one core, from a case's text to its stored states.
//! `likelihoods.py` has the last two cases as hand-written loops. Names as arguments choose cases.

use std::time::Instant;

use mhreport::files::Inputs;
use mhreport::internals::analysis::sample;
use mhreport::internals::case::Case;
use mhreport::internals::math::{logistic, logit};

const REPEATS: usize = 5;

const LOGISTIC: &str = r#"data = "data.csv"
[target]
log_density = "sum(logpdf(binomial(1, logistic(a + b * dose)), died)) - (a^2 + b^2) / 200"
support = { a = [-inf, inf], b = [-inf, inf] }
[[run]]
name = "walk"
proposal = { a = "normal(a, sd = 0.12)", b = "normal(b, sd = 0.12)" }
start = { a = 0, b = 1 }
steps = 2
"#;

const MIXTURE: &str = r#"data = "data.csv"
[target]
density = "prod(w * pdf(normal(m1, sd = 1), y) + (1 - w) * pdf(normal(m2, sd = 1), y))"
support = { w = [0, 1], m1 = [-inf, inf], m2 = [-inf, inf] }
[[run]]
name = "walk"
proposal = { w = "normal(w, sd = 0.02)", m1 = "normal(m1, sd = 0.06)", m2 = "normal(m2, sd = 0.06)" }
start = { w = 0.3, m1 = 0, m2 = 4 }
steps = 2
"#;

/// 1,000 rows from a fixed sequence, which Python can repeat.
fn data() -> String {
    let rows = (1..=1_000).map(|row| {
        let [u, v] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2].map(|stride| f64::from(row) * stride % 1.0);
        let dose = 4.0 * u - 2.0;
        let y = 0.55 * logit(u) + if v < 0.3 { 0.0 } else { 4.0 };
        format!("{dose},{},{y}\n", v < logistic(0.5 + dose))
    });
    rows.fold("dose,died,y\n".into(), |text, row| text + &row)
}

fn main() -> mhreport::error::Result<()> {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, text, run, steps) in [
        ("bimodal", include_str!("../cases/bimodal.toml"), "general", 10_000_000),
        ("step_size", include_str!("../cases/step_size.toml"), "main", 10_000_000),
        ("asymmetric", include_str!("../cases/asymmetric.toml"), "correct", 10_000_000),
        ("logistic", LOGISTIC, "walk", 50_000),
        ("mixture", MIXTURE, "walk", 50_000),
    ] {
        if !chosen.is_empty() && !chosen.iter().any(|choice| choice == name) {
            continue;
        }
        let files = [(format!("cases/{name}.toml"), text.into()), ("cases/data.csv".into(), data().into_bytes())];
        let case = Case::read(&Inputs { files: files.into() }, name)?;
        let mut run = case.runs[case.run_position(run)?].clone();
        run.steps = steps;
        let mut seconds = [0.0; REPEATS];
        for time in &mut seconds {
            let began = Instant::now();
            std::hint::black_box(sample(&case, &run, &|_| {})?);
            *time = began.elapsed().as_secs_f64();
        }
        seconds.sort_by(f64::total_cmp);
        println!("{name}\t{:.1}", seconds[REPEATS / 2] / steps as f64 * 1e9);
    }
    Ok(())
}
