//! Asks a model in one variable about single states and moves.

use super::table::Table;
use crate::error::Known;
use crate::model::{Flows, Machine, Model, Proposal};

#[derive(Clone)]
pub struct Probe<'a> {
    pub machine: Machine<'a>,
    table: Option<&'a Table>,
}

impl<'a> Probe<'a> {
    pub fn new(model: &'a Model, table: Option<&'a Table>) -> Self {
        Self { machine: Machine::new(model), table }
    }

    fn cannot_evaluate(&self, at: f64) -> String {
        format!("the sampler's formulas fail near {}, where the chain may go", self.machine.model.describe(&[at]))
    }

    /// The target's log density at a candidate: -∞ outside the support.
    #[inline]
    pub fn log_density(&mut self, x: f64) -> f64 {
        let mut evaluate = |x: f64| self.machine.log_density_at(&[x]);
        if let Some(table) = self.table { table.at(x, evaluate) } else { evaluate(x) }
    }

    /// The same at a state, which may lie on an end of the support.
    pub fn state_log_density(&mut self, x: f64) -> f64 {
        if self.machine.model.coordinates[0].admits(x) {
            self.log_density(x)
        } else {
            self.machine.start_log_density(&[x]).unwrap_or(f64::NEG_INFINITY)
        }
    }

    /// Puts the state at `x`, and gives the target's log density there.
    pub fn stand_at(&mut self, x: f64) -> Known<f64> {
        let log_density = self.state_log_density(x);
        self.machine.set_state(&[x], log_density);
        self.machine.prepare(&self.machine.model.updates[0]);
        if log_density < f64::INFINITY { Ok(log_density) } else { Err(self.cannot_evaluate(x)) }
    }

    pub fn proposal(&self) -> Known<Proposal> {
        self.machine.proposal().map_err(|_| self.cannot_evaluate(self.machine.state()[0]))
    }

    /// The target's log density at `to` and the flows to it from the state, unless that density is zero.
    #[inline]
    pub fn flows_to(&mut self, to: f64) -> Known<Option<(f64, Flows)>> {
        match self.log_density(to) {
            f64::NEG_INFINITY => Ok(None),
            log_density => Ok(Some((log_density, self.flows_given(to, log_density)?))),
        }
    }

    /// The flows from the state to a candidate of known log density.
    #[inline]
    pub fn flows_given(&mut self, to: f64, log_density: f64) -> Known<Flows> {
        self.machine.assume_log_density(&[to], log_density);
        match self.machine.flows(&self.machine.model.updates[0]) {
            Ok(flows) if log_density.is_finite() => Ok(flows),
            _ => Err(self.cannot_evaluate(to)),
        }
    }

    /// Whether a move from the state to `to` can be proposed and accepted.
    pub fn can_move_to(&mut self, to: f64) -> Known<bool> {
        Ok(self.flows_to(to)?.is_some_and(|(_, flows)| flows.forward() > f64::NEG_INFINITY))
    }
}
