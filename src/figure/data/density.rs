//! A kernel density estimate that stops where the law does.
//!
//! The estimate at x is the mean over the draws of φ((x − draw) / h) / h, where φ is the normal density and h the
//! [bandwidth](super::bandwidth). The draws are first counted in the cells of a fine grid, so the sum runs over cells.
//!
//! At an end of the law, half of the kernel lies where there are no draws, and that estimate falls to half its true
//! height. Dividing by the kernel's mass on the grid mends the height, and gives `plain`; fitting a line under the kernel
//! mends the slope too, and gives `linear`, which can be negative. What is drawn is plain × exp(linear / plain − 1),
//! which cannot (Jones and Foster, 1996). Away from the ends all three agree.

use super::bandwidth::{normal_density, plug_in_bandwidth};
use super::gaps::{Cluster, clusters};
use super::{Bins, order_statistic};
use crate::figure::model::{BREAK, Point};
use crate::math::exp;

/// Cells across the range and its margins. One is about two pixels wide in the widest panel.
const CELLS: usize = 1024;
/// The share of the range that the grid adds at each end, since draws just outside it add to the estimate inside.
const MARGIN: f64 = 0.25;
/// The kernel is cut off at this many bandwidths, where it is under four millionths of its peak.
const REACH: f64 = 5.0;
/// The interquartile range of the standard normal law.
const NORMAL_IQR: f64 = 1.349;
/// The bandwidth grows without bound as the sample shrinks, so a chain that barely moved counts as this many draws.
const LEAST_EFFECTIVE_SIZE: f64 = 10.0;
/// This many points to a bandwidth make a smooth curve.
const POINTS_PER_BANDWIDTH: usize = 8;
/// However wide the bandwidth, the curve's points are at most this many cells apart.
const LONGEST_STRIDE: usize = 4;

/// A Gaussian kernel estimate over the part of `range` where the law lies: in the `support`, where `is_possible`, and
/// between the outermost draws of each [cluster](clusters). The bandwidth suits `effective_size` independent draws,
/// since a chain holds less than its length suggests.
pub fn kernel_density(
    sorted: &[f64],
    range: [f64; 2],
    support: [f64; 2],
    is_possible: &dyn Fn(f64) -> bool,
    effective_size: f64,
) -> Vec<Point> {
    let Some(whole) = Binned::new(sorted, range, support, effective_size) else { return Vec::new() };
    let mut curve = Vec::new();
    for Cluster { draws, support: own_support } in clusters(sorted, support, &whole.bins, whole.bandwidth, is_possible)
    {
        let (share, least, most) = (draws.len() as f64 / sorted.len() as f64, draws[0], draws[draws.len() - 1]);
        let own_support = if least < most { own_support } else { support };
        let Some(binned) = Binned::new(draws, range, own_support, share * effective_size) else { continue };
        // Draws that are all one value make a spike.
        curve.extend((least == most).then_some([least, 0.0]));
        let points = binned.smoothed([range[0].max(least), range[1].min(most)]);
        curve.extend(points.into_iter().map(|[x, height]| [x.clamp(least, most), share * height]).chain([BREAK]));
    }
    curve
}

/// The share of the draws in each cell of a grid, and their bandwidth in cells.
struct Binned {
    bins: Bins,
    shares: Vec<f64>,
    bandwidth: f64,
}

impl Binned {
    fn new(sorted: &[f64], range: [f64; 2], support: [f64; 2], effective_size: f64) -> Option<Self> {
        let [low, high] = super::padded(range, MARGIN);
        let bins = Bins { range: [low.max(support[0]), high.min(support[1])], count: CELLS };
        if bins.width() <= 0.0 || sorted.is_empty() {
            return None;
        }
        let shares: Vec<f64> = bins.histogram(sorted).into_iter().map(|bar| bar[2] * bins.width()).collect();
        let spread = (order_statistic(sorted, 0.75) - order_statistic(sorted, 0.25)) / NORMAL_IQR / bins.width();
        let bandwidth =
            plug_in_bandwidth(&shares, spread.max(1.0).min(CELLS as f64), effective_size.max(LEAST_EFFECTIVE_SIZE));
        Some(Self { bins, shares, bandwidth })
    }

