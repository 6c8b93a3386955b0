//! A template as tera is given it: with its own braces set apart, its places marked, and its work counted.

use std::ops::Range;

use super::budget::{MADE, REPEATED};
use super::printing::{OR_UNAVAILABLE, filter_for};
use super::sites::{GAP, Sites};
use super::tags::{Role, Tag, Template, Token, TokenKind, texts};
use crate::document::Mode;

/// Text to put into a tag, and where in the template.
type Insertion = (usize, String);

/// The template with nothing moved or added, so that tera's errors have their true places.
pub fn plain(template: &Template) -> String {
    let mut plain = template.source.text.clone();
    for text in texts(&template.source.text, &template.tags) {
        for (offset, _) in template.source.text[text.clone()].match_indices('{') {
            let at = text.start + offset;
            if plain[at + 1..].starts_with(['{', '#', '%']) {
                plain.replace_range(at..=at, "(");
            }
        }
    }
    plain
}

pub fn instrumented(template: &Template, sites: &mut Sites) -> String {
    let (source, tags) = (template.source, &template.tags);
    let mut rewritten = String::new();
    // A captured text may be measured or compared, so marks stay out of it, except around a value in a formula.
    let mut captures = 0_usize;
    for (index, span) in texts(&source.text, tags).into_iter().enumerate() {
        let words = source.text[span.clone()].trim_start();
        let start = span.end - words.len();
        rewritten += &source.text[span.start..start];
        if captures == 0 && !words.is_empty() {
            rewritten += &sites.mark(source, start..span.end, false);
        }
        for (offset, c) in words.char_indices() {
            let would_open =
                c == '{' && (offset + 1 == words.len() || words[offset + 1..].starts_with(['{', '#', '%']));
            rewritten.extend([c].into_iter().chain(would_open.then_some(GAP)));
        }

        let Some(tag) = tags.get(index) else { break };
        let mode = template.modes[index];
        let is_marked = tag.role == Role::Value && !tag.tokens.is_empty() && (captures == 0 || mode == Mode::Maths);
        if is_marked {
            rewritten += &sites.mark(source, tag.span.clone(), true);
        }
        let mut insertions = charges(template, index, sites);
        insertions.extend(printing(tag, mode));
        rewritten += &with_insertions(&source.text, tag.span.clone(), insertions);
        if is_marked {
            rewritten += &sites.mark(source, tag.span.end..tag.span.end, false);
        }
        captures = captures.saturating_add_signed(capture_change(tag));
    }
    rewritten
}

fn with_insertions(text: &str, span: Range<usize>, mut insertions: Vec<Insertion>) -> String {
    insertions.sort_by_key(|(at, _)| *at);
    let (mut whole, mut copied) = (String::new(), span.start);
    for (at, insertion) in insertions {
        whole.extend([&text[copied..at], &insertion]);
        copied = at;
    }
    whole + &text[copied..span.end]
}

/// 1 for a tag after which the output goes into a value, and -1 for one that ends that.
fn capture_change(tag: &Tag) -> isize {
    let second = tag.tokens.get(1).map_or("", |token| token.text);
    let is_set_block = (tag.is("set") || tag.is("set_global")) && !tag.tokens.get(2).is_some_and(|sign| sign.is("="));
    let opens = is_set_block || tag.is("filter") || tag.is("component") || (tag.is("<") && second != "/");
    let closes =
        ["endset", "endfilter", "endcomponent"].iter().any(|end| tag.is(end)) || (tag.is("<") && second == "/");
    isize::from(opens) - isize::from(closes)
}

/// Sends a `{{ }}` through the filter for its surroundings.
fn printing(tag: &Tag, mode: Mode) -> Vec<Insertion> {
    let Some(first) = tag.tokens.first().filter(|first| tag.role == Role::Value && !first.is("<")) else {
        return Vec::new();
    };
    let mut depth = 0;
    let is_one_value = tag.tokens.array_windows().all(|[before, token]| {
        let is_inside = depth > 0 || token.nesting() > 0;
        depth += token.nesting();
        is_inside || before.is(".") || token.is(".")
    });
    let or_unavailable =
        if first.kind == TokenKind::Name && is_one_value { format!(" | {OR_UNAVAILABLE}") } else { String::new() };
    vec![(tag.inside.start, " (".into()), (tag.inside.end, format!("){or_unavailable} | {} ", filter_for(mode)))]
}

