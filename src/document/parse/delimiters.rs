//! Tells a formula's delimiters from the dollar signs and brackets of prose, and finds those that have lost their pair.

use std::ops::Range;

use crate::document::tex::tokens;
use crate::error::Error;

/// What a possible opening delimiter turns out to be.
pub enum Opening {
    /// The positions are from the delimiter's start.
    Formula {
        tex: Range<usize>,
        end: usize,
        display: bool,
    },
    Text,
    Lost(Error),
}

/// Reads the `$` or `$$` that starts `text`. An inline formula ends before the position `code`.
pub fn dollars(before: &str, text: &str, code: usize) -> Opening {
    if let Some(inside) = text.strip_prefix("$$") {
        return match closing(inside, "$$", true) {
            Some(end) if !runs_into_prose(&inside[..end]) => formula(text, 2, end, true),
            _ => never_closed("$$", r"close it with `$$`; for a dollar sign, write `\$`"),
        };
    }
    let inside = &text[1..code];
    match closing(inside, "$", false) {
        Some(end) if is_formula(before, &inside[..end], &text[end + 2..]) => formula(text, 1, end, false),
        _ if is_dollar_sign(before, &text[1..]) => Opening::Text,
        _ => Opening::Lost(
            Error::new("this `$` has no pair").hint(r"put a formula between two; for a dollar sign, write `\$`"),
        ),
    }
}

/// Reads the `\(` or `\[` that starts `text`. Markdown also has these for plain brackets, as in `\[1\]`.
pub fn brackets(before: &str, text: &str, code: usize) -> Opening {
    let display = text.starts_with(r"\[");
    let (close, inside) = if display { (r"\]", &text[2..]) } else { (r"\)", &text[2..code]) };
    let starts_line = before.rsplit('\n').next().is_some_and(|line| line.trim_matches([' ', '\t', '>']).is_empty());
    let is_tex = |tex: &str| tex.starts_with(char::is_whitespace) || has_tex(tex);
    match closing(inside, close, display).filter(|&end| !runs_into_prose(&inside[..end])) {
        Some(end) if !display => formula(text, 2, end, false),
        Some(end) => {
            let ends_line = inside[end + 2..].lines().next().is_none_or(|rest| rest.trim().is_empty());
            let is_index = before.ends_with(char::is_alphanumeric) && !inside[..end].contains(['\\', '=']);
            let has_sign = inside[..end].contains(['+', '<', '>']) && !has_prose(&inside[..end]);
            let is_formula = (starts_line && ends_line) || (!is_index && (is_tex(&inside[..end]) || has_sign));
            if is_formula { formula(text, 2, end, true) } else { Opening::Text }
        }
        None => {
            let line = inside.lines().next().unwrap_or_default();
            match line.split_once(if display { ']' } else { ')' }) {
                Some((bracketed, _)) if !is_tex(bracketed) => Opening::Text,
                None if display && !line.is_empty() && !is_tex(line) => Opening::Text,
                _ => never_closed(&text[..2], &format!("close it with `{close}`; a bracket needs no backslash")),
            }
        }
    }
}

fn never_closed(delimiter: &str, hint: &str) -> Opening {
    Opening::Lost(Error::new(format!("this `{delimiter}` is never closed")).hint(hint))
}

/// The formula of `length` bytes that lies between delimiters of `width` bytes at the start of `text`.
fn formula(text: &str, width: usize, length: usize, display: bool) -> Opening {
    let whole = &text[width..width + length];
    // GitHub's own form has backticks inside the dollars.
    let ticks = usize::from(length > 1 && whole.starts_with('`') && whole.ends_with('`'));
    let tex = &whole[ticks..length - ticks];
    let start = width + ticks + tex.len() - tex.trim_start().len();
    // A final `\ ` keeps its space.
    let tex = if tex.trim_end().ends_with('\\') { tex.trim_start() } else { tex.trim() };
    Opening::Formula { tex: start..start + tex.len(), end: length + 2 * width, display }
}

/// Where `delimiter` closes the formula that `inside` starts.
fn closing(inside: &str, delimiter: &str, display: bool) -> Option<usize> {
    let (mut depth, mut escaped, mut first) = (0_usize, false, None);
    for (index, c) in inside.char_indices() {
        let rest = &inside[index..];
        match c {
            _ if escaped => {}
            _ if rest.starts_with(delimiter) && depth == 0 => return Some(index),
            // One inside braces may belong to `\text{if $x > 0$}`.
            _ if rest.starts_with(delimiter) => _ = first.get_or_insert(index),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            // Another formula starts here.
            '$' if depth == 0 => break,
            '\\' if depth == 0 && rest[1..].starts_with(['(', '[']) && delimiter != "$" => break,
            '\n' => {
                let next_line = rest[1..].trim_start_matches([' ', '\t']);
                if next_line.starts_with(":::") || (!display && next_line.starts_with(['\n', '|'])) {
                    break;
                }
            }
            _ => {}
        }
        escaped = c == '\\' && !escaped;
    }
    first
}

