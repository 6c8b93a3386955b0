//! How readily a move goes from one point to another, which is all that the exact analysis needs to know of it.

/// A move from x to y, given that the chain is at x. Times p(x), its density is the probability that flows from x to y.
#[derive(Clone, Copy, Debug)]
pub struct Flow {
    /// log q(y | x), the density of proposing it.
    pub log_q: f64,
    /// The log of its acceptance probability α(x, y), before the cap at 1.
    pub log_ratio: f64,
}

impl Flow {
    /// log q(y | x) α(x, y), the density of proposing it and accepting it.
    #[inline]
    pub fn log_density(&self) -> f64 {
        self.log_q + self.log_ratio.min(0.0)
    }

    /// Whether its formulas gave numbers. A move that is never proposed needs no acceptance probability.
    #[inline]
    pub(super) fn is_defined(&self) -> bool {
        self.log_q == f64::NEG_INFINITY || !(self.log_density().is_nan() || self.log_ratio.is_nan())
    }
}

/// From the state to the candidate, and back.
#[derive(Clone, Copy, Debug)]
pub struct Flows {
    pub forward: Flow,
    pub back: Flow,
}
