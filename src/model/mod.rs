//! A target and the moves that sample it, compiled together.
//!
//! A [`Model`] never changes. All that does is in a [`Position`], of which each chain has its own. The sampler and the
//! exact analysis read the same moves, so they cannot disagree about what the chain is.

mod compile;
mod context;
mod coordinate;
mod factor;
mod moves;
mod position;
mod spec;
mod start;
mod target;

pub use compile::{Model, check_definitions};
pub use coordinate::Coordinate;
pub use factor::Univariate;
#[cfg(feature = "internals")]
pub use moves::StepSize;
pub use moves::{Decision, Flows, MetropolisHastings, Move};
pub use position::Position;
pub use spec::{PerVariable, Rule, SamplerSpec, TargetSpec, VariableSpec};
