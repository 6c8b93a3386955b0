//! Runs templates through tera, with the checks and limits that it lacks.

mod braces;
mod budget;
mod failure;
mod lint;
mod printing;
mod rewrite;
mod sites;
mod tags;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tera::{ErrorKind, Tera, Value};

pub use self::budget::Budget;
use self::sites::Sites;
use self::tags::{Template, TokenKind};
use crate::document::{Rendered, escape};
use crate::error::{self, Error, Result, Source};

/// Templates by their paths from `templates/`.
pub type Sources = BTreeMap<String, Arc<Source>>;

/// Renders the template `name`. The `shared` ones may define components for it.
pub fn render(
    sources: &Sources,
    name: &str,
    shared: &[&str],
    mut tera: Tera,
    context: &Value,
    budget: &Arc<Budget>,
) -> Result<Rendered> {
    let used = with_includes(sources, &[name])?;
    let loaded = with_includes(sources, &[shared, &[name]].concat())?;
    let mut variables = tera::Context::new();
    let mut names = BTreeSet::from(["loop"]);
    for (key, value) in context.as_map().into_iter().flatten() {
        variables.insert_value(key.to_string(), value.clone());
        names.extend(key.as_str());
    }
    let own_names = |name: &&str| braces::certain_tags(&sources[*name].text).into_iter().flat_map(lint::declared);
    names.extend(used.iter().flat_map(own_names));
    let read = |name: &&str| {
        let (source, names) = (&sources[*name], names.iter().copied().chain(own_names(name)).collect());
        let (tags, modes) = braces::tags_in_context(&source.text, &names).into_iter().unzip();
        Template { source, tags, modes }
    };
    let templates: BTreeMap<&str, Template> = loaded.iter().map(|name| (*name, read(name))).collect();
    lint::check(&Vec::from_iter(used.iter().map(|name| &templates[name])), context)?;

    budget.register(&mut tera);
    printing::register(&mut tera, budget);
    tera.autoescape_on([""]);
    tera.set_escape_fn(|text, out| out.write_all(escape(text).as_bytes()));
    let mut run = |rewrite: &mut dyn FnMut(&Template) -> String| {
        tera.add_raw_templates(templates.iter().map(|(name, template)| (name, rewrite(template))))?;
        tera.render(name, &variables)
    };
    let mut sites = Sites::default();
    match (run(&mut |template| rewrite::instrumented(template, &mut sites)), budget.overrun()) {
        (Ok(output), _) => Ok(sites.read(&output, &sources[name])),
        (Err(_), Some(site)) => {
            let error = Error::new("this repeats too often: the template is past its limit of work")
                .hint("a template may take about two million short turns of its loops; make them shorter or fewer");
            Err(error.at(&sites.place(site).unwrap_or_else(|| sources[name].place(0..0))))
        }
        (Err(error), None) => {
            budget.refill();
            Err(explain(sources, &run(&mut rewrite::plain).err().unwrap_or(error)))
        }
    }
}

/// These templates, and all that they include or extend.
fn with_includes<'a>(sources: &'a Sources, names: &[&'a str]) -> Result<BTreeSet<&'a str>> {
    let mut found = BTreeSet::new();
    for name in names {
        follow_includes(sources, &[name], &mut found)?;
    }
    Ok(found)
}

/// Adds the last of a `chain` of templates that include each other, and all that it includes in turn.
fn follow_includes<'a>(sources: &'a Sources, chain: &[&'a str], found: &mut BTreeSet<&'a str>) -> Result<()> {
    let Some(source) = chain.last().filter(|name| found.insert(name)).map(|name| &sources[*name]) else {
        return Ok(());
    };
    let included = braces::certain_tags(&source.text).into_iter().filter_map(|tag| match tag.tokens[..] {
        [_, name] if (tag.is("include") || tag.is("extends")) && name.kind == TokenKind::Text => Some(name),
        _ => None,
    });
    let followed = included.map(|token| {
        let (name, place) = (token.text, source.place(token.span()));
        let longer = [chain, &[name]].concat();
        if !sources.contains_key(name) {
            return Err(Error::new(format!("there is no template `{name}`")).at(&place).suggest(name, sources.keys()));
        }
        if chain.contains(&name) {
            return Err(Error::new(format!("`{name}` would include itself: {}", longer.join(" → "))).at(&place));
        }
        follow_includes(sources, &longer, found)
    });
    error::all(followed).map(drop)
}

fn explain(sources: &Sources, error: &tera::Error) -> Error {
    let (ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report)) = error.kind() else {
        // Tera has laid these out already, each with its place.
        return Error::new(error.to_string().trim_start_matches("error: ").replace("--> ", "--> templates/"));
    };
    let mut error = failure::unpacked(report.message()).unwrap_or_else(|| Error::new(report.message()));
    if let Some(source) = sources.get(report.filename()) {
        let span = report.span().range.clone();
        error = braces::hint(error.at(&source.place(span.clone())), &source.text, span.start);
    }
    error
}
