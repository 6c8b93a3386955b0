//! A probability and its complement, both as logarithms.

use super::elementary::log_complement;

/// The logarithms of P(X ≤ x) and P(X > x).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogTails {
    pub lower: f64,
    pub upper: f64,
}

impl LogTails {
    pub const BELOW_ALL: Self = Self { lower: f64::NEG_INFINITY, upper: 0.0 };
    pub const ABOVE_ALL: Self = Self { lower: 0.0, upper: f64::NEG_INFINITY };

    /// From log P(X ≤ x), which rounding may have taken just above 0.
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
