//! A computed number with its error.

/// A computed number, and how far off it may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    /// A value whose only error is rounding.
    pub fn sharp(value: f64) -> Self {
        Self { value, error: 1e-12 * value.abs() }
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
