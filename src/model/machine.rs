//! Evaluates a model at a state and a candidate, and turns impossible values into errors.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{Draw, Model, Rule, Update};
use crate::distribution::{Distribution, Truncated};
use crate::error::{Error, Result};
use crate::formula::{Law, Slot};
use crate::math::{self, LogTails, Stream};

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

/// The law of a candidate or a start in one variable, with its arguments worked out.
#[derive(Clone, Debug)]
pub enum Proposal {
    Spread(Truncated),
    /// Values and their probabilities.
    Points(Vec<(f64, f64)>),
}

/// One thread's workspace for a model.
#[derive(Clone)]
pub struct Machine<'a> {
    pub model: &'a Model,
    registers: Vec<f64>,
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
    fn evaluate(&mut self) -> f64 {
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

    #[cold]
    fn proposal_fault(&self, cause: &str, place: &crate::error::Place) -> Error {
        Error::new(format!("the proposal fails at {}: {cause}", self.model.describe(self.state()))).at(place)
    }

    /// Works out the arguments of the proposal from the state.
    #[inline(always)]
    pub fn prepare(&mut self, update: &Update) {
        if !update.arguments.is_empty() {
            update.arguments.run(&mut self.registers);
        }
    }

    /// Draws the candidate of `update`.
    #[inline(always)]
    pub fn propose(&mut self, update: &Update, stream: &mut Stream) -> Result<()> {
        self.prepare(update);
        for draw in &update.draws {
            self.draw(draw, stream)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn draw(&mut self, draw: &Draw, stream: &mut Stream) -> Result<()> {
        let first = self.model.dimension() + draw.coordinates.start;
        self.registers[first] = match draw.law {
            Law::Family { family, parameters, bounds: None } => {
                if !draw.is_always_valid {
                    self.distribution(draw, family, parameters)?;
                }
                family.draw(|which| self.registers[parameters[which].start], stream)
            }
            _ => return self.draw_compound(draw, stream),
        };
        Ok(())
    }

    #[inline(never)]
    fn draw_compound(&mut self, draw: &Draw, stream: &mut Stream) -> Result<()> {
        let first = self.model.dimension() + draw.coordinates.start;
        let Law::MvNormal { mean, factor } = draw.law else {
            self.registers[first] = self.law_of(draw)?.pick(stream.uniform());
            return Ok(());
        };
        self.registers.copy_within(mean.range(), first);
        for column in 0..mean.count {
            let z = stream.normal();
            for row in column..mean.count {
                self.registers[first + row] += self.registers[factor.start + column * mean.count + row] * z;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn distribution(
        &self,
        draw: &Draw,
        family: crate::distribution::Family,
        parameters: [Slot; 3],
    ) -> Result<Distribution> {
        let distribution = Distribution { family, parameters: parameters.map(|slot| self.registers[slot.start]) };
        if distribution.is_valid() {
            Ok(distribution)
        } else {
            Err(self.proposal_fault(&distribution.fault(), &draw.place))
        }
    }

    fn law_of(&self, draw: &Draw) -> Result<Proposal> {
        let read = |slot: Slot| self.registers[slot.start];
        let whole_line = [f64::NEG_INFINITY, f64::INFINITY];
        let (distribution, [low, high]) = match draw.law {
            Law::Family { family, parameters, bounds } => {
                (self.distribution(draw, family, parameters)?, bounds.map_or(whole_line, |bounds| bounds.map(read)))
            }
            Law::MvNormal { mean, factor } => {
                (self.distribution(draw, crate::distribution::Family::Normal, [mean, factor, mean])?, whole_line)
            }
            Law::Choice { values, weights } => {
                let weights = &self.registers[weights.range()];
                let total = math::sum(weights);
                if !(total > 0.0 && total.is_finite()) || weights.iter().any(|&weight| weight < 0.0) {
                    return Err(self.proposal_fault(
                        "its weights must be finite and not negative, and one must be positive",
                        &draw.place,
                    ));
                }
                let points = self.registers[values.range()].iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
                return Ok(Proposal::Points(points.map(|(&value, weight)| (value, weight / total)).collect()));
            }
        };
        let truncated = distribution.between(low, high);
        if !truncated.log_mass.is_finite() {
            return Err(self.proposal_fault(&format!("it has no probability between {low} and {high}"), &draw.place));
        }
        Ok(Proposal::Spread(truncated))
    }

    /// The proposal of a model in one variable, after [`Self::prepare`].
    pub fn proposal(&self) -> Result<Proposal> {
        self.law_of(&self.model.updates[0].draws[0])
    }

    /// A start of a model in one variable.
    pub fn start_law(&self, start: usize) -> Result<Proposal> {
        let start = &self.model.starts[start];
        start
            .draws
            .first()
            .map_or_else(|| Ok(Proposal::Points(vec![(start.fixed[0].1, 1.0)])), |draw| self.law_of(draw))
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

    /// The log density at a start, which unlike a candidate may lie on an end of the support.
    pub fn start_log_density(&mut self, point: &[f64]) -> std::result::Result<f64, String> {
        for (coordinate, &x) in self.model.coordinates.iter().zip(point) {
            if !(x.is_finite() && coordinate.low <= x && x <= coordinate.high) {
                return Err(format!(
                    "is outside the support, which runs from {} to {}",
                    coordinate.low, coordinate.high
                ));
            } else if coordinate.integer && x.fract() != 0.0 {
                return Err("is not a whole number".into());
            }
        }
        self.set_candidate(0, point);
        match self.evaluate() {
            log if log.is_finite() => Ok(log),
            f64::NEG_INFINITY => Err("has zero density".into()),
            f64::INFINITY => Err("has infinite density".into()),
            _ => Err("has a density that is negative or not a number".into()),
        }
    }

    /// Puts the state at the start of chain number `chain`. A random start is drawn until the target
    /// allows it, so that no seed fails where another works.
    pub fn begin(&mut self, chain: usize, stream: &mut Stream) -> Result<()> {
        const MOST_TRIES: usize = 10_000;
        let start = &self.model.starts[chain % self.model.starts.len()];
        let mut tries_left = if start.draws.is_empty() { 1 } else { MOST_TRIES };
        loop {
            start.fixed.iter().for_each(|&(index, value)| self.set_candidate(index, &[value]));
            start.draws.iter().try_for_each(|draw| self.draw(draw, stream))?;
            let point = self.candidate().to_vec();
            tries_left -= 1;
            match self.start_log_density(&point) {
                Ok(log_density) => {
                    self.set_state(&point, log_density);
                    return Ok(());
                }
                Err(fault) if tries_left == 0 => {
                    let error =
                        Error::new(format!("the start {} {fault}", self.model.describe(&point))).at(&start.place);
                    return Err(error.hint("a chain must start where the target's density is positive and finite"));
                }
                Err(_) => {}
            }
        }
    }

    /// The reported quantities at the state.
    pub fn derived(&mut self) -> impl Iterator<Item = f64> {
        self.model.report.run(&mut self.registers);
        self.model.report_slots.iter().flat_map(|slot| &self.registers[slot.range()]).copied()
    }
}

impl Proposal {
    /// The value that a uniform number picks.
    pub fn pick(&self, uniform: f64) -> f64 {
        match self {
            Self::Spread(truncated) => truncated.quantile(LogTails::from_lower(math::ln(uniform))),
            Self::Points(points) => {
                let mut left = uniform;
                let picked = points.iter().find(|(_, probability)| {
                    left -= probability;
                    left < 0.0
                });
                picked.or(points.last()).map_or(f64::NAN, |point| point.0)
            }
        }
    }
}
