//! The tables of the ziggurat method (Marsaglia and Tsang 2000), for normal and exponential variates.
//!
//! Boxes of equal area are stacked to cover a decreasing density. A draw picks a box and a distance along it. Nearly
//! always the distance is within the box above, so the point is under the curve and is kept at once. Otherwise a height
//! is drawn too and compared with the curve, or, in the lowest box, the draw comes from the tail.

use std::sync::LazyLock;

use super::exp_log::{exp, ln};
use super::normal::{LOG_SQRT_TWO_PI, normal_tails};

/// The low bits of a random word that choose the box. The tails' starts below hold for this number alone.
pub const LAYER_BITS: u32 = 8;
const LAYERS: usize = 1 << LAYER_BITS;

/// A stack of boxes over a decreasing curve. Box i has the width `widths[i]` and ends at the height `heights[i + 1]`.
pub struct Ziggurat {
    pub widths: [f64; LAYERS + 1],
    heights: [f64; LAYERS + 1],
    curve: fn(f64) -> f64,
}

impl Ziggurat {
    /// The lowest box ends at `tail_start` and also stands for the area beyond it.
    fn new(tail_start: f64, tail_area: f64, curve: fn(f64) -> f64, inverse: fn(f64) -> f64) -> Self {
        let area = tail_start * curve(tail_start) + tail_area;
        let mut widths = [0.0; LAYERS + 1];
        (widths[0], widths[1]) = (area / curve(tail_start), tail_start);
        for layer in 2..LAYERS {
            widths[layer] = inverse(curve(widths[layer - 1]) + area / widths[layer - 1]);
        }
        Self { widths, heights: widths.map(curve), curve }
    }

    /// A box, a distance along it, and whether the whole height of the box there is under the curve.
    #[inline(always)]
    pub fn propose(&self, bits: u64) -> (usize, f64, bool) {
        let layer = bits as usize % LAYERS;
        let x = open_unit(bits) * self.widths[layer];
        (layer, x, x < self.widths[layer + 1])
    }

    /// Whether the point at this share of a box's height is under the curve.
    pub fn covers(&self, layer: usize, x: f64, share: f64) -> bool {
        self.heights[layer] + share * (self.heights[layer + 1] - self.heights[layer]) < (self.curve)(x)
    }
}

fn normal_curve(x: f64) -> f64 {
    exp(-0.5 * x * x)
}

/// For |Z|, with Z standard normal.
pub static HALF_NORMAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    // The one start from which 256 boxes reach the top of the curve.
    const TAIL_START: f64 = 3.654_152_885_361_009;
    let tail_area = exp(normal_tails(TAIL_START).upper + LOG_SQRT_TWO_PI);
    Ziggurat::new(TAIL_START, tail_area, normal_curve, |y| (-2.0 * ln(y)).sqrt())
});

/// For the exponential law with mean 1.
pub static EXPONENTIAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    // As for the normal law.
    const TAIL_START: f64 = 7.697_117_470_131_05;
    Ziggurat::new(TAIL_START, exp(-TAIL_START), |x| exp(-x), |y| -ln(y))
});

/// The top 52 bits as a number strictly between 0 and 1.
#[inline]
pub fn open_unit(bits: u64) -> f64 {
    // They fill the fraction of a number in [1, 2), which is then moved to the middle of its step in (0, 1).
    f64::from_bits(1f64.to_bits() | bits >> 12) - (1.0 - f64::EPSILON / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_box_has_the_area_of_the_others() {
        for Ziggurat { widths, heights, .. } in [&*HALF_NORMAL, &*EXPONENTIAL] {
            let area = |layer: usize| widths[layer] * (heights[layer + 1] - heights[layer]);
            assert!((area(LAYERS - 1) / area(1) - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn uniforms_avoid_both_ends() {
        assert!(open_unit(0) > 0.0 && open_unit(u64::MAX) < 1.0);
    }
}
