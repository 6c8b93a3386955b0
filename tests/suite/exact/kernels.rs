//! Right samplers in one continuous variable.

use std::assert_matches;

use std::f64::consts::{E, PI};

use mhreport::internals::exact::LongRun;
use mhreport::internals::math::{self, Stream};

use super::{BELL, LINE, POSITIVE, UNIT, assert_covers, assert_near, assert_withheld, sampler, walk_acceptance};

#[test]
fn acceptance_holds_for_a_step_of_any_size() {
    for step in [1e-6, 1e-3, 0.2, 2.4, 1e3, 1e6] {
        let rate = walk_acceptance(step);
        assert_covers(&sampler(BELL, LINE, &format!("normal(x, sd = {step})")).kernel().acceptance_rate, rate, 5e-5);
        let far = sampler("exp(-(x - 1e6)^2 / 2e-6)", LINE, &format!("normal(x, sd = {step} / 1e3)"));
        if step > 1e-6 {
            assert_covers(&far.rule("metropolis").kernel().acceptance_rate, rate, 5e-5);
        }
    }
}

#[test]
fn acceptance_meets_closed_forms() {
    let exponential_walk = 2.0 * E.sqrt() * math::exp(math::normal_tails(1.0).upper);
    for (sketch, rate) in [
        (sampler("1", UNIT, "uniform(x - 0.5, x + 0.5)"), 0.75),
        (sampler("exp(-x)", POSITIVE, "normal(x, sd = 1)").start("0"), exponential_walk),
        (sampler("exp(-x)", POSITIVE, "exponential(rate = 0.5)"), 2.0 / 3.0),
        (sampler("pdf(beta(0.5, 0.5), x)", UNIT, "uniform(0, 1)"), 2.0 - 4.0 / PI),
        (sampler("pdf(lognormal(0, 3), x)", POSITIVE, "lognormal(log(x), 6)"), 0.5),
        (sampler("exp(-x^2 / 2) + exp(-(x - 100)^2 / 2)", LINE, "normal(x, sd = 0.5)"), walk_acceptance(0.5)),
        (sampler(BELL, LINE, "normal(x, sd = 1)").rule("0.5 * min(1, p_new / p_old)"), walk_acceptance(1.0) / 2.0),
        (sampler(BELL, LINE, "normal(x, sd = 1)").rule("p_new"), 1.0 / 3_f64.sqrt()),
    ] {
        println!("{sketch:?}");
        let kernel = sketch.kernel();
        assert_eq!(kernel.long_run, LongRun::Target);
        assert_covers(&kernel.acceptance_rate, rate, 1e-4);
    }
}

#[test]
fn acceptance_meets_independent_quadrature() {
    for (sketch, rate) in [
        (sampler(BELL, LINE, "uniform(x - 10, x + 10)"), 0.159577),
        (sampler(BELL, LINE, "normal(x + 1.125 * grad(x), sd = 1.5)"), 0.745848),
        (sampler("x * exp(-x^2 / 32)", POSITIVE, "chi_squared(x)"), 0.594932),
        (sampler("x * exp(-x)", POSITIVE, "truncated(normal(x, sd = 1), 0, inf)"), 0.805968),
        (sampler("pdf(student_t(4), x)", LINE, "normal(x, sd = 16)"), 0.098077),
    ] {
        assert_near(&sketch.kernel().acceptance_rate, rate, 5e-7, 5e-5);
    }
}

#[test]
fn an_autoregression_has_geometric_autocorrelations() {
    for rho in [-0.9, 0.0, 0.9] {
        let kernel = sampler(BELL, LINE, &format!("normal({rho} * x, variance = 1 - ({rho})^2)")).kernel();
        for time in [&kernel.iat, &kernel.iat_bulk] {
            assert_covers(time, (1.0 + rho) / (1.0 - rho), 1e-3);
        }
        assert_covers(&kernel.autocorrelation_1, rho, 1e-4);
        for (lag, found) in kernel.autocorrelations(20).unwrap().into_iter().enumerate() {
            assert!((found - math::pow(rho, lag as f64)).abs() < 1e-5);
        }
    }
}

#[test]
fn barkers_rule_keeps_the_target_but_mixes_more_slowly() {
    let walk = sampler(BELL, LINE, "normal(x, sd = 2)");
    let (usual, barker) = (walk.kernel(), walk.rule("p_new / (p_new + p_old)").kernel());
    assert_eq!(barker.long_run, LongRun::Target);
    // Barker's probability lies between Metropolis's and half of it, which bounds the time both ways.
    let (usual, barker) = (usual.iat.unwrap().value, barker.iat.unwrap().value);
    assert!(usual < barker && barker < 2.0 * usual + 1.0);
}

