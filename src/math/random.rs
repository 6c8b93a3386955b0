//! Named streams of random numbers, and the standard variates that all others are made from.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use super::elementary::{expm1, logistic};
use super::exp_log::{exp, ln, log1p};
use super::ziggurat::{EXPONENTIAL, HALF_NORMAL, LAYER_BITS, open_unit};

/// Up to this many trials or arrivals are counted one by one. Any limit gives the same law, but other draws.
const MOST_COUNTED: f64 = 16.0;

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
        match EXPONENTIAL.propose(self.0.next_u64()) {
            (_, x, true) => x,
            (layer, x, false) => self.exponential_at_edge(layer, x),
        }
    }

    /// Finishes a draw that fell in the tail, which is again exponential, or in the part of a box that the curve cuts.
    #[cold]
    fn exponential_at_edge(&mut self, layer: usize, x: f64) -> f64 {
        match layer {
            0 => EXPONENTIAL.widths[1] + self.exponential(),
            _ if EXPONENTIAL.covers(layer, x, self.uniform()) => x,
            _ => self.exponential(),
        }
    }

    /// Standard normal.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        let bits = self.0.next_u64();
        let magnitude = match HALF_NORMAL.propose(bits) {
            (_, x, true) => x,
            (layer, x, false) => self.normal_at_edge(layer, x),
        };
        // The sign is the lowest bit that chose neither the box nor the distance.
        f64::from_bits(magnitude.to_bits() | (bits >> LAYER_BITS) << 63)
    }

    /// Finishes a draw of |Z| that fell in the tail, or in the part of a box that the curve cuts.
    #[cold]
    fn normal_at_edge(&mut self, layer: usize, x: f64) -> f64 {
        match layer {
            0 => self.normal_beyond(HALF_NORMAL.widths[1]),
            _ if HALF_NORMAL.covers(layer, x, self.uniform()) => x,
            _ => self.normal().abs(),
        }
    }

    /// Z given Z > `start`, by rejection: an exponential excess e of rate `start` is kept with probability exp(-e²/2).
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
    ///
    /// With d = shape - 1/3 and a normal z, the candidate is d v for v = (1 + z / √(9d))³. It is kept with probability
    /// exp(z²/2 + d (1 - v + log v)). A shape below 1 uses G(shape) = G(shape + 1) U^(1 / shape), with U uniform.
    pub fn log_gamma(&mut self, shape: f64) -> f64 {
        if shape < 1.0 {
            return self.log_gamma(shape + 1.0) - self.exponential() / shape;
        }
        let d = shape - 1.0 / 3.0;
        loop {
            let z = self.normal();
            let step = z / (9.0 * d).sqrt();
            let log_cube = 3.0 * log1p(step);
            if step > -1.0 && -self.exponential() < 0.5 * z * z + d * (log_cube - expm1(log_cube)) {
                return ln(d) + log_cube;
            }
        }
    }

    /// How many of `count` uniforms fall below `chance`. The middle one has a beta law, and settles
    /// half of the others (Knuth, Seminumerical Algorithms, 3.4.1).
    pub fn binomial(&mut self, mut count: f64, mut chance: f64) -> f64 {
        let mut below = 0.0;
        while count > MOST_COUNTED {
            let rank = (count / 2.0).ceil();
            let middle = logistic(self.log_gamma(rank) - self.log_gamma(count + 1.0 - rank));
            if middle < chance {
                (below, count, chance) = (below + rank, count - rank, (chance - middle) / (1.0 - middle));
            } else {
                (count, chance) = (rank - 1.0, chance / middle);
            }
        }
        below + (0..count as usize).filter(|_| self.uniform() < chance).count() as f64
    }

    /// How many arrivals, at rate 1, come within `time`. The wait for many of them has a gamma law.
    /// If it overshoots, the earlier ones are uniform over the wait, so the number in time is binomial.
    pub fn poisson(&mut self, mut time: f64) -> f64 {
        /// The share of the expected arrivals to wait for at once (Knuth, as above). Below 1, it seldom overshoots.
        const SHARE_AT_ONCE: f64 = 0.875;
        let mut arrived = 0.0;
        loop {
            let many = if time > MOST_COUNTED { (SHARE_AT_ONCE * time).floor() } else { 1.0 };
            let wait = if time > MOST_COUNTED { exp(self.log_gamma(many)) } else { self.exponential() };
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
