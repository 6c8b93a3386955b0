//! What keeps a chapter's answers out of the student edition.

use serde::Deserialize;
use serde_json::Value;

/// The argument `answers` of a table or a figure: which editions show verdicts and exact values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answers {
    #[default]
    Both,
    Solutions,
}

/// Markdown in two versions, one for each edition.
pub fn by_edition(students: &str, solutions: &str) -> String {
    format!("\n\n::: students-only\n{students}\n:::\n::: solutions-only\n{solutions}\n:::\n\n")
}

/// A run's results with only its settings and what its draws alone show. Standard errors go too, since the exact
/// analysis decides which may be given.
pub fn without_answers(record: &Value) -> Value {
    const OF_RUN: [&str; 7] = ["name", "parameters", "draws", "acceptance_rate", "variables", "correlations", "notes"];
    const OF_VARIABLE: [&str; 8] = ["integer", "mean", "sd", "median", "quantiles", "rhat", "ess_bulk", "ess_tail"];
    let keep = |object: &mut Value, is_kept: &dyn Fn(&str) -> bool| {
        object.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, _| is_kept(key)));
    };
    let mut record = record.clone();
    keep(&mut record, &|key| OF_RUN.contains(&key));
    for variable in record["variables"].as_object_mut().into_iter().flat_map(|variables| variables.values_mut()) {
        keep(variable, &|key| OF_VARIABLE.contains(&key));
    }
    keep(&mut record["notes"], &|path| match Vec::from_iter(path.split('.'))[..] {
        ["variables", _, key, ..] => OF_VARIABLE.contains(&key),
        [section, ..] => section == "correlations",
        [] => false,
    });
    record
}