/// Charges the budget for whatever a tag repeats or makes.
fn charges(template: &Template, index: usize, sites: &mut Sites) -> Vec<Insertion> {
    let (tag, tokens) = (&template.tags[index], &template.tags[index].tokens[..]);
    let mut repeated = |length: Option<usize>| {
        let length = length.map(|length| format!("length={length}, ")).unwrap_or_default();
        format!("{REPEATED}({length}at={})", sites.add(template.source, tag.span.clone(), false))
    };
    let evaluated = |expression: String| format!("{{% if {expression} %}}{{% endif %}}");
    let mut insertions = Vec::new();
    for (at, token) in tokens.iter().enumerate().rev() {
        let rest = &tokens[at + 1..];
        if token.is("range") && rest.first().is_some_and(|next| next.is("(")) {
            let Some(closing) = rest.get(1 + length_until(&rest[1..], |_| false)) else { continue };
            insertions.extend([(token.span().start, "(".into()), (closing.span().end, format!(" | {MADE})"))]);
        } else if token.is("|")
            && rest.first().is_some_and(|filter| LIST_FILTERS.iter().any(|name| filter.is(name)))
            && capture_change(tag) == 0
        {
            insertions.push((token.span().start, format!("| {} ", repeated((!rest[0].is("unique")).then_some(0)))));
        } else if token.is("for")
            && let Some(keyword) = rest.iter().take(4).position(|next| next.is("in"))
        {
            let (is_block, items) = (at == 0, &rest[keyword + 1..]);
            let after = items.get(length_until(items, |next| !is_block && next.is("if")));
            let end = after.map_or(tag.inside.end, |after| after.span().start);
            let length = if is_block { body_length(&template.tags[index..], "for", "endfor") } else { tag.span.len() };
            insertions
                .extend([(rest[keyword].span().end, " (".into()), (end, format!(") | {} ", repeated(Some(length))))]);
        }
    }
    match tokens {
        [_, name, equals, ..] if (tag.is("set") || tag.is("set_global")) && equals.is("=") => {
            insertions.push((tag.span.end, evaluated(format!("{} | {MADE}", name.text))));
        }
        // Components may call themselves, and templates may include each other many times over.
        _ if tag.is("component") => {
            let length = body_length(&template.tags[index..], "component", "endcomponent");
            insertions.push((tag.span.end, evaluated(format!("1 | {}", repeated(Some(CALL + length))))));
        }
        _ if tag.is("include") => insertions.push((tag.span.start, evaluated(format!("1 | {}", repeated(Some(CALL)))))),
        _ => {}
    }
    insertions
}

/// These go through all of a list.
const LIST_FILTERS: [&str; 5] = ["sort", "unique", "group_by", "join", "reverse"];

/// The work of entering a component or another template.
const CALL: usize = 300;

/// How many tokens come before one that `ends` them or that closes a bracket around them.
fn length_until(tokens: &[Token], ends: impl Fn(&Token) -> bool) -> usize {
    let mut depth = 0;
    let is_past = |token: &Token| {
        depth += token.nesting();
        depth < 0 || (depth == 0 && ends(token))
    };
    tokens.iter().position(is_past).unwrap_or(tokens.len())
}

/// The characters between the first of `tags` and the one that closes it.
fn body_length(tags: &[Tag], opening: &str, closing: &str) -> usize {
    let mut depth = 0;
    let end = tags.iter().find(|tag| {
        depth += i32::from(tag.is(opening)) - i32::from(tag.is(closing));
        depth == 0
    });
    end.map_or(0, |end| end.span.start - tags[0].span.end)
}
