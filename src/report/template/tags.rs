//! Splits a template into its tags and their tokens, which tera does not expose.

use std::ops::Range;
use std::sync::Arc;

use crate::document::Mode;
use crate::error::Source;

/// A template with its tags found.
pub struct Template<'a> {
    pub source: &'a Arc<Source>,
    pub tags: Vec<Tag<'a>>,
    /// What the text around each tag is.
    pub modes: Vec<Mode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    /// A string, without its quotes.
    Text,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether it is this keyword or sign.
    pub fn is(&self, text: &str) -> bool {
        self.kind != TokenKind::Text && self.text == text
    }

    /// 1 for an opening bracket of any shape, and -1 for a closing one.
    pub fn nesting(&self) -> i32 {
        let is_among = |brackets: [&str; 3]| i32::from(brackets.iter().any(|bracket| self.is(bracket)));
        is_among(["(", "[", "{"]) - is_among([")", "]", "}"])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `{{ }}`
    Value,
    /// `{% %}`
    Statement,
    /// `{# #}`
    Comment,
    /// From `{% raw %}` to `{% endraw %}`.
    Raw,
}

#[derive(Debug)]
pub struct Tag<'a> {
    pub role: Role,
    pub span: Range<usize>,
    /// Between the braces and their `-` signs. A raw block's is its text.
    pub inside: Range<usize>,
    /// Empty if the tag is never closed, which is left for tera to report.
    pub tokens: Vec<Token<'a>>,
    /// Whether it removes the white space before it, and after it.
    pub trims: [bool; 2],
}

impl Tag<'_> {
    /// Whether it is a statement that starts with this word.
    pub fn is(&self, keyword: &str) -> bool {
        self.role == Role::Statement && self.tokens.first().is_some_and(|first| first.is(keyword))
    }
}

/// A template's tags in order. `is_text` says of each in turn whether its first brace is only text.
pub fn tags<'a>(template: &'a str, mut is_text: impl FnMut(&Tag) -> bool) -> Vec<Tag<'a>> {
    let (mut tags, mut at) = (Vec::new(), 0);
    while let Some(offset) = template[at..].find('{') {
        at += offset;
        match tag_at(template, at).filter(|tag| !is_text(tag)) {
            Some(tag) => {
                at = tag.span.end;
                tags.push(tag);
            }
            None => at += 1,
        }
    }
    tags
}

/// The text before each tag and after the last, less the white space that they remove.
pub fn texts(template: &str, tags: &[Tag]) -> Vec<Range<usize>> {
    let starts = [(0, false)].into_iter().chain(tags.iter().map(|tag| (tag.span.end, tag.trims[1])));
    let ends = tags.iter().map(|tag| (tag.span.start, tag.trims[0])).chain([(template.len(), false)]);
    let trimmed = |((start, trims_start), (end, trims_end)): ((usize, bool), (usize, bool))| {
        let start = if trims_start { end - template[start..end].trim_start().len() } else { start };
        start..if trims_end { start + template[start..end].trim_end().len() } else { end }
    };
    starts.zip(ends).map(trimmed).collect()
}

fn tag_at(template: &str, start: usize) -> Option<Tag<'_>> {
    let (role, closing) = match template.get(start..start + 2)? {
        "{{" => (Role::Value, "}}"),
        "{%" => (Role::Statement, "%}"),
        "{#" => (Role::Comment, "#}"),
        _ => return None,
    };
    let trims_before = template[start + 2..].starts_with('-');
    let from = start + 2 + usize::from(trims_before);
    let closed = match role {
        Role::Comment => template[from..].find(closing).map(|length| (Vec::new(), from + length)),
        _ => tokens(template, from, closing),
    };
    let Some((tokens, to)) = closed else {
        let end = template.len();
        return Some(Tag { role, span: start..end, inside: from..end, tokens: Vec::new(), trims: [false; 2] });
    };
    let trims = [trims_before, template[from..to].ends_with('-')];
    let tag = Tag { role, span: start..to + 2, inside: from..to - usize::from(trims[1]), tokens, trims };
    Some(if tag.is("raw") { raw_block(template, tag) } else { tag })
}

fn raw_block<'a>(template: &'a str, opening: Tag<'a>) -> Tag<'a> {
    let from = opening.span.end;
    let is_end = |&at: &usize| template[at + 2..].trim_start_matches('-').trim_start().starts_with("endraw");
    let start = template[from..].match_indices("{%").map(|(at, _)| from + at).find(is_end);
    let Some(closing) = start.and_then(|start| tag_at(template, start)) else { return opening };
    Tag {
        role: Role::Raw,
        span: opening.span.start..closing.span.end,
        inside: from..closing.span.start,
        tokens: Vec::new(),
        trims: [opening.trims[0], closing.trims[1]],
    }
}

/// The tokens up to `closing`, and its position.
fn tokens<'a>(template: &'a str, mut at: usize, closing: &str) -> Option<(Vec<Token<'a>>, usize)> {
    let mut tokens: Vec<Token> = Vec::new();
    while !template[at..].starts_with(closing) {
        let rest = &template[at..];
        let first = rest.chars().next()?;
        if matches!(first, '"' | '\'' | '`') {
            let mut escaped = false;
            let ends = |c: char| {
                !std::mem::replace(&mut escaped, false) && {
                    escaped = c == '\\';
                    c == first
                }
            };
            let length = rest[1..].find(ends)?;
            tokens.push(Token { kind: TokenKind::Text, text: &rest[1..=length], start: at + 1 });
            at += length + 2;
            continue;
        }
        let word = rest.find(|c: char| !(c.is_ascii_alphanumeric() || c == '_')).unwrap_or(rest.len());
        let (kind, length) = match first {
            '0'..='9' => (TokenKind::Other, number_length(rest)),
            _ if word > 0 => (TokenKind::Name, word),
            _ => (TokenKind::Other, if rest.starts_with("==") { 2 } else { first.len_utf8() }),
        };
        let trims_space = first == '-' && rest[1..].starts_with(closing);
        if !first.is_whitespace() && !trims_space {
            tokens.push(Token { kind, text: &rest[..length], start: at });
        }
        at += length;
    }
    Some((tokens, at))
}

/// Takes in what other languages write as a number, such as `1e-3` and `10_000`.
fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    let ends = |c: char| {
        let is_exponent_sign = matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '-' | '+'));
        !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.') || is_exponent_sign)
    };
    text.find(ends).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_raw_blocks_and_strings_hide_their_tags() {
        let template = r#"{# {{ a }} #}{% raw %}{{ b }}{% endraw %} {{- c.d == "}} \" é" -}} e {{ never"#;
        let tags = tags(template, |_| false);
        let tokens: Vec<Vec<&str>> =
            tags.iter().map(|tag| tag.tokens.iter().map(|token| token.text).collect()).collect();
        assert_eq!(tokens, [vec![], vec![], vec!["c", ".", "d", "==", r#"}} \" é"#], vec![]]);
        assert_eq!(&template[tags[1].inside.clone()], "{{ b }}");
        assert_eq!(
            Vec::from_iter(texts(template, &tags).into_iter().map(|text| &template[text])),
            ["", "", "", "e ", ""]
        );
    }
}
