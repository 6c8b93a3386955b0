//! The verdict on a run, with one sentence of why. `docs/exact-answers.md` gives the rule and its calibration.

use super::{Quantity, RunAnalysis};
use crate::case::Verdict;
use crate::exact::{Kernel, LongRun};
use crate::formula::name_to_unicode;
use crate::numerals::{count, number};

/// The fewest effective draws that can vouch for a run, in all and in each chain, when the kernel predicts them.
const FEWEST_PREDICTED: f64 = 100.0;
const FEWEST_PREDICTED_IN_A_CHAIN: f64 = 10.0;
/// An estimate from the draws is too high in just the runs that should fail, so it must clear more.
const FEWEST_ESTIMATED: f64 = 200.0;
const HIGHEST_RHAT: f64 = 1.05;
/// Limits on KS × √(effective size): chance exceeds the first in under 1% of runs, and never the second.
const FURTHEST_BY_CHANCE: f64 = 2.25;
const FAR_BEYOND_CHANCE: f64 = 6.0;

type Judgement = (Verdict, String);

pub fn judge(run: &RunAnalysis) -> Judgement {
    let wrong = wrong_law(run).map(|reason| (Verdict::WrongLaw, reason));
    let (verdict, mut sentence) = wrong.or_else(|| doubt(run)).unwrap_or_else(|| approval(run));
    sentence[..1].make_ascii_uppercase();
    (verdict, sentence + ".")
}

fn wrong_law(run: &RunAnalysis) -> Option<String> {
    let at = |x: f64| format!("{} = {}", name_to_unicode(&run.quantities[0].name), number(x));
    match (&run.kernel.long_run, &run.kernel.tv_to_target) {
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
    let predicted = run.exact_effective_size().ok();
    let shortfall = predicted.map_or_else(|| estimated_shortfall(run), |size| predicted_shortfall(run, size));
    if let Some(reason) = shortfall {
        return Some((Verdict::NotConverged, reason));
    }
    let gap = |variable: &Quantity| {
        let size = predicted.or(variable.summary.ess_bulk.clone().ok())?.min(run.draw_count() as f64);
        Some((variable.ks.clone().ok()?, size.sqrt()))
    };
    let gaps =
        run.variables().iter().filter_map(|variable| gap(variable).map(|(ks, root)| (ks * root, ks, root, variable)));
    let (score, ks, root, variable) =
        gaps.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|worst| worst.0 > FURTHEST_BY_CHANCE)?;
    let finding = format!(
        "the draws of {} are at Kolmogorov-Smirnov distance {} from the target, where chance allows {}",
        name_to_unicode(&variable.name),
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

fn predicted_shortfall(run: &RunAnalysis, size: f64) -> Option<String> {
    let (draws, chains) = (count(run.draw_count()), run.run.chains as f64);
    if size < FEWEST_PREDICTED {
        Some(format!(
            "the {draws} draws are worth only about {} independent ones, and a verdict needs {FEWEST_PREDICTED}",
            whole(size)
        ))
    } else if size < FEWEST_PREDICTED_IN_A_CHAIN * chains {
        Some(format!(
            "each chain is worth only about {} independent draws, too few to forget its start",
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
        let name = name_to_unicode(&variable.name);
        match (&variable.summary.ess_bulk, &variable.summary.rhat) {
            (Err(reason), _) => Some(format!("{name} has no effective sample size: {reason}")),
            (Ok(size), _) if *size < FEWEST_ESTIMATED => Some(format!(
                "the draws of {name} are worth only about {} independent ones, and a verdict needs {FEWEST_ESTIMATED}",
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

/// Rounded down, so that a size under a limit never prints as the limit.
fn whole(size: f64) -> String {
    count((size as usize).max(1))
}
