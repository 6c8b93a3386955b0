//! The results of one case: a whole `results.json`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::run::RunResults;
use super::sweep::SweepResults;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseResults {
    /// The case's name.
    pub case: String,
    pub title: String,
    pub seed: u64,
    pub data: Option<String>,
    /// Those that are single numbers. One that is not finite is `None`.
    pub constants: IndexMap<String, Option<f64>>,
    /// In the order of the case's runs.
    pub runs: Vec<RunResults>,
    pub sweeps: Vec<SweepResults>,
}

impl CaseResults {
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).expect("results are texts and numbers")
    }

    /// The results that [`Self::to_json`] was given, in this version or an earlier one.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "for the tests"))]
    pub fn from_json(json: &serde_json::Value) -> serde_json::Result<Self> {
        let stored = Self::deserialize(json)?;
        let runs = stored.runs.into_iter().map(RunResults::with_footnotes_restored).collect();
        let sweeps = stored.sweeps.into_iter().map(SweepResults::with_footnotes_restored).collect();
        Ok(Self { runs, sweeps, ..stored }.with_runs_in_sweeps())
    }

    /// A sentence for each run whose verdict is not the one that it expects.
    pub fn unexpected_verdicts(&self) -> Vec<String> {
        let sentence = |run: &RunResults| {
            let (expected, found) = run.expect.zip(run.verdict).filter(|(expected, found)| expected != found)?;
            let (expected, found) = (expected.name(), found.name());
            let (name, case, reason) = (&run.name, &self.case, &run.verdict_reason);
            Some(format!("run `{name}` of `{case}` expects `{expected}` but is `{found}`: {reason}"))
        };
        self.runs.iter().filter_map(sentence).collect()
    }

    /// Tells each run which sweep lists it.
    pub(super) fn with_runs_in_sweeps(mut self) -> Self {
        for run in &mut self.runs {
            run.sweep = self.sweeps.iter().find(|sweep| sweep.runs.contains(&run.name)).map(|sweep| sweep.name.clone());
        }
        self
    }
}
