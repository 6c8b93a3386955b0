//! What a chain must do, worked out from its model and never from its draws.
//! `docs/exact-answers.md` describes the methods and their limits.

mod balance;
mod burn_in;
mod continuous;
mod galerkin;
mod integer;
mod kernel;
mod lattice;
mod marginal;
mod markov;
mod mesh;
mod moves;
mod operator;
mod panel;
mod pilot;
mod plane;
mod probe;
mod reach;
mod reweight;
mod series;
mod survey;
mod table;
mod tail;
mod target;

pub use burn_in::{BurnInCurve, SETTLED};
pub use kernel::{Kernel, LongRun, Precision};
pub use marginal::Marginal;
pub use target::Target;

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