#[test]
fn an_infinite_time_is_withheld() {
    for sketch in [
        sampler("pdf(beta(0.5, 0.5), x)", UNIT, "normal(x, sd = 0.3)"),
        sampler("pdf(student_t(2), x)", LINE, "normal(x, sd = 2)"),
        sampler("exp(-x)", POSITIVE, "exponential(rate = 3)"),
    ] {
        assert_withheld(&sketch.kernel().iat_bulk, "infinite");
    }
    let far_mode = sampler("exp(-x^2 / 2) + exp(-(x - 100)^2 / 2)", LINE, "normal(x, sd = 0.5)");
    assert_withheld(&far_mode.kernel().iat_bulk, "too slowly");
    assert_withheld(&far_mode.burn_in().unwrap().steps, "does not forget its start");
}

#[test]
fn what_no_mesh_resolves_is_withheld() {
    assert_withheld(&sampler("(sin(x) / x)^2", LINE, "normal(x, sd = 3)").kernel().acceptance_rate, "did not settle");
    let vague = sampler("pdf(gamma(0.001, rate = 0.001), x)", POSITIVE, "normal(x, sd = 1)");
    assert_withheld(&vague.kernel().acceptance_rate, "cannot cover");
}

#[test]
fn a_barrier_is_found_only_where_there_is_one() {
    let over_gap = |proposal: &str| sampler("x < 1 or x > 2", "[0, 3]", proposal).kernel().long_run;
    assert_matches!(over_gap("uniform(x - 0.5, x + 0.5)"), LongRun::Barrier(from, to) if (from < 1.0) != (to < 1.0));
    assert_eq!(over_gap("uniform(x - 1.05, x + 1.05)"), LongRun::Target);
    assert_eq!(over_gap("normal(x, sd = 0.05)"), LongRun::Target);
    for proposal in ["uniform(-1, 1)", "exponential(rate = 1)", "uniform(x, x + 1)"] {
        assert_matches!(sampler(BELL, LINE, proposal).kernel().long_run, LongRun::Barrier(..), "{proposal}");
    }
}

#[test]
fn jumps_and_gaps_are_resolved() {
    // On level pieces a move is accepted with the ratio of their heights, so the rate is a sum of areas.
    for (density, half_width, rate) in
        [("x < 1 or x > 2", 1.5, 0.375), ("if(x < 1 or x > 2, 1, 1e-30)", 0.5, 0.75), ("1 + (x > 1)", 0.5, 0.9)]
    {
        let kernel = sampler(density, "[0, 3]", &format!("uniform(x - {half_width}, x + {half_width})")).kernel();
        assert_covers(&kernel.acceptance_rate, rate, 1e-4);
    }
}

#[test]
fn burn_in_meets_known_values() {
    assert_covers(&sampler(BELL, LINE, "normal(0, sd = 1)").burn_in().unwrap().steps, 1.0, 0.0);
    // Candidates are almost never accepted, so the chance of still being at the start decays as e^(-t / 1000).
    assert_covers(&sampler(BELL, LINE, "normal(x, sd = 1000)").start("0").burn_in().unwrap().steps, 4603.0, 25.0);
    // The mean after t steps is 5 × 0.9ᵗ, and a small shift gives a distance of shift / √(2π).
    let autoregression = sampler(BELL, LINE, "normal(0.9 * x, variance = 0.19)").start("5");
    assert_covers(&autoregression.burn_in().unwrap().steps, 51.0, 1.0);
}

#[test]
fn burn_in_from_far_away_is_late_by_what_the_cells_explain() {
    let steps = sampler(BELL, LINE, "normal(x, sd = 1)").start("1000").burn_in().unwrap().steps;
    // Far out, a step gains 0.399 with sd 0.584, so 99% of chains have arrived after about 2,680.
    let truth = 2680.0;
    // The finite chain instead hops over 144 cells, each with probability 0.399 × 144 / 1000 a step. That time is
    // negative binomial, with the same mean and a 99% point of about 3,000. Crossing one more cell takes 17 steps.
    let value = steps.clone().unwrap().value;
    assert!((truth..=3000.0 + 17.0).contains(&value), "{value}");
    // With 72 cells the 99% point is about 230 later, and the error is 2.5 times that gap plus 0.2% of the value.
    assert_covers(&steps, truth, 600.0);
}

#[test]
fn a_likelihood_over_many_rows_gives_the_conjugate_answers() {
    let mut stream = Stream::new(1, "", "rows", 0);
    let rows: Vec<f64> = (0..2_500).map(|_| 3.0 + stream.normal()).collect();
    // `abs` keeps the compiler from reducing the rows to their sums.
    let likelihood = "prod(exp(-abs(x - y)^2 / 2))";
    let sketch = sampler(likelihood, LINE, "normal(x, sd = 0.04)").array("y", &rows);
    assert!(sketch.case().runs[0].model.target.cost() > rows.len());
    let negated_sum = sampler("exp(-sum(abs(x - y)))", LINE, "normal(x, sd = 0.04)").array("y", &rows);
    assert!(negated_sum.case().runs[0].model.only_update().unwrap().flows_cost() < 50);
    let kernel = sketch.kernel();
    assert_covers(&kernel.acceptance_rate, 0.5, 5e-5);
    let law = kernel.law.unwrap();
    assert_covers(&law.mean, math::sum(&rows) / 2_500.0, 1e-7);
    assert_covers(&law.sd, 0.02, 1e-7);
}
