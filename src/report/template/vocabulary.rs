//! The names of the filters and functions that a template can call.

use crate::report::functions::FUNCTIONS;

/// Ours, then tera's.
const FILTERS: &str = "fixed percent number count tex symbol code safe default upper lower wordcount escape escape_html escape_xml \
    newlines_to_br pluralize trim trim_start trim_end replace capitalize title truncate indent str int float length reverse split \
    abs round first last nth join sort unique get values keys pairs group_by";
const TERA_FUNCTIONS: [&str; 3] = ["range", "throw", "super"];

pub fn filters() -> impl Iterator<Item = &'static str> {
    FILTERS.split_whitespace()
}

pub fn functions() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|function| function.0).chain(TERA_FUNCTIONS)
}

pub fn is_filter(name: &str) -> bool {
    filters().any(|known| known == name)
}

pub fn is_function(name: &str) -> bool {
    functions().any(|known| known == name)
}
