//! Where the draws stop: the stretches that a density estimate must leave empty.
//!
//! A stretch without draws may be outside the law, or only thinly sampled. To tell which, the draws on either side are
//! smoothed with the estimate's kernel, and the number that this moves into the stretch is counted. If many were due
//! there and none came, the law is taken to end at the last draw.

use super::Bins;
use crate::math::exp;

/// Among the draws of a smooth law, a gap in which this many are due comes once in 160,000: a Poisson count with mean 12
/// is zero with probability exp(−12).
const SURELY_DUE: f64 = 12.0;

/// With z scaled by this, the logistic curve is within 0.01 of the normal CDF.
const LOGISTIC_SCALE: f64 = 1.702;

/// From further off than this many bandwidths, about a thousandth of a draw or less spills into a gap.
const SPILL_REACH: f64 = 4.0;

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
    let beyond = |cells: f64| 1.0 / (1.0 + exp(LOGISTIC_SCALE * cells / bandwidth));
    let share = |distance: f64| beyond(distance) - beyond(distance + length as f64);
    counts
        .take((SPILL_REACH * bandwidth) as usize + 1)
        .zip(0..)
        .map(|(count, cell)| count * share(f64::from(cell) + 0.5))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::data::spaced;

    /// The supports found for `count` even draws on each of [0, 1] and [2, 3].
    fn supports(count: usize, is_possible: &dyn Fn(f64) -> bool) -> Vec<[f64; 2]> {
        let draws: Vec<f64> = spaced([0.0, 1.0], count).chain(spaced([2.0, 3.0], count)).collect();
        let bins = Bins { range: [0.0, 3.0], count: 30 };
        clusters(&draws, bins.range, &bins, 3.0, is_possible).iter().map(|cluster| cluster.support).collect()
    }

    #[test]
    fn a_gap_ends_the_law_only_among_many_draws() {
        assert_eq!(supports(1000, &|_| true), [[0.0, 1.0], [2.0, 3.0]]);
        assert_eq!(supports(5, &|_| true), [[0.0, 3.0]]);
    }

    #[test]
    fn an_impossible_stretch_parts_even_a_few_draws() {
        assert_eq!(supports(5, &|x| !(1.3..1.7).contains(&x)).len(), 2);
    }
}
