//! A template's call of `table(…)`: the kinds that it can ask for, and the arguments that each takes.

use serde::Deserialize;

use super::chosen::Chosen;
use super::{correlations, data, settings, statistics, steps};
use crate::analysis::results::RunResults;
use crate::analysis::{Analysis, Choice};
use crate::error::{Error, Result};
use crate::report::for_students::{Answers, by_edition};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableRequest {
    kind: String,
    run: Option<String>,
    runs: Option<Vec<String>>,
    variable: Option<String>,
    variables: Option<Vec<String>>,
    first: Option<usize>,
    #[serde(default)]
    answers: Answers,
}

struct TableKind {
    name: &'static str,
    write: fn(&Chosen) -> Result<String>,
    /// Its arguments besides `answers`.
    takes: &'static [&'static str],
}

const OF_VARIABLES: &[&str] = &["run", "variable"];

const KINDS: [TableKind; 9] = [
    TableKind { name: "data", write: data::data, takes: &[] },
    TableKind { name: "settings", write: settings::settings, takes: &["run"] },
    TableKind { name: "results", write: statistics::results, takes: OF_VARIABLES },
    TableKind { name: "comparison", write: statistics::comparison, takes: OF_VARIABLES },
    TableKind { name: "variables", write: statistics::variables, takes: OF_VARIABLES },
    TableKind { name: "diagnostics", write: statistics::diagnostics, takes: OF_VARIABLES },
    TableKind { name: "efficiency", write: statistics::efficiency, takes: OF_VARIABLES },
    TableKind { name: "correlations", write: correlations::correlations, takes: OF_VARIABLES },
    TableKind { name: "steps", write: steps::steps, takes: &["run", "first"] },
];

pub fn table(analysis: &Analysis, request: TableRequest) -> Result<String> {
    let unknown = || {
        Error::new(format!("there is no kind of table called `{}`", request.kind))
            .suggest(&request.kind, KINDS.map(|kind| kind.name))
    };
    let kind = KINDS.iter().find(|kind| kind.name == request.kind).ok_or_else(unknown)?;
    let both = |one: Option<String>, more: Option<Vec<String>>| -> Vec<String> {
        one.into_iter().chain(more.into_iter().flatten()).collect()
    };
    let (runs, variables) = (both(request.run, request.runs), both(request.variable, request.variables));
    let given = [("run", !runs.is_empty()), ("variable", !variables.is_empty()), ("first", request.first.is_some())];
    if let Some((name, _)) = given.iter().find(|(name, is_given)| *is_given && !kind.takes.contains(name)) {
        return Err(Error::new(format!("a table of kind `{}` has no use for `{name}`", kind.name)).hint("leave it out"));
    }
    let choice = Choice::new(analysis, &runs, &variables)?;
    let write = |results: &[&RunResults]| {
        (kind.write)(&Chosen::new(analysis, &choice, results, !variables.is_empty(), request.first))
    };
    let results: Vec<&RunResults> = choice.runs.iter().map(|run| &analysis.results.runs[run.position]).collect();
    let whole = write(&results)?;
    if request.answers == Answers::Both {
        return Ok(whole);
    }
    let for_students: Vec<RunResults> = results.into_iter().map(RunResults::without_answers).collect();
    Ok(by_edition(&write(&Vec::from_iter(&for_students))?, &whole))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_kind() {
        let manual = include_str!("../../../docs/templates.md");
        assert_eq!(
            super::KINDS.iter().map(|kind| kind.name).find(|name| !manual.contains(&format!("| `{name}` |"))),
            None
        );
    }
}
