//! Equal bins: histograms and cumulative shares.
//!
//! A bar's height is (draws in the bin) / (all draws × the bin's width), so it estimates the density and can be drawn
//! under the target's curve. The caller says about how many bins it wants. Their width is then moved to a round number,
//! so that edges fall on values that a reader can name, or to a whole number, so that every bin of an integer variable
//! holds equally many of its values.

use crate::figure::model::{Point, drawable};
use crate::numerals::{magnitude, value_of};

/// An end that is past an edge by less than this share of a bin is there by rounding error, and opens no further bin.
const EDGE_SLACK: f64 = 1e-9;

/// About one for each pixel across a figure.
const CUMULATIVE_POINTS: usize = 1501;

/// `count` bins of one width that fill `range`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bins {
    pub range: [f64; 2],
    pub count: usize,
}

/// The nearest of 1, 2, 2.5 and 5 times a power of ten.
fn round_width(width: f64) -> f64 {
    let widths = [10, 20, 25, 50, 100].map(|digits| value_of(digits, magnitude(width) - 1));
    let misfit = |round: &f64| (round / width).max(width / round);
    widths.into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(width)
}

impl Bins {
    /// About `count` bins with round edges that cover `range` and do not straddle an end of the `support`.
    pub fn round(range: [f64; 2], count: usize, support: [f64; 2]) -> Self {
        let [low, high] = drawable(range);
        let width = round_width((high - low) / count as f64);
        let outwards = [((low / width + EDGE_SLACK).floor() * width), ((high / width - EDGE_SLACK).ceil() * width)];
        let range = drawable([outwards[0].max(support[0]), outwards[1].min(support[1])]);
        Self { range, count: (((range[1] - range[0]) / width).round() as usize).clamp(1, 2 * count) }
    }

    /// At most `most` bins that each hold equally many of the whole numbers in `range`.
    pub fn whole([low, high]: [f64; 2], most: usize) -> Self {
        let values = (high.floor() - low.ceil() + 1.0).max(1.0);
        let width = (values / most as f64).ceil();
        let (start, count) = (low.ceil() - 0.5, (values / width).ceil());
        Self { range: drawable([start, start + count * width]), count: (count as usize).clamp(1, most) }
    }

    pub fn width(&self) -> f64 {
        (self.range[1] - self.range[0]) / self.count as f64
    }

    pub fn edge(&self, index: usize) -> f64 {
        self.range[0] + self.width() * index as f64
    }

    /// Bars of left edge, right edge and density. A bin holds its left edge, and the last its right edge too.
    /// Draws outside the range count in the total, so the bars stay comparable with the true density.
    pub fn histogram(&self, sorted: &[f64]) -> Vec<[f64; 3]> {
        let below = |edge: usize| match edge {
            _ if edge == self.count => sorted.partition_point(|&draw| draw <= self.range[1]),
            _ => sorted.partition_point(|&draw| draw < self.edge(edge)),
        };
        let below: Vec<usize> = (0..=self.count).map(below).collect();
        let density =
            |bin: usize| below[bin + 1].saturating_sub(below[bin]) as f64 / sorted.len().max(1) as f64 / self.width();
        (0..self.count).map(|bin| [self.edge(bin), self.edge(bin + 1), density(bin)]).collect()
    }
}

/// The empirical distribution function across `range`, to about a pixel.
pub fn cumulative(sorted: &[f64], range: [f64; 2]) -> Vec<Point> {
    let share = |x: f64| sorted.partition_point(|&draw| draw <= x) as f64 / sorted.len() as f64;
    super::curve(share, range, CUMULATIVE_POINTS, &[])
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVERYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    #[test]
    fn draws_outside_the_range_still_count() {
        let bars = Bins { range: [0.0, 1.0], count: 2 }.histogram(&[0.0, 0.5, 1.0, 7.0]);
        assert_eq!(bars, [[0.0, 0.5, 0.5], [0.5, 1.0, 1.0]]);
        let shares = cumulative(&[-3.0, 0.25, 0.75, 7.0], [0.0, 1.0]);
        assert_eq!([shares[0], shares[750], shares[1500]], [[0.0, 0.25], [0.5, 0.5], [1.0, 0.75]]);
    }

    #[test]
    fn default_edges_are_round_and_stay_in_the_support() {
        assert_eq!(Bins::round([-4.3, 14.9], 40, EVERYWHERE), Bins { range: [-4.5, 15.0], count: 39 });
        assert_eq!(Bins::round([0.31, 9.9], 20, [0.3, f64::INFINITY]).range, [0.3, 10.0]);
    }

    #[test]
    fn whole_numbers_are_shared_out_equally() {
        assert_eq!(Bins::whole([1.0, 10.0], 60), Bins { range: [0.5, 10.5], count: 10 });
        assert_eq!(Bins::whole([0.0, 100.0], 50), Bins { range: [-0.5, 101.5], count: 34 });
    }
}
