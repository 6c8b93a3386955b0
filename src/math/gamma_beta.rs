//! The incomplete gamma and beta functions, worked in logs so that far tails survive, and the digamma function.

use std::f64::consts::PI;

use super::continued_fraction::{MOST_TERMS, continued_fraction};
use super::elementary::{lgamma, tan};
use super::exp_log::ln;
use super::log_tails::LogTails;

/// The tails at `x` > 0 of the gamma law with scale 1.
///
/// With a the shape, each tail is xᵃ e⁻ˣ / Γ(a) times a factor. Below x = a + 1 the lower tail's is summed as
/// Σₖ xᵏ / (a (a + 1) … (a + k)). From there on the upper tail's is the reciprocal of the continued fraction
/// (x + 1 - a) + 1 (a - 1) / ((x + 3 - a) + 2 (a - 2) / ((x + 5 - a) + …)).
pub fn gamma_tails(shape: f64, x: f64) -> LogTails {
    /// Adding a term below this share of the total cannot change it.
    const NEGLIGIBLE_SHARE: f64 = 1e-17;
    if x == f64::INFINITY {
        return LogTails::ABOVE_ALL;
    }
    let log_front = shape * ln(x) - x - lgamma(shape);
    if x >= shape + 1.0 {
        let fraction = continued_fraction(x + 1.0 - shape, |k| (k * (shape - k), x + 1.0 - shape + 2.0 * k));
        return LogTails::from_lower(log_front - ln(fraction)).swapped();
    }
    let (mut term, mut total) = (1.0 / shape, 1.0 / shape);
    for index in 1..MOST_TERMS {
        term *= x / (shape + index as f64);
        total += term;
        if term < NEGLIGIBLE_SHARE * total || term.is_nan() {
            return LogTails::from_lower(log_front + ln(total));
        }
    }
    LogTails::from_lower(f64::NAN)
}

/// The tails at `x` of the beta law. The caller gives `rest` = 1 - x, which it may know to more digits.
///
/// The lower tail is xᵃ (1 - x)ᵇ / (a B(a, b)) over the continued fraction 1 + d₁ / (1 + d₂ / (1 + …)), where
/// dₖ = c x / ((a + k - 1)(a + k)), with c = m (b - m) for k = 2m and c = -(a + m)(a + b + m) for k = 2m + 1.
/// It settles quickly below x = (a + 1) / (a + b + 2). Above, the upper tail is the lower one of beta(b, a) at 1 - x.
pub fn beta_tails(a: f64, b: f64, x: f64, rest: f64) -> LogTails {
    let lower_tail = |a: f64, b: f64, x: f64, rest: f64| {
        let fraction = continued_fraction(1.0, |k| {
            let m = (k / 2.0).floor();
            let top = if k == 2.0 * m { m * (b - m) } else { -(a + m) * (a + b + m) };
            (top * x / ((a + k - 1.0) * (a + k)), 1.0)
        });
        LogTails::from_lower(a * ln(x) + b * ln(rest) + lgamma(a + b) - lgamma(a) - lgamma(b) - ln(a * fraction))
    };
    if x * (a + b + 2.0) < a + 1.0 { lower_tail(a, b, x, rest) } else { lower_tail(b, a, rest, x).swapped() }
}

/// ψ(x), the derivative of `lgamma`.
///
/// A negative x is reflected by ψ(x) = ψ(1 - x) - π / tan πx, and a small one raised by ψ(x) = ψ(x + 1) - 1/x. Then
/// ψ(x) ≈ log x - 1/(2x) - Σₖ B₂ₖ / (2k x²ᵏ), with the Bernoulli numbers B₂ to B₁₀.
pub fn digamma(x: f64) -> f64 {
    /// From here on, the first term that the series omits, 691 / (32760 x¹²), is below 3e-15.
    const SERIES_FROM: f64 = 12.0;
    if x < 0.0 {
        return digamma(1.0 - x) - PI / tan(PI * x);
    }
    let (mut x, mut shift) = (x, 0.0);
    while x < SERIES_FROM {
        shift += 1.0 / x;
        x += 1.0;
    }
    let w = 1.0 / (x * x);
    let series = w * (1.0 / 12.0 - w * (1.0 / 120.0 - w * (1.0 / 252.0 - w * (1.0 / 240.0 - w / 132.0))));
    ln(x) - 0.5 / x - series - shift
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gamma_tails_agree_with_statrs_on_both_sides_of_the_switch() {
        for (shape, x) in [(0.3, 0.01), (0.3, 4.0), (2.5, 3.4), (2.5, 3.5), (40.0, 20.0), (40.0, 70.0)] {
            let LogTails { lower, upper } = gamma_tails(shape, x);
            assert!((lower - ln(statrs::function::gamma::gamma_lr(shape, x))).abs() < 1e-11, "{shape} at {x}");
            assert!((upper - ln(statrs::function::gamma::gamma_ur(shape, x))).abs() < 1e-11, "{shape} at {x}");
        }
    }

    #[test]
    fn beta_tails_agree_with_statrs_on_both_sides_of_the_switch() {
        for (a, b, x) in [(0.5, 0.7, 0.01), (0.5, 0.7, 0.9), (2.7, 6.3, 0.33), (2.7, 6.3, 0.34), (50.0, 20.0, 0.4)] {
            let LogTails { lower, upper } = beta_tails(a, b, x, 1.0 - x);
            assert!((lower - ln(statrs::function::beta::beta_reg(a, b, x))).abs() < 1e-11, "{a}, {b} at {x}");
            assert!((upper - ln(statrs::function::beta::beta_reg(b, a, 1.0 - x))).abs() < 1e-11, "{a}, {b} at {x}");
        }
    }

    #[test]
    fn tails_too_small_to_hold_keep_their_logarithms() {
        // P(X > x) = (1 + x) e⁻ˣ for gamma(2), and P(X ≤ x) = xᵃ for beta(a, 1).
        assert!((gamma_tails(2.0, 5000.0).upper - (ln(5001.0) - 5000.0)).abs() < 1e-11);
        assert!((beta_tails(900.0, 1.0, 0.1, 0.9).lower - 900.0 * ln(0.1)).abs() < 1e-11);
    }

    #[test]
    fn digamma_agrees_with_statrs() {
        for x in [-2.5, 0.01, 0.5, 1.0, 7.3, 1e4] {
            assert!((digamma(x) - statrs::function::gamma::digamma(x)).abs() < 1e-11, "{x}");
        }
    }
}
