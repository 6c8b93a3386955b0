//! Cells that cover a law: short where its normal score or its log density changes fast.
//!
//! Follow the curve (z(x), log p(x) / 8), where z = Φ⁻¹(F(x)) is the normal score, and put nodes at equal steps of its
//! arc length. The first coordinate spreads nodes through the bulk and the tails, whatever the law's scale. The second
//! draws them into a valley between modes, which has little mass but decides how fast the chain mixes.

use crate::error::OrReason;
use crate::exact::target::{Marginal, Panel};
use crate::math::{self, ln};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The cells of the coarsest mesh.
pub const FEWEST_CELLS: usize = 48;
/// The mass left out of the mesh at each end.
const TAIL_MASS: f64 = 1e-9;
/// How far below its mean the log density still attracts nodes.
const DEEPEST_VALLEY: f64 = 45.0;
/// A change of this much in the log density attracts as many nodes as one unit of normal score.
const LOG_DENSITY_PER_SCORE: f64 = 8.0;
/// Lighter points are left out of the mean log density.
const LEAST_MASS: f64 = 1e-15;
/// Densities are raised to this in that mean, so that it is finite.
const LEAST_DENSITY: f64 = 1e-300;
/// The curve passes through this many normal scores on each side of the median. They reach 6, about the score of
/// [`TAIL_MASS`].
const SCORE_STEPS: i32 = 24;
/// Those scores are this many to the unit.
const STEPS_PER_SCORE: f64 = 4.0;
/// A stretch between two jumps gets no cells if it has less mass.
const LIGHTEST_STRETCH: f64 = TAIL_MASS / 10.0;
/// In floats. A narrower cell has no room for distinct quadrature points.
const NARROWEST_CELL: f64 = 16.0;
/// A mesh is refused if it has fewer cells than were asked for by this factor.
const MOST_SHORTFALL: usize = 4;
/// Or more by this factor, as happens when there are many stretches, since each gets cells of its own.
const MOST_EXCESS: usize = 3;

/// Functions on the mesh are linear in each cell, between the values at two nodes.
#[derive(Clone, Copy, Debug)]
pub struct MeshCell {
    pub low: f64,
    pub high: f64,
    /// The node at `low`. The node at `high` is the next.
    pub node: usize,
}

impl MeshCell {
    /// The hat functions of the cell's two nodes at `x`. A node's hat is 1 there and falls linearly to 0 at its
    /// neighbours.
    #[inline]
    pub fn hats(&self, x: f64) -> [f64; 2] {
        let share = (x - self.low) / (self.high - self.low);
        [1.0 - share, share]
    }
}

/// No cell spans a jump or a gap in the density, so functions on the mesh may jump there too.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub nodes: Vec<f64>,
    pub cells: Vec<MeshCell>,
}

impl Mesh {
    /// Adds an unbroken run of nodes above those already there.
    pub fn push_stretch(&mut self, nodes: &[f64]) {
        let first = self.nodes.len();
        self.cells.extend(nodes.windows(2).enumerate().map(|(offset, pair)| MeshCell {
            low: pair[0],
            high: pair[1],
            node: first + offset,
        }));
        self.nodes.extend(nodes);
    }

    /// The unbroken runs of cells.
    pub fn stretches(&self) -> impl Iterator<Item = &[MeshCell]> {
        self.cells.chunk_by(|a, b| a.node + 1 == b.node)
    }

    /// The cell that holds `x`, or the nearest above it, or the last.
    pub fn cell_at(&self, x: f64) -> &MeshCell {
        &self.cells[self.cells.partition_point(|cell| cell.high < x).min(self.cells.len() - 1)]
    }

    /// The function with these values at the nodes, and constant outside the cells.
    pub fn interpolate(&self, values: &[f64], x: f64) -> f64 {
        let cell = self.cell_at(x);
        let [left, right] = cell.hats(x.clamp(cell.low, cell.high));
        left * values[cell.node] + right * values[cell.node + 1]
    }
}

/// For each stretch of a law between jumps or gaps, points x with the arc length up to each.
#[derive(Clone, Debug)]
pub struct ArcLength(Vec<Vec<(f64, f64)>>);

