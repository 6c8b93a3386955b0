//! The value of a continued fraction.

/// A round number at which a fraction or a series that has not settled gives up, so that no input hangs.
pub(super) const MOST_TERMS: usize = 1_000_000;
/// Stands in for a zero that would be divided by. Its reciprocal is still finite.
const NEARLY_ZERO: f64 = 1e-300;
/// A term that changes the value by less than this share, a few roundings' worth, is the last.
const TOLERANCE: f64 = 1e-15;

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) where `first` is b₀ and `term(k)` is (aₖ, bₖ); NaN if it does not settle.
///
/// This is the modified Lentz method. The k-th convergent Aₖ / Bₖ is the one before times Aₖ / Aₖ₋₁ and Bₖ₋₁ / Bₖ.
/// Each of those ratios has its own recurrence, and stays in range where Aₖ and Bₖ would overflow.
pub(super) fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { NEARLY_ZERO } else { x };
    let mut value = nonzero(first);
    let (mut numerator_ratio, mut denominator_ratio) = (value, 0.0);
    for index in 1..MOST_TERMS {
        let (a, b) = term(index as f64);
        denominator_ratio = 1.0 / nonzero(b + a * denominator_ratio);
        numerator_ratio = nonzero(b + a / numerator_ratio);
        let factor = numerator_ratio * denominator_ratio;
        value *= factor;
        if (factor - 1.0).abs() < TOLERANCE || factor.is_nan() {
            return value;
        }
    }
    f64::NAN
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_fractions_have_their_values() {
        let root_two = continued_fraction(1.0, |_| (1.0, 2.0));
        assert!((root_two - std::f64::consts::SQRT_2).abs() < 1e-14);
        // Lambert's fraction for tan 1 starts from zero.
        let tangent = continued_fraction(0.0, |k| (if k == 1.0 { 1.0 } else { -1.0 }, 2.0 * k - 1.0));
        assert!((tangent - libm::tan(1.0)).abs() < 1e-14);
    }

    #[test]
    fn a_fraction_that_never_settles_is_nan() {
        // Its value would solve x = 1 - 2 / x, which has no real root.
        assert!(continued_fraction(1.0, |_| (-2.0, 1.0)).is_nan());
    }
}
