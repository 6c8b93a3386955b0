//! Seeded random mixtures and samplers, right and wrong, against long simulations.

use mhreport::diagnostics::ks_distance;
use mhreport::internals::math::{Stream, exp, ln};

use super::{LINE, POSITIVE, Sketch, sampler};

fn random_sampler(seed: u64) -> Sketch {
    let mut stream = Stream::new(seed, "", "random sampler", 0);
    let mut between = |low: f64, high: f64| low * exp(stream.uniform() * ln(high / low));
    let is_positive = seed.is_multiple_of(2);
    let parts = (0..=seed % 3).map(|_| {
        let (place, width) = (between(0.5, 5.0), between(0.5, 2.0));
        let laws = [
            format!("normal({place}, sd = {width})"),
            format!("laplace({place}, {width})"),
            if is_positive {
                format!("gamma(1 + {place}, scale = {width})")
            } else {
                format!("normal(-{place}, sd = {width})")
            },
        ];
        format!("{} * pdf({}, x)", between(0.2, 1.0), laws[between(1.0, 4.0) as usize - 1])
    });
    let (density, step) = (Vec::from_iter(parts).join(" + "), between(1.5, 8.0));
    let proposal = match seed % 5 {
        0 => format!("uniform(x - {step}, x + {step})"),
        1 => format!("cauchy(x, {step})"),
        2 => format!("student_t(3, 1, 2 + {step})"),
        3 if is_positive => format!("truncated(normal(x, sd = {step}), 0, inf)"),
        3 => format!("normal(0.7 * x, sd = 2 + {step})"),
        _ => format!("laplace(x, {step} * (1.5 + tanh(x)))"),
    };
    let rule =
        ["hastings", "metropolis", "p_new * q_back / (p_new * q_back + p_old * q_forward)"][seed as usize / 5 % 3];
    sampler(&density, if is_positive { POSITIVE } else { LINE }, &proposal).rule(rule).steps(150_000)
}

#[test]
fn long_runs_agree_with_their_kernels() {
    for seed in 0..30 {
        let sketch = random_sampler(seed);
        println!("{sketch:?}");
        let run = sketch.analysis().runs.remove(0);
        let (kernel, summary, draws) = (&run.kernel, &run.quantities[0].summary, run.draw_count() as f64);
        let rate = kernel.acceptance_rate.clone().unwrap().value;
        assert!((run.acceptance_rate - rate).abs() < 4.0 * run.mcse_acceptance_rate.clone().unwrap());

        let law = kernel.law.clone().unwrap();
        let standard_error = law.sd.clone().unwrap().value * (kernel.iat.clone().unwrap().value / draws).sqrt();
        assert!((summary.mean - law.mean.clone().unwrap().value).abs() < 4.0 * standard_error);
        let size = draws / kernel.iat_bulk.clone().unwrap().value;
        assert!(ks_distance(&summary.sorted, false, |x| law.cdf(x)) * size.sqrt() < 2.25);
        // An estimated size has a relative error of about 3 / √size.
        assert!(ln(summary.ess_bulk.clone().unwrap() / size).abs() < 12.0 / size.sqrt());
    }
}
