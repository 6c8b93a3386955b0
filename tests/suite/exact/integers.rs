//! Chains on whole numbers.

use std::assert_matches;

use std::f64::consts::PI;

use mhreport::internals::exact::LongRun;
use mhreport::internals::math::{exp, ln};

use super::{LINE, POSITIVE, UNIT, assert_covers, assert_withheld, on_integers};

const STEP: &str = "choice([x - 1, x + 1])";
const POISSON: &str = "pdf(poisson(4), x)";
const ZETA_3: f64 = 1.202_056_903_159_594_2;

#[test]
fn a_step_on_one_mode_is_rejected_as_often_as_the_mode_occurs() {
    for (sketch, mode) in [
        (on_integers(POISSON, POSITIVE, STEP), exp(-4.0) * 256.0 / 24.0),
        (on_integers("0.5^x", POSITIVE, STEP), 0.5),
        (on_integers("pdf(binomial(4, 0.5), x)", LINE, STEP), 0.375),
        (on_integers("x^-3", "[1, inf]", STEP), 1.0 / ZETA_3),
    ] {
        assert_covers(&sketch.kernel().acceptance_rate, 1.0 - mode, 5e-6);
    }
    let islands = on_integers("x", "[1, 10]", "choice([x % 10 + 1, (x - 2) % 10 + 1])");
    assert_covers(&islands.kernel().acceptance_rate, 46.0 / 55.0, 1e-11);
}

#[test]
fn two_states_have_the_textbook_time_and_burn_in() {
    // The chain leaves 0 with chance 1/2 and 1 with chance 1/6, so its second eigenvalue is 1/3.
    let sketch = on_integers("1 + 2 * x", UNIT, STEP).start("0");
    assert_covers(&sketch.kernel().iat, 2.0, 1e-10);
    assert_covers(&sketch.kernel().autocorrelation_1, 1.0 / 3.0, 1e-10);
    assert_covers(&sketch.burn_in().unwrap().steps, 4.0, 0.0);
}

#[test]
fn heavy_and_wide_targets_are_summed() {
    let law = |density, support| on_integers(density, support, STEP).target().unwrap().marginals.unwrap().remove(0);
    assert_covers(&law("x^-3", "[1, inf]").mean, PI * PI / 6.0 / ZETA_3, 1e-6);
    assert_withheld(&law("x^-3", "[1, inf]").sd, "too heavy");
    assert_withheld(&law("x^-2", "[1, inf]").mean, "too heavy");
    assert!((law("x^-2", "[1, inf]").log_normaliser - ln(PI * PI / 6.0)).abs() < 1e-8);
    assert_covers(&law("1", "[1, 1e6]").mean, 500_000.5, 1e-3);
    assert_withheld(&on_integers("1", "[1, 1e6]", STEP).kernel().acceptance_rate, "at most 1000 states");
    let error = on_integers("1 / x", "[1, inf]", STEP).target().unwrap_err();
    assert!(error.summary().contains("does not integrate"));
}

#[test]
fn a_fault_in_the_density_is_placed_at_a_whole_number() {
    let message = on_integers("0.5^x / x", POSITIVE, STEP).target().unwrap_err().summary();
    assert!(message.contains("infinite at x = 0;"), "{message}");
}

#[test]
fn an_uncorrected_bias_tilts_the_law() {
    let biased =
        |density| on_integers(density, POSITIVE, "choice([x - 1, x + 1], weights = [1, 2])").rule("metropolis");
    let law = biased(POISSON).kernel().law.unwrap();
    assert_covers(&law.mean, 8.0, 1e-9);
    assert_covers(&law.sd, 8_f64.sqrt(), 1e-9);
    let drifting = biased("0.7^x").kernel();
    assert_matches!(drifting.long_run, LongRun::Wrong(_));
    assert_withheld(&drifting.acceptance_rate, "no long-run law");
}

#[test]
fn states_that_cannot_be_reached_are_a_barrier() {
    let long_run = |density, proposal| on_integers(density, POSITIVE, proposal).start("2").kernel().long_run;
    assert_eq!(long_run(POISSON, "choice([x - 2, x + 2])"), LongRun::Barrier(4.0, 3.0));
    assert_eq!(long_run(POISSON, "poisson(x)"), LongRun::Barrier(4.0, 0.0));
    assert_eq!(long_run(POISSON, "choice([x - 21, x - 20, x + 20, x + 21])"), LongRun::Target);
    assert_eq!(long_run("(x % 2 == 0) * pdf(poisson(4), x)", "choice([x - 2, x + 2])"), LongRun::Target);
}

#[test]
fn a_periodic_chain_keeps_the_target_and_never_forgets_its_start() {
    let even_ring = on_integers("1", "[0, 5]", "choice([(x + 1) % 6, (x - 1) % 6])");
    assert_withheld(&even_ring.burn_in(), "period 2");
    assert_eq!(on_integers("1", "[0, 4]", "choice([(x + 1) % 5, (x - 1) % 5])").kernel().period, 1);
    let rotation = on_integers("1", "[0, 4]", "choice([(x + 1) % 5])").rule("metropolis").kernel();
    assert_eq!((rotation.long_run, rotation.period), (LongRun::Target, 5));
}
