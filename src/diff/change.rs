//! One file that differs, and how a terminal shows it.

use std::collections::BTreeMap;
use std::fmt;

use super::passage::Passage;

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

/// A line for each conclusion, with the number of runs that it fits and their cases.
pub fn summary(changes: &[Change]) -> Vec<String> {
    let mut cases: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for change in changes {
        for conclusion in change.explanation.iter().filter_map(|passage| passage.conclusion.as_deref()) {
            cases.entry(conclusion).or_default().push(change.path.trim_end_matches("/results.json"));
        }
    }
    let line = |(conclusion, mut cases): (&str, Vec<&str>)| {
        let runs = counted(cases.len(), "run");
        cases.dedup();
        format!("{runs} of {}: {conclusion}", cases.join(", "))
    };
    cases.into_iter().map(line).collect()
}

/// A count with its noun, such as "1 file" or "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn is_results(path: &str) -> bool {
    path.ends_with("/results.json")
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
