//! Exponentials and logarithms, where a sampler spends its time. They are within 3 units in the last
//! place, and use only sums and products, so a number and an array get the same bits on any processor.

use std::f64::consts::LN_2;

/// The bits of an `f64` below its exponent.
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The tables are worked out in fixed point, in which this is 1. A product of two such numbers still fits an `i128`.
const ONE: i128 = 1 << 62;

/// log(`above` / `below`) in units of 1 / [`ONE`]²: 2 (s + s³/3 + …), with s = (above - below) / (above + below).
const fn fixed_log(above: i128, below: i128) -> i128 {
    let (gap, total) = (above - below, above + below);
    let (mut power, mut odd, mut series) = (ONE, 1, 0);
    while power > 0 {
        series += power / odd;
        (power, odd) = (power * gap * gap / (total * total), odd + 2);
    }
    2 * series * (gap * ONE / total) + 2 * series * (gap * ONE % total) / total
}

/// With 2⁹ roots, the remainder r in [`ordinary_exp`] is below 7e-4, and the first term left out, r⁵/120, below 2e-18.
const ROOT_BITS: u32 = 9;
const ROOT_COUNT: usize = 1 << ROOT_BITS;

/// 2^(i / [`ROOT_COUNT`]), from the Taylor series of the exponential.
static ROOTS: [f64; ROOT_COUNT] = {
    let (mut roots, mut index) = ([0.0; ROOT_COUNT], 0);
    while index < ROOT_COUNT {
        let exponent = fixed_log(2, 1) / ONE * index as i128 / ROOT_COUNT as i128;
        let (mut term, mut order, mut series) = (ONE, 1, 0);
        while term > 0 {
            series += term;
            (term, order) = (term * exponent / ONE / order, order + 1);
        }
        roots[index] = series as f64 / ONE as f64;
        index += 1;
    }
    roots
};

/// With 2⁸ pivots, the remainder r in [`ordinary_ln`] is at most 2⁻⁹, and the first term left out is below 1e-17 r.
const PIVOT_BITS: u32 = 8;
const PIVOT_COUNT: usize = 1 << PIVOT_BITS;
const PIVOT_SHIFT: u32 = FRACTION_BITS - PIVOT_BITS;
/// The pivots run from 11/16 to 11/8. Were they from 1 to 2, the logarithm just below 1 would be the difference of two
/// numbers near log 2, and lose its digits.
const FIRST_PIVOT: u64 = 0.6875_f64.to_bits();

/// The reciprocal and logarithm of each number that has [`PIVOT_BITS`] binary places, over one doubling.
static PIVOTS: [[f64; 2]; PIVOT_COUNT] = {
    /// Every pivot is a whole number of these parts of 1.
    const PARTS: i128 = 1024;
    let (mut pivots, mut index) = ([[0.0; 2]; PIVOT_COUNT], 0);
    while index < PIVOT_COUNT {
        let pivot = f64::from_bits(FIRST_PIVOT + ((index as u64) << PIVOT_SHIFT));
        pivots[index] = [1.0 / pivot, fixed_log((pivot * PARTS as f64) as i128, PARTS) as f64 / (ONE * ONE) as f64];
        index += 1;
    }
    pivots
};

/// 1.5 · 2⁵², where floats are 1 apart. Added to a small number, it leaves the nearest whole number in the low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;
/// Up to this magnitude an exponential is a normal number. It underflows near -708 and overflows near 710.
const ORDINARY_EXPONENT: f64 = 700.0;

/// eˣ for |x| below [`ORDINARY_EXPONENT`].
///
/// With N = [`ROOT_COUNT`], write x = k log 2 / N + r for the nearest whole k. Then eˣ = 2^(k / N) eʳ. The first factor
/// is one of [`ROOTS`] with its exponent shifted, and the second is its Taylor series up to r⁴.
#[inline(always)]
fn ordinary_exp(x: f64) -> f64 {
    // log 2 in two parts, the first so short that its multiples are exact.
    const STEP: f64 = 0.693_147_180_369_123_8 / ROOT_COUNT as f64;
    const STEP_REST: f64 = 1.908_214_929_270_587_7e-10 / ROOT_COUNT as f64;
    let rounded = x * (ROOT_COUNT as f64 / LN_2) + ROUNDER;
    let (steps, bits) = (rounded - ROUNDER, rounded.to_bits());
    let r = x - steps * STEP - steps * STEP_REST;
    let base =
        f64::from_bits(ROOTS[bits as usize % ROOT_COUNT].to_bits().wrapping_add(bits >> ROOT_BITS << FRACTION_BITS));
    let square = r * r;
    base + base * (r + square * (0.5 + r * (1.0 / 6.0)) + square * square * (1.0 / 24.0))
}

