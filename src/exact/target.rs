//! The target's own law, by quadrature in one or two variables.

use std::sync::Arc;

use super::marginal::Marginal;
use super::pilot::{Effort, Failure, Integrand};
use super::survey::Survey;
use super::{Estimate, lattice, plane};
use crate::error::{Error, Known, Result};
use crate::math::{self, Stream};
use crate::model::{Coordinate, Machine, Model};

#[derive(Clone, Debug)]
pub struct Target {
    /// One for each coordinate.
    pub marginals: Known<Vec<Arc<Marginal>>>,
    /// Between two variables.
    pub correlation: Option<Known<Estimate>>,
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
        let mut machine = Machine::new(model);
        for start in 0..model.start_count().min(16) {
            if machine.begin(start, &mut stream).is_ok()
                && points.len() < 32
                && !points.iter().any(|point| point == machine.state())
            {
                points.push(machine.state().to_vec());
            }
        }
    }
    points
}

impl Target {
    /// The target that `models` share. It is an error if it is undefined somewhere or has no integral.
    pub fn new(models: &[&Model]) -> Result<Self> {
        const MOST_LANDMARKS: usize = 40;
        let model = models[0];
        let starts = starts(models);
        let mut machine = Machine::new(model);
        let solved = match &model.coordinates[..] {
            [coordinate] => {
                let mut anchors: Vec<f64> =
                    model.landmarks.iter().flat_map(|&x| [x, -x]).filter(|&x| coordinate.admits(x)).collect();
                anchors.sort_by(f64::total_cmp);
                anchors.dedup();
                let thinned = anchors.iter().step_by(anchors.len().div_ceil(MOST_LANDMARKS).max(1));
                let anchors: Vec<f64> = thinned.chain(starts.iter().map(|start| &start[0])).copied().collect();
                let marginal = integrate(
                    coordinate,
                    &mut |x| machine.log_density_at(&[x]),
                    &anchors,
                    &[],
                    Effort::full(model.density_cost()),
                );
                marginal
                    .map(|marginal| Self { marginals: Ok(vec![Arc::new(marginal)]), correlation: None })
                    .map_err(|failure| (0, Vec::new(), failure))
            }
            [_, _] => plane::solve(model, &starts),
            _ => return Ok(Self::unknown("quadrature is limited to one or two variables", model)),
        };
        match solved {
            Ok(target) => Ok(target),
            Err((axis, mut point, Failure::Undefined(x, value))) => {
                point.insert(axis.min(point.len()), x);
                Err(machine.density_fault(&point, value))
            }
            Err((axis, _, Failure::Diverges(toward))) => {
                let name = &model.coordinates[axis].name;
                let error = Error::new(format!(
                    "the target does not integrate: its mass keeps growing as {name} approaches {toward}"
                ));
                Err(error
                    .at(&model.target_place)
                    .hint("check its signs and its `support`, and whether it is a `density` or a `log_density`"))
            }
            Err((_, _, Failure::Empty | Failure::Unresolved)) => {
                Ok(Self::unknown("quadrature could not resolve the target", model))
            }
        }
    }

    pub fn unknown(reason: &str, model: &Model) -> Self {
        Self { marginals: Err(reason.into()), correlation: (model.dimension() == 2).then(|| Err(reason.into())) }
    }

    /// Whether a chain in one variable, with these sorted draws, found mass that quadrature missed.
    /// Draws can withdraw an exact value in this way, but never supply one.
    pub fn misses(&self, model: &Model, sorted: &[f64]) -> bool {
        let Ok([marginal]) = self.marginals.as_deref() else { return false };
        let mut machine = Machine::new(model);
        let scale = if marginal.is_integer() { 1.0 } else { marginal.quantile(0.75) - marginal.quantile(0.25) };
        let checked = (10_000_000 / model.density_cost().max(1)).clamp(100, 2_000);
        sorted.iter().step_by(sorted.len().div_ceil(checked).max(1)).any(|&x| {
            let density = math::exp(machine.log_density_at(&[x]) - marginal.log_normaliser);
            density * scale > 1e-6
                && density
                    > 1.1 * marginal.pdf(x).max(marginal.pdf(x + 1e-9 * scale)).max(marginal.pdf(x - 1e-9 * scale))
        })
    }
}
