//! Results and templates → the report's text and figures. `docs/templates.md` is the manual for all that a template sees.

mod arguments;
mod context;
mod figures;
mod filters;
mod for_students;
mod functions;
mod lookup;
mod tables;
mod template;
mod typeset;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

pub use figures::Drawings;

use crate::analysis::Analysis;
use crate::analysis::results::CaseResults;
use crate::document::Body;
use crate::error::{Error, Faults, Result, Source, nearest};
use crate::files::{Files, Inputs};
use crate::formula::Symbols;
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
pub struct Templates(template::Sources);

impl Templates {
    /// `cases` names every case of the project.
    pub fn read(inputs: &Inputs, cases: &[String]) -> Result<Self> {
        let built_in = |(name, text): (&str, &str)| {
            (name.into(), Source::new(format!("built-in {name}"), text.replace("\r\n", "\n")))
        };
        let mut templates = BTreeMap::from(BUILT_IN.map(built_in));
        let mut faults = Faults::default();
        for path in inputs.files.keys() {
            if let Some(name) = path.strip_prefix("templates/").filter(|name| name.ends_with(".md")) {
                templates.extend(faults.keep(inputs.source(path)).flatten().map(|source| (name.into(), source)));
            }
            if let Some(error) = misplaced(path, inputs, cases) {
                faults.push(error);
            }
        }
        faults.finish().map(|()| Self(templates))
    }

    /// What comes before the chapters, given each one's results.
    pub fn front(&self, results: &[CaseResults]) -> Result<Body> {
        let tera = filters::tera(Symbols::default());
        let rendered = template::render(&self.0, FRONT, &[], tera, &context::front(results), &Arc::default())?;
        Body::read(&rendered, Vec::new())
    }

    /// A chapter and its figures. Those in `drawings` are not drawn again.
    pub fn chapter(&self, analysis: &Arc<Analysis>, drawings: &mut Drawings) -> Result<(Body, Files)> {
        let own = format!("{}.md", analysis.case.name);
        let name = if self.0.contains_key(&own) { &own } else { CHAPTER };
        let scope = Arc::new(Scope { analysis: Arc::clone(analysis), drawings: Mutex::new(std::mem::take(drawings)) });
        let (mut tera, budget) = (filters::tera(analysis.case.symbols.clone()), Arc::default());
        functions::register(&mut tera, &scope, &budget);
        // Any of these may define components.
        let shared: Vec<&str> =
            self.0.keys().map(String::as_str).filter(|name| name.starts_with('_') && *name != FRONT).collect();
        let rendered = template::render(&self.0, name, &shared, tera, &context::chapter(analysis), &budget);
        *drawings = std::mem::take(&mut scope.drawings.lock().unwrap_or_else(PoisonError::into_inner));
        let (files, figures) = drawings.finish(&analysis.case.name);
        Ok((Body::read(&rendered?, figures)?, files))
    }
}

/// The error for a file that is meant as a case's template, and that the case would not find.
fn misplaced(path: &str, inputs: &Inputs, cases: &[String]) -> Option<Error> {
    const ENDINGS: [&str; 6] = [".md", ".markdown", ".rmd", ".qmd", ".tera", ".txt"];
    let (folder, name) = path.rsplit_once('/')?;
    let ending = ENDINGS.iter().find(|ending| name.to_lowercase().ends_with(*ending))?;
    if path.contains("/_") || cases.iter().any(|case| path == format!("templates/{case}.md")) {
        return None;
    }
    let stem = name.split('.').next().unwrap_or(name);
    let mut lacking =
        cases.iter().map(String::as_str).filter(|case| !inputs.files.contains_key(&format!("templates/{case}.md")));
    // Elsewhere, a text file of a like name is probably the case's data.
    let (case, advice) = match folder {
        "templates" => nearest(stem, lacking).map(|case| (case, format!("rename it `{case}.md`")))?,
        _ if *ending == ".txt" => return None,
        _ => lacking.find(|case| *case == stem).map(|case| (case, format!("move it to `templates/{case}.md`")))?,
    };
    let hint = format!("{advice} for the case `{case}`, or start its name with `_` if it is a part or a download");
    Some(Error::new(format!("{path} is the template of no case")).hint(hint))
}
