//! The three chapters, against SciPy quadrature and kernels on dense grids, from `tests/reference/values.py`.

use std::f64::consts::PI;

use mhreport::internals::analysis::{Analysis, RunAnalysis};
use mhreport::internals::math::{exp, ln};

use super::{assert_covers, assert_near, assert_withheld, read};

fn chapter(text: &str) -> Analysis {
    Analysis::new(read("chapter", text), &|_| {}).unwrap()
}

/// The times are known to 0.2%, and the burn-in to 0.1%.
#[track_caller]
fn assert_run(run: &RunAnalysis, acceptance_rate: f64, iat_bulk: f64, burn_in: Option<f64>) {
    assert_near(&run.kernel.acceptance_rate, acceptance_rate, 1e-6, 5e-5);
    assert_near(&run.kernel.iat_bulk, iat_bulk, 0.002 * iat_bulk, 0.005 * iat_bulk);
    if let Some(steps) = burn_in {
        assert_near(&run.burn_in_curve.clone().unwrap().steps, steps, 0.001 * steps, 1.0 + 0.01 * steps);
    }
}

#[test]
fn bimodal() {
    let analysis = chapter(include_str!("../../../cases/bimodal.toml"));
    for name in ["general", "metropolis", "independent_formula"] {
        let run = analysis.run(name).unwrap();
        assert_run(run, 0.291256, 7.559, Some(21.0));
        assert_near(&run.kernel.autocorrelation_1, 0.782504, 1e-6, 1e-4);
        assert_covers(&run.kernel.tv_to_target, 0.0, 0.0);
    }
    assert_run(analysis.run("independent_sampler").unwrap(), 0.250232, 7.419, Some(24.0));
    let law = analysis.runs[0].kernel.law.clone().unwrap();
    assert_covers(&law.mean, 7.0, 1e-8);
    assert_covers(&law.sd, 23.5_f64.sqrt(), 1e-8);
    assert!((law.log_normaliser - ln(5.0 * PI) / 2.0).abs() < 1e-10);
}

#[test]
fn step_size() {
    let analysis = chapter(include_str!("../../../cases/step_size.toml"));
    let expected = [
        (0.987058, 12_240.0, None),
        (0.961239, 1_406.0, None),
        (0.873114, 142.0, Some(229.0)),
        (0.662841, 22.0, Some(37.0)),
        (0.324541, 8.17, Some(11.0)),
        (0.123364, 16.16, Some(33.0)),
        (0.037964, 52.75, Some(103.0)),
    ];
    let sweep = &analysis.sweeps[0];
    assert_eq!(sweep.sweep.runs.len(), expected.len());
    for (run, (acceptance_rate, iat_bulk, burn_in)) in analysis.runs[sweep.sweep.runs.clone()].iter().zip(expected) {
        assert_run(run, acceptance_rate, iat_bulk, burn_in);
        assert_withheld(&run.kernel.iat, "infinite");
    }
    assert!((18_500..19_500).contains(&analysis.runs[sweep.sweep.runs.start].burn_in));

    let best = sweep.best.clone().unwrap();
    assert_near(&Ok(best.value), 0.9537, 5e-4, 0.005);
    assert_near(&Ok(best.acceptance_rate), 0.3366, 2e-4, 0.002);
    assert!(sweep.curve.windows(2).all(|pair| pair[0].acceptance_rate > pair[1].acceptance_rate));

    let law = analysis.runs[0].kernel.law.clone().unwrap();
    assert_covers(&law.mean, PI.sqrt() / 2.0, 1e-7);
    assert_covers(&law.sd, (1.0 - PI / 4.0).sqrt(), 1e-7);
    assert!((law.log_normaliser - ln(0.5)).abs() < 1e-9);
    for theta in [0.3, 1.0, 7.0] {
        let inverse = 1.0 / (theta * theta);
        assert!((law.cdf(theta) - (1.0 + inverse) * exp(-inverse)).abs() < 1e-9);
    }
}

#[test]
fn asymmetric() {
    let analysis = chapter(include_str!("../../../cases/asymmetric.toml"));
    let (correct, wrong) = (analysis.run("correct").unwrap(), analysis.run("wrong").unwrap());
    assert_run(correct, 0.408715, 7.251, Some(12.0));
    assert_near(&correct.kernel.autocorrelation_1, 0.701645, 1e-6, 1e-4);
    let target = correct.kernel.law.clone().unwrap();
    assert_covers(&target.mean, (8.0 / PI).sqrt(), 1e-8);
    assert_covers(&target.sd, (3.0 - 8.0 / PI).sqrt(), 1e-8);
    assert!((target.log_normaliser - ln(PI / 2.0) / 2.0).abs() < 1e-10);

    assert_run(wrong, 0.496855, 12.81, Some(21.0));
    assert_near(&wrong.kernel.autocorrelation_1, 0.732715, 1e-6, 5e-4);
    assert_near(&wrong.kernel.tv_to_target, 0.333446, 1e-6, 1e-4);
    let law = wrong.kernel.law.clone().unwrap();
    for (moment, truth) in [(&law.mean, 1.036165), (&law.sd, 0.644226)] {
        assert_near(moment, truth, 1e-6, 2e-4);
        assert!((moment.clone().unwrap().value - truth).abs() < 1e-4 * 0.644226);
    }
}
