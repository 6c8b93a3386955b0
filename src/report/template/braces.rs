//! Which doubled braces are tera's, and which belong to TeX or to a program: `e^{{-1}}` is no tag.

use std::collections::BTreeSet;
use std::ops::Range;

use tera::{ErrorKind, Tera, Value};

use super::tags::{Role, Tag, TokenKind, tags, texts};
use super::vocabulary::{is_filter, is_function};
use crate::document::{Mode, modes};
use crate::error::Error;

/// The tags that are tera's wherever they stand.
pub fn certain_tags(template: &str) -> Vec<Tag<'_>> {
    tags(template, |tag| is_tight(template, tag) || is_id(template, tag))
}

/// A template's tags, each with what the text around it is. It may use these `variables`.
pub fn tags_in_context<'a>(template: &'a str, variables: &BTreeSet<&str>) -> Vec<(Tag<'a>, Mode)> {
    let outline = Outline::new(template);
    let is_text = |tag: &Tag| {
        let is_foreign = is_id(template, tag) || is_tight(template, tag) && !is_tera(template, tag, variables);
        is_foreign && outline.mode_at(tag.span.start) != Mode::Prose
    };
    let with_mode = |tag: Tag<'a>| {
        let mode = outline.mode_at(tag.span.start);
        (tag, mode)
    };
    tags(template, is_text).into_iter().map(with_mode).collect()
}

/// The error for a tag that tera would read in another way than its author may have meant.
pub fn ambiguity(template: &str, tag: &Tag, mode: Mode) -> Option<Error> {
    let has_nothing_to_trim = !template[..tag.span.start].ends_with(char::is_whitespace);
    if is_id(template, tag) {
        let error = Error::new("ids are not supported, and tera would read this one as the start of a comment");
        Some(error.hint("link to a heading by its words, as in `[above](#burn-in)`; a comment is `{# … #}`"))
    } else if mode == Mode::Maths && is_tight(template, tag) && tag.trims == [true, false] && has_nothing_to_trim {
        let inside = template[tag.inside.clone()].trim();
        let error = Error::new("tera reads `{{-` as an order to remove white space, so this minus would be lost");
        Some(error.hint(format!("write `{{{{ -{inside} }}}}` for the value, or `{{-{inside}}}` for the letters")))
    } else {
        None
    }
}

/// The error for `\text{{data}}` and the like, where the name is known but has nothing that a formula could show.
pub fn unprintable(template: &str, tag: &Tag, mode: Mode, context: &Value) -> Option<Error> {
    let [name] = &tag.tokens[..] else { return None };
    let value = context.get_from_path(name.text).filter(|_| name.kind == TokenKind::Name)?;
    (mode == Mode::Maths && is_tight(template, tag) && (value.is_none() || value.is_map() || value.is_array())).then(
        || {
            Error::new(format!("`{}` is one of the template's variables, and is no number or text", name.text))
                .hint("if these braces are TeX's own, use one pair")
        },
    )
}

/// Adds a hint if the tag at `position` may be the braces of TeX or of a program.
pub fn hint(error: Error, template: &str, position: usize) -> Error {
    let through = &template[..template.ceil_char_boundary(position + 3)];
    let opening = ["{{", "{#", "{%"].iter().filter_map(|mark| through.rfind(mark)).max().unwrap_or(0);
    let before = template[..opening].trim_end_matches('{');
    let command = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_argument = before.ends_with(['^', '_']) || (command.ends_with('\\') && command.len() < before.len());
    match Outline::new(template).mode_at(opening) {
        Mode::Code => {
            error.hint("if these braces are the program's own, put it between `{% raw %}` and `{% endraw %}`")
        }
        _ if is_argument => error.hint("if these braces are TeX's own, put a space after the first brace"),
        _ => error,
    }
}

/// Whether it is a `{{` with no space after it. Tera's own `{{-` has a space at both ends, unlike TeX's `{{- 1}}`.
fn is_tight(template: &str, tag: &Tag) -> bool {
    let inside = &template[tag.inside.clone()];
    let is_minus = tag.trims == [true, false] && !inside.ends_with(char::is_whitespace);
    tag.role == Role::Value && (!inside.starts_with(char::is_whitespace) || is_minus)
}

/// Whether it is `{#word}`, rather than the start of a comment.
fn is_id(template: &str, tag: &Tag) -> bool {
    let rest = &template[tag.span.start + 2..];
    let closing = || rest.find(['{', '}', '\n']).filter(|&end| rest[end..].starts_with('}'));
    tag.role == Role::Comment
        && rest.starts_with(char::is_alphanumeric)
        && closing().is_some_and(|end| !rest[..end].ends_with('#'))
}

/// Whether a tag is valid tera that uses a variable, a function, a filter or a component.
fn is_tera(template: &str, tag: &Tag, variables: &BTreeSet<&str>) -> bool {
    let tokens = &tag.tokens;
    let is_known = |at: usize| match at.checked_sub(1).map(|before| tokens[before].text) {
        _ if tokens[at].kind != TokenKind::Name => false,
        Some(".") => false,
        Some("|") if is_filter(tokens[at].text) => true,
        Some("<") if at == 1 => true,
        _ if tokens.get(at + 1).is_some_and(|next| next.is("(")) => is_function(tokens[at].text),
        _ => variables.contains(tokens[at].text),
    };
    let is_valid = || {
        let loaded = Tera::new().add_raw_template("tag", &template[tag.span.clone()]);
        !loaded.is_err_and(|error| matches!(error.kind(), ErrorKind::SyntaxError(_)))
    };
    (0..tokens.len()).any(is_known) && is_valid()
}

/// A template's text with a letter for each value, which is enough to find its formulas and its code.
struct Outline {
    /// For each text and tag, where it starts in the template and in the outline.
    starts: Vec<[usize; 2]>,
    modes: Vec<(Range<usize>, Mode)>,
}

impl Outline {
    fn new(template: &str) -> Self {
        let tags = certain_tags(template);
        let (mut outline, mut starts) = (String::new(), vec![[0, 0]]);
        for (index, text) in texts(template, &tags).into_iter().enumerate() {
            starts.push([text.start, outline.len()]);
            outline += &template[text];
            let Some(tag) = tags.get(index) else { break };
            starts.push([tag.span.start, outline.len()]);
            outline += match tag.role {
                Role::Value => "x",
                Role::Raw => &template[tag.inside.clone()],
                Role::Statement | Role::Comment => "",
            };
        }
        Self { starts, modes: modes(&outline) }
    }

    fn mode_at(&self, position: usize) -> Mode {
        let [start, outline_start] = self.starts[self.starts.partition_point(|[start, _]| *start <= position) - 1];
        let at = outline_start + position - start;
        let next = self.modes.get(self.modes.partition_point(|(span, _)| span.end <= at));
        next.filter(|(span, _)| span.start <= at).map_or(Mode::Prose, |(_, mode)| *mode)
    }
}
