//! The verdict on a run, with one sentence of why. `docs/exact-answers.md` gives the rule and its calibration.

use super::run::{Quantity, RunAnalysis};
use crate::case::Verdict;
use crate::exact::{Kernel, LongRun};
use crate::numerals::{count, number, number_within};
use crate::words::capitalised;

/// The fewest effective draws that can vouch for a run, in all and in each chain, when the kernel predicts them.
const FEWEST_PREDICTED: f64 = 100.0;
const FEWEST_PREDICTED_IN_A_CHAIN: f64 = 10.0;
/// An estimate from the draws is too high in just the runs that should fail, so it must clear more.
const FEWEST_ESTIMATED: f64 = 200.0;
const HIGHEST_RHAT: f64 = 1.05;
/// Limits on KS × √(effective size): chance exceeds the first in under 1% of runs, and never the second.
const FURTHEST_BY_CHANCE: f64 = 2.25;
const FAR_BEYOND_CHANCE: f64 = 6.0;
/// A part of the target in which this many effective draws are due cannot be empty by chance.
const SURELY_VISITED: f64 = 30.0;

type Judgement = (Verdict, String);

pub fn judge(run: &RunAnalysis) -> Judgement {
    let wrong = wrong_law(run).map(|reason| (Verdict::WrongLaw, reason));
    let (verdict, sentence) = wrong.or_else(|| doubt(run)).unwrap_or_else(|| approval(run));
    (verdict, capitalised(&sentence) + ".")
}

fn wrong_law(run: &RunAnalysis) -> Option<String> {
    let variable = &run.quantities[0];
    let spread = variable.target.as_ref().map_or(0.0, |law| law.interquartile_range());
    let at = |x: f64| format!("{} = {}", variable.symbol, number_within(x, spread));
    match (&run.kernel.long_run, &run.kernel.tv_to_target) {
        // Three digits of the distance would not hold, but a bound does.
        (LongRun::Wrong(reason), Ok(distance)) if distance.error > 0.005 * distance.value => Some(format!(
            "{reason}, and the long-run law is at total-variation distance at most {} from the target",
            number(distance.value + distance.error)
        )),
        (LongRun::Wrong(_), Ok(distance)) => Some(format!(
            "the chain converges to a law at total-variation distance {} from the target, so no run length would help",
            number(distance.value)
        )),
        (LongRun::Wrong(reason), Err(_)) => Some(reason.clone()),
        (&LongRun::Barrier(from, to), _) => Some(format!(
            "the chain can never go from {} to {}, so where it ends up depends on its start",
            at(from),
            at(to)
        )),
        _ => Kernel::dead_start(&run.run.model)
            .map(|start| format!("no move from the start {} can ever be accepted", at(start))),
    }
}

/// Why these draws cannot be trusted, if they cannot.
fn doubt(run: &RunAnalysis) -> Option<Judgement> {
    let for_cdf = run.kernel.cdf_effective_size(run.run.steps - run.burn_in).map(|size| size * run.run.chains as f64);
    let sizes = run.exact_effective_size().ok().zip(for_cdf.ok());
    let shortfall =
        sizes.map_or_else(|| estimated_shortfall(run), |(bulk, for_cdf)| predicted_shortfall(run, bulk, for_cdf));
    let predicted = sizes.map(|(bulk, for_cdf)| bulk.min(for_cdf));
    if let Some(reason) = shortfall {
        return Some((Verdict::NotConverged, reason));
    }
    let size =
        |variable: &Quantity| Some(predicted.or(variable.summary.ess_bulk.clone().ok())?.min(run.draw_count() as f64));
    let gaps = run.variables().iter().filter_map(|variable| {
        let (ks, root) = (variable.ks.clone().ok()?, size(variable)?.sqrt());
        Some((ks * root, ks, root, variable))
    });
    let Some((score, ks, root, variable)) =
        gaps.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|worst| worst.0 > FURTHEST_BY_CHANCE)
    else {
        // A kernel already knows of every part that its chain is slow to reach.
        let mut variables = run.variables().iter().filter(|_| predicted.is_none());
        return variables
            .find_map(|variable| unvisited(variable, size(variable)?))
            .map(|reason| (Verdict::NotConverged, reason));
    };
    let finding = format!(
        "the draws of {} are at Kolmogorov-Smirnov distance {} from the target, where chance allows {}",
        variable.symbol,
        number(ks),
        number(FURTHEST_BY_CHANCE / root)
    );
    Some(match run.kernel.long_run {
        LongRun::Unbalanced(_) if score > FAR_BEYOND_CHANCE => {
            (Verdict::WrongLaw, format!("the acceptance formula breaks detailed balance, and {finding}"))
        }
        _ => (Verdict::NotConverged, finding),
    })
}

