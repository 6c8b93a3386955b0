//! The Metropolis-Hastings move. From the state x:
//!
//! 1. Propose a candidate y from q(y | x).
//! 2. Find the ratio r = p(y) q(x | y) / (p(x) q(y | x)).
//! 3. Draw u from Uniform(0, 1). If u < r, accept y as the new state; otherwise stay at x.
//!
//! All of it is worked in logarithms. A case may put another rule in place of step 2, a wrong one included.

use super::flow::{Flow, Flows};
use crate::error::{Error, Place, Result};
use crate::formula::{Routine, Slot};
use crate::math::{self, Stream};
use crate::model::factor::{Factor, Univariate, proposal_fault};
use crate::model::position::Position;
use crate::model::spec::Rule;
use crate::model::target::Target;

#[derive(Clone, Debug)]
pub struct MetropolisHastings {
    pub(super) coordinates: Vec<usize>,
    /// q is the product of these.
    pub(super) proposal: Vec<Factor>,
    pub(super) proposal_place: Place,
    /// What multiplies the proposal's spread, if that can be tuned.
    pub(super) step_scale: Option<Slot>,
    pub rule: Rule,
    pub(super) forward: Direction,
    pub(super) back: Direction,
    /// Computes the proposal's arguments from x.
    pub(super) proposal_formulas: Routine,
    /// Computes what the forward ratio reads, after the proposal's arguments and log p(y).
    pub(super) ratio_formulas: Routine,
    /// Computes all that both directions read, after the same.
    pub(super) flow_formulas: Routine,
}

/// Where to find the numbers for a move from x to y, or for the move back.
#[derive(Clone, Copy, Debug)]
pub struct Direction<T = Slot> {
    /// log q(y | x)
    pub log_q: T,
    pub ratio: Ratio<T>,
}

/// Step 2 under each rule.
#[derive(Clone, Copy, Debug)]
pub enum Ratio<T = Slot> {
    /// With the Hastings correction log q(x | y) − log q(y | x), which `compile.rs` derives from the proposal.
    Hastings {
        log_q_ratio: T,
    },
    Metropolis,
    /// The case's own formula.
    Formula {
        log_probability: T,
    },
}

impl Ratio {
    /// log r. The sampler and the exact analysis both take it from here. `value_of` gives a compiled number.
    #[inline(always)]
    fn log(self, log_p_x: f64, log_p_y: f64, value_of: impl FnOnce(Slot) -> f64) -> f64 {
        match self {
            Self::Hastings { log_q_ratio } => (log_p_y - log_p_x) + value_of(log_q_ratio),
            Self::Metropolis => log_p_y - log_p_x,
            Self::Formula { log_probability } => value_of(log_probability),
        }
    }
}

/// What was decided about one candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// The target's log density at the candidate.
    pub log_density: f64,
    /// The log of the acceptance probability, before its cap at 1.
    pub log_ratio: f64,
    pub uniform: f64,
    pub accepted: bool,
}

impl MetropolisHastings {
    #[inline(always)]
    pub(super) fn step(
        &self,
        target: &Target,
        position: &mut Position,
        stream: &mut Stream,
        watch: impl FnOnce(&mut Position, Decision),
    ) -> Result<bool> {
        self.propose(target, position, stream)?;
        // Drawn even when the outcome is certain, so that runs on one stream stay in step.
        let uniform = stream.uniform();
        let decision = self.decide(target, position, uniform)?;
        watch(position, decision);
        position.settle(&self.coordinates, decision.accepted, decision.log_density);
        Ok(decision.accepted)
    }

    /// Step 1.
    #[inline(always)]
    fn propose(&self, target: &Target, position: &mut Position, stream: &mut Stream) -> Result<()> {
        self.prepare(position);
        for factor in &self.proposal {
            factor.draw(target, position, stream)?;
        }
        Ok(())
    }

