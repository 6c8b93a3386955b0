//! Autocorrelations and their sums, from the matrices A and M of a discretised kernel.

use std::ops::RangeInclusive;

use nalgebra::{DMatrix, DVector};

use super::Estimate;
use crate::error::Known;
use crate::math::{self, LogTails};

/// Rounding swamps the solution for chains slower than this.
const LONGEST_TIME: f64 = 1e11;

const TOO_LONG: &str = "the chain mixes too slowly for its autocorrelation time to be computed";
const UNBOUNDED: &str =
    "the autocorrelation time keeps growing as more of the tail is included, so it appears to be infinite";

/// A function of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observable {
    /// The variable itself.
    Value,
    /// Its normal score, which is what `ess_bulk` measures.
    Score,
}

/// Solves `matrix` · x = `load` with the rows and columns scaled by the diagonal, holding x at 0 on
/// the `pinned` node and on nodes too light to register.
fn solve(mut matrix: DMatrix<f64>, load: &DVector<f64>, pinned: Option<usize>) -> Option<DVector<f64>> {
    let scales = factor_scales(&mut matrix, pinned);
    let solution = matrix.lu().solve(&load.component_mul(&scales))?.component_mul(&scales);
    solution.iter().all(|value| value.is_finite()).then_some(solution)
}

fn factor_scales(matrix: &mut DMatrix<f64>, pinned: Option<usize>) -> DVector<f64> {
    let scale = |node: usize, _| {
        if Some(node) != pinned && matrix[(node, node)].abs() > 1e-280 {
            1.0 / matrix[(node, node)].abs().sqrt()
        } else {
            0.0
        }
    };
    let scales = DVector::from_fn(matrix.nrows(), scale);
    for column in 0..matrix.ncols() {
        for row in 0..matrix.nrows() {
            let is_held = row == column && scales[row] == 0.0;
            matrix[(row, column)] = if is_held { 1.0 } else { matrix[(row, column)] * scales[row] * scales[column] };
        }
    }
    scales
}

fn heaviest(masses: impl Iterator<Item = f64>) -> usize {
    masses.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |top| top.0)
}

/// A plain product in a fixed order. The library's own changes with the processor.
fn times(matrix: &DMatrix<f64>, vector: &DVector<f64>) -> DVector<f64> {
    let mut product = DVector::zeros(matrix.nrows());
    for (column, &factor) in matrix.as_slice().chunks(matrix.nrows()).zip(vector.iter()) {
        product.iter_mut().zip(column).for_each(|(sum, entry): (&mut f64, _)| *sum += entry * factor);
    }
    product
}

fn dot(a: &DVector<f64>, b: &DVector<f64>) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| a * b).sum()
}

/// The function h, with mean 1 under the weight, for which hᵀA = 0: the law is the weight times h.
pub fn stationary_ratio(stiffness: &DMatrix<f64>, node_masses: &[f64]) -> Option<Vec<f64>> {
    let transposed = stiffness.transpose();
    let imbalance = times(&transposed, &DVector::repeat(node_masses.len(), -1.0));
    let ratio = solve(transposed, &imbalance, Some(heaviest(node_masses.iter().copied())))?.add_scalar(1.0);
    let mean = ratio.iter().zip(node_masses).map(|(h, mass)| h * mass).sum::<f64>() / node_masses.iter().sum::<f64>();
    Some(ratio.iter().map(|h| h / mean).collect())
}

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
}

/// An observable with its mean under the law taken off.
struct Centred {
    values: DVector<f64>,
    /// Its covariance with g, over its variance, is `probe` · g.
    probe: DVector<f64>,
    variance: f64,
}

impl Operator {
    fn centred(&self, observable: Observable) -> Known<Centred> {
        let raw = if observable == Observable::Value { &self.values } else { &self.scores };
        let ratio = DVector::from_column_slice(&self.ratio);
        let law = times(&self.mass, &ratio);
        let total: f64 = law.iter().sum();
        let values = DVector::from_column_slice(raw).add_scalar(-raw[heaviest(law.iter().copied())]);
        let values = values.add_scalar(-dot(&law, &values) / total);
        let mut probe = times(&self.mass, &values.component_mul(&ratio));
        // Products of nodal values are only nearly right; the probe must ignore constants exactly.
        probe -= &law * (probe.iter().sum::<f64>() / total);
        let variance = dot(&probe, &values);
        if variance > 0.0 {
            Ok(Centred { values, probe: probe / variance, variance: variance / total })
        } else {
            Err("the long-run law is a single point".into())
        }
    }

    /// The variance of the variable on these nodes.
    pub fn variance(&self) -> f64 {
        self.centred(Observable::Value).map_or(0.0, |function| function.variance)
    }

