//! Quadrature of targets in one continuous variable.

use std::f64::consts::{E, PI};

use mhreport::internals::math::{exp, ln};

use super::{LINE, POSITIVE, Sketch, UNIT, assert_covers, assert_withheld, sampler};

fn walk(density: &str, support: &str) -> Sketch {
    sampler(density, support, "normal(x, sd = 1)")
}

#[test]
fn moments_hold_within_their_errors() {
    for (sketch, mean, sd) in [
        (walk("exp(-(x - 1e6)^2 / 2e-6)", LINE), 1e6, 1e-3),
        (walk("exp(-(x - 1e6)^2 / 2e-6)", POSITIVE), 1e6, 1e-3),
        (walk("exp(-(x / 1e30)^2 / 2)", LINE), 0.0, 1e30),
        (walk("exp(-(x / 1e-30)^2 / 2)", LINE), 0.0, 1e-30),
        (walk("exp(-x^2 / 2)", "[-1e9, 1e9]"), 0.0, 1.0),
        (walk("pdf(student_t(3), x)", LINE), 0.0, 3_f64.sqrt()),
        (walk("pdf(student_t(2.5), x)", LINE), 0.0, 5_f64.sqrt()),
        (walk("pdf(lognormal(0, 3), x)", POSITIVE), exp(4.5), ((exp(9.0) - 1.0) * exp(9.0)).sqrt()),
        (walk("pdf(gamma(0.001, rate = 0.001), x)", POSITIVE), 1.0, 1000_f64.sqrt()),
        (walk("pdf(beta(0.5, 0.5), x)", UNIT), 0.5, 0.125_f64.sqrt()),
        (walk("exp(-abs(x)) / sqrt(abs(x))", LINE), 0.0, 0.75_f64.sqrt()),
        (walk("exp(if(x > 0, -x, -1e10))", LINE), 1.0, 1.0),
        (walk("max(0, 1 - abs(x))", LINE), 0.0, 1.0 / 6_f64.sqrt()),
        (walk("if(x > 2 and x < 3, 1, 0)", LINE).start("2.5"), 2.5, 1.0 / 12_f64.sqrt()),
        (walk("x < 1 or x > 2", "[0, 3]"), 1.5, (13.0_f64 / 12.0).sqrt()),
        (walk("exp(x) / (1 + exp(x))^2", LINE), 0.0, PI / 3_f64.sqrt()),
        (walk("exp(-x^2 / 2) + exp(-(x - 1e4)^2 / 2)", LINE), 5e3, (25e6_f64 + 1.0).sqrt()),
        (walk("pdf(normal(0, sd = 1), x) + pdf(normal(37.3, sd = 0.001), x)", LINE), 18.65, 348.322_500_5_f64.sqrt()),
    ] {
        println!("{sketch:?}");
        let law = sketch.target().unwrap().marginals.unwrap().remove(0);
        assert_covers(&law.mean, mean, 1e-6 * sd);
        assert_covers(&law.sd, sd, 1e-6 * sd);
    }
}

#[test]
fn normalisers_hold_within_their_errors() {
    for (sketch, mass) in [
        (walk("1 / (1 + x^2)", LINE), PI),
        (walk("x^-1.1", "[1, inf]").start("2"), 10.0),
        (walk("x^3 / (exp(x) - 1)", POSITIVE), PI * PI * PI * PI / 15.0),
        (walk("(sin(x) / x)^2", LINE), PI),
        (walk("floor(x) + 1", "[0, 50]"), 1275.0),
        (walk("pdf(beta(0.1, 0.1), x)", UNIT), 1.0),
        (walk("exp(-x)", "[1, inf]").start("1"), 1.0 / E),
    ] {
        let law = sketch.target().unwrap().marginals.unwrap().remove(0);
        assert!((law.log_normaliser - ln(mass)).abs() <= law.error + 1e-12, "{sketch:?}");
    }
}

#[test]
fn a_moment_that_does_not_exist_is_withheld() {
    let law = |density: &str| walk(density, LINE).target().unwrap().marginals.unwrap().remove(0);
    assert_withheld(&law("1 / (1 + x^2)").mean, "too heavy for a mean");
    assert_withheld(&law("pdf(student_t(2), x)").sd, "too heavy for a variance");
    assert_covers(&law("pdf(student_t(2), x)").mean, 0.0, 1e-6);
}

#[test]
fn an_improper_target_is_an_error_that_says_where() {
    for (density, support, place) in [
        ("1", POSITIVE, "∞"),
        ("1 / x", UNIT, "0"),
        ("exp(x^2 / 2)", POSITIVE, "∞"),
        ("exp(x)", POSITIVE, "∞"),
        ("exp(-x)", LINE, "−∞"),
        ("logistic(x)", LINE, "∞"),
        ("2 + sin(x)", POSITIVE, "∞"),
        ("exp(-x^2) + 1e-10", POSITIVE, "∞"),
        ("exp(-x^2 + 0.01 * x^3)", LINE, "∞"),
        ("exp(-x^2) / abs(x)", LINE, "0"),
        ("exp(-x^2) / (x - 1)^2", LINE, "1"),
    ] {
        let message = walk(density, support).target().unwrap_err().summary();
        assert!(
            message.contains(&format!("does not integrate: its mass keeps growing as x approaches {place};")),
            "{message}"
        );
    }
}

#[test]
fn a_proper_target_beyond_reach_is_not_refused() {
    for sketch in [
        walk("exp(-(x / 1e80)^2 / 2)", LINE),
        walk("1 / (x * log(x)^2)", "[2, inf]").start("3"),
        walk("1 / (x * log(x)^2)", "[0, 0.5]").start("0.3"),
    ] {
        assert_withheld(&sketch.target().unwrap().marginals, "could not resolve");
    }
}

#[test]
fn draws_show_a_mode_that_quadrature_missed() {
    let one_mode = walk("exp(-x^2 / 2)", LINE).target().unwrap();
    let two_modes = &walk("exp(-x^2 / 2) + exp(-(x - 700)^2)", LINE).case().runs[0].model;
    assert!(one_mode.misses(two_modes, &[&[0.0, 700.0]]));
    assert!(!one_mode.misses(two_modes, &[&[-3.0, 0.0, 2.0, 50.0]]));
}
