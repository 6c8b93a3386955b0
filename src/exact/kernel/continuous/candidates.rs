//! Quadrature over the candidates y from one state x, for integrals of q(y | x) α(x, y) times a hat function.
//!
//! Gauss's rule needs a smooth integrand, so the range of y is cut into subintervals: at the mesh's nodes, where the
//! hats bend; at quantiles of the proposal, so that a step of any size is resolved; at x; and at each kink, where α =
//! min(1, r) reaches 1 or a move becomes impossible. Each subinterval gets three Gauss-Legendre points. The same points
//! integrate q alone, whose integral is known, and the miss is the quadrature's error.

use std::sync::LazyLock;

use super::mesh::{Mesh, MeshCell};
use crate::distribution::Truncated;
use crate::error::OrReason;
use crate::exact::kernel::evaluator::Evaluator;
use crate::math::{self, LogTails};
use crate::model::{Flows, Univariate};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// Three-point Gauss-Legendre on [0, 1]: place and weight.
const GAUSS: [(f64, f64); 3] =
    [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];
/// The proposal is cut at its median, and at these normal scores on each side. Beyond the last lies a mass of 6 ×
/// 10⁻¹⁶, which is left out.
const CUT_SCORES: [f64; 7] = [0.8, 1.6, 2.4, 3.3, 4.5, 6.0, 8.0];
/// A jump is located by halving the gap between two Gauss points this many times.
const BISECTIONS: usize = 16;
/// A change of sign in log r is a kink only if log r changes by more than this. Less is rounding around r = 1.
const LEAST_RISE: f64 = 1e-6;
/// Cuts are kept within this, so that their differences are finite.
const FURTHEST: f64 = 1e300;
/// Within a subinterval, the log of the distance from the median or an end changes by at most this.
const LOG_SPAN: f64 = 0.9;
/// Unless that would take more subintervals than this between two quantiles.
const MOST_PIECES: usize = 12;
/// On a mesh with more cells, the proposal's subintervals are halved too, so that refining the mesh also tests them.
const FINE_CELLS: usize = 150;
/// A kink within this share of a subinterval's ends is ignored, if the state is one of them.
const MARGIN_AT_STATE: f64 = 0.02;
/// The same for any other subinterval.
const MARGIN: f64 = 1e-4;

/// The proposal's quantiles at these tails cut the quadrature, so a step of any size is resolved.
static CUTS: LazyLock<Vec<LogTails>> = LazyLock::new(|| {
    let scores = CUT_SCORES;
    scores.iter().rev().map(|z| -z).chain([0.0]).chain(scores).map(math::normal_tails).collect()
});

/// One Gauss point: the candidate `to`.
pub struct Candidate<'a> {
    pub to: f64,
    pub quadrature_weight: f64,
    pub cell: &'a MeshCell,
    pub log_density: f64,
    pub flows: Flows,
}

/// A subinterval of candidates within one cell, with the log density and the flows at its Gauss points.
struct Subinterval<'a> {
    low: f64,
    high: f64,
    cell: &'a MeshCell,
    points: [Option<(f64, Flows)>; 3],
}

impl<'a> Subinterval<'a> {
    fn new(evaluator: &mut Evaluator, low: f64, high: f64, cell: &'a MeshCell) -> OrReason<Self> {
        let mut subinterval = Self { low, high, cell, points: [None; 3] };
        for index in 0..GAUSS.len() {
            subinterval.points[index] = evaluator.flows_to(subinterval.place(index))?;
        }
        Ok(subinterval)
    }

    fn place(&self, index: usize) -> f64 {
        self.low + (self.high - self.low) * GAUSS[index].0
    }

    fn candidates(&self) -> impl Iterator<Item = Candidate<'a>> {
        self.points.iter().enumerate().filter_map(|(index, point)| {
            let (to, width) = (self.place(index), (self.high - self.low) * GAUSS[index].1);
            point.map(|(log_density, flows)| Candidate {
                to,
                quadrature_weight: width,
                cell: self.cell,
                log_density,
                flows,
            })
        })
    }
}

/// Whether a move can be made, and whether it can be undone.
fn is_open(flows: &Flows) -> [bool; 2] {
    [flows.forward.log_density() > f64::NEG_INFINITY, flows.back.log_density() > f64::NEG_INFINITY]
}

/// The candidates at which the flow is not smooth: it bends where the acceptance ratio passes 1, and
/// jumps where a move or its reverse becomes impossible.
fn kinks(evaluator: &mut Evaluator, subintervals: &[Subinterval]) -> OrReason<Vec<f64>> {
    let mut kinks = Vec::new();
    let mut last: Option<(f64, &Flows)> = None;
    for subinterval in subintervals {
        for (index, point) in subinterval.points.iter().enumerate() {
            let next = point.as_ref().map(|(_, flows)| (subinterval.place(index), flows));
            let (Some((mut left, before)), Some((mut right, after))) = (std::mem::replace(&mut last, next), next)
            else {
                continue;
            };
            let rise = after.forward.log_ratio - before.forward.log_ratio;
            if is_open(before) != is_open(after) {
                for _ in 0..BISECTIONS {
                    let middle = left.midpoint(right);
                    let is_as_before =
                        evaluator.flows_to(middle)?.is_some_and(|(_, flows)| is_open(&flows) == is_open(before));
                    *(if is_as_before { &mut left } else { &mut right }) = middle;
                }
                kinks.push(left.midpoint(right));
            } else if before.forward.log_ratio * after.forward.log_ratio < 0.0
                && rise.abs() > LEAST_RISE
                && rise.is_finite()
            {
                kinks.push(left - (right - left) * before.forward.log_ratio / rise);
            }
        }
    }
    Ok(kinks)
}

