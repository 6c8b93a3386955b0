//! Draws candidates and starts.

use super::{Draw, Machine, Update};
use crate::distribution::{Distribution, Family, Truncated};
use crate::error::{Error, Place, Result};
use crate::formula::{Law, Slot};
use crate::math::{self, LogTails, Stream};

/// The law of a candidate or a start in one variable, with its arguments worked out.
#[derive(Clone, Debug)]
pub enum Proposal {
    Spread(Truncated),
    /// Values and their probabilities.
    Points(Vec<(f64, f64)>),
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

impl Machine<'_> {
    #[cold]
    pub(super) fn proposal_fault(&self, cause: &str, place: &Place) -> Error {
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
    fn distribution(&self, draw: &Draw, family: Family, parameters: [Slot; 3]) -> Result<Distribution> {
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
                (self.distribution(draw, Family::Normal, [mean, factor, mean])?, whole_line)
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
        const MOST_WORK: usize = 1_000_000_000;
        let start = &self.model.starts[chain % self.model.starts.len()];
        let tries =
            if start.draws.is_empty() { 1 } else { (MOST_WORK / self.model.density_cost().max(1)).clamp(100, 10_000) };
        let mut tries_left = tries;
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
                    let others = if tries == 1 {
                        String::new()
                    } else {
                        format!(", and none of {} draws does better", crate::numerals::count(tries))
                    };
                    let error = Error::new(format!("the start {} {fault}{others}", self.model.describe(&point)))
                        .at(&start.place);
                    return Err(error.hint("a chain must start where the target's density is positive and finite"));
                }
                Err(_) => {}
            }
        }
    }
}
