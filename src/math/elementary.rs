//! Elementary functions, and arithmetic on logarithms.

pub use libm::{atan, cos, expm1, lgamma, log10, pow, sin, tan, tanh};

use super::exp_log::{exp, ln, log1p, log1p_exp_neg_abs};

#[inline]
pub fn square(x: f64) -> f64 {
    x * x
}

/// [`pow`], by the quicker exp(exponent · log base) where that keeps 14 digits. A whole base or exponent always goes
/// to [`pow`], since such a power may be exact.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    /// The relative error of exp(y) is the absolute error of y, which grows with |y|. Below this it is under 1e-14.
    const QUICK_BELOW: f64 = 16.0;
    let is_whole = |x: f64| x as i64 as f64 == x;
    match exponent * ln(base) {
        log if log.abs() < QUICK_BELOW && !is_whole(base) && !is_whole(exponent) => exp(log),
        _ => pow(base, exponent),
    }
}

/// 1 / (1 + e⁻ˣ).
pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + exp(-x))
}

/// log(p / (1 - p)).
pub fn logit(p: f64) -> f64 {
    ln(p) - log1p(-p)
}

/// log(eᵃ + eᵇ), as max(a, b) + log(1 + exp(-|a - b|)).
#[inline(always)]
pub fn log_add_exp(a: f64, b: f64) -> f64 {
    let larger = if a > b { a } else { b };
    // For equal infinities a - b is NaN, but the answer is that infinity.
    let if_nan = if a == b { a } else { f64::NAN };
    let sum = larger + log1p_exp_neg_abs(a - b);
    if sum.is_nan() { if_nan } else { sum }
}

/// log |eᵃ - eᵇ|, as max(a, b) + log(1 - exp(-|a - b|)).
pub fn log_diff_exp(a: f64, b: f64) -> f64 {
    if a == f64::NEG_INFINITY && b == a {
        return a;
    }
    (if a > b { a } else { b }) + log_complement(-(a - b).abs())
}

/// log(1 - eˣ), for x ≤ 0. It uses `expm1` where eˣ is above ½ and `log1p` where it is below, so no digits cancel.
pub fn log_complement(x: f64) -> f64 {
    if x > -std::f64::consts::LN_2 { ln(-expm1(x)) } else { log1p(-exp(x)) }
}

/// log Σ eˣ, as m + log Σ exp(x - m) with m the greatest x, so that no term overflows.
pub fn log_sum_exp(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let shift = if top.is_finite() { top } else { 0.0 };
    shift + ln(logs.iter().map(|&x| exp(x - shift)).sum())
}

/// A sum in a fixed order that the compiler can still vectorise: every eighth value goes to one running total.
#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    /// Two AVX2 vectors. The rounding of every sum depends on this, so it is the same on every machine.
    const LANES: usize = 8;
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for block in blocks {
        for (lane, value) in lanes.iter_mut().zip(block) {
            *lane += value;
        }
    }
    lanes.iter().chain(rest).fold(0.0, |total, value| total + value)
}

/// The gap between `x` and the next number further from zero.
pub fn ulp(x: f64) -> f64 {
    x.abs().next_up() - x.abs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_on_logarithms_survives_overflow_and_cancellation() {
        for shift in [-1000.0, 0.0, 1000.0] {
            let [two, three] = [2.0, 3.0].map(|x| shift + ln(x));
            assert!((log_add_exp(two, three) - shift - ln(5.0)).abs() < 1e-12);
            assert!((log_diff_exp(two, three) - shift).abs() < 1e-12);
            assert!((log_sum_exp(&[two, three, three]) - shift - ln(8.0)).abs() < 1e-12);
        }
        let zero = f64::NEG_INFINITY;
        assert_eq!([log_add_exp(zero, zero), log_diff_exp(zero, zero), log_sum_exp(&[zero])], [zero; 3]);
        assert_eq!([log_complement(-1e-30), log_complement(-100.0)], [ln(1e-30), -exp(-100.0)]);
    }

    #[test]
    fn a_sum_takes_every_value_at_any_length() {
        for count in 0..20 {
            assert_eq!(sum(&Vec::from_iter((1..=count).map(f64::from))), f64::from(count * (count + 1) / 2));
        }
    }

    #[test]
    fn the_quick_power_keeps_exact_results_and_agrees_with_libm() {
        assert_eq!(
            [power(4.0, 1.5), power(0.5, 10.0), power(-2.0, 3.0), power(0.0, 0.3)],
            [8.0, 1.0 / 1024.0, -8.0, 0.0]
        );
        let mut stream = crate::math::Stream::new(1, "", "", 0);
        for _ in 0..10_000 {
            let (base, exponent) = (exp(4.0 * stream.normal()), 3.0 * stream.normal());
            assert!((power(base, exponent) / pow(base, exponent) - 1.0).abs() < 1e-14, "{base}^{exponent}");
        }
    }
}
