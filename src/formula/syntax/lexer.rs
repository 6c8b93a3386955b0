//! Splits a formula into tokens.

use super::advice::foreign_syntax;
use super::name::{continues_name, starts_name};
use crate::error::{Error, Place, Result, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(f64),
    Name(String),
    Symbol(&'static str),
    End,
}

/// What may be typed or pasted, and the symbol that it stands for. Longer spellings come first.
const SYMBOLS: [(&str, &str); 30] = [
    ("**", "^"),
    ("<=", "<="),
    (">=", ">="),
    ("==", "=="),
    ("!=", "!="),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("^", "^"),
    ("%", "%"),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    (",", ","),
    ("−", "-"),
    ("–", "-"),
    ("‐", "-"),
    ("‑", "-"),
    ("×", "*"),
    ("·", "*"),
    ("⋅", "*"),
    ("∗", "*"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
];

/// What a pasted number may have for the minus in its exponent.
const PASTED_MINUS: [char; 2] = ['−', '–'];

/// The length of the number that `text` starts with.
fn number_length(text: &str) -> usize {
    let digits =
        |from: usize| from + text[from..].bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'_').count();
    let mut end = digits(0);
    if text[end..].starts_with('.') {
        end = digits(end + 1);
    }
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let unsigned =
            exponent.strip_prefix(['+', '-']).or_else(|| exponent.strip_prefix(PASTED_MINUS)).unwrap_or(exponent);
        if unsigned.starts_with(|character: char| character.is_ascii_digit()) {
            end = digits(text.len() - unsigned.len());
        }
    }
    end
}

/// The tokens of `text` with their byte ranges, closed by [`Token::End`].
pub fn tokenise(text: &str, place: &Place) -> Result<Vec<(Token, Span)>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let fault = |length: usize, message: String| Error::new(message).at(&place.within(text, start..start + length));
        // Text pasted from the web may hold spaces of no width.
        if (first.is_whitespace() && first != '\u{c}')
            || matches!(first, '\u{200b}' | '\u{2060}'..='\u{2061}' | '\u{feff}')
        {
            start += first.len_utf8();
            continue;
        }
        if let Some((length, hint)) = foreign_syntax(rest) {
            let shown = if first.is_control() { "\\" } else { &rest[..length] };
            return Err(fault(length, format!("`{shown}` is not part of the formula language")).hint(hint));
        }
        let (token, length) = if rest.strip_prefix('.').unwrap_or(rest).starts_with(|next: char| next.is_ascii_digit())
        {
            let length = number_length(rest);
            match rest[..length].replace('_', "").replace(PASTED_MINUS, "-").parse() {
                Ok(value) if f64::is_finite(value) => (Token::Number(value), length),
                _ => return Err(fault(length, "this number is too large to hold".into())),
            }
        } else if starts_name(first) {
            let length = rest.find(|character| !continues_name(character)).unwrap_or(rest.len());
            (Token::Name(rest[..length].into()), length)
        } else if first == '∞' {
            (Token::Name("inf".into()), first.len_utf8())
        } else if let Some((spelling, symbol)) = SYMBOLS.iter().find(|(spelling, _)| rest.starts_with(spelling)) {
            (Token::Symbol(symbol), spelling.len())
        } else {
            return Err(fault(first.len_utf8(), format!("unexpected character `{}`", first.escape_debug())));
        };
        tokens.push((token, Span { start, end: start + length }));
        start += length;
    }
    tokens.push((Token::End, Span { start: text.len(), end: text.len() }));
    Ok(tokens)
}