/// log x for a positive normal number.
///
/// Write x = 2ᵏ c (1 + r), with c the nearest of [`PIVOTS`]. Then log x = k log 2 + log c + log(1 + r), and the last
/// term is its Taylor series up to r⁶.
#[inline(always)]
fn ordinary_ln(x: f64) -> f64 {
    let nearest = x.to_bits().wrapping_add(1 << (PIVOT_SHIFT - 1)) >> PIVOT_SHIFT << PIVOT_SHIFT;
    let offset = nearest.wrapping_sub(FIRST_PIVOT);
    let [reciprocal, log] = PIVOTS[(offset >> PIVOT_SHIFT) as usize % PIVOT_COUNT];
    // The signed exponent of `offset`, by way of its upper half: AVX2 converts 32-bit integers, but not 64-bit ones.
    let doublings = f64::from((offset >> 32) as i32 >> (FRACTION_BITS - 32));
    let scaled = |bits: u64| f64::from_bits(bits.wrapping_sub(offset >> FRACTION_BITS << FRACTION_BITS));
    let r = (scaled(x.to_bits()) - scaled(nearest)) * reciprocal;
    let square = r * r;
    let higher = square * (r * (1.0 / 3.0) - 0.5) + square * square * ((r * 0.2 - 0.25) - square * (1.0 / 6.0));
    (doublings * LN_2 + log + r) + higher
}

/// With s the rounded 1 + x and d what the rounding lost, log(1 + x) = log(s + d) ≈ log s + d / s.
#[inline(always)]
fn ordinary_log1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    ordinary_ln(sum) + (x - (sum - 1.0)) / sum
}

#[inline(always)]
fn is_ordinary(x: f64) -> bool {
    const LEAST: u64 = f64::MIN_POSITIVE.to_bits();
    // Positive, finite and of full precision, in one comparison.
    x.to_bits().wrapping_sub(LEAST) < f64::INFINITY.to_bits() - LEAST
}

/// Declares a function of a number and the same of an array. The array's first pass has no branch,
/// so that the compiler can vectorise it.
macro_rules! function {
    ($(#[$doc:meta])* $one:ident, $all:ident: $quick:ident if $applies:expr, else $general:path) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $one(x: f64) -> f64 {
            if $applies(x) { $quick(x) } else { rarely($general, x) }
        }

        $(#[$doc])*
        #[inline(always)]
        pub fn $all(out: &mut [f64], values: &[f64]) {
            out.iter_mut().zip(values).for_each(|(out, &x)| *out = $quick(x));
            if !values.iter().fold(true, |all, &x| all & $applies(x)) {
                out.iter_mut().zip(values).filter(|(_, x)| !$applies(**x)).for_each(|(out, &x)| *out = $general(x));
            }
        }
    };
}

#[cold]
#[inline(never)]
fn rarely(function: fn(f64) -> f64, x: f64) -> f64 {
    function(x)
}

function! {
    /// eˣ.
    exp, exp_of_all: ordinary_exp if |x: f64| x.abs() < ORDINARY_EXPONENT, else libm::exp
}
function! {
    /// The natural logarithm.
    ln, ln_of_all: ordinary_ln if is_ordinary, else libm::log
}
function! {
    /// log(1 + x).
    log1p, log1p_of_all: ordinary_log1p if |x: f64| is_ordinary(1.0 + x), else libm::log1p
}

/// log(1 + exp(-|gap|)): what the smaller of two terms adds to the logarithm of their sum.
#[inline(always)]
pub fn log1p_exp_neg_abs(gap: f64) -> f64 {
    let ratio = ordinary_exp(-gap.abs());
    let sum = 1.0 + ratio;
    let log = ordinary_ln(sum) + (ratio - (sum - 1.0));
    if gap.abs() > ORDINARY_EXPONENT { 0.0 } else { log }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Stream, ulp};

    #[test]
    fn every_function_agrees_with_libm_for_numbers_and_arrays_alike() {
        let mut stream = Stream::new(1, "", "", 0);
        let mut points = vec![0.0, -1.0, 1.0, 5e-324, 709.7, 710.0, -745.0, f64::MAX, f64::INFINITY, f64::NAN];
        for _ in 0..50_000 {
            let extreme = libm::exp(1400.0 * stream.uniform() - 700.0);
            let small = stream.normal() * libm::exp(-8.0 * stream.uniform());
            points.extend([extreme, -extreme, small, 1.0 + small, 300.0 * small]);
        }
        type Function = fn(f64) -> f64;
        type OfAll = fn(&mut [f64], &[f64]);
        let bonuses =
            |out: &mut [f64], gaps: &[f64]| out.iter_mut().zip(gaps).for_each(|(out, &x)| *out = log1p_exp_neg_abs(x));
        let functions: [(Function, OfAll, Function); 4] = [
            (exp, exp_of_all, libm::exp),
            (ln, ln_of_all, libm::log),
            (log1p, log1p_of_all, libm::log1p),
            (log1p_exp_neg_abs, bonuses, |x| if x.abs() > 700.0 { 0.0 } else { libm::log1p(libm::exp(-x.abs())) }),
        ];
        for (index, (one, all, reference)) in functions.into_iter().enumerate() {
            // The last is two functions in a row.
            let allowed = if index == 3 { 6.0 } else { 3.0 };
            let mut array = vec![0.0; points.len()];
            all(&mut array, &points);
            for (&x, element) in points.iter().zip(array) {
                let (found, expected) = (one(x), reference(x));
                let is_near = found == expected || (found - expected).abs() <= allowed * ulp(expected);
                let all_fail = found.is_nan() && expected.is_nan() && element.is_nan();
                assert!(all_fail || (is_near && found == element), "function {index} at {x}: {found}, not {expected}");
            }
        }
        assert_eq!([exp(0.0), ln(1.0), ln(2.0), log1p(0.0)], [1.0, 0.0, LN_2, 0.0]);
    }
}
