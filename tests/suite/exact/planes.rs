//! Quadrature of targets in two variables.

use mhreport::internals::math::{self, Stream, exp};

use super::{LINE, POSITIVE, Sketch, UNIT, assert_covers, assert_near, assert_withheld, in_plane};

fn walk(density: &str, supports: [&str; 2]) -> Sketch {
    in_plane(density, supports, ["normal(a, sd = 1)", "normal(b, sd = 1)"])
}

#[track_caller]
fn assert_moments(sketch: &Sketch, means: [f64; 2], variances: [f64; 2], covariance: f64) {
    println!("{:.200}", format!("{sketch:?}"));
    let (target, sds) = (sketch.target().unwrap(), variances.map(f64::sqrt));
    for (axis, law) in target.marginals.unwrap().iter().enumerate() {
        assert_covers(&law.mean, means[axis], 2e-4 * sds[axis]);
        assert_covers(&law.sd, sds[axis], 2e-4 * sds[axis]);
    }
    assert_covers(&target.correlation.unwrap(), covariance / (sds[0] * sds[1]), 5e-4);
}

#[test]
fn ridges_bananas_and_funnels() {
    let plane = |density| walk(density, [LINE, LINE]);
    assert_moments(&plane("exp(-(a^2 - 1.998 * a * b + b^2) / (2 - 2 * 0.999^2))"), [0.0; 2], [1.0; 2], 0.999);
    assert_moments(&plane("exp(-a^2 / 200 - (b + 0.03 * a^2 - 3)^2 / 2)"), [0.0; 2], [100.0, 19.0], 0.0);
    assert_moments(&plane("exp(-((1 - a)^2 + 100 * (b - a^2)^2) / 20)"), [1.0, 11.0], [10.0, 240.1], 20.0);
    let funnel = plane("pdf(normal(0, sd = 3), a) * pdf(normal(0, sd = exp(a / 2)), b)");
    assert_moments(&funnel, [0.0; 2], [9.0, exp(4.5)], 0.0);
    let two_modes = plane("exp(-(a^2 + b^2) / 2) + exp(-((a - 8)^2 + (b - 13)^2) / 2)");
    assert_moments(&two_modes, [4.0, 6.5], [17.0, 43.25], 26.0);
    let remote = plane("exp(-((a - 1e6)^2 / 1e-6 + (b + 500)^2) / 2)");
    assert_moments(&remote, [1e6, -500.0], [1e-6, 1.0], 0.0);
}

#[test]
fn a_support_that_is_not_a_rectangle() {
    let dirichlet = walk("if(a + b < 1, a * b^2 * (1 - a - b), 0)", [UNIT, UNIT]);
    assert_moments(&dirichlet, [2.0 / 7.0, 3.0 / 7.0], [10.0 / 392.0, 12.0 / 392.0], -6.0 / 392.0);
    assert_moments(&walk("a^2 + b^2 < 1", [LINE, LINE]), [0.0; 2], [0.25; 2], 0.0);
}

#[test]
fn whole_numbers_beside_others() {
    let counts = |density, second, integers| {
        in_plane(density, [POSITIVE; 2], ["choice([a - 1, a + 1])", second]).with(integers).start("{ a = 3, b = 3 }")
    };
    let mixed = counts("pdf(poisson(b), a) * exp(-b / 5)", "normal(b, sd = 1)", "integer = ['a']");
    assert_moments(&mixed, [5.0; 2], [30.0, 25.0], 25.0);
    let both = counts("pdf(poisson(3), a) * pdf(poisson(a + 1), b)", "choice([b - 1, b + 1])", "integer = ['a', 'b']");
    assert_moments(&both, [3.0, 4.0], [3.0, 7.0], 3.0);
}

#[test]
fn a_regression_on_many_rows() {
    let mut stream = Stream::new(1, "", "rows", 0);
    let groups: Vec<f64> = (0..400).map(|row| f64::from(row % 2)).collect();
    let rows: Vec<f64> = groups.iter().map(|group| 20.0 - 3.0 * group + stream.normal()).collect();
    let [first, second] =
        [0, 1].map(|group| math::sum(&Vec::from_iter(rows.iter().copied().skip(group).step_by(2))) / 200.0);
    let sketch =
        walk("prod(exp(-abs(y - a - b * group)^2 / 2))", [LINE, LINE]).array("y", &rows).array("group", &groups);
    assert_moments(&sketch, [first, second - first], [0.005, 0.01], -0.005);
}

#[test]
fn the_bioassay_posterior() {
    let density = "prod(pdf(binomial(5, logistic(a + b * [-0.86, -0.3, -0.05, 0.73])), [0, 1, 3, 5])) \
                   * pdf(mvnormal([0, 10], cov = [[4, 12], [12, 100]]), [a, b])";
    let marginals = walk(density, [LINE, LINE]).target().unwrap().marginals.unwrap();
    for (law, (mean, sd)) in marginals.iter().zip([(0.96900, 0.90395), (10.59079, 4.64286)]) {
        assert_near(&law.mean, mean, 5e-6, 1e-4 * sd);
        assert_near(&law.sd, sd, 5e-6, 1e-4 * sd);
    }
}

#[test]
fn heavy_tails_are_proper_and_an_endless_ridge_is_not() {
    let cauchy = walk("(1 + a^2 + b^2)^-1.5", [LINE, LINE]).target().unwrap().marginals.unwrap();
    assert_withheld(&cauchy[0].mean, "too heavy");
    assert_covers(&Ok(cauchy[1].quantile_estimate(0.75)), 1.0, 1e-3);
    for density in ["exp(-(a - b)^2)", "exp(-a^2)"] {
        assert!(walk(density, [LINE, LINE]).target().unwrap_err().summary().contains("does not integrate"));
    }
}
