//! Autocorrelations and their sums, from the matrices A and M of a discretised kernel.
//!
//! A function of the state is a vector f of values at the nodes. M gives inner products under the law, and A = M (I -
//! P), where (P f)(x) is the mean of f one step after x. For f with mean zero:
//!
//! - The autocorrelation at lag k is ρ(k) = fᵀ M Pᵏ f / fᵀ M f.
//! - The integrated autocorrelation time is τ = 1 + 2 Σ ρ(k) = 2 fᵀ M g / fᵀ M f - 1, where g = f + P f + P² f + …
//!   solves Poisson's equation, A g = M f. One linear solve thus sums every lag.
//!
//! The nodes stop short of the far tails. So τ is found again with each tail cut shorter at two places, and its rise
//! from cut to cut is continued as a geometric series. A rise that does not shrink is read as an infinite τ.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use nalgebra::{DMatrix, DVector};

use super::linear::{self, NO_FLOW, ScaledLu};
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::math::{self, LogTails};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// Rounding swamps the solution for chains slower than this.
const LONGEST_TIME: f64 = 1e11;

const TOO_LONG: &str = "the chain mixes too slowly for its autocorrelation time to be computed";
const UNBOUNDED: &str =
    "the autocorrelation time keeps growing as more of the tail is included, so it appears to be infinite";
/// A node with more mass than this, and no flow, is a place where the chain sticks.
const LEAST_MASS: f64 = 1e-12;
/// The same, for the node's entry in M f.
const LEAST_LOAD: f64 = 1e-200;
/// Rounding may take a time this far below 0, or a correlation this far beyond 1.
const ROUNDING: f64 = 1e-6;
/// A tail is cut where its log mass is this share of that at the last node. For a mesh that ends at a mass of 10⁻⁹,
/// that is at 10⁻⁵.
const SHORT_CUT: f64 = 5.0 / 9.0;
/// The second cut, at 10⁻⁷. The two cuts and the end are evenly spaced in log mass.
const LONG_CUT: f64 = 7.0 / 9.0;
/// The variable's time counts as infinite if its second rise is more than this share of its first.
const DIVERGING_VALUE_RATIO: f64 = 0.4;
/// The same for the normal score.
const DIVERGING_SCORE_RATIO: f64 = 0.5;
/// A rise below this share of the time is no evidence of divergence.
const LEAST_RISE: f64 = 1e-4;
/// The geometric series has at most this ratio, so it adds no more than the last rise.
const LARGEST_RATIO: f64 = 0.5;
/// The rounding error of a time τ is taken as this times 1 + τ², since a slow chain's A is nearly singular.
const SOLVE_ROUNDING: f64 = 1e-14;
/// The CDF is tried at this many normal scores on each side of the median.
const CDF_POINTS: i32 = 10;
/// Those scores are this many to the unit.
const CDF_POINTS_PER_SD: f64 = 4.0;

/// A function of the state. It is also a position in the lists of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observable {
    /// The variable itself.
    Value,
    /// Its normal score, which is what `ess_bulk` measures.
    Score,
}

/// The chain's law divided by the weight under which A was built, at each node. A law stays in place when no function's
/// mean changes in a step, so this is the h with hᵀA = 0, scaled to have mean 1.
pub fn stationary_ratio(stiffness: &DMatrix<f64>, node_masses: &[f64]) -> Option<Vec<f64>> {
    if stiffness.diagonal().iter().zip(node_masses).any(|(flow, &mass)| flow.abs() < NO_FLOW && mass > LEAST_MASS) {
        return None;
    }
    let transposed = stiffness.transpose();
    let imbalance = linear::product(&transposed, &DVector::repeat(node_masses.len(), -1.0));
    let ratio =
        ScaledLu::new(transposed, Some(linear::argmax(node_masses.iter().copied()))).solve(&imbalance)?.add_scalar(1.0);
    let mean = ratio.iter().zip(node_masses).map(|(h, mass)| h * mass).sum::<f64>() / node_masses.iter().sum::<f64>();
    Some(ratio.iter().map(|h| h / mean).collect())
}

