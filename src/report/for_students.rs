//! What keeps a chapter's answers out of the student edition.

use serde::Deserialize;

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
