//! Two sets of outputs, and what changed between them in words.

mod cause;
mod numbers;
mod page;
mod picture;
mod prose;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub use numbers::unexpected_verdicts;
pub use page::page;

use crate::case::record::Record;
use crate::files::Files;

/// How a stored file stands to a fresh build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Changed,
    /// The build makes it, but it is not stored.
    Missing,
    /// It is stored, but the build does not make it.
    Stale,
}

/// One file that differs.
#[derive(Debug)]
pub struct Change<'a> {
    pub path: &'a str,
    pub old: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
    pub explanation: Vec<Passage>,
}

/// A statement about a change, and the lines that bear it out, the most telling first.
#[derive(Debug)]
pub struct Passage {
    pub heading: String,
    pub lines: Vec<String>,
    /// For a run, what its differences amount to.
    pub reading: Option<String>,
}

impl Passage {
    fn remark(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), lines: Vec::new(), reading: None }
    }
}

/// The files that differ: results first, since they explain the rest, then prose, then the others.
pub fn compare<'a>(old: &'a Files, new: &'a Files) -> Vec<Change<'a>> {
    let paths: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let mut changes = Vec::new();
    for path in paths {
        let records = || [old, new].map(|files| record_beside(path, files));
        let (old, new) = (old.get(path).map(Vec::as_slice), new.get(path).map(Vec::as_slice));
        if old != new {
            let explanation = old.zip(new).map(|(old, new)| explain(path, old, new, records)).unwrap_or_default();
            changes.push(Change { path, old, new, explanation });
        }
    }
    changes.sort_by_key(|change| (!is_results(change.path), !change.path.ends_with(".md")));
    changes
}

/// A line for each reading, with the number of runs that it fits and their cases.
pub fn summary(changes: &[Change]) -> Vec<String> {
    let mut cases: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for change in changes {
        for reading in change.explanation.iter().filter_map(|passage| passage.reading.as_deref()) {
            cases.entry(reading).or_default().push(change.path.trim_end_matches("/results.json"));
        }
    }
    let line = |(reading, mut cases): (&str, Vec<&str>)| {
        let runs = counted(cases.len(), "run");
        cases.dedup();
        format!("{runs} of {}: {reading}", cases.join(", "))
    };
    cases.into_iter().map(line).collect()
}

/// A count with its noun, such as "1 file" or "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_results(path: &str) -> bool {
    path.ends_with("/results.json")
}

/// What the `results.json` at `path` was made from, if the build recorded that.
fn record_beside(path: &str, files: &Files) -> Option<Record> {
    serde_json::from_slice(files.get(&format!("{}inputs.json", path.strip_suffix("results.json")?))?).ok()
}

fn explain(path: &str, old: &[u8], new: &[u8], records: impl Fn() -> [Option<Record>; 2]) -> Vec<Passage> {
    if path.ends_with(".png") {
        return vec![picture::explain(old, new)];
    }
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    if old.replace("\r\n", "\n") == new {
        vec![Passage::remark("only the line ends differ; `output/** -text` in .gitattributes stops Git changing them")]
    } else if is_results(path) {
        let [old_record, new_record] = records();
        numbers::explain(&old, &new, old_record.as_ref().zip(new_record.as_ref()))
    } else if path.ends_with(".md") || path.ends_with("/inputs.json") {
        vec![prose::explain(&old, &new)]
    } else {
        Vec::new()
    }
}

impl Change<'_> {
    pub fn status(&self) -> Status {
        match (self.old, self.new) {
            (None, _) => Status::Missing,
            (_, None) => Status::Stale,
            _ => Status::Changed,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Changed => "changed",
            Self::Missing => "missing",
            Self::Stale => "stale",
        })
    }
}

/// The change as a terminal shows it: long passages are cut short.
impl fmt::Display for Change<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most_lines = if is_results(self.path) { 8 } else { 60 };
        // Stored files may come from anyone, and must not steer the terminal.
        let printable = |text: &str| text.replace(char::is_control, " ");
        write!(formatter, "{:8} {}", self.status(), printable(self.path))?;
        for Passage { heading, lines, .. } in &self.explanation {
            write!(formatter, "\n    {}", printable(heading))?;
            for line in lines.iter().take(most_lines) {
                write!(formatter, "\n      {}", printable(line))?;
            }
            if lines.len() > most_lines {
                write!(formatter, "\n      … and {} more, which `--diff` shows", lines.len() - most_lines)?;
            }
        }
        Ok(())
    }
}
