//! Elementary functions, and arithmetic on logarithms.

pub use libm::{atan, cos, expm1, lgamma, log10, pow, sin, tan, tanh};

use super::{exp, ln, log_bonus, log1p};

#[inline]
pub fn square(x: f64) -> f64 {
    x * x
}

/// [`pow`], sooner where it has no exact result to lose and the shorter way keeps 14 digits.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    let is_whole = |x: f64| x as i64 as f64 == x;
    match exponent * ln(base) {
        log if log.abs() < 16.0 && !is_whole(base) && !is_whole(exponent) => exp(log),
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

/// log(eᵃ + eᵇ).
#[inline(always)]
pub fn log_add_exp(a: f64, b: f64) -> f64 {
    let larger = if a > b { a } else { b };
    // Equal infinities have no difference.
    let lost = if a == b { a } else { f64::NAN };
    let sum = larger + log_bonus(a - b);
    if sum.is_nan() { lost } else { sum }
}

/// log |eᵃ - eᵇ|.
pub fn log_diff_exp(a: f64, b: f64) -> f64 {
    if a == f64::NEG_INFINITY && b == a {
        return a;
    }
    (if a > b { a } else { b }) + log_complement(-(a - b).abs())
}

/// log(1 - eˣ), for x ≤ 0.
pub fn log_complement(x: f64) -> f64 {
    if x > -std::f64::consts::LN_2 { ln(-expm1(x)) } else { log1p(-exp(x)) }
}

/// log Σ eˣ.
pub fn log_sum_exp(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let shift = if top.is_finite() { top } else { 0.0 };
    shift + ln(logs.iter().map(|&x| exp(x - shift)).sum())
}

/// A sum in a fixed order that the compiler can still vectorise.
#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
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
