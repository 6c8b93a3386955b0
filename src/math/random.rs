//! Named streams of random numbers, and the standard variates that all others are made from.

use std::sync::LazyLock;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use super::{exp, ln};

const LAYERS: usize = 256;
/// Up to this many trials or arrivals are counted one by one.
const FEW: f64 = 16.0;

/// Marsaglia and Tsang's stack of equal-area boxes over a decreasing curve.
struct Ziggurat {
    widths: [f64; LAYERS + 1],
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
    fn throw(&self, bits: u64) -> (usize, f64, bool) {
        let layer = bits as usize % LAYERS;
        let x = open_unit(bits) * self.widths[layer];
        (layer, x, x < self.widths[layer + 1])
    }

    /// Whether the point at this share of a box's height is under the curve.
    fn covers(&self, layer: usize, x: f64, share: f64) -> bool {
        self.heights[layer] + share * (self.heights[layer + 1] - self.heights[layer]) < (self.curve)(x)
    }
}

fn bell(x: f64) -> f64 {
    exp(-0.5 * x * x)
}

static BELL: LazyLock<Ziggurat> = LazyLock::new(|| {
    // The one start from which 256 boxes reach the top of the curve.
    const TAIL_START: f64 = 3.654_152_885_361_009;
    let tail_area = exp(super::normal_tails(TAIL_START).upper + super::LOG_SQRT_TWO_PI);
    Ziggurat::new(TAIL_START, tail_area, bell, |y| (-2.0 * ln(y)).sqrt())
});

static SLOPE: LazyLock<Ziggurat> = LazyLock::new(|| {
    const TAIL_START: f64 = 7.697_117_470_131_05;
    Ziggurat::new(TAIL_START, exp(-TAIL_START), |x| exp(-x), |y| -ln(y))
});

/// The top 52 bits as a number strictly between 0 and 1.
#[inline]
fn open_unit(bits: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | bits >> 12) - (1.0 - f64::EPSILON / 2.0)
}

/// A ChaCha8 generator that depends on its key alone.
#[derive(Clone)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// The key is the SHA-256 of the four parts, the names with their lengths.
    pub fn new(seed: u64, case: &str, name: &str, chain: usize) -> Self {
        let mut key = Sha256::new();
        key.update(seed.to_le_bytes());
        for text in [case, name] {
            key.update((text.len() as u64).to_le_bytes());
            key.update(text);
        }
        key.update((chain as u64).to_le_bytes());
        Self(ChaCha8Rng::from_seed(key.finalize().into()))
    }

    /// Uniform, strictly between 0 and 1.
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        open_unit(self.0.next_u64())
    }

    /// Exponential with mean 1.
    #[inline(always)]
    pub fn exponential(&mut self) -> f64 {
        match SLOPE.throw(self.0.next_u64()) {
            (_, x, true) => x,
            (layer, x, false) => self.exponential_at_edge(layer, x),
        }
    }

    #[cold]
    fn exponential_at_edge(&mut self, layer: usize, x: f64) -> f64 {
        match layer {
            0 => SLOPE.widths[1] + self.exponential(),
            _ if SLOPE.covers(layer, x, self.uniform()) => x,
            _ => self.exponential(),
        }
    }

    /// Standard normal.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        let bits = self.0.next_u64();
        let size = match BELL.throw(bits) {
            (_, x, true) => x,
            (layer, x, false) => self.normal_at_edge(layer, x),
        };
        f64::from_bits(size.to_bits() | (bits >> 8) << 63)
    }

    #[cold]
    fn normal_at_edge(&mut self, layer: usize, x: f64) -> f64 {
        match layer {
            0 => self.normal_beyond(BELL.widths[1]),
            _ if BELL.covers(layer, x, self.uniform()) => x,
            _ => self.normal().abs(),
        }
    }

    fn normal_beyond(&mut self, start: f64) -> f64 {
        loop {
            let excess = self.exponential() / start;
            if 2.0 * self.exponential() > excess * excess {
                return start + excess;
            }
        }
    }

    /// The logarithm of a gamma variate with scale 1 (Marsaglia and Tsang 2000). A small shape gives
    /// variates that underflow, while their ratios still matter.
    pub fn log_gamma(&mut self, shape: f64) -> f64 {
        if shape < 1.0 {
            return self.log_gamma(shape + 1.0) - self.exponential() / shape;
        }
        let d = shape - 1.0 / 3.0;
        loop {
            let z = self.normal();
            let step = z / (9.0 * d).sqrt();
            let log_cube = 3.0 * super::log1p(step);
            if step > -1.0 && -self.exponential() < 0.5 * z * z + d * (log_cube - super::expm1(log_cube)) {
                return ln(d) + log_cube;
            }
        }
    }

    /// How many of `count` uniforms fall below `chance`. The middle one has a beta law, and settles
    /// half of the others (Knuth, Seminumerical Algorithms, 3.4.1).
    pub fn binomial(&mut self, mut count: f64, mut chance: f64) -> f64 {
        let mut below = 0.0;
        while count > FEW {
            let rank = (count / 2.0).ceil();
            let middle = super::logistic(self.log_gamma(rank) - self.log_gamma(count + 1.0 - rank));
            if middle < chance {
                (below, count, chance) = (below + rank, count - rank, (chance - middle) / (1.0 - middle));
            } else {
                (count, chance) = (rank - 1.0, chance / middle);
            }
        }
        below + (0..count as usize).filter(|_| self.uniform() < chance).count() as f64
    }

    /// How many arrivals, at rate 1, come within `time`. The wait for many of them has a gamma law.
    pub fn poisson(&mut self, mut time: f64) -> f64 {
        let mut arrived = 0.0;
        loop {
            let many = if time > FEW { (0.875 * time).floor() } else { 1.0 };
            let wait = if time > FEW { exp(self.log_gamma(many)) } else { self.exponential() };
            if wait >= time {
                return arrived + self.binomial(many - 1.0, time / wait);
            }
            (arrived, time) = (arrived + many, time - wait);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_box_has_the_area_of_the_others() {
        for Ziggurat { widths, heights, .. } in [&*BELL, &*SLOPE] {
            let area = |layer: usize| widths[layer] * (heights[layer + 1] - heights[layer]);
            assert!((area(LAYERS - 1) / area(1) - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn uniforms_avoid_both_ends() {
        assert!(open_unit(0) > 0.0 && open_unit(u64::MAX) < 1.0);
    }

    #[test]
    fn every_part_of_the_key_matters() {
        let keys = [(1, "ab", "c", 0), (2, "ab", "c", 0), (1, "a", "bc", 0), (1, "ab", "d", 0), (1, "ab", "c", 1)];
        let mut firsts = keys.map(|(seed, case, name, chain)| Stream::new(seed, case, name, chain).uniform());
        firsts.sort_by(f64::total_cmp);
        assert!(firsts.windows(2).all(|pair| pair[0] < pair[1]));
    }

    #[test]
    fn the_far_tails_are_filled() {
        let mut stream = Stream::new(1, "", "", 0);
        let count = 4_000_000;
        let normals = (0..count).filter(|_| stream.normal().abs() > 3.9).count();
        let exponentials = (0..count).filter(|_| stream.exponential() > 8.5).count();
        for (found, chance) in [(normals, 2.0 * exp(crate::math::normal_tails(3.9).upper)), (exponentials, exp(-8.5))] {
            let expected = chance * f64::from(count);
            assert!((found as f64 - expected).abs() < 4.0 * expected.sqrt(), "{found} against {expected}");
        }
    }
}
