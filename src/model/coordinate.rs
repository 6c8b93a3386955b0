//! One number of a chain's state, and where it may lie.

/// A variable, or an element such as `x[2]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Coordinate {
    pub name: String,
    pub low: f64,
    pub high: f64,
    pub integer: bool,
}

impl Coordinate {
    /// Whether a candidate may lie at `x`. A continuous variable's ends are outside.
    #[inline]
    pub fn admits(&self, x: f64) -> bool {
        (self.low < x && x < self.high) || (self.integer && x.is_finite() && (x == self.low || x == self.high))
    }
}
