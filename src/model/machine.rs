//! Evaluates a model at a state and a candidate, and turns impossible values into errors.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{Model, Rule, Update};
use crate::error::{Error, Result};

/// What a move and its reverse depend on. The ratios are acceptance probabilities before their cap at 1.
#[derive(Clone, Copy, Debug)]
pub struct Flows<T = f64> {
    pub log_q: T,
    pub log_q_back: T,
    pub log_ratio: T,
    pub log_ratio_back: T,
}

impl<T> Flows<T> {
    pub(super) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Flows<U> {
        Flows {
            log_q: convert(self.log_q),
            log_q_back: convert(self.log_q_back),
            log_ratio: convert(self.log_ratio),
            log_ratio_back: convert(self.log_ratio_back),
        }
    }
}

impl Flows {
    /// The log density of proposing the move and accepting it.
    pub fn forward(&self) -> f64 {
        self.log_q + self.log_ratio.min(0.0)
    }

    pub fn back(&self) -> f64 {
        self.log_q_back + self.log_ratio_back.min(0.0)
    }
}

/// One thread's workspace for a model.
#[derive(Clone)]
pub struct Machine<'a> {
    pub model: &'a Model,
    pub(super) registers: Vec<f64>,
}

impl<'a> Machine<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, registers: model.program.registers() }
    }

    #[inline]
    pub fn state(&self) -> &[f64] {
        &self.registers[..self.model.dimension()]
    }

    /// Equal to the state, but for the coordinates of an update in progress.
    #[inline]
    pub fn candidate(&self) -> &[f64] {
        &self.registers[self.model.dimension()..2 * self.model.dimension()]
    }

    #[inline]
    pub fn set_candidate(&mut self, first: usize, values: &[f64]) {
        let start = self.model.dimension() + first;
        self.registers[start..start + values.len()].copy_from_slice(values);
    }

    #[inline]
    pub fn log_density(&self) -> f64 {
        self.registers[2 * self.model.dimension()]
    }

    /// Puts the state, and the candidate with it, at a point of known log density.
    pub fn set_state(&mut self, point: &[f64], log_density: f64) {
        self.registers[..point.len()].copy_from_slice(point);
        self.set_candidate(0, point);
        self.registers[2 * point.len()] = log_density;
    }

    /// Ends an update: the state takes the candidate's place, or the candidate is withdrawn.
    #[inline(always)]
    pub fn settle(&mut self, update: &Update, accepted: bool, log_density: f64) {
        let dimension = self.model.dimension();
        let (state, rest) = self.registers.split_at_mut(dimension);
        let Range { start, end } = update.coordinates;
        // Choosing by the decision spares a branch that no processor could predict.
        let choose = |old: f64, new: f64| f64::from_bits(select_unpredictable(accepted, new.to_bits(), old.to_bits()));
        rest[dimension] = choose(rest[dimension], log_density);
        let mut settle = |index: usize| {
            state[index] = choose(state[index], rest[index]);
            rest[index] = state[index];
        };
        settle(start);
        (start + 1..end).for_each(settle);
    }

    /// The target's log density at the candidate, whatever it comes to.
    #[inline(always)]
    pub(super) fn evaluate(&mut self) -> f64 {
        self.model.density.run(&mut self.registers)
    }

    /// The target's log density at `point`, which becomes the candidate: -∞ outside the support, and
    /// NaN or +∞ where the formula fails.
    #[inline]
    pub fn log_density_at(&mut self, point: &[f64]) -> f64 {
        self.set_candidate(0, point);
        let is_inside = self.model.coordinates.iter().zip(point).all(|(coordinate, &x)| coordinate.admits(x));
        if is_inside { self.evaluate() } else { f64::NEG_INFINITY }
    }

    /// Makes `point` the candidate, with a log density that is already known.
    #[inline]
    pub fn assume_log_density(&mut self, point: &[f64], log_density: f64) {
        self.registers[self.model.log_density] = log_density;
        self.set_candidate(0, point);
    }

    /// The target's log density at the candidate of `update`, which is -∞ outside the support.
    #[inline(always)]
    pub fn candidate_log_density(&mut self, update: &Update) -> Result<f64> {
        for index in update.coordinates.clone() {
            let (coordinate, x) = (&self.model.coordinates[index], self.registers[self.model.dimension() + index]);
            if coordinate.low < x && x < coordinate.high && !coordinate.integer {
                continue;
            } else if x.is_nan() || (coordinate.integer && x.is_finite() && x.fract() != 0.0) {
                return Err(
                    self.proposal_fault(&format!("it gives {} = {x}", coordinate.name), &self.model.proposal_place)
                );
            } else if !coordinate.admits(x) {
                return Ok(f64::NEG_INFINITY);
            }
        }
        let log_density = self.evaluate();
        if log_density < f64::INFINITY {
            Ok(log_density)
        } else {
            Err(self.density_fault(self.candidate(), log_density))
        }
    }

    /// The error for a log density of NaN or +∞.
    #[cold]
    pub fn density_fault(&self, point: &[f64], log_density: f64) -> Error {
        let what = if log_density.is_nan() { "negative or not a number" } else { "infinite" };
        Error::new(format!("the target's density is {what} at {}", self.model.describe(point)))
            .at(&self.model.target_place)
            .hint("narrow the `support` to where the formula holds, or guard it with `if(test, …, …)`")
    }

    /// The log of the acceptance probability before its cap at 1, once the candidate's density is known.
    #[inline(always)]
    pub fn log_ratio(&mut self, update: &Update) -> Result<f64> {
        let log_ratio = update.ratio.run(&mut self.registers);
        if log_ratio.is_nan() { Err(self.ratio_fault()) } else { Ok(log_ratio) }
    }

    #[cold]
    fn ratio_fault(&self) -> Error {
        let (from, to) = (self.model.describe(self.state()), self.model.describe(self.candidate()));
        let error = Error::new(format!(
            "the acceptance probability is negative or not a number for the move from {from} to {to}"
        ));
        match &self.model.rule {
            Rule::Formula(formula) => error.at(&formula.place),
            _ => error
                .at(&self.model.proposal_place)
                .hint("the proposal's arguments must be valid at the candidate too, for the move back"),
        }
    }

    /// The move to the candidate and its reverse, after [`Self::prepare`] and the candidate's density.
    #[inline]
    pub fn flows(&mut self, update: &Update) -> Result<Flows> {
        update.flows.run(&mut self.registers);
        let flows = update.flow_slots.map(|slot| self.registers[slot]);
        // A move that is never proposed needs no acceptance probability.
        let is_sound = |log_q: f64, log_ratio: f64| {
            log_q == f64::NEG_INFINITY || !(log_q + log_ratio.min(0.0)).is_nan() && !log_ratio.is_nan()
        };
        if is_sound(flows.log_q, flows.log_ratio) && is_sound(flows.log_q_back, flows.log_ratio_back) {
            Ok(flows)
        } else {
            Err(self.ratio_fault())
        }
    }

    /// The reported quantities at the state.
    pub fn derived(&mut self) -> impl Iterator<Item = f64> {
        self.model.report.run(&mut self.registers);
        self.model.report_slots.iter().flat_map(|slot| &self.registers[slot.range()]).copied()
    }
}
