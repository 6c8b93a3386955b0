//! The lines of a text that changed.

use imara_diff::{Algorithm, Diff, InternedInput};

use super::passage::Passage;

/// Removed lines after `-` and added lines after `+`, each with its number in its own version.
pub fn explain(old: &str, new: &str) -> Passage {
    let input = InternedInput::new(old, new);
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let mut lines = Vec::new();
    for hunk in diff.hunks() {
        for (sign, indices, version) in [('-', hunk.before, &input.before), ('+', hunk.after, &input.after)] {
            lines.extend(indices.map(|index| {
                let line = input.interner[version[index as usize]].trim_end_matches('\n');
                format!("{sign} {:>4}  {line}", index + 1)
            }));
        }
    }
    Passage { heading: "lines removed (-) and added (+)".into(), lines, conclusion: None }
}
