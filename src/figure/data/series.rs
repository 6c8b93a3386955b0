//! Series against the step, reduced to what a figure can show.

use crate::figure::model::Point;

/// Twice as many as a panel has columns.
const STRETCHES: usize = 3000;

/// Every `stride`-th state against its step, counted from 1. Of a long chain, only the ends and the lowest and
/// highest state of each short stretch are kept, so no extreme is lost.
pub fn envelope(states: &[f64], stride: usize) -> Vec<Point> {
    let length = states.len().div_ceil(stride).div_ceil(STRETCHES).max(1) * stride;
    let mut kept = Vec::with_capacity(2 * STRETCHES + 2);
    for (stretch, start) in states.chunks(length).zip((0..).step_by(length)) {
        let (mut lowest, mut highest) = ((0, stretch[0]), (0, stretch[0]));
        for (index, &state) in stretch.iter().enumerate().step_by(stride) {
            if lowest.1.is_nan() {
                (lowest, highest) = ((index, state), (index, state));
            } else if state < lowest.1 {
                lowest = (index, state);
            } else if state > highest.1 {
                highest = (index, state);
            }
        }
        kept.extend([start + lowest.0.min(highest.0), start + lowest.0.max(highest.0)]);
    }
    if let Some(last) = states.len().checked_sub(1) {
        kept.insert(0, 0);
        kept.push(last - last % stride);
    }
    kept.dedup();
    kept.into_iter().map(|index| [(index + 1) as f64, states[index]]).collect()
}

/// The mean of the first n draws, for each n of the rising `lengths`.
pub fn running_mean(draws: &[f64], lengths: &[usize]) -> Vec<Point> {
    // Sums are taken about the first draw, which keeps the digits of a narrow law far from zero.
    let origin = draws.first().copied().unwrap_or(0.0);
    let (mut sum, mut summed) = (0.0, 0);
    let mean = |&length: &usize| {
        sum += draws[summed..length].iter().map(|draw| draw - origin).sum::<f64>();
        summed = length;
        [length as f64, origin + sum / length as f64]
    };
    lengths.iter().take_while(|&&length| length <= draws.len()).map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_trace_keeps_its_ends_and_extremes() {
        let mut states = vec![0.0; 1_000_000];
        (states[123_456], states[123_457]) = (9.0, -7.0);
        states[123_000..123_400].fill(f64::NAN);
        let points = envelope(&states, 1);
        assert!(points.len() <= 2 * STRETCHES + 2);
        for point in [[1.0, 0.0], [123_457.0, 9.0], [123_458.0, -7.0], [1e6, 0.0]] {
            assert!(points.contains(&point));
        }
    }

    #[test]
    fn a_short_trace_is_whole_and_thinning_keeps_the_steps() {
        assert_eq!(envelope(&[5.0, 6.0, 4.0], 1), [[1.0, 5.0], [2.0, 6.0], [3.0, 4.0]]);
        assert_eq!(envelope(&[5.0, 6.0, 4.0, 9.0], 2), [[1.0, 5.0], [3.0, 4.0]]);
    }

    #[test]
    fn running_means_stop_with_the_draws() {
        assert_eq!(running_mean(&[1.0, 3.0, 8.0], &[1, 3, 4]), [[1.0, 1.0], [3.0, 4.0]]);
    }
}
