//! The names of `:::` blocks, which may hold which, and the lines that were meant to be such a fence.

use crate::error::{Error, nearest};

pub const BLOCK_NAMES: [&str; 6] = ["exercise", "solution", "solutions-only", "students-only", "contents", "figure"];

/// Whether the students' edition leaves out a block of this name.
pub fn is_solution(name: &str) -> bool {
    matches!(name, "solution" | "solutions-only")
}

/// An unknown name may stand wherever it keeps the blocks paired, so that it gets only its own error.
pub fn may_hold(outer: &str, inner: &str) -> bool {
    let is_unknown = |name: &str| !BLOCK_NAMES.contains(&name);
    match (outer, inner) {
        ("exercise", "solution") | ("figure", "students-only") => true,
        ("exercise" | "solution" | "solutions-only", "solutions-only" | "students-only" | "figure") => true,
        (_, "figure" | "solutions-only" | "students-only") => is_unknown(outer),
        _ => outer == "exercise" && is_unknown(inner),
    }
}

/// The error for a line that is a mistyped fence. Read as text, it would print a solution for the students.
pub fn near_miss(line: &str) -> Option<Error> {
    let is_mark = |c: char| ":;：!?".contains(c);
    let line = line.trim_start_matches([' ', '\t', '>', '-', '*', '+']).trim_end();
    let rest = line.trim_start_matches(|c: char| is_mark(c) || c.is_whitespace());
    let marks = &line[..line.len() - rest.len()];
    let is_missed = match marks.chars().filter(|&c| is_mark(c)).count() {
        _ if line.contains(":::") => false,
        0 => line.rsplit_once("::").is_some_and(|(_, end)| end.starts_with(' ') && is_block_name(end)),
        1 => marks.starts_with([':', ';', '：']) && is_block_name(rest),
        _ => marks.trim_end() == "::" && !rest.contains(' ') || rest.split(' ').next().is_some_and(is_block_name),
    };
    let hint = "a block opens with three colons and its name, as in `::: solution`, and closes with `:::`";
    is_missed
        .then(|| Error::new(format!("`{line}` is not a block's fence, so students would see what follows")).hint(hint))
}

fn is_block_name(text: &str) -> bool {
    let name = text.trim_matches(|c: char| c.is_whitespace() || "{.}:".contains(c));
    nearest(name, BLOCK_NAMES.into_iter().chain(["answer"])).is_some()
}
