//! Finds misspelt names before rendering. Tera takes one in a condition for false, and never sees one in a branch
//! that this seed does not take.

use std::collections::BTreeSet;

use tera::Value;

use super::braces;
use super::tags::{Tag, Template, Token, TokenKind};
use super::vocabulary::{self, functions, is_filter, is_function};
use crate::document::{is_known_command, tex_tokens};
use crate::error::{Error, Faults, Result, nearest};

const KEYWORDS: &str = "if elif else endif for in endfor set set_global endset and or not is true false True False none None \
    null break continue include endfilter endblock loop __tera_context";
/// Fields that a loop, a pair or an optional part of the results has, whether or not this context shows one.
const OTHER_FIELDS: &str =
    "index index0 first last length expect correlations correlation quantiles constant values runs best best_run value";

/// A shorter name is as likely to be a letter of a formula.
const SHORTEST_MISSPELT: usize = 2;

/// What the templates of one page may refer to.
struct Names<'a> {
    context: &'a Value,
    /// Names that a template sets or loops with. What they hold is not known before it runs.
    locals: BTreeSet<&'a str>,
    /// Every key at any depth of the context, which a local may hold a part of.
    fields: BTreeSet<&'a str>,
    /// Paths that a template tests with `is defined` or gives a `default`.
    optional: Vec<Vec<&'a str>>,
}

/// The variables that a tag sets, loops with or takes as a component's arguments.
pub fn declared(tag: Tag<'_>) -> Vec<&str> {
    let arguments = tag.tokens.iter().skip(2).filter(|_| tag.is("component")).map(|token| token.text);
    locals(&tag.tokens).chain(arguments).chain(tag.is("component").then_some("body")).collect()
}

fn locals<'a>(tag: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tag.iter().enumerate().flat_map(|(at, token)| {
        let after = &tag[at + 1..];
        let count = match token.text {
            _ if token.kind != TokenKind::Name => 0,
            "for" => after.iter().take_while(|next| !next.is("in")).count(),
            "set" | "set_global" => 1,
            _ => 0,
        };
        after.iter().take(count).map(|name| name.text)
    })
}

pub fn check(templates: &[&Template], context: &Value) -> Result<()> {
    let tags: Vec<Vec<&[Token]>> = templates.iter().map(|template| checked_tags(&template.tags)).collect();
    let mut names =
        Names { context, locals: BTreeSet::new(), fields: OTHER_FIELDS.split(' ').collect(), optional: Vec::new() };
    gather_keys(context, &mut names.fields);
    tags.iter().flatten().for_each(|tag| names.learn(tag));
    let mut faults = Faults::default();
    for (Template { source: template, tags: all_tags, modes }, tags) in templates.iter().zip(&tags) {
        for (tag, &mode) in all_tags.iter().zip(modes) {
            if let Some(error) = braces::ambiguity(&template.text, tag, mode) {
                faults.push(error.at(&template.place(tag.span.start..tag.inside.start)));
            }
            if let Some(error) = braces::unprintable(&template.text, tag, mode, context) {
                faults.push(error.at(&template.place(tag.span.clone())));
            }
            for token in &tag.tokens {
                let checked = check_number(token).and_then(|()| check_string(token));
                faults.keep(checked.map_err(|error| error.at(&template.place(token.span()))));
            }
        }
        let filters =
            tags.iter().flat_map(|tag| tag.array_windows()).filter(|[bar, _]| bar.is("|")).map(|[_, name]| name);
        for filter in filters.filter(|filter| !is_filter(filter.text)) {
            let error = Error::new(format!("there is no filter `{}`", filter.text)).at(&template.place(filter.span()));
            faults.push(error.suggest(filter.text, vocabulary::filters()));
        }
        for (path, after) in tags.iter().flat_map(|tag| paths(tag)) {
            if let Some((token, error, choices)) = names.fault(&path, after) {
                let error = error.at(&template.place(token.span()));
                faults.push(match nearest(token.text, choices.iter().copied()) {
                    Some(_) if token.text.len() > SHORTEST_MISSPELT => error.suggest(token.text, choices),
                    _ => braces::hint(error, &template.text, token.span().start).suggest(token.text, choices),
                });
            }
        }
    }
    faults.finish()
}

/// Tera reads the start of `\theta` as a tab, and that of `\nu` as a new line.
fn check_string(token: &Token) -> Result<()> {
    let text = if token.kind == TokenKind::Text { token.text.replace('%', "") } else { String::new() };
    let is_tex = |command: &&str| match command.as_bytes() {
        [b'\\', b't' | b'n' | b'r', _, ..] => is_known_command(command),
        [b'\\', second, ..] => !b"tnr\\\"'/".contains(second),
        _ => false,
    };
    match tex_tokens(&text).find(is_tex) {
        Some(command) => Err(Error::new(format!("in a template's string, the backslash of `{command}` is an escape"))
            .hint(format!("double every backslash of TeX here: `\\{command}`"))),
        None => Ok(()),
    }
}

