//! The integral of a density in one variable: a sum over whole numbers, or else adaptive quadrature.

use super::adaptive::PiecewiseDensity;
use super::integrand::{Effort, Failure, Integrand};
use super::lattice;
use super::marginal::Marginal;
use crate::model::Coordinate;

/// The law of one coordinate with this log density. The search for its mass starts from `anchors`, and `breaks` are
/// points where the density is known not to be smooth.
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
