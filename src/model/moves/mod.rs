//! The kinds of move. Each has a file that reads like its box in a textbook, and a variant of [`Move`].
//!
//! A chain needs nothing of a move but the methods of [`Move`]. A case asks for one through `SamplerSpec`, which
//! `Model::compile` reads.

mod compile;
mod flow;
mod metropolis_hastings;
mod step_size;

pub(super) use compile::{Lowered, acceptance_scope};
pub use flow::Flows;
pub use metropolis_hastings::{Decision, MetropolisHastings};
pub use step_size::StepSize;

use super::position::Position;
use super::target::Target;
use crate::error::Result;
use crate::math::Stream;

/// One way to change some coordinates of the state.
#[derive(Clone, Debug)]
pub enum Move {
    MetropolisHastings(MetropolisHastings),
}

impl Move {
    /// The coordinates that it may change.
    pub fn coordinates(&self) -> &[usize] {
        match self {
            Self::MetropolisHastings(update) => &update.coordinates,
        }
    }

    /// Makes the move, and says whether it was accepted. `watch` sees the decision before the state changes.
    #[inline(always)]
    pub fn step(
        &self,
        target: &Target,
        position: &mut Position,
        stream: &mut Stream,
        watch: impl FnOnce(&mut Position, Decision),
    ) -> Result<bool> {
        match self {
            Self::MetropolisHastings(update) => update.step(target, position, stream, watch),
        }
    }

    /// Multiplies the step size, as it was written, by `scale` for this position. A fixed step size does not change.
    pub fn scale_step(&self, position: &mut Position, scale: f64) {
        match self {
            Self::MetropolisHastings(update) => update.scale_step(position, scale),
        }
    }

    /// Whether it leaves the target invariant by construction, whatever the case's formulas are.
    pub fn is_always_right(&self) -> bool {
        match self {
            Self::MetropolisHastings(update) => update.is_always_right(),
        }
    }

    /// The move as a proposal and a rule, if it has that form. Only then has it flows, and an exact kernel.
    pub fn metropolis_hastings(&self) -> Option<&MetropolisHastings> {
        match self {
            Self::MetropolisHastings(update) => Some(update),
        }
    }
}
