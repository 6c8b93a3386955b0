//! What the differences between two versions of a run say about their cause.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::cause::Cause;
use super::leaves::ChangedLeaf;
use crate::analysis::results::{Reading, RunResults, RunSettings, Uncertainty};
use crate::case::Verdict;
use crate::math::square;

/// Two runs of one sampler differ by more standard errors than this once in 16,000 comparisons.
const MOST_BY_CHANCE: f64 = 4.0;

/// What a difference says about its cause. The most telling sorts first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Evidence {
    Verdict,
    Setting,
    /// An estimate moved by this many standard errors of the difference.
    Estimate(f64),
    /// A value that no seed moves.
    Exact,
    Other,
}

/// What is known of a run's values in its two versions.
pub struct RunVersions {
    old: IndexMap<String, Reading>,
    new: IndexMap<String, Reading>,
    /// An object with a field for each setting.
    settings: Value,
    pub is_unconverged: bool,
}

impl RunVersions {
    pub fn new(old: &Value, new: &Value) -> Self {
        let [old, new] = [old, new].map(RunResults::from_json);
        let is_unconverged = new.verdict == Some(Verdict::NotConverged);
        Self {
            old: old.into_readings(),
            new: new.into_readings(),
            settings: json!(RunSettings::default()),
            is_unconverged,
        }
    }

    pub fn evidence(&self, leaf: &ChangedLeaf) -> Evidence {
        if leaf.path == RunResults::VERDICT_PATH {
            return Evidence::Verdict;
        }
        if leaf.path.split('.').next().is_some_and(|field| self.settings.get(field).is_some()) {
            return Evidence::Setting;
        }
        let Some((from, to)) = leaf.numbers() else { return Evidence::Other };
        match [&self.old, &self.new].map(|readings| readings.get(&leaf.path).and_then(|reading| reading.error)) {
            [_, Some(Uncertainty::Numerical(_))] => Evidence::Exact,
            [Some(Uncertainty::MonteCarlo(old)), Some(Uncertainty::MonteCarlo(new))] => {
                // The variances of independent estimates add.
                let error = (square(old) + square(new)).sqrt();
                if error > 0.0 { Evidence::Estimate((to - from).abs() / error) } else { Evidence::Other }
            }
            _ => Evidence::Other,
        }
    }
}

/// What a run's differences amount to. Only a change to its inputs is blamed, and noise only where the seed changed.
pub fn conclusion(evidence: &[Evidence], cause: Option<&Cause>, is_unconverged: bool) -> String {
    let farthest = evidence.iter().find_map(|evidence| match evidence {
        Evidence::Estimate(errors) => Some(*errors),
        _ => None,
    });
    let exact_moved = evidence.contains(&Evidence::Exact);
    let (cause, changed) = match cause.map(|cause| (cause, cause.clause())) {
        Some((_, Some(changed))) if evidence.contains(&Evidence::Verdict) => {
            return format!("the verdict changed, since {changed}");
        }
        Some((cause, Some(changed))) => (cause, changed),
        unexplained => {
            let finding = match (evidence.contains(&Evidence::Verdict), exact_moved) {
                (true, _) => "the verdict changed",
                (_, true) => "exact values changed",
                _ => "the results changed",
            };
            return match unexplained {
                Some(_) => format!("{finding}, though no input did: another version wrote them, or they were edited"),
                None => {
                    format!("{finding}, and the stored output does not record its inputs, so the cause is not known")
                }
            };
        }
    };
    let is_seed_alone = cause.differences().next().is_none();
    match farthest {
        _ if exact_moved => format!("a real change, since {changed} and exact values moved"),
        None => format!("{changed}, and no estimate with a standard error moved"),
        _ if !cause.model.is_empty() => format!("a real change, since {changed}"),
        Some(..=MOST_BY_CHANCE) if is_seed_alone => "within Monte Carlo error, as after a new seed".into(),
        Some(..=MOST_BY_CHANCE) => format!("within Monte Carlo error, though {changed}"),
        Some(_) if is_seed_alone && is_unconverged => "far apart, as two seeds can be before a run converges".into(),
        Some(_) if is_seed_alone => "beyond Monte Carlo error, though only the seed changed".into(),
        Some(_) => format!("a real change, beyond Monte Carlo error, since {changed}"),
    }
}
