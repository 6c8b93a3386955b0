//! Draws from a proposal or a random start, each of which is a product of independent factors.

use super::position::Position;
use super::target::Target;
use crate::distribution::{Distribution, Family, Truncated};
use crate::error::{Error, Place, Result};
use crate::formula::{Assembler, Law, Node, Slot};
use crate::math::{self, LogTails, Stream};

/// The distribution of one coordinate, or of several under an `mvnormal`. Its arguments are a graph's nodes while the
/// model is compiled, and then a position's slots.
#[derive(Clone, Debug)]
pub struct Factor<T = Slot> {
    pub coordinates: Vec<usize>,
    pub law: Law<T>,
    /// Whether the arguments need no check, whatever the state.
    pub is_always_valid: bool,
    pub place: Place,
}

/// A factor of one coordinate, with its arguments worked out.
#[derive(Clone, Debug)]
pub enum Univariate {
    Family(Truncated),
    /// Values and their probabilities.
    Choice(Vec<(f64, f64)>),
}

impl Univariate {
    /// The value that a uniform number picks, by inverting the distribution function.
    pub fn quantile(&self, uniform: f64) -> f64 {
        match self {
            Self::Family(truncated) => truncated.quantile(LogTails::from_lower(math::ln(uniform))),
            Self::Choice(points) => {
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

impl Factor<Node> {
    pub fn assemble(&self, assembler: &mut Assembler) -> Factor {
        Factor {
            coordinates: self.coordinates.clone(),
            law: self.law.map(|node| assembler.slot(node)),
            is_always_valid: self.is_always_valid,
            place: self.place.clone(),
        }
    }
}

impl Factor {
    /// Draws its coordinates of the candidate. The arguments have been computed.
    #[inline(always)]
    pub fn draw(&self, target: &Target, position: &mut Position, stream: &mut Stream) -> Result<()> {
        let Law::Family { family, parameters, bounds: None } = self.law else {
            return self.draw_compound(target, position, stream);
        };
        if !self.is_always_valid {
            self.distribution(target, position, family, parameters)?;
        }
        *position.candidate_mut(self.coordinates[0]) = family.draw(|which| position.number(parameters[which]), stream);
        Ok(())
    }

    #[inline(never)]
    fn draw_compound(&self, target: &Target, position: &mut Position, stream: &mut Stream) -> Result<()> {
        let Law::MvNormal { mean, factor: cholesky } = self.law else {
            *position.candidate_mut(self.coordinates[0]) =
                self.univariate(target, position)?.quantile(stream.uniform());
            return Ok(());
        };
        // y = mean + L z, for standard normal z and the covariance's Cholesky factor L.
        for (row, &coordinate) in self.coordinates.iter().enumerate() {
            *position.candidate_mut(coordinate) = position.numbers(mean)[row];
        }
        for column in 0..mean.count {
            let z = stream.normal();
            for (row, &coordinate) in self.coordinates.iter().enumerate().skip(column) {
                *position.candidate_mut(coordinate) += position.numbers(cholesky)[column * mean.count + row] * z;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn distribution(
        &self,
        target: &Target,
        position: &Position,
        family: Family,
        parameters: [Slot; 3],
    ) -> Result<Distribution> {
        let distribution = Distribution { family, parameters: parameters.map(|slot| position.number(slot)) };
        if distribution.is_valid() {
            Ok(distribution)
        } else {
            Err(proposal_fault(target, position, &distribution.fault(), &self.place))
        }
    }

    /// A factor of one coordinate as plain numbers. The arguments have been computed.
    pub fn univariate(&self, target: &Target, position: &Position) -> Result<Univariate> {
        let fault = |cause: &str| Err(proposal_fault(target, position, cause, &self.place));
        let whole_line = [f64::NEG_INFINITY, f64::INFINITY];
        let (distribution, [low, high]) = match self.law {
            Law::Family { family, parameters, bounds } => (
                self.distribution(target, position, family, parameters)?,
                bounds.map_or(whole_line, |bounds| bounds.map(|slot| position.number(slot))),
            ),
            Law::MvNormal { mean, factor: sd } => {
                (self.distribution(target, position, Family::Normal, [mean, sd, mean])?, whole_line)
            }
            Law::Choice { values, weights } => {
                let weights = position.numbers(weights);
                let total = math::sum(weights);
                if !(total > 0.0 && total.is_finite()) || weights.iter().any(|&weight| weight < 0.0) {
                    return fault("its weights must be finite and not negative, and one must be positive");
                }
                let points = position.numbers(values).iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
                return Ok(Univariate::Choice(points.map(|(&value, weight)| (value, weight / total)).collect()));
            }
        };
        let truncated = distribution.between(low, high);
        if !truncated.log_mass.is_finite() {
            return fault(&format!("it has no probability between {low} and {high}"));
        }
        Ok(Univariate::Family(truncated))
    }
}

#[cold]
pub fn proposal_fault(target: &Target, position: &Position, cause: &str, place: &Place) -> Error {
    Error::new(format!("the proposal fails at {}: {cause}", target.describe(position.state()))).at(place)
}
