//! How each chain's draws rank among those of all chains.

/// The share of a chain's finite draws in each of `bins` equal stretches of the ranks in `pooled`, which is sorted.
/// Tied draws are spread evenly over the ranks that they span, so whole numbers and long rejections make no false spikes.
pub fn rank_shares(chain: &[f64], pooled: &[f64], bins: usize) -> Vec<f64> {
    if pooled.is_empty() {
        return vec![0.0; bins];
    }
    let rank = |edge: usize| (edge * pooled.len()) as f64 / bins as f64;
    let edges: Vec<f64> = (0..bins).map(|edge| pooled[rank(edge) as usize]).collect();
    // By the first edge that is not below them: the draws that are less than it, and those equal to it.
    let mut counts = vec![[0_usize; 2]; bins + 1];
    for &draw in chain.iter().filter(|draw| draw.is_finite()) {
        let edge = edges.partition_point(|&value| value < draw);
        counts[edge][usize::from(edges.get(edge) == Some(&draw))] += 1;
    }
    let all = counts.iter().flatten().sum::<usize>().max(1) as f64;
    let share_below = |edge: usize| {
        let Some(&value) = edges.get(edge) else { return counts.iter().flatten().sum::<usize>() as f64 / all };
        let first = edges.partition_point(|&other| other < value);
        let below = counts[..first].iter().flatten().sum::<usize>() + counts[first][0];
        let (from, to) = (pooled.partition_point(|&draw| draw < value), pooled.partition_point(|&draw| draw <= value));
        (below as f64 + counts[first][1] as f64 * (rank(edge) - from as f64) / (to - from) as f64) / all
    };
    (0..bins).map(|bin| share_below(bin + 1) - share_below(bin)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_apart_fill_different_bins_and_ties_are_level() {
        assert_eq!(rank_shares(&[1.0, 2.0], &[1.0, 2.0, 3.0, 4.0], 2), [1.0, 0.0]);
        assert_eq!(rank_shares(&[4.0, f64::NAN, 3.0], &[1.0, 2.0, 3.0, 4.0], 2), [0.0, 1.0]);
        assert_eq!(rank_shares(&[7.0; 6], &[7.0; 12], 4), [0.25; 4]);
        assert_eq!(rank_shares(&[0.0, 0.0], &[0.0, 0.0, 0.0, 1.0], 2), [2.0 / 3.0, 1.0 - 2.0 / 3.0]);
    }
}