/// A kernel as the matrices A (`stiffness`) and M (`mass`) over its nodes.
#[derive(Clone, Debug)]
pub struct Operator {
    pub stiffness: DMatrix<f64>,
    pub mass: DMatrix<f64>,
    /// At each node: the law over the weight, the variable, and its normal score.
    pub ratio: Vec<f64>,
    pub values: Vec<f64>,
    pub scores: Vec<f64>,
    /// Whether the law goes on below the first node, and above the last.
    pub is_cut_off: [bool; 2],
    pub cache: CachedTimes,
}

/// Times that are asked for more than once.
#[derive(Clone, Debug, Default)]
pub struct CachedTimes {
    truncated: OnceLock<[Option<f64>; 2]>,
    crossing: OnceLock<f64>,
}

/// An observable with its mean under the law taken off.
struct Centred {
    values: DVector<f64>,
    /// Its covariance with g, over its variance, is `covariance` · g.
    covariance: DVector<f64>,
    variance: f64,
}

impl Operator {
    fn centred(&self, observable: Observable) -> OrReason<Centred> {
        self.centre(if observable == Observable::Value { &self.values } else { &self.scores })
    }

    fn centre(&self, raw: &[f64]) -> OrReason<Centred> {
        let ratio = DVector::from_column_slice(&self.ratio);
        let law = linear::product(&self.mass, &ratio);
        let total: f64 = law.iter().sum();
        let values = DVector::from_column_slice(raw).add_scalar(-raw[linear::argmax(law.iter().copied())]);
        let values = values.add_scalar(-linear::dot(&law, &values) / total);
        let mut covariance = linear::product(&self.mass, &values.component_mul(&ratio));
        // Products of nodal values are only nearly right; the covariance must ignore constants exactly.
        covariance -= &law * (covariance.iter().sum::<f64>() / total);
        let variance = linear::dot(&covariance, &values);
        if variance > 0.0 {
            Ok(Centred { values, covariance: covariance / variance, variance: variance / total })
        } else {
            Err("the long-run law is a single point".into())
        }
    }

    /// The variance of the variable on these nodes.
    pub fn variance(&self) -> f64 {
        self.centred(Observable::Value).map_or(0.0, |function| function.variance)
    }

    /// Each observable's autocorrelation time when states beyond the nodes `kept` count as one with the last of them.
    fn times_within(&self, kept: RangeInclusive<usize>) -> [Option<f64>; 2] {
        let size = kept.end() - kept.start() + 1;
        let merged = |node: usize| node.clamp(*kept.start(), *kept.end()) - kept.start();
        let merge = |whole: &[f64], sums: &mut [f64]| {
            whole.iter().enumerate().for_each(|(node, entry)| sums[merged(node)] += entry);
        };
        let mut stiffness = DMatrix::zeros(size, size);
        for (node, column) in self.stiffness.as_slice().chunks(self.values.len()).enumerate() {
            merge(column, &mut stiffness.as_mut_slice()[merged(node) * size..]);
        }
        let flows = stiffness.diagonal();
        let pinned = merged(linear::argmax(self.mass.diagonal().iter().copied()));
        let factored = ScaledLu::new(stiffness, Some(pinned));
        [Observable::Value, Observable::Score].map(|observable| {
            let function = self.centred(observable).ok()?;
            let (mut load, mut covariance) = (DVector::zeros(size), DVector::zeros(size));
            merge(linear::product(&self.mass, &function.values).as_slice(), load.as_mut_slice());
            merge(function.covariance.as_slice(), covariance.as_mut_slice());
            // A node with mass but no flow is fixed at 0, which would hide that the chain is stuck there.
            if (0..size).any(|node| node != pinned && flows[node] < NO_FLOW && load[node].abs() > LEAST_LOAD) {
                return None;
            }
            Some(2.0 * linear::dot(&covariance, &factored.solve(&load)?) - 1.0)
                .filter(|time| (-ROUNDING..LONGEST_TIME).contains(time))
        })
    }

