//! Quadrature over the candidates from one state.

use std::sync::LazyLock;

use super::mesh::{Cell, Mesh};
use crate::distribution::Truncated;
use crate::error::Known;
use crate::math::{self, LogTails};
use crate::model::{Flows, Machine, Proposal};

/// Three-point Gauss-Legendre on [0, 1]: place and weight.
const GAUSS: [(f64, f64); 3] =
    [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];

/// The proposal's quantiles at these tails cut the quadrature, so a step of any size is resolved.
static CUTS: LazyLock<Vec<LogTails>> = LazyLock::new(|| {
    let scores = [0.8, 1.6, 2.4, 3.3, 4.5, 6.0, 8.0];
    scores.iter().rev().map(|z| -z).chain([0.0]).chain(scores).map(math::normal_tails).collect()
});

/// One candidate, standing for a short stretch of them.
pub struct Move<'a> {
    pub to: f64,
    pub width: f64,
    pub cell: &'a Cell,
    pub log_density: f64,
    pub flows: Flows,
}

fn cannot_evaluate(machine: &Machine, at: f64) -> String {
    format!("the sampler's formulas fail near {}, where the chain may go", machine.model.describe(&[at]))
}

/// Puts the machine's state at `x`, and gives the target's log density there.
pub fn stand_at(machine: &mut Machine, x: f64) -> Known<f64> {
    let log_density = machine.start_log_density(&[x]).unwrap_or_else(|_| machine.log_density_at(&[x]));
    machine.set_state(&[x], log_density);
    machine.prepare(&machine.model.updates[0]);
    if log_density < f64::INFINITY { Ok(log_density) } else { Err(cannot_evaluate(machine, x)) }
}

/// The target's log density at `to` and the flows to it from the state, unless that density is zero.
#[inline]
pub fn flows_to(machine: &mut Machine, to: f64) -> Known<Option<(f64, Flows)>> {
    match machine.log_density_at(&[to]) {
        f64::NEG_INFINITY => Ok(None),
        log_density => match machine.flows(&machine.model.updates[0]) {
            Ok(flows) if log_density.is_finite() => Ok(Some((log_density, flows))),
            _ => Err(cannot_evaluate(machine, to)),
        },
    }
}

pub fn proposal(machine: &Machine) -> Known<Proposal> {
    machine.proposal().map_err(|_| cannot_evaluate(machine, machine.state()[0]))
}

/// Points that divide the proposal into stretches on which three Gauss points suffice.
fn cuts(proposal: &Truncated, state: f64, is_fine: bool) -> Vec<f64> {
    let quantiles: Vec<f64> = CUTS.iter().map(|&tails| proposal.quantile(tails).clamp(-1e300, 1e300)).collect();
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
        let pieces = ((log_ratio.abs() / 0.9).ceil() as usize).min(12);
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

/// Visits the candidates within the mesh from the machine's state. Gives the error that the same
/// points make in integrating the proposal itself.
pub fn visit<'a>(machine: &mut Machine, mesh: &'a Mesh, mut visitor: impl FnMut(Move<'a>)) -> Known<f64> {
    const FINE_CELLS: usize = 150;
    let Proposal::Spread(proposal) = proposal(machine)? else { return Err("the proposal has no density".into()) };
    let cuts = cuts(&proposal, machine.state()[0], mesh.cells.len() > FINE_CELLS);
    let (first, last) = (cuts[0], cuts[cuts.len() - 1]);
    if !(first < last) {
        return Err("the proposal is too narrow for the numbers that a computer holds".into());
    }
    let (mut mass, mut has_skipped) = (0.0, false);
    let mut next_cut = 0;
    for cell in mesh.cells.iter().skip_while(|cell| cell.high <= first).take_while(|cell| cell.low < last) {
        let mut low = cell.low.max(first);
        while low < cell.high.min(last) {
            while cuts[next_cut] <= low {
                next_cut += 1;
            }
            let high = cuts[next_cut].min(cell.high);
            for (place, weight) in GAUSS {
                let (to, width) = (low + (high - low) * place, (high - low) * weight);
                if let Some((log_density, flows)) = flows_to(machine, to)? {
                    mass += width * math::exp(flows.log_q);
                    visitor(Move { to, width, cell, log_density, flows });
                } else {
                    has_skipped = true;
                }
            }
            low = high;
        }
    }
    let covered: f64 = mesh.stretches().map(|cells| proposal.mass(cells[0].low, cells[cells.len() - 1].high)).sum();
    Ok(if has_skipped { 0.0 } else { (mass - covered).abs() })
}
