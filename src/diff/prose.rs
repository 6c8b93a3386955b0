//! The lines of a text that changed.

use similar::{ChangeTag, TextDiff};

use super::Passage;

/// Removed lines after `-` and added lines after `+`, each with its number in its own version.
pub fn explain(old: &str, new: &str) -> Passage {
    let diff = TextDiff::from_lines(old, new);
    let lines = diff.iter_all_changes().filter_map(|change| {
        let (sign, index) = match change.tag() {
            ChangeTag::Equal => return None,
            ChangeTag::Delete => ('-', change.old_index()?),
            ChangeTag::Insert => ('+', change.new_index()?),
        };
        Some(format!("{sign} {:>4}  {}", index + 1, change.value().trim_end_matches('\n')))
    });
    Passage { heading: "lines removed (-) and added (+)".into(), lines: lines.collect(), reading: None }
}