    /// The node nearest to the tail whose log mass is `share` of that at the last node on `side`.
    fn cut(&self, side: usize, share: f64) -> usize {
        let last = if side == 0 { 0 } else { self.scores.len() - 1 };
        let log_tail = math::normal_tails(-self.scores[last].abs()).lower;
        let score = math::normal_score(LogTails::from_lower(share * log_tail)) * if side == 0 { 1.0 } else { -1.0 };
        if self.is_cut_off[side] { linear::argmax(self.scores.iter().map(|z| -(z - score).abs())) } else { last }
    }

    /// 1 + 2 Σ ρ(k) on these nodes, with no regard to the tails beyond them.
    pub fn truncated_time(&self, observable: Observable) -> OrReason<f64> {
        self.centred(observable)?;
        let times = self.cache.truncated.get_or_init(|| self.times_within(0..=self.values.len() - 1));
        times[observable as usize].ok_or_else(|| TOO_LONG.into())
    }

    /// 1 + 2 Σ ρ(k) for each observable, with the error that the tails beyond the nodes may add.
    pub fn times(&self) -> [OrReason<Estimate>; 2] {
        let last = self.values.len() - 1;
        let shortened = |side: usize| {
            [SHORT_CUT, LONG_CUT].map(|share| match self.cut(side, share) {
                cut if side == 0 => self.times_within(cut..=last),
                cut => self.times_within(0..=cut),
            })
        };
        let sides: Vec<_> = (0..2).filter(|&side| self.is_cut_off[side]).map(shortened).collect();
        [Observable::Value, Observable::Score].map(|observable| {
            self.extrapolated(observable, sides.iter().map(|side| side.map(|times| times[observable as usize])))
        })
    }

    /// Continues the rise of a time over each tail, given its values with that tail cut short at two places.
    fn extrapolated(
        &self,
        observable: Observable,
        sides: impl Iterator<Item = [Option<f64>; 2]>,
    ) -> OrReason<Estimate> {
        let mut time = Estimate::up_to_rounding(self.truncated_time(observable)?.max(0.0));
        let whole = time.value;
        // The last stretch of tail is cut short, which shrinks its rise even when the sum diverges.
        let diverging_ratio =
            if observable == Observable::Value { DIVERGING_VALUE_RATIO } else { DIVERGING_SCORE_RATIO };
        for [short, longer] in sides {
            let (Some(short), Some(longer)) = (short, longer) else { return Err(TOO_LONG.into()) };
            let (first_rise, second_rise) = (longer - short, whole - longer);
            if second_rise > LEAST_RISE * whole && second_rise > diverging_ratio * first_rise {
                return Err(UNBOUNDED.into());
            }
            let ratio = (second_rise / first_rise).abs().min(LARGEST_RATIO);
            let remainder = second_rise * ratio / (1.0 - ratio);
            time = Estimate { value: time.value + remainder, error: time.error + remainder.abs() };
        }
        Ok(time.widened((1.0 + whole * whole) * SOLVE_ROUNDING))
    }

    /// The time that the chain needs to cross all of its law but the far tails; infinite if too long to compute.
    pub fn crossing_time(&self) -> f64 {
        *self.cache.crossing.get_or_init(|| {
            let time = self.times_within(self.cut(0, SHORT_CUT)..=self.cut(1, SHORT_CUT))[Observable::Score as usize];
            self.centred(Observable::Score).map_or(0.0, |_| time.unwrap_or(f64::INFINITY))
        })
    }

    /// The variance of a function's mean over one chain of n = `length` states, as a share of the function's own. It is
    /// (1 + 2 Σ (1 - 2/n)ᵏ ρ(k)) / n. The factor stands in for the exact 1 - k/n, which no single solve can give, and
    /// has about the same sum. It also makes the result finite for every chain.
    fn variance_share(&self, length: usize) -> impl Fn(&Centred) -> Option<f64> {
        let damping = 2.0 / length as f64;
        let damped = ScaledLu::new(&self.stiffness * (1.0 - damping).max(0.0) + &self.mass * damping, None);
        move |function| {
            let solution = damped.solve(&linear::product(&self.mass, &function.values))?;
            Some((2.0 * linear::dot(&function.covariance, &solution) - 1.0) / length as f64)
                .filter(|share| *share > 0.0)
        }
    }

