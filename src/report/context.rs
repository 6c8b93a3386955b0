//! The variables that templates see: the results, with runs and sweeps keyed by name.

use serde_json::{Map, Value, json};

use super::tables;
use crate::analysis::Analysis;
use crate::formula::{Definition, names_reached};

pub fn chapter(analysis: &Analysis, results: &Value) -> tera::Value {
    let mut context = keyed(results);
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
    context["definitions"] = json!({ "target": target, "other": other });
    context["variables"] = analysis.runs[0].variables().iter().map(|variable| variable.name.as_str()).collect();
    tera::Value::from_serializable(&with_whole_numbers(context))
}

pub fn front(results: &[Value]) -> tera::Value {
    let cases: Map<String, Value> = results.iter().map(|one| (text(&one["case"]).into(), keyed(one))).collect();
    let cases = tera::Value::from_serializable(&with_whole_numbers(cases.into()));
    let summary = tera::Value::safe_string(&tables::summary(results));
    tera::Map::from_iter([("cases".into(), cases), ("summary".into(), summary)]).into()
}

/// A string in the results.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list in the results.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn keyed(results: &Value) -> Value {
    let mut context = results.clone();
    for list in ["runs", "sweeps"] {
        context[list] = items(&results[list]).iter().map(|item| (text(&item["name"]), item.clone())).collect();
    }
    context
}

/// Makes 10.0 an integer, so that it prints as 10 and can be a count.
pub fn with_whole_numbers(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(key, field)| (key, with_whole_numbers(field))).collect(),
        Value::Array(items) => items.into_iter().map(with_whole_numbers).collect(),
        _ => value.as_f64().filter(|x| x.fract() == 0.0 && x.abs() < 1e15).map_or(value, |x| json!(x as i64)),
    }
}
