//! Where the draws stop: the stretches that a density estimate must leave empty.

use super::Bins;
use crate::math::exp;

/// Among the draws of a smooth law, a gap in which this many are due comes once in 160,000.
const SURELY_DUE: f64 = 12.0;

/// Sorted draws with no gap among them, and the ends of the law there.
pub struct Cluster<'a> {
    pub draws: &'a [f64],
    pub support: [f64; 2],
}

/// Parts the draws wherever the law ends. It does so beside a stretch of `bins` without draws, if that is not
/// `is_possible`, or if a kernel of `bandwidth` cells would move many draws into it.
pub fn clusters<'a>(
    sorted: &'a [f64],
    support: [f64; 2],
    bins: &Bins,
    bandwidth: f64,
    is_possible: &dyn Fn(f64) -> bool,
) -> Vec<Cluster<'a>> {
    let below = |edge: usize| {
        sorted.partition_point(|&draw| draw < bins.edge(edge) || (edge == bins.count && draw <= bins.range[1]))
    };
    // A repeated state is no further evidence.
    let distinct = |cell: usize| sorted[below(cell)..below(cell + 1)].chunk_by(|a, b| a == b).count() as f64;
    let counts: Vec<f64> = (0..bins.count).map(distinct).collect();
    let (mut clusters, mut first, mut low) = (Vec::new(), 0, support[0]);
    let mut end = 0;
    for cells in counts.chunk_by(|a, b| (*a == 0.0) == (*b == 0.0)) {
        let start = end;
        end += cells.len();
        if cells[0] > 0.0 {
            continue;
        }
        let mut impossible = (start..end).map(|cell| bins.edge(cell) + bins.width() / 2.0).filter(|&x| !is_possible(x));
        let (next, first_impossible) = (below(start), impossible.next());
        // Where the draws are dense, the last of them places an end more finely than a cell does.
        let is_sharp = |spill: f64| spill > SURELY_DUE;
        let last_before =
            sorted[..next].last().filter(|_| is_sharp(spill(counts[..start].iter().rev(), cells.len(), bandwidth)));
        let first_after = sorted.get(next).filter(|_| is_sharp(spill(counts[end..].iter(), cells.len(), bandwidth)));
        let from = last_before.copied().or(first_impossible);
        let to = first_after.copied().or(impossible.next_back()).or(first_impossible);
        if from.is_some() || to.is_some() {
            clusters.push(Cluster { draws: &sorted[first..next], support: [low, from.unwrap_or(support[1])] });
            (first, low) = (next, to.unwrap_or(support[0]));
        }
    }
    clusters.push(Cluster { draws: &sorted[first..], support: [low, support[1]] });
    clusters.retain(|cluster| !cluster.draws.is_empty());
    clusters
}

/// How many draws the kernel moves into a gap of `length` cells, from the cells on one side of it, nearest first.
fn spill<'a>(counts: impl Iterator<Item = &'a f64>, length: usize, bandwidth: f64) -> f64 {
    // At this scale the logistic curve is within 0.01 of the normal CDF.
    let beyond = |cells: f64| 1.0 / (1.0 + exp(1.702 * cells / bandwidth));
    let share = |distance: f64| beyond(distance) - beyond(distance + length as f64);
    counts.take((4.0 * bandwidth) as usize + 1).zip(0..).map(|(count, cell)| count * share(f64::from(cell) + 0.5)).sum()
}
