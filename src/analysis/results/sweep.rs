//! The results of one sweep.

use serde::{Deserialize, Serialize};

use super::reading::{Footnotes, NamedReadings, Reading, ReadingKind, name_readings};

/// The path of the reason for having no best run, and the start of the path of each reading.
const BEST_RUN: &str = "best_run";
const BEST: &str = "best.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SweepResults {
    pub name: String,
    pub constant: String,
    /// A value that is not finite is `None`.
    pub values: Vec<Option<f64>>,
    /// The names of its runs.
    pub runs: Vec<String>,
    pub best_run: Option<String>,
    pub best: BestResults,
    #[serde(flatten)]
    pub(super) footnotes: Footnotes,
}

/// The value with the shortest exact `iat_bulk`, and the chain there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BestResults {
    pub value: Reading,
    pub acceptance_rate: Reading,
    pub iat_bulk: Reading,
}

name_readings!(BestResults: value, acceptance_rate, iat_bulk);

impl SweepResults {
    pub fn best_readings(&self) -> NamedReadings<'_> {
        self.best.own_readings()
    }

    /// Completes a sweep whose readings have their errors and reasons.
    pub(super) fn with_footnotes_listed(mut self, why_no_best_run: Option<String>) -> Self {
        self.footnotes.notes.extend(why_no_best_run.map(|reason| (BEST_RUN.into(), reason)));
        self.best.visit_own(BEST, &mut |path, reading| self.footnotes.add(path, reading));
        self.classified()
    }

    /// Completes a sweep that was read from a file.
    pub(super) fn with_footnotes_restored(mut self) -> Self {
        self.best.visit_own(BEST, &mut |path, reading| self.footnotes.restore(&path, reading));
        self.classified()
    }

    fn classified(mut self) -> Self {
        self.best.value.kind = ReadingKind::SweptConstant;
        self.best.acceptance_rate.kind = ReadingKind::Fraction;
        self.best.iat_bulk.kind = ReadingKind::AutocorrelationTime;
        self
    }
}
