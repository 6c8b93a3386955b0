//! How each chain's draws rank among those of all chains.

use super::sorted_sample;

/// For each chain, the share of its draws in each of `bins` equal stretches of the pooled ranks. Tied draws are
/// spread evenly over the ranks that they span, so whole numbers and long rejections make no false spikes.
pub fn rank_shares(chains: &[&[f64]], bins: usize) -> Vec<Vec<f64>> {
    let pooled = sorted_sample(chains, usize::MAX);
    let span = |sorted: &[f64], value: f64| {
        let below = sorted.partition_point(|draw| draw.total_cmp(&value).is_lt());
        (below as f64, (sorted.partition_point(|draw| draw.total_cmp(&value).is_le()) - below) as f64)
    };
    let shares = |chain: &&[f64]| {
        let own = sorted_sample(&[chain], usize::MAX);
        let share_below = |edge: usize| {
            let rank = (edge * pooled.len()) as f64 / bins as f64;
            let Some(&value) = pooled.get(rank as usize) else { return 1.0 };
            let ((all_below, all_tied), (own_below, own_tied)) = (span(&pooled, value), span(&own, value));
            (own_below + own_tied * (rank - all_below) / all_tied) / own.len() as f64
        };
        (0..bins).map(|bin| share_below(bin + 1) - share_below(bin)).collect()
    };
    chains.iter().map(shares).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_apart_fill_different_bins_and_ties_are_level() {
        assert_eq!(rank_shares(&[&[1.0, 2.0], &[4.0, 3.0]], 2), [[1.0, 0.0], [0.0, 1.0]]);
        assert_eq!(rank_shares(&[&[7.0; 6], &[7.0; 6]], 4), [[0.25; 4]; 2]);
    }
}
