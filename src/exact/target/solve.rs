//! The way in: integrates a model's target, and turns a failure into a message for its author.

use std::sync::Arc;

use super::integrand::{COSTLY, Effort, Failure, PlacedFailure};
use super::interpolant::Interpolant;
use super::marginal::Marginal;
use super::plane::{self, JointLaw};
use super::{anchors, line};
use crate::error::{Error, OrReason, Result};
use crate::exact::Estimate;
use crate::math;
use crate::model::Model;
use crate::numerals::number;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The most numbers from the formula around which to search.
const MOST_LANDMARKS: usize = 40;
/// The operations to spend on checking a chain's states against the integrated law.
const CHECK_WORK: usize = 1_000_000;
/// The fewest states to check, however costly the density.
const FEWEST_CHECKED: usize = 30;
/// The most states to check, however cheap it is.
const MOST_CHECKED: usize = 1_000;
/// The law is also read this share of its width to each side of a state, in case the state sits on a jump.
const BESIDE: f64 = 1e-9;
/// A state shows missed mass if its probability exceeds the first number, and exceeds what the law gives it by a factor
/// of the second.
const MISS_ON_LINE: (f64, f64) = (1e-6, 1.1);
/// The same for two variables.
const MISS_IN_PLANE: (f64, f64) = (1e-3, 1e8);

/// The normalised target, as far as quadrature can find it.
#[derive(Clone, Debug)]
pub struct TargetLaw {
    /// One for each coordinate.
    pub marginals: OrReason<Vec<Arc<Marginal>>>,
    /// Between two variables.
    pub correlation: Option<OrReason<Estimate>>,
    /// For a costly density in one continuous variable.
    pub(in crate::exact) interpolant: Option<Arc<Interpolant>>,
}

impl TargetLaw {
    /// The target that `models` share. It is an error if it is undefined somewhere or has no integral.
    pub fn new(models: &[&Model]) -> Result<Self> {
        let model = models[0];
        let starts = anchors::starts(models);
        let mut position = model.position();
        let solved = match &model.target.coordinates[..] {
            [coordinate] => {
                let anchors = anchors::on_axis(model, &starts, 0, MOST_LANDMARKS);
                let marginal = line::integrate(
                    coordinate,
                    &mut |x| model.target.log_density_at(&mut position, &[x]),
                    &anchors,
                    &[],
                    Effort::full(model.target.cost()),
                );
                marginal
                    .map(|marginal| {
                        let needs_interpolant = model.target.cost() > COSTLY && !coordinate.integer;
                        let interpolant = needs_interpolant.then(|| Arc::new(Interpolant::new(&marginal)));
                        Self { marginals: Ok(vec![Arc::new(marginal)]), correlation: None, interpolant }
                    })
                    .map_err(|failure| PlacedFailure::on_axis(0, failure))
            }
            [_, _] if model.target.cost() > plane::HIGHEST_COST => {
                return Ok(Self::unknown("the target is too costly for quadrature in two variables", model));
            }
            [_, _] => plane::integrate(model, &starts).map(|JointLaw { marginals, correlation }| Self {
                marginals: Ok(marginals.map(Arc::new).into()),
                correlation: Some(correlation),
                interpolant: None,
            }),
            _ => return Ok(Self::unknown("quadrature is limited to one or two variables", model)),
        };
        match solved {
            Ok(target) => Ok(target),
            Err(PlacedFailure { axis, other, failure: Failure::Undefined(x, value) }) => {
                let mut point = Vec::from_iter(other);
                point.insert(axis.min(point.len()), x);
                Err(model.target.fault(&point, value))
            }
            Err(PlacedFailure { axis, failure: Failure::Diverges(toward), .. }) => {
                let name = &model.target.coordinates[axis].name;
                let error = Error::new(format!(
                    "the target does not integrate: its mass keeps growing as {name} approaches {}",
                    number(toward)
                ));
                Err(error
                    .at(&model.target.place)
                    .hint("check its signs and its `support`, and whether it is a `density` or a `log_density`"))
            }
            Err(PlacedFailure { failure: Failure::Empty | Failure::Unresolved, .. }) => {
                Ok(Self::unknown("quadrature could not resolve the target", model))
            }
        }
    }

    pub fn unknown(reason: &str, model: &Model) -> Self {
        Self {
            marginals: Err(reason.into()),
            correlation: (model.dimension() == 2).then(|| Err(reason.into())),
            interpolant: None,
        }
    }

    /// Whether a chain, given by its states in each variable, found mass that quadrature missed.
    /// Draws can withdraw an exact value in this way, but never supply one.
    pub fn misses(&self, model: &Model, chain: &[&[f64]]) -> bool {
        let Ok(marginals) = &self.marginals else { return false };
        let mut position = model.position();
        let scale = |law: &Marginal| if law.is_integer() { 1.0 } else { law.interquartile_range() };
        let scales: Vec<f64> = marginals.iter().map(|law| scale(law)).collect();
        let checked = (CHECK_WORK / model.target.cost().max(1)).clamp(FEWEST_CHECKED, MOST_CHECKED);
        (0..chain[0].len()).step_by(chain[0].len().div_ceil(checked)).any(|step| {
            let point: Vec<f64> = chain.iter().map(|states| states[step]).collect();
            // Both are probabilities for a box of the target's own size.
            let found = math::exp(model.target.log_density_at(&mut position, &point) - marginals[0].log_normaliser)
                * scales.iter().product::<f64>();
            let expected = marginals.iter().zip(&scales).zip(&point).map(|((law, &scale), &x)| {
                scale * [x - BESIDE * scale, x, x + BESIDE * scale].map(|x| law.pdf(x)).into_iter().fold(0.0, f64::max)
            });
            // A joint density may rightly stand far above its marginals, where a ridge is narrow.
            let (least, leeway) = if point.len() == 1 { MISS_ON_LINE } else { MISS_IN_PLANE };
            found > least && found > leeway * expected.fold(f64::INFINITY, f64::min)
        })
    }
}
