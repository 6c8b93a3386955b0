//! Special functions behind the distributions' CDFs, worked in logs so that far tails survive.

use std::f64::consts::FRAC_1_SQRT_2;

use super::{exp, lgamma, ln, log_complement, log1p};

/// log √(2π).
pub const LOG_SQRT_TWO_PI: f64 = 0.918_938_533_204_672_8;

const MOST_TERMS: usize = 1_000_000;

/// The logarithms of P(X ≤ x) and P(X > x).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogTails {
    pub lower: f64,
    pub upper: f64,
}

impl LogTails {
    pub const BELOW_ALL: Self = Self { lower: f64::NEG_INFINITY, upper: 0.0 };
    pub const ABOVE_ALL: Self = Self { lower: 0.0, upper: f64::NEG_INFINITY };

    pub fn from_lower(lower: f64) -> Self {
        let lower = if lower > 0.0 { 0.0 } else { lower };
        Self { lower, upper: log_complement(lower) }
    }

    /// The tails at `x` of a law symmetric about zero, from the tail beyond |x|.
    pub fn symmetric(x: f64, log_far_tail: f64) -> Self {
        let tails = Self::from_lower(log_far_tail);
        if x > 0.0 { tails.swapped() } else { tails }
    }

    #[must_use]
    pub fn swapped(self) -> Self {
        Self { lower: self.upper, upper: self.lower }
    }
}

/// The standard normal law's tails at `z`.
pub fn normal_tails(z: f64) -> LogTails {
    LogTails::symmetric(z, log_normal_tail(z.abs()))
}

fn log_normal_tail(z: f64) -> f64 {
    if z < 35.0 {
        return ln(0.5 * libm::erfc(z * FRAC_1_SQRT_2));
    }
    // erfc underflows soon after; Mills's ratio has a series in 1/z².
    let w = 1.0 / (z * z);
    let series = w * (-1.0 + w * (3.0 + w * (-15.0 + w * (105.0 - 945.0 * w))));
    -0.5 * z * z - LOG_SQRT_TWO_PI - ln(z) + log1p(series)
}

/// The `z` at which the standard normal law has these tails.
pub fn normal_score(tails: LogTails) -> f64 {
    let log_tail = tails.lower.min(tails.upper);
    let mut z = (-2.0 * log_tail).sqrt();
    if z.is_finite() {
        // Hastings's rational guess, good to 3e-3, then Halley's method on the log tail.
        z -= (2.307_53 + 0.270_61 * z) / (1.0 + z * (0.992_29 + 0.044_81 * z));
        for _ in 0..2 {
            let reached = log_normal_tail(z);
            let hazard = if z < 1e4 { exp(-0.5 * z * z - LOG_SQRT_TWO_PI - reached) } else { z };
            let step = (reached - log_tail) / hazard;
            z += step / (1.0 + 0.5 * step * (hazard - z));
        }
    }
    if tails.lower < tails.upper { -z } else { z }
}

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method; NaN if it does not settle.
pub(super) fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let mut value = nonzero(first);
    let (mut upward, mut downward) = (value, 0.0);
    for index in 1..MOST_TERMS {
        let (a, b) = term(index as f64);
        downward = 1.0 / nonzero(b + a * downward);
        upward = nonzero(b + a / upward);
        let factor = upward * downward;
        value *= factor;
        if (factor - 1.0).abs() < 1e-15 || factor.is_nan() {
            return value;
        }
    }
    f64::NAN
}

/// The tails at `x` > 0 of the gamma law with scale 1.
pub fn gamma_tails(shape: f64, x: f64) -> LogTails {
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
        if term < 1e-17 * total || term.is_nan() {
            return LogTails::from_lower(log_front + ln(total));
        }
    }
    LogTails::from_lower(f64::NAN)
}

/// The tails at `x` of the beta law. The caller gives `rest` = 1 - x, which it may know better.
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

/// The derivative of `lgamma`.
pub fn digamma(x: f64) -> f64 {
    use std::f64::consts::PI;
    if x < 0.0 {
        return digamma(1.0 - x) - PI / super::tan(PI * x);
    }
    let (mut x, mut shift) = (x, 0.0);
    while x < 12.0 {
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
    fn normal_score_inverts_the_tails() {
        for z in [-300.0, -36.0, -34.0, -6.0, -1.0, -1e-3, 0.0, 0.3, 2.5, 9.0, 1e5] {
            assert!((normal_score(normal_tails(z)) - z).abs() < 1e-13 * (1.0 + z.abs()), "{z}");
        }
    }

    #[test]
    fn digamma_agrees_with_statrs() {
        for x in [-2.5, 0.01, 0.5, 1.0, 7.3, 1e4] {
            assert!((digamma(x) - statrs::function::gamma::digamma(x)).abs() < 1e-11, "{x}");
        }
    }
}
