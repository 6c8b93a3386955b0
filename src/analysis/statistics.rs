//! One run's draws and its exact reference → its statistics.

use rayon::prelude::*;

use super::chains::Sample;
use super::reference::Reference;
use super::run::{Quantity, RunAnalysis};
use super::verdict;
use crate::case::{BurnIn, Run, Verdict};
use crate::diagnostics;
use crate::error::OrReason;
use crate::exact::BurnInCurve;
use crate::formula::Symbols;

/// Correlations are tabulated among this many quantities, since their count grows as its square.
const MOST_CORRELATED: usize = 60;

pub fn analyse(run: &Run, symbols: &Symbols, sample: Sample, reference: Reference) -> RunAnalysis {
    let Reference { target, kernel, burn_in_curve } = reference;
    let (burn_in, burn_in_note) = burn_in(run, &burn_in_curve);
    let (acceptance_rate, mcse_acceptance_rate) = acceptance(sample.accepted, burn_in, run.model.moves.len());
    let quantity = |(position, states): (usize, Vec<Vec<f64>>)| {
        let (name, integer, support, target) = match run.model.target.coordinates.get(position) {
            Some(coordinate) => {
                let marginal = target.marginals.as_ref().map(|marginals| marginals[position].clone());
                (
                    &coordinate.name,
                    coordinate.integer,
                    [coordinate.low, coordinate.high],
                    marginal.map_err(String::clone),
                )
            }
            None => {
                let is_whole = states.iter().flatten().all(|value| value.fract() == 0.0);
                let unknown = Err("quadrature covers variables, not quantities derived from them".into());
                let name = &run.model.derived[position - run.model.dimension()];
                (name, is_whole, [f64::NEG_INFINITY, f64::INFINITY], unknown)
            }
        };
        let summary = diagnostics::summarise(&states.iter().map(|states| &states[burn_in..]).collect::<Vec<_>>());
        let ks = target.clone().map(|law| diagnostics::ks_distance(&summary.sorted, integer, |x| law.cdf(x)));
        Quantity { name: name.clone(), symbol: symbols.text(name), integer, support, states, summary, target, ks }
    };
    let quantities: Vec<Quantity> = sample.states.into_par_iter().enumerate().map(quantity).collect();
    let draws: Vec<Vec<&[f64]>> = quantities.iter().take(MOST_CORRELATED).map(|one| one.draws(burn_in)).collect();
    let correlations = if draws.len() > 1 { diagnostics::correlations(&draws) } else { Vec::new() };
    let mut analysis = RunAnalysis {
        run: run.clone(),
        burn_in,
        burn_in_note,
        acceptance_rate,
        mcse_acceptance_rate,
        quantities,
        correlations,
        target,
        kernel,
        burn_in_curve,
        verdict: Verdict::Unchecked,
        verdict_reason: String::new(),
    };
    (analysis.verdict, analysis.verdict_reason) = verdict::judge(&analysis);
    analysis
}

fn burn_in(run: &Run, curve: &OrReason<BurnInCurve>) -> (usize, Option<String>) {
    // At least one move must be left.
    let half = (run.steps / 2).min(run.steps - 2);
    let needed = curve.as_ref().map_err(String::clone).and_then(|curve| curve.steps.clone());
    match (run.burn_in, needed) {
        (BurnIn::States(states), _) => (states, None),
        (BurnIn::Auto, Ok(steps)) if steps.value <= half as f64 => (steps.value.ceil() as usize, None),
        (BurnIn::Auto, Ok(_)) => {
            (half, Some("half the run is dropped, although the chain needs longer to forget its start".into()))
        }
        (BurnIn::Auto, Err(reason)) => (half, Some(format!("half the run is dropped, because {reason}"))),
    }
}

/// The share of proposals accepted in the moves between the kept states, and its standard error.
fn acceptance(accepted: Vec<Vec<u16>>, burn_in: usize, updates: usize) -> (f64, OrReason<f64>) {
    // Means of short blocks have the standard error of the whole series, and cost less to analyse.
    const MOST_BLOCKS: usize = 2_048;
    let share = |counts: &[u16]| {
        counts.iter().map(|&count| u64::from(count)).sum::<u64>() as f64 / (counts.len() * updates) as f64
    };
    let rate = accepted.iter().map(|chain| share(&chain[burn_in..])).sum::<f64>() / accepted.len() as f64;
    let block = (accepted[0].len() - burn_in).div_ceil(MOST_BLOCKS);
    let blocks: Vec<Vec<f64>> =
        accepted.iter().map(|chain| chain[burn_in..].chunks_exact(block).map(share).collect()).collect();
    if blocks.iter().all(|chain| chain.iter().all(|&share| share == chain[0])) {
        return (rate, Err("the share of accepted proposals never varied".into()));
    }
    (rate, diagnostics::mcse_mean(&blocks.iter().map(Vec::as_slice).collect::<Vec<_>>()))
}
