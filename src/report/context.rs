//! The variables that templates see: the results, with runs and sweeps keyed by name.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::tables;
use crate::analysis::Analysis;
use crate::analysis::results::{CaseResults, RunResults, SweepResults};
use crate::formula::{Definition, names_reached};

/// A case's results as a template sees them.
#[derive(Serialize)]
struct CaseContext<'a> {
    case: &'a str,
    title: &'a str,
    seed: u64,
    data: Option<&'a str>,
    constants: &'a IndexMap<String, Option<f64>>,
    runs: IndexMap<&'a str, &'a RunResults>,
    sweeps: IndexMap<&'a str, &'a SweepResults>,
}

#[derive(Serialize)]
struct ChapterContext<'a> {
    #[serde(flatten)]
    results: CaseContext<'a>,
    definitions: DefinedNames<'a>,
    /// The names of the target's variables.
    variables: Vec<&'a str>,
}

/// The names under `[constants]` and `[define]`, by whether the target uses them.
#[derive(Serialize)]
struct DefinedNames<'a> {
    target: Vec<&'a str>,
    other: Vec<&'a str>,
}

impl<'a> CaseContext<'a> {
    fn new(CaseResults { case, title, seed, data, constants, runs, sweeps }: &'a CaseResults) -> Self {
        let runs = runs.iter().map(|run| (run.name.as_str(), run)).collect();
        let sweeps = sweeps.iter().map(|sweep| (sweep.name.as_str(), sweep)).collect();
        Self { case, title, seed: *seed, data: data.as_deref(), constants, runs, sweeps }
    }
}

pub fn chapter(analysis: &Analysis) -> tera::Value {
    let case = &analysis.case;
    let is_always_swept =
        |name: &str| case.runs.iter().all(|run| run.parameter.as_ref().is_some_and(|swept| swept.0 == name));
    let written = case
        .definitions
        .iter()
        .filter(|(name, definition)| !matches!(definition, Definition::Column(_)) && !is_always_swept(name));
    let in_target = names_reached(case.target.formulas(), &case.definitions);
    let (target, other): (Vec<&str>, _) =
        written.map(|(name, _)| name.as_str()).partition(|name| in_target.contains(name));
    to_tera(ChapterContext {
        results: CaseContext::new(&analysis.results),
        definitions: DefinedNames { target, other },
        variables: analysis.runs[0].variables().iter().map(|variable| variable.name.as_str()).collect(),
    })
}

pub fn front(results: &[CaseResults]) -> tera::Value {
    let cases: IndexMap<&str, CaseContext> =
        results.iter().map(|one| (one.case.as_str(), CaseContext::new(one))).collect();
    let summary = tera::Value::safe_string(&tables::summary(results));
    tera::Map::from_iter([("cases".into(), to_tera(cases)), ("summary".into(), summary)]).into()
}

/// A value for a template, in which a number that is not finite is none.
pub fn to_tera(value: impl Serialize) -> tera::Value {
    tera::Value::from_serializable(&with_whole_numbers(json!(value)))
}

/// Makes 10.0 an integer, so that it prints as 10 and can be a count.
pub fn with_whole_numbers(value: Value) -> Value {
    /// Below this, an `f64` holds every whole number.
    const EXACT_BELOW: f64 = 1e15;
    match value {
        Value::Object(fields) => fields.into_iter().map(|(key, field)| (key, with_whole_numbers(field))).collect(),
        Value::Array(items) => items.into_iter().map(with_whole_numbers).collect(),
        _ => value.as_f64().filter(|x| x.fract() == 0.0 && x.abs() < EXACT_BELOW).map_or(value, |x| json!(x as i64)),
    }
}
