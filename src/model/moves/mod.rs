//! The kinds of move. Each has a file that reads like its box in a textbook, and a variant of [`Move`].

mod compile;
mod flow;
mod metropolis_hastings;
mod step_size;

pub(super) use compile::{Lowered, acceptance_scope};
pub use flow::Flows;
pub use metropolis_hastings::Decision;
use metropolis_hastings::MetropolisHastings;
pub use step_size::StepSize;

use super::factor::Univariate;
use super::position::Position;
use super::spec::Rule;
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
            Self::MetropolisHastings(update) => {
                update.step_scale.into_iter().for_each(|slot| position.set_number(slot, scale))
            }
        }
    }

    /// How it accepts a candidate.
    pub fn rule(&self) -> &Rule {
        match self {
            Self::MetropolisHastings(update) => &update.rule,
        }
    }

    /// What it would decide from the position's state, had it drawn this candidate and this uniform number.
    pub fn decide(
        &self,
        target: &Target,
        position: &mut Position,
        candidate: &[f64],
        uniform: f64,
    ) -> Result<Decision> {
        self.prepare(position);
        position.set_candidate(candidate);
        match self {
            Self::MetropolisHastings(update) => update.decide(target, position, uniform),
        }
    }

    /// Readies [`Self::proposal`] and [`Self::flows`] for the position's state.
    #[inline]
    pub fn prepare(&self, position: &mut Position) {
        match self {
            Self::MetropolisHastings(update) => update.prepare(position),
        }
    }

    /// The distribution of the candidate, in a model of one variable.
    pub fn proposal(&self, target: &Target, position: &Position) -> Result<Univariate> {
        match self {
            Self::MetropolisHastings(update) => update.proposal[0].univariate(target, position),
        }
    }

    /// The flows between the position's state and its candidate, whose log density is given.
    #[inline]
    pub fn flows(&self, target: &Target, position: &mut Position, log_p_candidate: f64) -> Result<Flows> {
        match self {
            Self::MetropolisHastings(update) => update.flows(target, position, log_p_candidate),
        }
    }

    /// The count of numbers that [`Self::flows`] handles.
    pub fn flows_cost(&self) -> usize {
        match self {
            Self::MetropolisHastings(update) => update.flow_formulas.cost(),
        }
    }
}
