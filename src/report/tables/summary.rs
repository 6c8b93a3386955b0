//! The table of every run in the report.

use super::labels::{label, verdict};
use super::layout::MarkdownTable;
use crate::analysis::results::{CaseResults, Reading, RunResults};
use crate::document::anchor;
use crate::formula::Symbols;
use crate::report::lookup::{Printed, printed};

pub fn summary(cases: &[CaseResults]) -> String {
    let mut rows: Vec<(String, &RunResults)> = Vec::new();
    for (number, case) in (1..).zip(cases) {
        let chapter = format!("[{number}](#{})", anchor(number, &case.title));
        rows.extend(case.runs.iter().map(|run| (chapter.clone(), run)));
    }
    MarkdownTable::new(&rows)
        .groups("chapter", |(chapter, _)| chapter.clone())
        .words("run", |(_, run)| label(run, &Symbols::default()))
        .numbers("draws", |(_, run)| printed(&Reading::count(run.draws)))
        .numbers("acceptance rate", |(_, run)| printed(&run.acceptance_rate))
        .beside("exact", |(_, run)| printed(&run.exact.acceptance_rate))
        .numbers("bulk ESS", |(_, run)| least_effective_size(run))
        .words("verdict", |(_, run)| verdict(run))
        .markdown()
}

/// Among the target's variables. One that is not known counts as the least.
fn least_effective_size(run: &RunResults) -> Printed {
    let sizes = run.target.variables.keys().filter_map(|name| run.variables.get(name)).map(|draws| &draws.ess_bulk);
    let size = |reading: &Reading| reading.number().unwrap_or(0.0);
    sizes.min_by(|a, b| size(a).total_cmp(&size(b))).map(printed).unwrap_or_default()
}
