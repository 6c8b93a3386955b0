//! Means, variances and correlations that keep their digits at any location and scale.

use super::chains::{NOT_FINITE, TOO_FEW, require};
use crate::error::OrReason;
use crate::math::{square, sum};

/// Σ f(x), summed in blocks so that rounding errors stay small.
pub(super) fn total(draws: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    // Any length of some hundreds would do, but another would change the last bits of the sum.
    const BLOCK: usize = 512;
    let mut buffer = [0.0; BLOCK];
    let blocks = draws.chunks(buffer.len()).map(|block| {
        buffer.iter_mut().zip(block).for_each(|(value, &x)| *value = f(x));
        sum(&buffer[..block.len()])
    });
    blocks.sum()
}

/// The mean of f(x). It is measured from the first value, so a constant's mean is exactly that constant.
pub(super) fn mean(draws: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    let first = draws.first().map_or(f64::NAN, |&x| f(x));
    first + total(draws, |x| f(x) - first) / draws.len() as f64
}

/// Σ (x - mean)² / (n - 1).
pub(super) fn variance(draws: &[f64]) -> f64 {
    let centre = mean(draws, |x| x);
    total(draws, |x| square(x - centre)) / (draws.len() as f64 - 1.0)
}

/// The pooled draws' mean and second moment.
pub(super) struct Spread {
    pub mean: f64,
    pub count: f64,
    /// A power of two near the largest draw. In this unit, no power of a deviation overflows or vanishes.
    pub unit: f64,
    /// The mean squared deviation, in that unit.
    pub second_moment: f64,
    per_unit: f64,
}

impl Spread {
    pub fn of(chains: &[&[f64]]) -> Self {
        // Within this binary exponent, both the unit and its reciprocal are normal floats.
        const LARGEST_EXPONENT: i32 = 1000;
        let draws = || chains.iter().copied().flatten();
        let count = chains.iter().map(|chain| chain.len()).sum::<usize>() as f64;
        let largest = draws().fold(0.0, |largest, x| if x.abs() > largest { x.abs() } else { largest });
        let unit = libm::scalbn(1.0, libm::ilogb(largest).clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT));
        let per_unit = 1.0 / unit;
        let origin = draws().find(|x| x.is_finite()).map_or(0.0, |x| x * per_unit);
        let offset: f64 = chains.iter().map(|chain| total(chain, |x| x * per_unit - origin)).sum();
        let mut spread = Self { mean: (origin + offset / count) * unit, count, unit, second_moment: 0.0, per_unit };
        spread.second_moment = spread.moment(chains, square);
        spread
    }

    /// x - mean, in [`Self::unit`]s.
    #[inline]
    pub fn deviation(&self, x: f64) -> f64 {
        x * self.per_unit - self.mean * self.per_unit
    }

    /// The mean of a function of the deviation.
    pub fn moment(&self, chains: &[&[f64]], f: impl Fn(f64) -> f64) -> f64 {
        chains.iter().map(|chain| total(chain, |x| f(self.deviation(x)))).sum::<f64>() / self.count
    }

    pub fn sd(&self) -> OrReason<f64> {
        if self.count < 2.0 {
            return Err(TOO_FEW.into());
        }
        let sd = (self.second_moment * self.count / (self.count - 1.0)).sqrt() * self.unit;
        if sd.is_finite() { Ok(sd) } else { Err(NOT_FINITE.into()) }
    }
}

/// Pearson's correlation between each pair of `variables` of the same chains, over the pooled draws.
pub fn correlations(variables: &[Vec<&[f64]>]) -> Vec<Vec<OrReason<f64>>> {
    // A block of every variable stays in the cache while all its pairs are multiplied.
    const BLOCK: usize = 256;
    let spreads: Vec<Spread> = variables.iter().map(|chains| Spread::of(chains)).collect();
    let mut products = vec![vec![0.0; variables.len()]; variables.len()];
    let mut blocks = vec![[0.0; BLOCK]; variables.len()];
    for (chain, first) in variables.first().into_iter().flatten().enumerate() {
        for start in (0..first.len()).step_by(BLOCK) {
            for ((block, chains), spread) in blocks.iter_mut().zip(variables).zip(&spreads) {
                *block = std::array::from_fn(|at| chains[chain].get(start + at).map_or(0.0, |&x| spread.deviation(x)));
            }
            for (row, a) in blocks.iter().enumerate() {
                for (product, b) in products[row].iter_mut().zip(&blocks[..=row]) {
                    *product += crate::math::sum(&std::array::from_fn::<_, BLOCK, _>(|at| a[at] * b[at]));
                }
            }
        }
    }
    let usable: Vec<OrReason<()>> = variables.iter().map(|chains| require(chains, 2)).collect();
    let correlation = |a: usize, b: usize| {
        usable[a].clone().and(usable[b].clone())?;
        Ok((products[a.max(b)][a.min(b)] / (products[a][a] * products[b][b]).sqrt()).clamp(-1.0, 1.0))
    };
    (0..variables.len()).map(|a| (0..variables.len()).map(|b| correlation(a, b)).collect()).collect()
}