/// Tera has only digits and a point.
fn check_number(token: &Token) -> Result<()> {
    let is_foreign = token.kind == TokenKind::Other && token.text.contains(['e', 'E', '_']);
    match token.text.replace('_', "").parse::<f64>() {
        Ok(value) if is_foreign && value.is_finite() => {
            let plain = value.to_string();
            let advice = if plain.len() < 16 { plain } else { format!("value(formula=\"{}\")", token.text) };
            let error =
                Error::new(format!("a template's numbers have only digits and a point, unlike `{}`", token.text));
            Err(error.hint(format!("write `{advice}`")))
        }
        _ => Ok(()),
    }
}

/// A component has a scope and a syntax of its own, so its tags are left to tera.
fn checked_tags<'t, 'a>(tags: &'t [Tag<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut in_component = false;
    let checked = tags.iter().map(|tag| &tag.tokens[..]).filter(|tag| {
        let starts = |word: &str| tag.first().is_some_and(|first| first.is(word));
        in_component = (in_component || starts("component")) && !starts("endcomponent");
        !in_component && !["endcomponent", "<", "block", "endblock", "extends"].into_iter().any(starts)
    });
    checked.collect()
}

fn gather_keys<'a>(value: &'a Value, keys: &mut BTreeSet<&'a str>) {
    value.as_array().into_iter().flatten().for_each(|item| gather_keys(item, keys));
    for (key, field) in value.as_map().into_iter().flatten() {
        keys.extend(key.as_str());
        gather_keys(field, keys);
    }
}

/// Each variable or function in a tag with the fields taken from it, and the tokens that follow.
fn paths<'t, 'a>(tag: &'t [Token<'a>]) -> impl Iterator<Item = (Vec<Token<'a>>, &'t [Token<'a>])> {
    (0..tag.len()).filter_map(|at| {
        let is_named_by_tera = match &tag[..at] {
            [.., is, not] if is.is("is") && not.is("not") => true,
            [.., last] => [".", "|", "is", "filter"].iter().any(|word| last.is(word)),
            [] => tag[at].is("filter"),
        };
        let is_assigned = tag.get(at + 1).is_some_and(|next| next.is("="));
        if tag[at].kind != TokenKind::Name
            || is_named_by_tera
            || is_assigned
            || KEYWORDS.split(' ').any(|word| tag[at].is(word))
        {
            return None;
        }
        let (mut path, mut rest) = (vec![tag[at]], &tag[at + 1..]);
        loop {
            let (field, after) = match rest {
                [dot, field, after @ ..] if dot.is(".") && field.kind == TokenKind::Name => (field, after),
                [open, key, close, after @ ..] if open.is("[") && key.kind == TokenKind::Text && close.is("]") => {
                    (key, after)
                }
                _ => return Some((path, rest)),
            };
            path.push(*field);
            rest = after;
        }
    })
}

impl<'a> Names<'a> {
    fn learn(&mut self, tag: &[Token<'a>]) {
        self.locals.extend(locals(tag));
        // These may be the keys of a map that the template writes out.
        let keys = tag.array_windows().filter(|[key, colon]| key.kind == TokenKind::Text && colon.is(":"));
        self.fields.extend(keys.map(|[key, _]| key.text));
        for (path, after) in paths(tag) {
            let words: Vec<&str> = after.iter().take(3).map(|token| token.text).filter(|word| *word != "not").collect();
            if matches!(words[..], ["is", "defined" | "undefined", ..] | ["|", "default", ..] | ["?", ..]) {
                self.optional.push(path.iter().map(|token| token.text).collect());
            }
        }
    }

    /// The token at fault, and the names that could stand there.
    fn fault(&self, path: &[Token<'a>], after: &[Token]) -> Option<(Token<'a>, Error, Vec<&'a str>)> {
        let words: Vec<&str> = path.iter().map(|token| token.text).collect();
        if path.len() == 1 && after.first().is_some_and(|next| next.is("(")) {
            let error = Error::new(format!("there is no function `{}`", words[0]));
            return (!is_function(words[0])).then(|| (path[0], error, functions().collect()));
        } else if self.optional.iter().any(|optional| words.starts_with(optional)) {
            return None;
        }
        let (depth, choices) = if self.locals.contains(words[0]) {
            let is_unknown = |token: &Token| token.kind == TokenKind::Name && !self.fields.contains(token.text);
            (1 + path[1..].iter().position(is_unknown)?, self.fields.iter().copied().collect())
        } else {
            self.first_missing(&words)?
        };
        let error = match depth {
            0 => Error::new(format!("there is no variable `{}`", words[0])),
            _ => Error::new(format!("`{}` has no field `{}`", words[..depth].join("."), words[depth])),
        };
        Some((path[depth], error, choices))
    }

    /// How far a path leads into the context before it fails, and the keys there.
    fn first_missing(&self, words: &[&str]) -> Option<(usize, Vec<&'a str>)> {
        let mut value = self.context;
        // Which notes and quantiles there are depends on the results.
        for (depth, word) in
            words.iter().enumerate().take_while(|(_, word)| !["notes", "errors", "quantiles"].contains(word))
        {
            let fields =
                || value.as_map().into_iter().flatten().filter_map(|(key, field)| Some((key.as_str()?, field)));
            match fields().find(|(key, _)| key == word) {
                Some((_, field)) => value = field,
                None => {
                    let locals = self.locals.iter().copied().filter(|_| depth == 0);
                    return Some((depth, fields().map(|(key, _)| key).chain(locals).collect()));
                }
            }
        }
        None
    }
}
