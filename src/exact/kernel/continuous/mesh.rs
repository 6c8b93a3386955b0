//! Cells that cover a law: short where its normal score or its log density changes fast.

use crate::error::Known;
use crate::exact::target::{Marginal, Panel};
use crate::math::{self, ln};

/// The cells of the coarsest mesh.
pub const FEWEST_CELLS: usize = 48;
/// The mass left out of the mesh at each end.
const TAIL_MASS: f64 = 1e-9;
/// How far below its mean the log density still attracts nodes.
const DEEPEST_VALLEY: f64 = 45.0;

/// Functions on the mesh are linear in each cell, between the values at two nodes.
#[derive(Clone, Copy, Debug)]
pub struct MeshCell {
    pub low: f64,
    pub high: f64,
    /// The node at `low`. The node at `high` is the next.
    pub node: usize,
}

impl MeshCell {
    /// The weights of the cell's two nodes at `x`.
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

    /// The function with these values at the nodes, held constant outside the cells.
    pub fn interpolate(&self, values: &[f64], x: f64) -> f64 {
        let cell = self.cell_at(x);
        let [left, right] = cell.hats(x.clamp(cell.low, cell.high));
        left * values[cell.node] + right * values[cell.node + 1]
    }
}

/// For each unbroken stretch of a law, points with their distance s along it, where
/// ds² = dz² + (d log p / 8)² and z is the normal score. Even steps in s make a mesh.
#[derive(Clone, Debug)]
pub struct ArcLength(Vec<Vec<(f64, f64)>>);

impl ArcLength {
    pub fn new(law: &Marginal) -> Self {
        let (first, last) = (law.quantile(TAIL_MASS), law.quantile(1.0 - TAIL_MASS));
        let typical: f64 =
            law.masses().filter(|point| point.1 > 1e-15).map(|(x, mass)| mass * ln(law.pdf(x).max(1e-300))).sum();
        // One panel can span many normal scores, where the density stays level up to an edge.
        let quantiles: Vec<f64> =
            (-24..=24).map(|step| law.quantile(math::exp(math::normal_tails(f64::from(step) / 4.0).lower))).collect();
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
            if law.cdf(high) - law.cdf(low) < TAIL_MASS / 10.0 {
                continue;
            }
            // At its very ends a stretch shares points with the break beside it.
            let (inner_low, inner_high) = (low.next_up(), high.next_down().max(low.next_up()));
            let features = |x: f64| {
                (law.normal_score(x), ln(law.pdf(x.clamp(inner_low, inner_high))).max(typical - DEEPEST_VALLEY) / 8.0)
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
    pub fn mesh(&self, cells: usize) -> Known<Mesh> {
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
            nodes.dedup_by(|next, kept| (*next - *kept).is_nan() || *next - *kept < 16.0 * math::ulp(*kept));
            if nodes.len() > 1 {
                mesh.push_stretch(&nodes);
            }
        }
        match mesh.cells.len() {
            count if count < cells / 4 => Err("the target is too narrow for the numbers that a computer holds".into()),
            count if count > 3 * cells => {
                Err("the target has too many jumps for long-run values to be worked out".into())
            }
            _ => Ok(mesh),
        }
    }
}
