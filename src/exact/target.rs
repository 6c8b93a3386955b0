//! The target's own law, by quadrature in one or two variables.

use std::sync::Arc;

use super::marginal::Marginal;
use super::pilot::{COSTLY, Effort, Failure, Integrand};
use super::survey::Survey;
use super::table::Table;
use super::{Estimate, lattice, plane};
use crate::error::{Error, Known, Result};
use crate::math::{self, Stream};
use crate::model::{Coordinate, Model};
use crate::numerals::number;

#[derive(Clone, Debug)]
pub struct Target {
    /// One for each coordinate.
    pub marginals: Known<Vec<Arc<Marginal>>>,
    /// Between two variables.
    pub correlation: Option<Known<Estimate>>,
    /// For a costly density in one continuous variable.
    pub(super) table: Option<Arc<Table>>,
}

/// The law of one coordinate with this log density.
pub(super) fn integrate(
    coordinate: &Coordinate,
    log_density: &mut dyn FnMut(f64) -> f64,
    anchors: &[f64],
    breaks: &[f64],
    effort: Effort,
) -> Result<Marginal, Failure> {
    let Coordinate { low, high, .. } = *coordinate;
    if coordinate.integer {
        return lattice::sum(log_density, low, high, anchors, effort);
    }
    Marginal::from_survey(Survey::new(&mut Integrand { low, high, log_density }, anchors, breaks, effort)?)
}

/// Where chains may start. A fixed stream keeps the search apart from the seed.
fn starts(models: &[&Model]) -> Vec<Vec<f64>> {
    let mut stream = Stream::new(0, "", "starts", 0);
    let mut points: Vec<Vec<f64>> = Vec::new();
    for model in models {
        let mut position = model.position();
        for start in model.starts.iter().take(16) {
            if start.place(&model.target, &mut position, &mut stream).is_ok()
                && points.len() < 32
                && !points.iter().any(|point| point == position.state())
            {
                points.push(position.state().to_vec());
            }
        }
    }
    points
}

/// Places on one axis from which to search: the starts, and up to `most` numbers from the formula.
pub(super) fn anchors(model: &Model, starts: &[Vec<f64>], axis: usize, most: usize) -> Vec<f64> {
    let signed = model.target.landmarks.iter().flat_map(|&x| [x, -x]);
    let mut landmarks: Vec<f64> = signed.filter(|&x| model.target.coordinates[axis].admits(x)).collect();
    landmarks.sort_by(f64::total_cmp);
    landmarks.dedup();
    let thinned = landmarks.iter().step_by(landmarks.len().div_ceil(most.max(1)).max(1)).take(most);
    starts.iter().map(|start| &start[axis]).chain(thinned).copied().collect()
}

impl Target {
    /// The target that `models` share. It is an error if it is undefined somewhere or has no integral.
    pub fn new(models: &[&Model]) -> Result<Self> {
        let model = models[0];
        let starts = starts(models);
        let mut position = model.position();
        let solved = match &model.target.coordinates[..] {
            [coordinate] => {
                let anchors = anchors(model, &starts, 0, 40);
                let marginal = integrate(
                    coordinate,
                    &mut |x| model.target.log_density_at(&mut position, &[x]),
                    &anchors,
                    &[],
                    Effort::full(model.target.cost()),
                );
                marginal
                    .map(|marginal| {
                        let is_tabled = model.target.cost() > COSTLY && !coordinate.integer;
                        let table = is_tabled.then(|| Arc::new(Table::new(&marginal)));
                        Self { marginals: Ok(vec![Arc::new(marginal)]), correlation: None, table }
                    })
                    .map_err(|failure| (0, Vec::new(), failure))
            }
            [_, _] => plane::solve(model, &starts),
            _ => return Ok(Self::unknown("quadrature is limited to one or two variables", model)),
        };
        match solved {
            Ok(target) => Ok(target),
            Err((axis, mut point, Failure::Undefined(x, value))) => {
                point.insert(axis.min(point.len()), x);
                Err(model.target.fault(&point, value))
            }
            Err((axis, _, Failure::Diverges(toward))) => {
                let name = &model.target.coordinates[axis].name;
                let error = Error::new(format!(
                    "the target does not integrate: its mass keeps growing as {name} approaches {}",
                    number(toward)
                ));
                Err(error
                    .at(&model.target.place)
                    .hint("check its signs and its `support`, and whether it is a `density` or a `log_density`"))
            }
            Err((_, _, Failure::Empty | Failure::Unresolved)) => {
                Ok(Self::unknown("quadrature could not resolve the target", model))
            }
        }
    }

    pub fn unknown(reason: &str, model: &Model) -> Self {
        Self {
            marginals: Err(reason.into()),
            correlation: (model.dimension() == 2).then(|| Err(reason.into())),
            table: None,
        }
    }

    /// Whether a chain, given by its states in each variable, found mass that quadrature missed.
    /// Draws can withdraw an exact value in this way, but never supply one.
    pub fn misses(&self, model: &Model, chain: &[&[f64]]) -> bool {
        let Ok(marginals) = &self.marginals else { return false };
        let mut position = model.position();
        let scale = |law: &Marginal| if law.is_integer() { 1.0 } else { law.interquartile_range() };
        let scales: Vec<f64> = marginals.iter().map(|law| scale(law)).collect();
        let checked = (1_000_000 / model.target.cost().max(1)).clamp(30, 1_000);
        (0..chain[0].len()).step_by(chain[0].len().div_ceil(checked)).any(|step| {
            let point: Vec<f64> = chain.iter().map(|states| states[step]).collect();
            // Both are probabilities for a box of the target's own size.
            let found = math::exp(model.target.log_density_at(&mut position, &point) - marginals[0].log_normaliser)
                * scales.iter().product::<f64>();
            let expected = marginals.iter().zip(&scales).zip(&point).map(|((law, &scale), &x)| {
                scale * [x - 1e-9 * scale, x, x + 1e-9 * scale].map(|x| law.pdf(x)).into_iter().fold(0.0, f64::max)
            });
            // A joint density may rightly stand far above its marginals, where a ridge is narrow.
            let (least, leeway) = if point.len() == 1 { (1e-6, 1.1) } else { (1e-3, 1e8) };
            found > least && found > leeway * expected.fold(f64::INFINITY, f64::min)
        })
    }
}