/// Points that divide the proposal into subintervals on which three Gauss points suffice.
fn cuts(proposal: &Truncated, state: f64, is_fine: bool) -> Vec<f64> {
    let quantiles: Vec<f64> = CUTS.iter().map(|&tails| proposal.quantile(tails).clamp(-FURTHEST, FURTHEST)).collect();
    let median = quantiles[quantiles.len() / 2];
    let mut cuts = quantiles.clone();
    for pair in quantiles.windows(2) {
        // A heavy tail, or a power law at an end, is cut by factors of distance.
        let spans =
            [median, proposal.low, proposal.high].map(|origin| (origin, (pair[1] - origin) / (pair[0] - origin)));
        let spans = spans
            .into_iter()
            .filter(|(_, ratio)| ratio.is_finite() && *ratio > 0.0)
            .map(|(origin, ratio)| (origin, math::ln(ratio)));
        let (origin, log_ratio) = spans.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap_or((median, 0.0));
        let pieces = ((log_ratio.abs() / LOG_SPAN).ceil() as usize).min(MOST_PIECES);
        cuts.extend(
            (1..pieces).map(|piece| origin + (pair[0] - origin) * math::exp(log_ratio * piece as f64 / pieces as f64)),
        );
    }
    if quantiles[0] < state && state < quantiles[quantiles.len() - 1] {
        cuts.push(state);
    }
    cuts.sort_by(f64::total_cmp);
    if is_fine {
        cuts =
            cuts.windows(2).flat_map(|pair| [pair[0], pair[0].midpoint(pair[1])]).chain(cuts.last().copied()).collect();
    }
    cuts
}

/// Visits the candidates within the mesh from the evaluator's state. Gives the error that the same
/// points make in integrating the proposal itself. That checks q and not α. It is 0, for "not checked", if a point
/// has no target density, since q is not evaluated there.
pub fn visit<'a>(evaluator: &mut Evaluator, mesh: &'a Mesh, mut visitor: impl FnMut(Candidate<'a>)) -> OrReason<f64> {
    let Univariate::Family(proposal) = evaluator.proposal()? else { return Err("the proposal has no density".into()) };
    let state = evaluator.state();
    let cuts = cuts(&proposal, state, mesh.cells.len() > FINE_CELLS);
    let (first, last) = (cuts[0], cuts[cuts.len() - 1]);
    if first.partial_cmp(&last) != Some(std::cmp::Ordering::Less) {
        return Err("the proposal is too narrow for the numbers that a computer holds".into());
    }
    let mut subintervals = Vec::with_capacity(mesh.cells.len() + cuts.len());
    let mut next_cut = 0;
    for cell in mesh.cells.iter().skip_while(|cell| cell.high <= first).take_while(|cell| cell.low < last) {
        let mut low = cell.low.max(first);
        while low < cell.high.min(last) {
            while cuts[next_cut] <= low {
                next_cut += 1;
            }
            let high = cuts[next_cut].min(cell.high);
            subintervals.push(Subinterval::new(evaluator, low, high, cell)?);
            low = high;
        }
    }

    let (mut mass, mut has_skipped) = (0.0, false);
    let mut take = |subinterval: &Subinterval<'a>| {
        has_skipped |= subinterval.points.iter().any(Option::is_none);
        for candidate in subinterval.candidates() {
            mass += candidate.quadrature_weight * math::exp(candidate.flows.forward.log_q);
            visitor(candidate);
        }
    };
    let kinks = kinks(evaluator, &subintervals)?;
    for subinterval @ &Subinterval { mut low, high, cell, .. } in &subintervals {
        // The state itself is a cut already, and the usual place for the ratio to pass 1.
        let margin = if state == low || state == high { MARGIN_AT_STATE } else { MARGIN } * (high - low);
        for &kink in kinks.iter().filter(|&&kink| subinterval.low + margin < kink && kink < high - margin) {
            take(&Subinterval::new(evaluator, low, kink, cell)?);
            low = kink;
        }
        if low == subinterval.low {
            take(subinterval);
        } else {
            take(&Subinterval::new(evaluator, low, high, cell)?);
        }
    }
    let covered: f64 = mesh.stretches().map(|cells| proposal.mass(cells[0].low, cells[cells.len() - 1].high)).sum();
    Ok(if has_skipped { 0.0 } else { (mass - covered).abs() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::continuous::mesh::ArcLength;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn a_step_of_any_size_from_the_mode_is_accepted_as_the_gaussian_integral_says() {
        for sd in [1e-4_f64, 1.0, 100.0] {
            let (model, law) = on_standard_normal(&format!("normal(x, sd = {sd})"), "hastings");
            let mesh = ArcLength::new(&law).mesh(96).unwrap();
            let mut evaluator = Evaluator::new(&model, None).unwrap();
            evaluator.set_state(0.0).unwrap();
            let mut accepted = 0.0;
            visit(&mut evaluator, &mesh, |candidate| {
                accepted += candidate.quadrature_weight * math::exp(candidate.flows.forward.log_density())
            })
            .unwrap();
            // From 0, α = exp(-y² / 2), whose mean under the proposal is 1 / √(1 + sd²).
            assert!((accepted * (1.0 + sd * sd).sqrt() - 1.0).abs() < 1e-5, "{accepted} for sd {sd}");
        }
    }
}