impl ArcLength {
    pub fn new(law: &Marginal) -> Self {
        let (first, last) = (law.quantile(TAIL_MASS), law.quantile(1.0 - TAIL_MASS));
        let typical: f64 = law
            .masses()
            .filter(|point| point.1 > LEAST_MASS)
            .map(|(x, mass)| mass * ln(law.pdf(x).max(LEAST_DENSITY)))
            .sum();
        // One panel can span many normal scores, where the density stays level up to an edge.
        let quantiles: Vec<f64> = (-SCORE_STEPS..=SCORE_STEPS)
            .map(|step| law.quantile(math::exp(math::normal_tails(f64::from(step) / STEPS_PER_SCORE).lower)))
            .collect();
        let mut stretches = Vec::new();
        for panels in law.panels().split(|panel| panel.is_break) {
            let nodes = panels.iter().filter(|panel| panel.high > first && panel.low < last).flat_map(Panel::nodes);
            let mut places: Vec<f64> = nodes.map(|x| x.clamp(first, last)).collect();
            if let (Some(&low), Some(&high)) = (places.first(), places.last()) {
                places.extend(quantiles.iter().filter(|&&x| low < x && x < high));
            }
            places.sort_by(f64::total_cmp);
            places.dedup();
            let (Some(&low), Some(&high)) = (places.first(), places.last()) else { continue };
            if law.cdf(high) - law.cdf(low) < LIGHTEST_STRETCH {
                continue;
            }
            // At its very ends a stretch shares points with the break beside it.
            let (inner_low, inner_high) = (low.next_up(), high.next_down().max(low.next_up()));
            let features = |x: f64| {
                (
                    law.normal_score(x),
                    ln(law.pdf(x.clamp(inner_low, inner_high))).max(typical - DEEPEST_VALLEY) / LOG_DENSITY_PER_SCORE,
                )
            };
            let (mut distance, mut before) = (0.0, features(low));
            let marked = places.into_iter().map(|x| {
                let now = features(x);
                distance += (math::square(now.0 - before.0) + math::square(now.1 - before.1)).sqrt();
                before = now;
                (x, distance)
            });
            stretches.push(marked.collect());
        }
        Self(stretches)
    }

    /// A mesh of about `cells` cells.
    pub fn mesh(&self, cells: usize) -> OrReason<Mesh> {
        let length = |stretch: &[(f64, f64)]| stretch[stretch.len() - 1].1;
        let total: f64 = self.0.iter().map(|stretch| length(stretch)).sum();
        let mut mesh = Mesh::default();
        for stretch in &self.0 {
            // Doubling the cells halves each one, so that meshes can be compared place by place.
            let fewest = ((FEWEST_CELLS as f64 * length(stretch) / total).round() as usize).max(2);
            let count = (fewest * cells).div_ceil(FEWEST_CELLS);
            let inner = (1..count).map(|step| {
                let distance = length(stretch) * step as f64 / count as f64;
                let index = stretch.partition_point(|mark| mark.1 < distance).max(1);
                let (before, after) = (stretch[index - 1], stretch[index]);
                before.0 + (after.0 - before.0) * (distance - before.1) / (after.1 - before.1)
            });
            let mut nodes: Vec<f64> =
                [stretch[0].0].into_iter().chain(inner).chain([stretch[stretch.len() - 1].0]).collect();
            nodes.dedup_by(|next, kept| (*next - *kept).is_nan() || *next - *kept < NARROWEST_CELL * math::ulp(*kept));
            if nodes.len() > 1 {
                mesh.push_stretch(&nodes);
            }
        }
        match mesh.cells.len() {
            count if count < cells / MOST_SHORTFALL => {
                Err("the target is too narrow for the numbers that a computer holds".into())
            }
            count if count > MOST_EXCESS * cells => {
                Err("the target has too many jumps for long-run values to be worked out".into())
            }
            _ => Ok(mesh),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn nodes_lie_at_equal_steps_of_arc_length() {
        let (_, law) = on_standard_normal("normal(x, sd = 1)", "hastings");
        let mesh = ArcLength::new(&law).mesh(FEWEST_CELLS).unwrap();
        assert_eq!(mesh.cells.len(), FEWEST_CELLS);
        assert!((law.cdf(mesh.nodes[0]) / TAIL_MASS - 1.0).abs() < 1e-6);
        // The curve is the parabola (x, -x² / 16). Its chords are slightly shorter than its arcs.
        let chord =
            |&MeshCell { low, high, .. }: &MeshCell| (high - low) * (1.0 + math::square((low + high) / 16.0)).sqrt();
        assert!(mesh.cells.iter().all(|cell| (chord(cell) / chord(&mesh.cells[0]) - 1.0).abs() < 0.01));
    }

    #[test]
    fn a_function_on_the_mesh_may_jump_between_stretches() {
        let mut mesh = Mesh::default();
        mesh.push_stretch(&[0.0, 1.0]);
        mesh.push_stretch(&[1.0, 3.0]);
        assert_eq!([-1.0, 0.5, 2.0, 4.0].map(|x| mesh.interpolate(&[0.0, 2.0, 10.0, 20.0], x)), [0.0, 1.0, 15.0, 20.0]);
    }
}
