//! x

use super::adaptive::PiecewiseDensity;
use super::integrand::{Effort, Failure, Integrand};
use super::lattice;
use super::marginal::Marginal;
use crate::model::Coordinate;

/// The law of one coordinate with this log density.
pub fn integrate(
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
    Marginal::from_panels(PiecewiseDensity::new(&mut Integrand { low, high, log_density }, anchors, breaks, effort)?)
}
