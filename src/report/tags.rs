//! Splits a template's `{{ }}` and `{% %}` tags into tokens, which tera does not expose.

use std::ops::Range;

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A string, without its quotes.
    Text,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether it is this keyword or sign.
    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Text && self.text == text
    }
}

/// The tokens of each tag that tera would run. Faults in the syntax are left for tera to report.
pub fn tags(template: &str) -> Vec<Vec<Token<'_>>> {
    let (mut tags, mut at) = (Vec::new(), 0);
    let past =
        |from: usize, mark: &str| template[from..].find(mark).map_or(template.len(), |found| from + found + mark.len());
    while at < template.len() {
        at = past(at, "{");
        match template[at..].chars().next() {
            Some('#') => at = past(at, "#}"),
            Some(opening @ ('{' | '%')) => {
                let tag;
                (tag, at) = tokens(template, at + 1, if opening == '{' { "}}" } else { "%}" });
                match &tag[..] {
                    [only] if opening == '%' && only.is("raw") => at = past(at, "endraw"),
                    _ => tags.push(tag),
                }
            }
            _ => {}
        }
    }
    tags
}

/// The tokens up to `closing`, and the position after it.
fn tokens<'a>(template: &'a str, mut at: usize, closing: &str) -> (Vec<Token<'a>>, usize) {
    let mut tokens: Vec<Token> = Vec::new();
    while let Some(first) = template[at..].chars().next() {
        let rest = &template[at..];
        if rest.starts_with(closing) {
            return (tokens, at + closing.len());
        }
        let word = rest.find(|c: char| !(c.is_ascii_alphanumeric() || c == '_')).unwrap_or(rest.len());
        if matches!(first, '"' | '\'' | '`') {
            let mut escaped = false;
            let ends = |c: char| {
                !std::mem::replace(&mut escaped, false) && {
                    escaped = c == '\\';
                    c == first
                }
            };
            let length = rest[1..].find(ends).unwrap_or(rest.len() - 1);
            tokens.push(Token { kind: Kind::Text, text: &rest[1..=length], start: at + 1 });
            at = template.len().min(at + length + 2);
            continue;
        }
        let kind = if word > 0 && !first.is_ascii_digit() { Kind::Name } else { Kind::Other };
        let length = if rest.starts_with("==") { 2 } else { word.max(first.len_utf8()) };
        let trims_space = first == '-' && (tokens.is_empty() || rest[1..].starts_with(closing));
        if !first.is_whitespace() && !trims_space {
            tokens.push(Token { kind, text: &rest[..length], start: at });
        }
        at += length;
    }
    (Vec::new(), at)
}

/// The names of the templates that this one includes or extends.
pub fn includes(template: &str) -> impl Iterator<Item = Token<'_>> {
    tags(template).into_iter().filter_map(|tag| match tag[..] {
        [keyword, name] if (keyword.is("include") || keyword.is("extends")) && name.kind == Kind::Text => Some(name),
        _ => None,
    })
}

/// The template with `filter` applied in each `{{ }}` that holds one variable or one call.
pub fn with_filter(template: &str, filter: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for tag in tags(template) {
        let Some((first, last)) = tag.first().zip(tag.last()) else { continue };
        let mut depth = 0;
        let is_one_value = tag.windows(2).all(|pair| {
            depth += i32::from(pair[1].is("(") || pair[1].is("["));
            let is_inside = depth > 0;
            depth -= i32::from(pair[1].is(")") || pair[1].is("]"));
            is_inside || pair[0].is(".") || pair[1].is(".")
        });
        let end = last.span().end;
        if first.kind == Kind::Name
            && is_one_value
            && template[end..].trim_start().trim_start_matches('-').starts_with("}}")
        {
            text += &format!("{} | {filter}", &template[copied..end]);
            copied = end;
        }
    }
    text + &template[copied..]
}

/// Adds a hint if the tag around `position` may be TeX's own braces.
pub fn hint_at_tex(error: Error, template: &str, position: usize) -> Error {
    let through = &template[..template.ceil_char_boundary(position + 3)];
    let opening = ["{{", "{#", "{%"].iter().filter_map(|mark| through.rfind(mark)).max().unwrap_or(0);
    let before = template[..opening].trim_end_matches('{');
    let command = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    if before.ends_with(['^', '_']) || (command.ends_with('\\') && command.len() < before.len()) {
        error.hint("tera reads `{{`, `{%` and `{#` even inside TeX: put a space after the first brace")
    } else {
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_raw_blocks_and_strings_hide_their_tags() {
        let template = r#"{# {{ a }} #}{% raw %}{{ b }}{% endraw %}{{- c.d == "}} \" é" -}} {{ never"#;
        let texts: Vec<Vec<&str>> =
            tags(template).iter().map(|tag| tag.iter().map(|token| token.text).collect()).collect();
        assert_eq!(texts, [vec!["c", ".", "d", "==", r#"}} \" é"#], vec![]]);
    }
}
