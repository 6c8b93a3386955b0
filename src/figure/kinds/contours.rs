//! The target of two variables, as contours that enclose known shares of its mass.

use super::axes::framed;
use super::listed;
use super::subject::Subject;
use crate::figure::data::{Surface, padded};
use crate::figure::model::{Layer, Mark};
use crate::figure::theme::{Colour, Pen};
use crate::math::exp;
use crate::numerals::number;

const SHARES: [f64; 5] = [0.25, 0.5, 0.75, 0.9, 0.99];
/// How far a contour's true share may be from the one in its label.
const TOLERANCE: f64 = 0.02;

/// The target's contours within `ranges`, if these two continuous variables are all that it has and their laws are known.
pub fn contours(pair: [&Subject; 2], ranges: [[f64; 2]; 2], colour: Colour) -> Option<Layer> {
    let model = &pair[0].run.model;
    if model.dimension() != 2 || pair.iter().any(|subject| subject.position >= 2 || subject.integer) {
        return None;
    }
    let laws = [pair[0].target()?, pair[1].target()?];
    let is_in_order = pair[0].position == 0;
    let surface = |ranges| {
        let mut position = model.position();
        Surface::new(ranges, |[x, y]| {
            model.target.log_density_at(&mut position, &if is_in_order { [x, y] } else { [y, x] })
        })
    };
    // The levels need the target's mass on their grid, whatever part of it the panel shows.
    let bulks = [pair[0].target_bulk()?, pair[1].target_bulk()?];
    let whole = [0, 1].map(|axis| framed(padded(bulks[axis], 0.15), pair[axis]));
    let outside: f64 = laws.iter().zip(whole).map(|(law, [low, high])| law.cdf(low) + law.split(high).1).sum();
    // A contour that reaches the mass beyond the grid would be misplaced.
    let shares: Vec<f64> = SHARES.into_iter().filter(|share| 1.0 - share > 3.0 * outside).collect();
    let shown = [0, 1].map(|axis| {
        let [low, high] = padded(whole[axis], 0.25);
        [low.max(ranges[axis][0]), high.min(ranges[axis][1])]
    });
    if !shown.iter().all(|[low, high]| low < high) {
        return None;
    }
    let (grid, shown) = rayon::join(|| surface(Surface::centres(whole)), || surface(shown));
    let levels = grid.levels(&Vec::from_iter(shares.iter().map(|share| share / (1.0 - outside))));
    // A flat density has no level for a share, and a grid can miss a thin ridge. The quadrature's integral tells.
    let holds = |&(share, level): &(f64, f64)| {
        let enclosed = exp(grid.log_mass_above(level) - laws[0].log_normaliser);
        (enclosed - share).abs() <= TOLERANCE.min((1.0 - share) / 2.0)
    };
    let (shares, levels): (Vec<f64>, Vec<f64>) = shares.into_iter().zip(levels).filter(holds).unzip();
    let lines: Vec<_> = levels.into_iter().flat_map(|level| shown.contour(level)).collect();
    let name = format!("target's {}% contours", listed(shares.iter().map(|share| number(100.0 * share))));
    (!lines.is_empty()).then(|| Mark::Line(lines, Pen { width: 2.5, ..Pen::thin(colour) }).named(name))
}
