//! Evaluates p, q and α for a sampler in one variable, with the same compiled move that the sampler runs.
//!
//! `set_state` fixes x. The proposal and the flows to any number of candidates y are then read from there.

use crate::error::OrReason;
use crate::exact::target::Interpolant;
use crate::model::{Flows, MetropolisHastings, Model, Position, Univariate};

#[derive(Clone)]
pub struct Evaluator<'a> {
    pub model: &'a Model,
    pub update: &'a MetropolisHastings,
    position: Position,
    interpolant: Option<&'a Interpolant>,
}

impl<'a> Evaluator<'a> {
    pub fn new(model: &'a Model, interpolant: Option<&'a Interpolant>) -> OrReason<Self> {
        let update = model.only_update().ok_or("long-run values are worked out only for a single proposal")?;
        Ok(Self { model, update, position: model.position(), interpolant })
    }

    fn cannot_evaluate(&self, at: f64) -> String {
        format!("the sampler's formulas fail near {}, where the chain may go", self.model.target.describe(&[at]))
    }

    pub fn state(&self) -> f64 {
        self.position.state()[0]
    }

    /// The distribution of the start with this number.
    pub fn start(&self, index: usize) -> crate::error::Result<Univariate> {
        self.model.starts[index].univariate(&self.model.target, &self.position)
    }

    /// The target's log density at a candidate: -∞ outside the support.
    #[inline]
    pub fn log_density(&mut self, x: f64) -> f64 {
        let mut evaluate = |x: f64| self.model.target.log_density_at(&mut self.position, &[x]);
        if let Some(interpolant) = self.interpolant { interpolant.at(x, evaluate) } else { evaluate(x) }
    }

    /// The same at a state, which may lie on an end of the support.
    pub fn state_log_density(&mut self, x: f64) -> f64 {
        if self.model.target.coordinates[0].admits(x) {
            self.log_density(x)
        } else {
            self.model.target.log_density_at_start(&mut self.position, &[x]).unwrap_or(f64::NEG_INFINITY)
        }
    }

    /// Puts the state at `x`, and gives the target's log density there.
    pub fn set_state(&mut self, x: f64) -> OrReason<f64> {
        let log_density = self.state_log_density(x);
        self.position.set_state(&[x], log_density);
        self.update.prepare(&mut self.position);
        if log_density < f64::INFINITY { Ok(log_density) } else { Err(self.cannot_evaluate(x)) }
    }

    pub fn proposal(&self) -> OrReason<Univariate> {
        self.update
            .univariate_proposal(&self.model.target, &self.position)
            .map_err(|_| self.cannot_evaluate(self.state()))
    }

    /// The target's log density at `to` and the flows to it from the state, unless that density is zero.
    #[inline]
    pub fn flows_to(&mut self, to: f64) -> OrReason<Option<(f64, Flows)>> {
        match self.log_density(to) {
            f64::NEG_INFINITY => Ok(None),
            log_density => Ok(Some((log_density, self.flows_given(to, log_density)?))),
        }
    }

    /// The flows from the state to a candidate of known log density.
    #[inline]
    pub fn flows_given(&mut self, to: f64, log_density: f64) -> OrReason<Flows> {
        self.position.set_candidate(&[to]);
        match self.update.flows(&self.model.target, &mut self.position, log_density) {
            Ok(flows) if log_density.is_finite() => Ok(flows),
            _ => Err(self.cannot_evaluate(to)),
        }
    }

    /// Whether a move from the state to `to` can be proposed and accepted.
    pub fn can_move_to(&mut self, to: f64) -> OrReason<bool> {
        Ok(self.flows_to(to)?.is_some_and(|(_, flows)| flows.forward.log_density() > f64::NEG_INFINITY))
    }
}
