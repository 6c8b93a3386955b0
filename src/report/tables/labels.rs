//! How runs and their verdicts are named, in tables and lists.

use serde_json::Value;

use crate::document::escape;
use crate::formula::Symbols;
use crate::numerals::significant;
use crate::report::context::text;
use crate::report::typeset::number_to_tex;

/// A name in the type used for code, unless it has signs that a code span in a table cannot hold.
pub fn code(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || " _-./[]".contains(c));
    // Single backticks around "r 1" would be R Markdown's inline code.
    if is_plain { format!("``{name}``") } else { escape(name) }
}

/// The constant that a run sweeps and its value, the latter as TeX.
fn parameter(run: &Value) -> Option<(&str, String)> {
    let (constant, value) = run["parameters"].as_object()?.iter().next()?;
    Some((constant, number_to_tex(&significant(value.as_f64()?, 7))))
}

/// The name of a run's sweep, or its own if it has none.
pub fn sweep_name(run: &Value) -> &str {
    let name = text(&run["name"]);
    parameter(run).and(name.rsplit_once('_')).map_or(name, |(sweep, _)| sweep)
}

/// One run, or several of one sweep.
fn sweep_label(runs: &[&Value], symbols: &Symbols) -> String {
    let values: Vec<String> = runs.iter().filter_map(|run| Some(parameter(run)?.1)).collect();
    let at =
        parameter(runs[0]).map(|(constant, _)| format!(" at ${} = {}$", symbols.tex(constant), values.join(r",\ ")));
    code(sweep_name(runs[0])) + &at.unwrap_or_default()
}

pub fn label(run: &Value, symbols: &Symbols) -> String {
    sweep_label(&[run], symbols)
}

pub fn verdict(run: &Value) -> String {
    text(&run["verdict"]).replace('_', "\u{a0}")
}

/// A list with a line for each stretch of runs that share a verdict and its reason.
pub fn verdicts(runs: &[&Value], symbols: &Symbols) -> String {
    let line = |alike: &[&Value]| {
        let labels: Vec<String> =
            alike.chunk_by(|a, b| sweep_name(a) == sweep_name(b)).map(|runs| sweep_label(runs, symbols)).collect();
        format!("- {}: **{}**. {}\n", labels.join(", "), verdict(alike[0]), escape(text(&alike[0]["verdict_reason"])))
    };
    format!("\n\n{}\n", runs.chunk_by(|a, b| a["verdict_reason"] == b["verdict_reason"]).map(line).collect::<String>())
}

/// The column that names a table's runs: by the swept value alone, if they are all of one sweep.
pub struct RunColumn<'s> {
    pub heading: String,
    symbols: &'s Symbols,
    is_one_sweep: bool,
}

impl<'s> RunColumn<'s> {
    pub fn new<'a>(mut runs: impl Iterator<Item = &'a Value>, symbols: &'s Symbols) -> Self {
        let first = runs.next().filter(|first| runs.all(|run| sweep_name(run) == sweep_name(first)));
        match first.and_then(parameter) {
            Some((constant, _)) => {
                Self { heading: format!("${}$", symbols.tex(constant)), symbols, is_one_sweep: true }
            }
            None => Self { heading: "run".into(), symbols, is_one_sweep: false },
        }
    }

    pub fn cell(&self, run: &Value) -> String {
        parameter(run)
            .filter(|_| self.is_one_sweep)
            .map_or_else(|| label(run, self.symbols), |(_, value)| format!("${value}$"))
    }
}
