//! The fragments by which links lead to headings.

use unicode_normalization::char::is_combining_mark;

use crate::files::composed;

/// The fragment of a chapter's heading, without the `#`.
pub fn anchor(number: usize, title: &str) -> String {
    slug(&format!("{number} {title}"))
}

/// The fragment that GitHub gives a heading.
pub(super) fn slug(heading: &str) -> String {
    let words = composed(heading).split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
    // Superscripts and fractions count as numeric for Rust, but GitHub drops them.
    words
        .chars()
        .filter(|&c| c.is_alphabetic() || is_combining_mark(c) || c.is_ascii_digit() || matches!(c, '-' | '_'))
        .collect()
}