/// A stretch of the variable's marginal law with no draw in it. The Kolmogorov-Smirnov distance is
/// blind to a small mode that was missed, or to every other whole number.
fn unvisited(variable: &Quantity, size: f64) -> Option<String> {
    const MOST_PARTS: f64 = 200.0;
    let (law, sorted) = (variable.target.as_ref().ok()?, &variable.summary.sorted);
    let parts = (size / SURELY_VISITED).min(MOST_PARTS).floor();
    let ends: Vec<f64> = (0..=parts as usize).map(|part| law.quantile(part as f64 / parts)).collect();
    let is_empty = |pair: &&[f64]| sorted.get(sorted.partition_point(|&x| x < pair[0])).is_none_or(|&x| x > pair[1]);
    let inside =
        ends.windows(2).find(is_empty).map(|pair| law.quantile(law.cdf(pair[0]).midpoint(law.cdf(pair[1]))))?;
    let spread = law.interquartile_range();
    let name = &variable.symbol;
    Some(format!("the draws miss the part of the target at {name} = {}", number_within(inside, spread)))
}

fn predicted_shortfall(run: &RunAnalysis, size: f64, for_cdf: f64) -> Option<String> {
    let (draws, chains) = (count(run.draw_count()), run.run.chains as f64);
    if size < FEWEST_PREDICTED {
        Some(format!(
            "the expected ESS of these {draws} draws is only {}, and it takes {FEWEST_PREDICTED} to trust a run",
            whole(size)
        ))
    } else if for_cdf < FEWEST_PREDICTED / 2.0 {
        Some(format!("for the shape of the target, the expected ESS of these {draws} draws is only {}", whole(for_cdf)))
    } else if size < FEWEST_PREDICTED_IN_A_CHAIN * chains {
        Some(format!(
            "the expected ESS of each chain is only {}, too low for it to forget its start",
            whole(size / chains)
        ))
    } else {
        let is_short = run.kernel.crossing_time().is_ok_and(|time| time > run.run.steps as f64);
        is_short
            .then(|| format!("the chain needs more than its {} steps to cross the target once", count(run.run.steps)))
    }
}

fn estimated_shortfall(run: &RunAnalysis) -> Option<String> {
    run.variables().iter().find_map(|variable| {
        let name = &variable.symbol;
        match (&variable.summary.ess_bulk, &variable.summary.rhat) {
            (Err(reason), _) => Some(format!("the draws of {name} have no effective sample size: {reason}")),
            (Ok(size), _) if *size < FEWEST_ESTIMATED => Some(format!(
                "the bulk ESS of {name} is only {}, and it takes an estimate of {FEWEST_ESTIMATED} to trust a run",
                whole(*size)
            )),
            (_, Ok(rhat)) if *rhat > HIGHEST_RHAT => {
                Some(format!("R-hat of {name} is {rhat:.2}, so the chains or their halves disagree"))
            }
            _ => None,
        }
    })
}

fn approval(run: &RunAnalysis) -> Judgement {
    let unchecked = |reason: &str| (Verdict::Unchecked, format!("nothing is visibly wrong, but {reason}"));
    match (&run.kernel.long_run, &run.target.marginals) {
        (LongRun::Unknown(reason) | LongRun::Unbalanced(reason), _) => unchecked(reason),
        (_, Err(reason)) => (
            Verdict::Unchecked,
            format!("every update is in detailed balance and the draws look settled, but {reason}"),
        ),
        (LongRun::Target, _) if run.kernel.period > 1 => (
            Verdict::OnTarget,
            format!(
                "the chain has period {}, but its share of time in each state converges to the target, and these draws \
                 agree with it within Monte Carlo error",
                run.kernel.period
            ),
        ),
        (LongRun::Target, _) => (
            Verdict::OnTarget,
            "the chain converges to the target, and these draws agree with it within Monte Carlo error".into(),
        ),
        (_, Ok(marginals)) if marginals.len() > 1 => (
            Verdict::OnTarget,
            "every update is in detailed balance, and the draws agree with both marginals within Monte Carlo error"
                .into(),
        ),
        _ => unchecked(run.kernel.law.as_ref().err().map_or("the chain's long-run law is not known", String::as_str)),
    }
}

/// Rounded as the tables round it, but never up to the limit that it is under.
fn whole(size: f64) -> String {
    let is_limit = [FEWEST_PREDICTED, FEWEST_ESTIMATED].contains(&size.round());
    count((if is_limit { size } else { size.round() } as usize).max(1))
}