    /// The bulk effective sample size to expect from one chain of `length` states.
    pub fn effective_size(&self, length: usize) -> OrReason<f64> {
        Ok(1.0 / self.variance_share(length)(&self.centred(Observable::Score)?).ok_or(TOO_LONG)?)
    }

    /// The number of independent draws whose empirical CDF is as uncertain, at its worst, as this chain's.
    pub fn cdf_effective_size(&self, length: usize) -> f64 {
        let variance_share = self.variance_share(length);
        let variances = (-CDF_POINTS..=CDF_POINTS).filter_map(|step| {
            let below: Vec<f64> =
                self.scores.iter().map(|&z| f64::from(z <= f64::from(step) / CDF_POINTS_PER_SD)).collect();
            let function = self.centre(&below).ok()?;
            Some(function.variance * variance_share(&function)?)
        });
        // For n independent draws the variance is F (1 - F) / n, which is at most 0.25 / n.
        0.25 / variances.fold(0.0, f64::max)
    }

    /// The variable's autocorrelations at lags 0 to `lags`.
    pub fn autocorrelations(&self, lags: usize) -> OrReason<Vec<f64>> {
        let Centred { mut values, covariance, .. } = self.centred(Observable::Value)?;
        let mass = ScaledLu::new(self.mass.clone(), None);
        let mut correlations = vec![1.0];
        for _ in 0..lags {
            values -= mass.solve(&linear::product(&self.stiffness, &values)).ok_or(TOO_LONG)?;
            correlations.push(linear::dot(&covariance, &values));
        }
        if correlations.iter().all(|rho| rho.abs() <= 1.0 + ROUNDING) {
            Ok(correlations)
        } else {
            Err("the autocorrelations could not be computed".into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A under this weight, for the chain that leaves state 0 with probability 0.1 and state 1 with 0.3. Its law is (0.75, 0.25),
    /// and its autocorrelation at lag k is 0.6ᵏ.
    fn stiffness(weight: [f64; 2]) -> DMatrix<f64> {
        DMatrix::from_row_slice(2, 2, &[0.1 * weight[0], -0.1 * weight[0], -0.3 * weight[1], 0.3 * weight[1]])
    }

    #[test]
    fn a_chain_on_two_states_has_geometric_autocorrelations() {
        let operator = Operator {
            stiffness: stiffness([0.75, 0.25]),
            mass: DMatrix::from_row_slice(2, 2, &[0.75, 0.0, 0.0, 0.25]),
            ratio: vec![1.0; 2],
            values: vec![0.0, 1.0],
            scores: vec![-0.3, 1.2],
            is_cut_off: [false; 2],
            cache: CachedTimes::default(),
        };
        for (found, truth) in operator.autocorrelations(3).unwrap().into_iter().zip([1.0, 0.6, 0.36, 0.216]) {
            assert!((found - truth).abs() < 1e-14);
        }
        // τ = (1 + 0.6) / (1 - 0.6), for any function of two states.
        for time in operator.times() {
            assert!((time.unwrap().value - 4.0).abs() < 1e-13);
        }
        let damped = 0.6 * (1.0 - 2.0 / 100.0);
        assert!((operator.effective_size(100).unwrap() - 100.0 * (1.0 - damped) / (1.0 + damped)).abs() < 1e-11);
    }

    #[test]
    fn the_law_is_found_from_another_weight() {
        let ratio = stationary_ratio(&stiffness([0.5, 0.5]), &[0.5, 0.5]).unwrap();
        assert!((ratio[0] - 1.5).abs() < 1e-14 && (ratio[1] - 0.5).abs() < 1e-14);
    }
}
