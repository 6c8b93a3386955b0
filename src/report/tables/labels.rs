//! How runs and their verdicts are named, in tables and lists.

use crate::analysis::results::RunResults;
use crate::document::escape;
use crate::formula::Symbols;
use crate::numerals::significant;
use crate::report::typeset::number_to_tex;

/// A name in the type used for code, unless it has signs that a code span in a table cannot hold.
pub fn code(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || " _-./[]".contains(c));
    // Single backticks around "r 1" would be R Markdown's inline code.
    if is_plain { format!("``{name}``") } else { escape(name) }
}

/// The constant that a run sweeps and its value, the latter as TeX.
fn parameter(run: &RunResults) -> Option<(&str, String)> {
    run.swept_value().map(|swept| (swept.constant, number_to_tex(&significant(swept.value, 7))))
}

/// The name of a run's sweep, or its own if it has none.
pub fn sweep_name(run: &RunResults) -> &str {
    run.swept_value().map_or(&run.name, |swept| swept.sweep)
}

/// One run, or several of one sweep.
fn sweep_label(runs: &[&RunResults], symbols: &Symbols) -> String {
    let values: Vec<String> = runs.iter().filter_map(|run| Some(parameter(run)?.1)).collect();
    let at =
        parameter(runs[0]).map(|(constant, _)| format!(" at ${} = {}$", symbols.tex(constant), values.join(r",\ ")));
    code(sweep_name(runs[0])) + &at.unwrap_or_default()
}

pub fn label(run: &RunResults, symbols: &Symbols) -> String {
    sweep_label(&[run], symbols)
}

/// Empty in the student edition.
pub fn verdict(run: &RunResults) -> String {
    run.verdict.map(|verdict| verdict.name().replace('_', "\u{a0}")).unwrap_or_default()
}

/// A list with a line for each stretch of runs that share a verdict and its reason.
pub fn verdicts(runs: &[&RunResults], symbols: &Symbols) -> String {
    let line = |alike: &[&RunResults]| {
        let labels: Vec<String> =
            alike.chunk_by(|a, b| sweep_name(a) == sweep_name(b)).map(|runs| sweep_label(runs, symbols)).collect();
        format!("- {}: **{}**. {}\n", labels.join(", "), verdict(alike[0]), escape(&alike[0].verdict_reason))
    };
    format!("\n\n{}\n", runs.chunk_by(|a, b| a.verdict_reason == b.verdict_reason).map(line).collect::<String>())
}

/// The column that names a table's runs: by the swept value alone, if they are all of one sweep.
pub struct RunColumn<'s> {
    pub heading: String,
    symbols: &'s Symbols,
    is_one_sweep: bool,
}

impl<'s> RunColumn<'s> {
    pub fn new(runs: &[&RunResults], symbols: &'s Symbols) -> Self {
        let first = runs.first().copied().filter(|first| runs.iter().all(|run| sweep_name(run) == sweep_name(first)));
        match first.and_then(parameter) {
            Some((constant, _)) => {
                Self { heading: format!("${}$", symbols.tex(constant)), symbols, is_one_sweep: true }
            }
            None => Self { heading: "run".into(), symbols, is_one_sweep: false },
        }
    }

    pub fn cell(&self, run: &RunResults) -> String {
        parameter(run)
            .filter(|_| self.is_one_sweep)
            .map_or_else(|| label(run, self.symbols), |(_, value)| format!("${value}$"))
    }
}
