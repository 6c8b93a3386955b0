//! Results and templates → the report's text and figures. `docs/templates.md` is the manual for all that a template sees.

mod context;
mod figures;
mod filters;
mod functions;
mod lint;
mod lookup;
mod tables;
mod tags;
mod typeset;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use tera::{ErrorKind, Tera};

pub use figures::Drawings;

use crate::analysis::Analysis;
use crate::document::{Body, escape};
use crate::error::{self, Error, Faults, Result, Source, nearest};
use crate::files::{Files, Inputs};
use functions::Scope;

const FRONT: &str = "_front.md";
const CHAPTER: &str = "_chapter.md";
const BUILT_IN: [(&str, &str); 4] = [
    (FRONT, include_str!("builtin/_front.md")),
    (CHAPTER, include_str!("builtin/_chapter.md")),
    ("_model.md", include_str!("builtin/_model.md")),
    ("_results.md", include_str!("builtin/_results.md")),
];

/// A project's templates and the built-in ones, by their paths from `templates/`.
pub struct Templates(BTreeMap<String, Arc<Source>>);

impl Templates {
    /// `cases` names every case of the project.
    pub fn read(inputs: &Inputs, cases: &[String]) -> Result<Self> {
        let built_in = |(name, text): (&str, &str)| {
            (name.into(), Source::new(format!("built-in {name}"), text.replace("\r\n", "\n")))
        };
        let mut templates = BTreeMap::from(BUILT_IN.map(built_in));
        let mut faults = Faults::default();
        let has_template = |case: &str| inputs.files.contains_key(&format!("templates/{case}.md"));
        for path in inputs.files.keys() {
            let Some(name) = path.strip_prefix("templates/") else { continue };
            let stem = name.split('.').next().unwrap_or(name);
            if name.ends_with(".md") {
                templates.extend(faults.keep(inputs.source(path)).flatten().map(|source| (name.into(), source)));
            }
            // A template that no case finds would be left out without a word.
            let is_text = [".md", ".markdown", ".tera", ".txt"].iter().any(|end| name.to_lowercase().ends_with(end));
            let is_found = cases.iter().any(|case| name == format!("{case}.md"));
            let lacking = cases.iter().map(String::as_str).filter(|case| !has_template(case));
            if is_text
                && !is_found
                && !name.starts_with('_')
                && let Some(case) = nearest(stem, lacking)
            {
                let hint = format!(
                    "rename it `{case}.md` for the case `{case}`, or start its name with `_` if it is a part to include"
                );
                faults.push(Error::new(format!("{path} is the template of no case")).hint(hint));
            }
        }
        faults.finish().map(|()| Self(templates))
    }

    /// What comes before the chapters, given each one's results.
    pub fn front(&self, results: &[Value]) -> Result<Body> {
        self.render(FRONT, &[], Tera::new(), &context::front(results))
    }

    /// A chapter and its figures. Those in `drawings` are not drawn again.
    pub fn chapter(&self, analysis: &Arc<Analysis>, results: &Value, drawings: &mut Drawings) -> Result<(Body, Files)> {
        let own = format!("{}.md", analysis.case.name);
        let name = if self.0.contains_key(&own) { &own } else { CHAPTER };
        let scope = Arc::new(Scope {
            analysis: Arc::clone(analysis),
            results: results.clone(),
            drawings: Mutex::new(std::mem::take(drawings)),
        });
        let mut tera = Tera::new();
        functions::register(&mut tera, &scope);
        // Any of these may define components.
        let shared: Vec<&str> =
            self.0.keys().map(String::as_str).filter(|name| name.starts_with('_') && *name != FRONT).collect();
        let body = self.render(name, &shared, tera, &context::chapter(analysis, results));
        *drawings = std::mem::take(&mut scope.drawings.lock().unwrap_or_else(PoisonError::into_inner));
        let files = drawings.finish(&analysis.case.name);
        Ok((body?, files))
    }

    fn render(&self, name: &str, shared: &[&str], mut tera: Tera, context: &tera::Value) -> Result<Body> {
        filters::register(&mut tera);
        tera.autoescape_on([""]);
        tera.set_escape_fn(|text, out| out.write_all(escape(text).as_bytes()));
        let used = self.with_includes(vec![name])?;
        lint::check(&used.values().copied().collect::<Vec<_>>(), context)?;
        let loaded = self.with_includes([shared, &[name]].concat())?;
        let mut variables = tera::Context::new();
        for (key, value) in context.as_map().into_iter().flatten() {
            variables.insert_value(key.to_string(), value.clone());
        }
        let mut render = |prepare: fn(&str) -> String| {
            tera.add_raw_templates(loaded.iter().map(|(name, source)| (name, prepare(&source.text))))?;
            tera.render(name, &variables)
        };
        // Tera prints none as nothing, which would leave a hole in a sentence. The filter against that shifts the
        // places of errors, so those come from the text as it was written.
        let markdown = render(|text| tags::with_filter(text, filters::OR_UNAVAILABLE))
            .map_err(|error| self.explain(&render(str::to_owned).err().unwrap_or(error)))?;
        Body::parse(&markdown, &self.0[name])
    }

    /// These templates, and all that they include or extend.
    fn with_includes<'a>(&'a self, mut waiting: Vec<&'a str>) -> Result<BTreeMap<&'a str, &'a Arc<Source>>> {
        let mut found = BTreeMap::new();
        while let Some(name) = waiting.pop() {
            let source = &self.0[name];
            if found.insert(name, source).is_none() {
                waiting.extend(error::all(tags::includes(&source.text).map(|token| {
                    let error =
                        || Error::new(format!("there is no template `{}`", token.text)).at(&source.place(token.span()));
                    self.0
                        .contains_key(token.text)
                        .then_some(token.text)
                        .ok_or_else(|| error().suggest(token.text, self.0.keys()))
                }))?);
            }
        }
        Ok(found)
    }

    fn explain(&self, error: &tera::Error) -> Error {
        let (ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report)) = error.kind() else {
            // Tera has laid these out already, each with its place.
            return Error::new(error.to_string().trim_start_matches("error: ").replace("--> ", "--> templates/"));
        };
        let (message, hint) =
            report.message().split_once(functions::HINT).map_or((report.message(), None), |(a, b)| (a, Some(b)));
        let mut error = Error::new(message);
        if let Some(source) = self.0.get(report.filename()) {
            let span = report.span().range.clone();
            error = tags::hint_at_tex(error.at(&source.place(span.clone())), &source.text, span.start);
        }
        hint.into_iter().fold(error, Error::hint)
    }
}
