//! What a chain must do, worked out from its model and never from its draws.
//!
//! There are two stages. `target` integrates the density, which gives its normalising constant, moments and quantiles.
//! `kernel` takes that law and a sampler, and gives the sampler's acceptance rate, long-run law, autocorrelations and
//! burn-in. Each value is an [`Estimate`], or the reason why there is none.
//!
//! `docs/exact-answers.md` describes the methods and their limits.

mod estimate;
mod kernel;
mod target;
#[cfg(test)]
mod test_model;

pub use estimate::Estimate;
pub use kernel::{BURN_IN_DISTANCE, BurnInCurve, Kernel, LongRun, Precision};
pub use target::{Marginal, TargetLaw};
