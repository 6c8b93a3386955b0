//! The standard normal law's tails and their inverse, worked in logs so that far tails survive.

use std::f64::consts::FRAC_1_SQRT_2;

use super::exp_log::{exp, ln, log1p};
use super::log_tails::LogTails;

/// log √(2π).
pub const LOG_SQRT_TWO_PI: f64 = 0.918_938_533_204_672_8;

/// The standard normal law's tails at `z`.
pub fn normal_tails(z: f64) -> LogTails {
    LogTails::symmetric(z, log_normal_tail(z.abs()))
}

/// log P(Z > z): from erfc(z / √2) / 2, and far out from the asymptotic series of Mills's ratio,
/// P(Z > z) ≈ φ(z) / z · (1 - 1/z² + 3/z⁴ - 15/z⁶ + …).
fn log_normal_tail(z: f64) -> f64 {
    /// erfc underflows near z = 37.5. From here on, the first term that the series omits is below 1e-14.
    const SERIES_FROM: f64 = 35.0;
    if z < SERIES_FROM {
        return ln(0.5 * libm::erfc(z * FRAC_1_SQRT_2));
    }
    let w = 1.0 / (z * z);
    let series = w * (-1.0 + w * (3.0 + w * (-15.0 + w * (105.0 - 945.0 * w))));
    -0.5 * z * z - LOG_SQRT_TWO_PI - ln(z) + log1p(series)
}

/// The `z` at which the standard normal law has these tails.
///
/// It starts from Hastings's rational approximation (Abramowitz and Stegun, 26.2.22), which is good to 3e-3, and
/// refines that by Halley's method on the logarithm of the smaller tail.
pub fn normal_score(tails: LogTails) -> f64 {
    /// Each step about triples the correct digits.
    const HALLEY_STEPS: usize = 2;
    /// The hazard φ(z) / P(Z > z) is about z + 1/z. From here on z alone is as good as the exact form, which subtracts
    /// two numbers near z²/2: each is off by about 1 part in 10⁸.
    const HAZARD_IS_Z_FROM: f64 = 1e4;
    let log_tail = tails.lower.min(tails.upper);
    let mut z = (-2.0 * log_tail).sqrt();
    if z.is_finite() {
        z -= (2.307_53 + 0.270_61 * z) / (1.0 + z * (0.992_29 + 0.044_81 * z));
        for _ in 0..HALLEY_STEPS {
            let reached = log_normal_tail(z);
            let hazard = if z < HAZARD_IS_Z_FROM { exp(-0.5 * z * z - LOG_SQRT_TWO_PI - reached) } else { z };
            let step = (reached - log_tail) / hazard;
            z += step / (1.0 + 0.5 * step * (hazard - z));
        }
    }
    if tails.lower < tails.upper { -z } else { z }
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
    fn the_series_continues_the_error_function() {
        for z in [35.0, 36.0, 37.0] {
            let expected = ln(0.5 * libm::erfc(z * FRAC_1_SQRT_2));
            assert!((log_normal_tail(z) / expected - 1.0).abs() < 1e-15, "{z}");
        }
    }
}
