//! Contour lines of a density of two variables, by marching squares.
//!
//! The log density is evaluated on a square grid. A contour crosses each side of a cell that has one end below its
//! level and one not, at the share (level − a) / (b − a) of the way from the end with the value a to that with b.
//! Within each cell the crossings are joined in pairs, and these pieces are then chained into lines.
//!
//! The level that encloses a given probability is found by adding up the grid's densities from the highest down, until
//! the sum reaches that share of their total.

use std::collections::BTreeMap;

use super::{padded, spaced};
use crate::figure::model::{BREAK, Point};
use crate::math::{exp, ln};

/// Grid points along each side. The cost grows as its square, and the tests hold a normal law's contour on this grid
/// to 0.02 standard deviations.
const GRID_POINTS: usize = 81;

/// A log density on a grid.
pub struct Surface {
    places: [Vec<f64>; 2],
    logs: Vec<f64>,
}

/// A side of a grid cell, by the indices of its ends.
type Side = (usize, usize);

impl Surface {
    pub fn new(ranges: [[f64; 2]; 2], mut log_density: impl FnMut(Point) -> f64) -> Self {
        let places = ranges.map(|range| spaced(range, GRID_POINTS).collect::<Vec<f64>>());
        let logs = (0..GRID_POINTS * GRID_POINTS)
            .map(|index| log_density([places[0][index % GRID_POINTS], places[1][index / GRID_POINTS]]));
        let logs = logs.map(|log| if log.is_finite() { log } else { f64::NEG_INFINITY }).collect();
        Self { places, logs }
    }

    /// The log densities whose contours enclose these shares of the mass on the grid.
    pub fn levels(&self, shares: &[f64]) -> Vec<f64> {
        let mut logs: Vec<f64> = self.logs.iter().copied().filter(|log| log.is_finite()).collect();
        logs.sort_by(|a, b| b.total_cmp(a));
        let mut mass = 0.0;
        let enclosed: Vec<f64> = (logs.iter())
            .map(|log| {
                mass += exp(log - logs[0]);
                mass
            })
            .collect();
        shares
            .iter()
            .filter_map(|share| logs.get(enclosed.partition_point(|&sum| sum < share * mass)).copied())
            .collect()
    }

    /// The logarithm of the density's integral over where it is at least `level`, with a cell around each point.
    pub fn log_mass_above(&self, level: f64) -> f64 {
        let highest = self.logs.iter().copied().fold(level, f64::max);
        let heights: f64 = self.logs.iter().filter(|&&log| log >= level).map(|log| exp(log - highest)).sum();
        highest + ln(heights) + self.places.iter().map(|places| ln(places[1] - places[0])).sum::<f64>()
    }

    /// The ranges of the centres of the cells that fill `ranges`.
    pub fn centres(ranges: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
        ranges.map(|range| padded(range, -0.5 / GRID_POINTS as f64))
    }

    /// The lines on which the log density is `level`, with breaks between them, by marching squares.
    pub fn contour(&self, level: f64) -> Vec<Point> {
        // Each piece runs with the higher ground on its left, so pieces join head to tail.
        let mut pieces = BTreeMap::<Side, Side>::new();
        for corner in (0..GRID_POINTS * (GRID_POINTS - 1)).filter(|corner| corner % GRID_POINTS + 1 < GRID_POINTS) {
            let ring = [corner, corner + 1, corner + GRID_POINTS + 1, corner + GRID_POINTS];
            let high = |turn: usize| self.logs[ring[turn % 4]] >= level;
            let side = |turn: usize| {
                let (a, b) = (ring[turn % 4], ring[(turn + 1) % 4]);
                (a.min(b), a.max(b))
            };
            for down in (0..4).filter(|&turn| high(turn) && !high(turn + 1)) {
                pieces.extend((down + 1..down + 4).find(|&turn| high(turn + 1)).map(|up| (side(down), side(up))));
            }
        }
        let mut line = Vec::new();
        while let Some((&first, _)) = pieces.first_key_value() {
            let mut next = Some(first);
            while let Some(side) = next {
                line.push(self.crossing(side, level));
                next = pieces.remove(&side);
            }
            line.push(BREAK);
        }
        line
    }

    fn crossing(&self, (from, to): Side, level: f64) -> Point {
        let rise = self.logs[to] - self.logs[from];
        // At the edge of the support one end is −∞, which leaves nothing to interpolate.
        let share = if rise.is_finite() { (level - self.logs[from]) / rise } else { 0.5 };
        let between = |axis: usize, a: usize, b: usize| {
            self.places[axis][a] + share * (self.places[axis][b] - self.places[axis][a])
        };
        [between(0, from % GRID_POINTS, to % GRID_POINTS), between(1, from / GRID_POINTS, to / GRID_POINTS)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_normal_law_has_closed_circles_of_the_right_mass() {
        let surface = Surface::new([[-5.0, 5.0]; 2], |[x, y]| -0.5 * (x * x + y * y));
        let line = surface.contour(surface.levels(&[0.9])[0]);
        let circle = &line[..line.len() - 1];
        assert_eq!(circle.first(), circle.last());
        let radius = (-2.0 * ln(0.1)).sqrt();
        assert!(circle.iter().all(|[x, y]| ((x * x + y * y).sqrt() - radius).abs() < 0.02));
    }

    #[test]
    fn a_grid_with_no_mass_has_no_levels() {
        assert!(Surface::new([[0.0, 1.0]; 2], |_| f64::NAN).levels(&[0.5]).is_empty());
    }
}
