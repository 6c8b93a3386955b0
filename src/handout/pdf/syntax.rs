//! Values written in Typst's code syntax.

/// Text as a Typst string. The program is all code and no markup, so nothing in a string has a meaning.
pub fn string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', ""))
}

/// Typst values as one piece of content.
pub fn sequence(parts: impl IntoIterator<Item = String>) -> String {
    format!("{{[];{}}}", parts.into_iter().collect::<Vec<_>>().join(";"))
}

pub fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("({})", items.into_iter().map(|item| item + ",").collect::<String>())
}
