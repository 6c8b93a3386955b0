//! What counts as a name, and which names the language keeps for itself.

use unicode_normalization::char::is_combining_mark;

pub fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

pub fn continues_name(character: char) -> bool {
    starts_name(character) || matches!(character, '0'..='9' | '₀'..='₉') || is_combining_mark(character)
}

/// Whether a formula could refer to `text`.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name)
}

/// Whether the language itself gives `name` a meaning as a value or an operator.
pub fn is_reserved(name: &str) -> bool {
    matches!(name, "pi" | "inf" | "and" | "or")
}

/// The number that `name` stands for where a case gives it no meaning.
pub fn built_in_constant(name: &str) -> Option<f64> {
    match name {
        "pi" | "π" => Some(std::f64::consts::PI),
        "inf" => Some(f64::INFINITY),
        _ => None,
    }
}
