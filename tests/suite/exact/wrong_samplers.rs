//! Samplers in one continuous variable whose law is not the target.

use std::assert_matches;

use std::f64::consts::E;

use mhreport::internals::exact::LongRun;

use super::{BELL, LINE, POSITIVE, UNIT, assert_covers, assert_withheld, sampler, walk_acceptance};

#[test]
fn the_wrong_law_meets_closed_forms() {
    let uncorrected = |density, support, proposal| sampler(density, support, proposal).rule("metropolis");
    for (sketch, mean, variance) in [
        // A forgotten Jacobian divides the density by x, and a forgotten independent q multiplies it by q.
        (uncorrected("x^2 * exp(-x)", POSITIVE, "lognormal(log(x), 1)"), 2.0, 2.0),
        (uncorrected("x^2 * exp(-x)", POSITIVE, "lognormal(log(x), 0.01)"), 2.0, 2.0),
        (uncorrected("x^0.5 * exp(-x)", POSITIVE, "lognormal(log(x), 1)"), 0.5, 0.5),
        (uncorrected("x * exp(-x)", POSITIVE, "uniform(x / 2, 2 * x)"), 3.0, 3.0),
        (uncorrected("pdf(beta(3, 5), x)", UNIT, "logitnormal(logit(x), 1)"), 1.0 / 3.0, 2.0 / 63.0),
        (uncorrected(BELL, LINE, "normal(1, sd = 2)"), 0.2, 0.8),
        (uncorrected(BELL, LINE, "normal(5, sd = 1)"), 2.5, 0.5),
        (uncorrected(BELL, LINE, "normal(x + 0.5, sd = 1)"), 1.0, 1.0),
        (sampler(BELL, LINE, "normal(x + 0.05 * grad(x), variance = 0.1)").rule("1"), 0.0, 0.1 / 0.0975),
        (sampler(BELL, LINE, "student_t(5, 0.5 * x, 1)").rule("1"), 0.0, 20.0 / 9.0),
        (sampler(BELL, LINE, "normal(x, sd = 5)").rule("(p_new / p_old)^0.1"), 0.0, 10.0),
    ] {
        println!("{sketch:?}");
        let kernel = sketch.kernel();
        assert_matches!(kernel.long_run, LongRun::Wrong(_));
        let (law, sd) = (kernel.law.unwrap(), f64::sqrt(variance));
        assert_covers(&law.mean, mean, 1e-3 * sd);
        assert_covers(&law.sd, sd, 2e-3 * sd);
    }
}

#[test]
fn its_distance_and_acceptance_meet_closed_forms() {
    let jacobian = sampler("x^2 * exp(-x)", POSITIVE, "lognormal(log(x), 1)").rule("metropolis");
    assert_covers(&jacobian.kernel().tv_to_target, 2.0 / (E * E), 5e-5);
    let cooled = sampler(BELL, LINE, "normal(x, sd = 2)").rule("(p_new / p_old)^2");
    assert_covers(&cooled.kernel().acceptance_rate, walk_acceptance(8_f64.sqrt()), 5e-5);
}

#[test]
fn a_chain_with_no_law_in_reach_is_wrong_and_has_no_values() {
    for sketch in [
        sampler(BELL, LINE, "normal(x, sd = 1)").rule("1"),
        sampler(BELL, LINE, "normal(x, sd = 1)").rule("p_old / p_new"),
        sampler(BELL, LINE, "normal(x, sd = 1)").rule("p_new > p_old"),
        sampler("exp(-x)", POSITIVE, "lognormal(log(x), 1)").rule("metropolis"),
        sampler(BELL, LINE, "normal(20, sd = 1)").rule("metropolis"),
    ] {
        let kernel = sketch.kernel();
        assert_matches!(kernel.long_run, LongRun::Wrong(_), "{sketch:?}");
        assert_withheld(&kernel.acceptance_rate, "no long-run law was found");
    }
}
