//! The empirical distribution of sorted draws: its quantiles, and its distance from a given law.

use std::collections::VecDeque;

/// The quantile that interpolates between order statistics (R's type 7). It is NaN if there are no draws.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    if sorted.is_empty() || probability.is_nan() {
        return f64::NAN;
    }
    let rank = 1.0 + (sorted.len() - 1) as f64 * probability.clamp(0.0, 1.0);
    let (below, above) = (sorted[rank.floor() as usize - 1], sorted[rank.ceil() as usize - 1]);
    // Interpolating between equal values could round to a third, and change which draws lie below it.
    if below == above { below } else { (1.0 - rank.fract()) * below + rank.fract() * above }
}

/// The Kolmogorov-Smirnov distance sup |Fₙ(x) - F(x)|. For an `integer` law, F just below x is `cdf(x - 1)`.
///
/// Both functions rise, so their values at the ends of a stretch bound the distance inside it. Stretches that cannot
/// hold the maximum are skipped, which leaves a few times √n calls of `cdf`.
pub fn ks_distance(sorted: &[f64], integer: bool, cdf: impl Fn(f64) -> f64) -> f64 {
    #[derive(Clone, Copy)]
    struct Point {
        index: usize,
        before: f64,
        at: f64,
    }
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let share = |count: usize| count as f64 / sorted.len() as f64;
    let point = |index: usize| {
        let at = cdf(sorted[index]);
        Point { index, before: if integer { cdf(sorted[index] - 1.0) } else { at }, at }
    };
    // Among tied draws, the last gives the true gap above and the first the true gap below; the others give less.
    let gap = |point: Point| (share(point.index + 1) - point.at).max(point.before - share(point.index));

    let ends = (point(0), point(last));
    let mut distance = gap(ends.0).max(gap(ends.1));
    let mut stretches = VecDeque::from([ends]);
    while let Some((low, high)) = stretches.pop_front() {
        let bound = (share(high.index) - low.at).max(high.before - share(low.index + 1));
        if high.index - low.index > 1 && bound > distance {
            let middle = point(low.index.midpoint(high.index));
            distance = distance.max(gap(middle));
            stretches.extend([(low, middle), (middle, high)]);
        }
    }
    distance
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn quantiles_interpolate_and_keep_ties_exact() {
        assert_eq!(quantile(&[1.0, 2.0, 4.0], 0.75), 3.0);
        assert_eq!(quantile(&[1.0, 2.0, 4.0], 1.0), 4.0);
        assert_eq!(quantile(&[0.1; 7], 0.05), 0.1);
        assert!(quantile(&[], 0.5).is_nan());
    }

    #[test]
    fn draws_in_a_dies_proportions_are_at_no_distance_from_it() {
        let draws: Vec<f64> = (0..12).map(|index| f64::from(index / 2 + 1)).collect();
        assert_eq!(ks_distance(&draws, true, |x| x / 6.0), 0.0);
        assert_eq!(ks_distance(&[6.0; 5], true, |x| x / 6.0), 5.0 / 6.0);
    }

    #[test]
    fn skipping_stretches_finds_the_distance_that_counting_does() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for length in 1..200 {
            let mut draws: Vec<f64> = (0..length).map(|_| f64::from(random.random_range(1..=50)) / 50.0).collect();
            draws.sort_by(f64::total_cmp);
            let share = |count: usize| count as f64 / f64::from(length);
            let gaps = draws.iter().flat_map(|&x| {
                [draws.partition_point(|&y| y < x), draws.partition_point(|&y| y <= x)].map(|n| (share(n) - x).abs())
            });
            assert_eq!(ks_distance(&draws, false, |x| x), gaps.fold(0.0, f64::max));
        }
    }
}