    /// The autocorrelation time when states beyond the nodes `kept` count as one with the last of them.
    fn time_within(&self, function: &Centred, kept: RangeInclusive<usize>) -> Option<f64> {
        let size = kept.end() - kept.start() + 1;
        let merged = |node: usize| node.clamp(*kept.start(), *kept.end()) - kept.start();
        let whole_load = times(&self.mass, &function.values);
        let (mut stiffness, mut load, mut probe) =
            (DMatrix::zeros(size, size), DVector::zeros(size), DVector::zeros(size));
        for column in 0..self.values.len() {
            load[merged(column)] += whole_load[column];
            probe[merged(column)] += function.probe[column];
            for row in 0..self.values.len() {
                stiffness[(merged(row), merged(column))] += self.stiffness[(row, column)];
            }
        }
        let pinned = merged(heaviest(self.mass.diagonal().iter().copied()));
        // A node with mass but no flow is held at 0, which would hide that the chain is stuck there.
        let is_stranded =
            |node: usize| node != pinned && stiffness[(node, node)] < 1e-280 && f64::abs(load[node]) > 1e-200;
        if (0..size).any(is_stranded) {
            return None;
        }
        Some(2.0 * dot(&probe, &solve(stiffness, &load, Some(pinned))?) - 1.0)
            .filter(|time| (-1e-6..LONGEST_TIME).contains(time))
    }

    /// The node nearest to the tail whose log mass is `share` of that at the last node on `side`.
    fn cut(&self, side: usize, share: f64) -> usize {
        let last = if side == 0 { 0 } else { self.scores.len() - 1 };
        let log_tail = math::normal_tails(-self.scores[last].abs()).lower;
        let score = math::normal_score(LogTails::from_lower(share * log_tail)) * if side == 0 { 1.0 } else { -1.0 };
        if self.is_cut_off[side] { heaviest(self.scores.iter().map(|z| -(z - score).abs())) } else { last }
    }

    /// 1 + 2 Σ ρ(k) on these nodes, with no regard to the tails beyond them.
    pub fn plain_time(&self, observable: Observable) -> Known<f64> {
        self.time_within(&self.centred(observable)?, 0..=self.values.len() - 1).ok_or_else(|| TOO_LONG.into())
    }

    /// 1 + 2 Σ ρ(k), with the error that the tails beyond the nodes may add.
    pub fn time(&self, observable: Observable) -> Known<Estimate> {
        let function = self.centred(observable)?;
        let last = self.values.len() - 1;
        let mut time = Estimate::sharp(self.plain_time(observable)?.max(0.0));
        let whole = time.value;
        // The last stretch of tail is cut short, which shrinks its rise even when the sum diverges.
        let diverging_ratio = if observable == Observable::Value { 0.4 } else { 0.5 };
        for side in (0..2).filter(|&side| self.is_cut_off[side]) {
            let [short, longer] = [5.0 / 9.0, 7.0 / 9.0].map(|share| match self.cut(side, share) {
                cut if side == 0 => self.time_within(&function, cut..=last),
                cut => self.time_within(&function, 0..=cut),
            });
            let (Some(short), Some(longer)) = (short, longer) else { return Err(TOO_LONG.into()) };
            let (first_rise, second_rise) = (longer - short, whole - longer);
            if second_rise > 1e-4 * whole && second_rise > diverging_ratio * first_rise {
                return Err(UNBOUNDED.into());
            }
            let ratio = (second_rise / first_rise).abs().min(0.5);
            let remainder = second_rise * ratio / (1.0 - ratio);
            time = Estimate { value: time.value + remainder, error: time.error + remainder.abs() };
        }
        Ok(time.widened(whole * whole * 1e-14))
    }

    /// The time that the chain needs to cross all of its law but the far tails; infinite if too long to compute.
    pub fn crossing_time(&self) -> f64 {
        let function = self.centred(Observable::Score).ok();
        function.map_or(0.0, |function| {
            self.time_within(&function, self.cut(0, 5.0 / 9.0)..=self.cut(1, 5.0 / 9.0)).unwrap_or(f64::INFINITY)
        })
    }

    /// The bulk effective sample size to expect from one chain of `length` states. Damping the lags
    /// beyond that length makes it exist for every chain.
    pub fn effective_size(&self, length: usize) -> Known<f64> {
        let function = self.centred(Observable::Score)?;
        let damping = 2.0 / length as f64;
        let solution = solve(
            &self.stiffness * (1.0 - damping).max(0.0) + &self.mass * damping,
            &times(&self.mass, &function.values),
            None,
        );
        let time = solution.map(|solution| 2.0 * dot(&function.probe, &solution) - 1.0).filter(|time| *time > 0.0);
        time.map(|time| length as f64 / time).ok_or_else(|| TOO_LONG.into())
    }

    /// The variable's autocorrelations at lags 0 to `lags`.
    pub fn autocorrelations(&self, lags: usize) -> Known<Vec<f64>> {
        let Centred { mut values, probe, .. } = self.centred(Observable::Value)?;
        let mut mass = self.mass.clone();
        let scales = factor_scales(&mut mass, None);
        let factored = mass.lu();
        let mut correlations = vec![1.0];
        for _ in 0..lags {
            let change = factored.solve(&times(&self.stiffness, &values).component_mul(&scales)).ok_or(TOO_LONG)?;
            values -= change.component_mul(&scales);
            correlations.push(dot(&probe, &values));
        }
        if correlations.iter().all(|rho| rho.abs() <= 1.0 + 1e-6) {
            Ok(correlations)
        } else {
            Err("the autocorrelations could not be computed".into())
        }
    }
}
