//! A computed number with its error.

/// The relative error allowed for rounding: about 4,500 machine epsilons. It is an allowance, with no derivation.
const ROUNDING: f64 = 1e-12;

/// A computed number, and how far off it may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    /// A value whose only error is rounding.
    pub fn up_to_rounding(value: f64) -> Self {
        Self { value, error: ROUNDING * value.abs() }
    }

    /// This value, with its distance from a cruder one added to its error.
    #[must_use]
    pub fn against(self, cruder: f64) -> Self {
        self.widened((self.value - cruder).abs())
    }

    #[must_use]
    pub fn widened(self, error: f64) -> Self {
        Self { value: self.value, error: self.error + error }
    }
}
