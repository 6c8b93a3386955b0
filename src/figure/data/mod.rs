//! What figures plot, as pure functions of plain slices.

mod bandwidth;
mod bins;
mod contour;
mod density;
mod gaps;
mod ranks;
mod series;
mod spline;
mod view;

pub use bins::{Bins, cumulative};
pub use contour::Surface;
pub use density::kernel_density;
pub use ranks::rank_shares;
pub use series::{envelope, running_mean};
pub use spline::smooth;
pub use view::{bulk, peak};

use super::model::Point;
use crate::math::{exp, ln};

/// The least and greatest finite value; the first exceeds the second if there is none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
}

/// A range with a share of its width added at each end.
pub fn padded([low, high]: [f64; 2], share: f64) -> [f64; 2] {
    let margin = share * high - share * low;
    [low - margin, high + margin]
}

/// `count` evenly spaced values, both ends included.
pub fn spaced([low, high]: [f64; 2], count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(
        move |index| if index + 1 == count { high } else { low + (high - low) * index as f64 / (count - 1) as f64 },
    )
}

/// At most `count` whole numbers from `first` to `last`, evenly spaced on a log axis.
pub fn log_spaced_counts(first: usize, last: usize, count: usize) -> Vec<usize> {
    let logs = spaced([first, last].map(|end| ln(end as f64)), count);
    let mut counts: Vec<usize> = logs.map(|log| exp(log).round() as usize).collect();
    counts.dedup();
    counts
}

/// A function at `count` even points and at `extra` ones, which mark peaks too narrow for the even ones to find.
pub fn curve(mut function: impl FnMut(f64) -> f64, range: [f64; 2], count: usize, extra: &[f64]) -> Vec<Point> {
    let inside = extra.iter().copied().filter(|x| (range[0]..=range[1]).contains(x));
    let mut places: Vec<f64> = spaced(range, count).chain(inside).collect();
    places.sort_by(f64::total_cmp);
    places.dedup();
    places.into_iter().map(|x| [x, function(x)]).collect()
}

/// The finite draws of all chains, in ascending order.
pub fn sorted_finite(chains: &[&[f64]]) -> Vec<f64> {
    let mut draws: Vec<f64> = chains.iter().copied().flatten().copied().filter(|draw| draw.is_finite()).collect();
    draws.sort_unstable_by(f64::total_cmp);
    draws
}

/// Sorted values without those at either end that are infinite or NaN.
pub fn finite_part(sorted: &[f64]) -> &[f64] {
    let sorted = &sorted[sorted.iter().take_while(|value| !value.is_finite()).count()..];
    &sorted[..sorted.partition_point(|value| value.is_finite())]
}

/// The sorted value with a share `p` of the others below it; NaN if there are none.
pub fn order_statistic(sorted: &[f64], p: f64) -> f64 {
    sorted.get(((p * sorted.len() as f64) as usize).min(sorted.len().saturating_sub(1))).copied().unwrap_or(f64::NAN)
}

/// The number of draws in all chains.
pub fn total(chains: &[&[f64]]) -> usize {
    chains.iter().map(|chain| chain.len()).sum()
}