    /// The estimate across `range`, corrected near the edges of the grid.
    fn smoothed(&self, range: [f64; 2]) -> Vec<Point> {
        let Self { bins, ref shares, bandwidth } = *self;
        let reach = (REACH * bandwidth) as usize;
        let kernel: Vec<f64> = (0..=reach + 1).map(|cells| normal_density((cells as f64 - 0.5) / bandwidth)).collect();
        let estimate = |edge: usize| {
            // Moments of the part of the kernel that lies on the grid, and of the draws under it.
            let (mut kernel_moments, mut draw_moments) = ([0.0; 3], [0.0; 2]);
            for (cell, share) in shares.iter().enumerate().take(edge + reach).skip(edge.saturating_sub(reach)) {
                let offset = cell as f64 + 0.5 - edge as f64;
                let weight = kernel[(offset.abs() + 0.5) as usize];
                let powers = [weight, weight * offset, weight * offset * offset];
                kernel_moments = [0, 1, 2].map(|k| kernel_moments[k] + powers[k]);
                draw_moments = [0, 1].map(|k| draw_moments[k] + powers[k] * share);
            }
            let [a0, a1, a2] = kernel_moments;
            let plain = draw_moments[0] / a0;
            let linear = (a2 * draw_moments[0] - a1 * draw_moments[1]) / (a0 * a2 - a1 * a1);
            if plain > 0.0 { plain * exp(linear / plain - 1.0) / bins.width() } else { 0.0 }
        };
        let shown = |edge: &usize| (range[0] - bins.width()..=range[1] + bins.width()).contains(&bins.edge(*edge));
        let edges: Vec<usize> = (0..=CELLS).filter(shown).collect();
        let spaced = edges
            .iter()
            .step_by((bandwidth as usize / POINTS_PER_BANDWIDTH).clamp(1, LONGEST_STRIDE))
            .chain(edges.last());
        spaced.map(|&edge| [bins.edge(edge), estimate(edge)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{ln, logit, square};

    const SIZE: usize = 10_000;

    /// The largest error of the estimate from a law's evenly spaced quantiles.
    fn worst_error(quantile: fn(f64) -> f64, density: fn(f64) -> f64, range: [f64; 2], support: [f64; 2]) -> f64 {
        let draws: Vec<f64> = (0..SIZE).map(|index| quantile((index as f64 + 0.5) / SIZE as f64)).collect();
        let estimate = kernel_density(&draws, range, support, &|_| true, SIZE as f64);
        let estimate = Vec::from_iter(estimate.into_iter().filter(|[x, _]| !x.is_nan()));
        assert!(estimate.len() > 100 && estimate.iter().all(|[x, _]| (support[0]..=support[1]).contains(x)));
        estimate.iter().map(|&[x, y]| (y - density(x)).abs()).fold(0.0, f64::max)
    }

    #[test]
    fn the_estimate_holds_up_at_an_edge() {
        assert!(worst_error(|p| -ln(1.0 - p), |x| exp(-x), [-1.0, 5.0], [0.0, f64::INFINITY]) < 0.01);
        assert!(worst_error(|p| p, |_| 1.0, [0.0, 1.0], [0.0, 1.0]) < 0.01);
    }

    #[test]
    fn the_estimate_stops_with_the_draws_where_no_end_is_declared() {
        const EVERYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let exponential = |x: f64| if x > 0.0 { exp(-x) } else { f64::INFINITY };
        assert!(worst_error(|p| -ln(1.0 - p), exponential, [-1.0, 5.0], EVERYWHERE) < 0.02);
        let apart = |x: f64| if (0.5..1.5).contains(&x.abs()) { 0.5 } else { f64::INFINITY };
        assert!(worst_error(|p| 2.0 * p - 1.0 + (p - 0.5).signum() / 2.0, apart, [-2.0, 2.0], EVERYWHERE) < 0.02);
    }

    #[test]
    fn two_modes_keep_their_height() {
        let quantile = |p: f64| if p < 0.5 { logit(2.0 * p) } else { 30.0 + logit(2.0 * p - 1.0) };
        let density = |x: f64| [x, x - 30.0].iter().map(|&z| 0.5 * exp(-z) / square(1.0 + exp(-z))).sum();
        assert!(worst_error(quantile, density, [-10.0, 40.0], [f64::NEG_INFINITY, f64::INFINITY]) < 0.04 * 0.125);
    }
}