    /// Steps 2 and 3.
    #[inline(always)]
    fn decide(&self, target: &Target, position: &mut Position, uniform: f64) -> Result<Decision> {
        let log_u = math::ln(uniform);
        let log_p_x = position.log_density();
        let log_p_y = self.log_density_at_candidate(target, position)?;
        // No rule takes the chain where the target has no density.
        let log_ratio = if log_p_y == f64::NEG_INFINITY {
            f64::NEG_INFINITY
        } else {
            self.forward.ratio.log(log_p_x, log_p_y, |slot| position.computed(&self.ratio_formulas, slot))
        };
        if log_ratio.is_nan() {
            return Err(self.ratio_fault(target, position));
        }
        Ok(Decision { log_density: log_p_y, log_ratio, uniform, accepted: log_u < log_ratio })
    }

    /// Steps 2 and 3, for a candidate and a uniform number that are given and not drawn.
    pub fn decide_on(&self, target: &Target, position: &mut Position, y: &[f64], uniform: f64) -> Result<Decision> {
        self.prepare(position);
        position.set_candidate(y);
        self.decide(target, position, uniform)
    }

    /// The flow from the position's state x to its candidate y, and the flow back. It follows [`Self::prepare`].
    #[inline]
    pub fn flows(&self, target: &Target, position: &mut Position, log_p_y: f64) -> Result<Flows> {
        let log_p_x = position.log_density();
        // An acceptance formula reads p(y) from there.
        position.set_number(target.log_density_slot, log_p_y);
        position.compute(&self.flow_formulas);
        let flow = |direction: Direction, log_p_from: f64, log_p_to: f64| Flow {
            log_q: position.number(direction.log_q),
            log_ratio: direction.ratio.log(log_p_from, log_p_to, |slot| position.number(slot)),
        };
        let (forward, back) = (flow(self.forward, log_p_x, log_p_y), flow(self.back, log_p_y, log_p_x));
        if forward.is_defined() && back.is_defined() {
            Ok(Flows { forward, back })
        } else {
            Err(self.ratio_fault(target, position))
        }
    }

    /// The count of numbers that [`Self::flows`] handles.
    pub fn flows_cost(&self) -> usize {
        self.flow_formulas.cost()
    }

    /// Computes the proposal's arguments at the position's state.
    #[inline(always)]
    pub fn prepare(&self, position: &mut Position) {
        position.compute(&self.proposal_formulas);
    }

    /// q(· | x) for a move of one coordinate. It follows [`Self::prepare`].
    pub fn univariate_proposal(&self, target: &Target, position: &Position) -> Result<Univariate> {
        self.proposal[0].univariate(target, position)
    }

    /// The Hastings rule gives detailed balance under any proposal.
    pub fn is_always_right(&self) -> bool {
        matches!(self.rule, Rule::Hastings)
    }

    pub(super) fn scale_step(&self, position: &mut Position, scale: f64) {
        if let Some(slot) = self.step_scale {
            position.set_number(slot, scale);
        }
    }

    /// log p(y), which is -∞ outside the support. A candidate that is no value of its variable is an error.
    #[inline(always)]
    fn log_density_at_candidate(&self, target: &Target, position: &mut Position) -> Result<f64> {
        for &index in &self.coordinates {
            let (coordinate, y) = (&target.coordinates[index], *position.candidate_mut(index));
            if coordinate.low < y && y < coordinate.high && !coordinate.integer {
                continue;
            } else if y.is_nan() || (coordinate.integer && y.is_finite() && y.fract() != 0.0) {
                let cause = format!("it gives {} = {y}", coordinate.name);
                return Err(proposal_fault(target, position, &cause, &self.proposal_place));
            } else if !coordinate.admits(y) {
                return Ok(f64::NEG_INFINITY);
            }
        }
        target.log_density_at_candidate(position)
    }

    #[cold]
    fn ratio_fault(&self, target: &Target, position: &Position) -> Error {
        let (from, to) = (target.describe(position.state()), target.describe(position.candidate()));
        let error = Error::new(format!(
            "the acceptance probability is negative or not a number for the move from {from} to {to}"
        ));
        match &self.rule {
            Rule::Formula(formula) => error.at(&formula.place),
            _ => error
                .at(&self.proposal_place)
                .hint("the proposal's arguments must be valid at the candidate too, for the move back"),
        }
    }
}