/// Whether what stands between two single dollars is a formula.
fn is_formula(before: &str, tex: &str, after: &str) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    if tex.trim() == tex && !starts_with_digit(after) {
        // Pandoc's rule, which keeps "$5 or $6" as text. R's "a$x and b$y" is text too.
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let is_within_words = before.ends_with(|c: char| c.is_ascii_alphanumeric()) && after.starts_with(is_letter);
        return !(is_within_words && tex.starts_with(is_letter) && tex.len() > 1 && !tex.contains(['\\', '{']));
    }
    let second_opens =
        tex.ends_with(char::is_whitespace) && after.starts_with(|c: char| c.is_alphanumeric() || c == '\\');
    match (starts_with_digit(tex), has_tex(tex), has_prose(tex)) {
        (true, is_tex, is_prose) => is_tex && !is_prose && !second_opens && !starts_with_digit(after),
        (false, true, is_prose) => !(is_prose && second_opens),
        (false, false, is_prose) => !is_prose && !second_opens && tex.contains(char::is_alphanumeric),
    }
}

/// Whether a dollar with no pair is meant as itself: in a price, between R's names, before a shell's variable or alone.
fn is_dollar_sign(before: &str, after: &str) -> bool {
    let is_edge = |c: char| c.is_whitespace() || "()[]\"“”*|".contains(c);
    let word_before = before.rsplit(is_edge).next().unwrap_or_default();
    let word_after = after.split(is_edge).next().unwrap_or_default().trim_end_matches(['.', ',', ';', ':', '?', '!']);
    let next_word = after[word_after.len()..].split_whitespace().next().unwrap_or_default();
    let goes_on_as_tex = has_tex(next_word) || matches!(next_word, "<" | ">" | "+");
    let is_capitals = |word: &str| word.len() > 1 && word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_amount = |word: &str| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit() || ".,-–$".contains(c));
        let is_unit =
            ["", "k", "K", "m", "M", "B", "bn", "+"].contains(&unit) || unit.starts_with('/') && unit.len() > 2;
        word.contains(|c: char| c.is_ascii_digit()) && is_unit && !has_tex(unit)
    };
    match (word_before, word_after) {
        ("", "") => !goes_on_as_tex && !before.ends_with([')', ']']),
        ("", field) if before.ends_with([')', ']']) && field.starts_with(char::is_alphabetic) => true,
        ("", word) => (is_amount(word) || is_capitals(word.split('/').next().unwrap_or(word))) && !goes_on_as_tex,
        (word, "") => is_amount(word) || is_capitals(word),
        (name, field) => {
            name.is_ascii()
                && !name.contains(['\\', '^'])
                && (is_amount(field) || field.starts_with(char::is_alphabetic))
        }
    }
}

/// Whether the text has a command, a script or an equals sign. Markdown's escapes, such as `\_`, are none of these.
fn has_tex(text: &str) -> bool {
    let text = text.replace('%', "");
    tokens(&text).any(|token| matches!(token, "^" | "_" | "=") || crate::document::tex::is_command(token))
}

/// Whether the text has words outside braces. Letters side by side may be a product, as in `dx dy`.
fn has_prose(text: &str) -> bool {
    const SHORT_WORDS: [&str; 14] =
        ["and", "or", "if", "is", "of", "to", "so", "for", "the", "then", "with", "where", "when", "are"];
    let mut depth = 0;
    let outside = text.replace(
        |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth > 0
        },
        "0",
    );
    let words = outside.split_whitespace().map(|word| word.trim_end_matches(['.', ',', ';', ':']).to_lowercase());
    let words: Vec<String> = words.collect();
    let is_word = |word: &str| word.chars().count() > 1 && word.chars().all(char::is_alphabetic);
    words.iter().any(|word| SHORT_WORDS.contains(&word.as_str()))
        || words.array_windows().any(|[a, b]| is_word(a) && is_word(b) && a.len() + b.len() > 4)
}

/// Whether a formula seems to have taken in the paragraph after it.
fn runs_into_prose(tex: &str) -> bool {
    let mut later_paragraphs = tex.trim().lines().skip_while(|line| !line.trim().is_empty());
    later_paragraphs.any(|line| has_prose(line.split('%').next().unwrap_or(line)))
}
