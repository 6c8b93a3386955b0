//! A template's figures: each is planned when it is called for, and all are drawn together afterwards.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::for_students::Answers;
use super::functions::parse;
use crate::analysis::Analysis;
use crate::case::check_case_name;
use crate::document::{StudentFigures, escape};
use crate::error::{Error, Result};
use crate::figure::{self, Figure, Images, Request};
use crate::files::Files;

const MOST_FIGURES: usize = 500;

const WORDING: [&str; 5] = ["caption", "note", "alt", "name", "answers"];

/// The arguments of `figure(...)` that do not change the drawing that a build makes.
#[derive(Deserialize)]
struct Wording {
    /// Markdown in place of the usual caption.
    caption: Option<String>,
    /// Markdown after the caption.
    note: Option<String>,
    alt: Option<String>,
    name: Option<String>,
    #[serde(default)]
    answers: Answers,
}

/// One chapter's figures. Kept for another rendering of the same analysis, they are not drawn twice.
#[derive(Default)]
pub struct Drawings(Vec<Drawing>);

struct Drawing {
    request: Request,
    figure: Figure,
    images: Option<Images>,
    /// Its version without answers, once that is called for.
    for_students: Option<Arc<Figure>>,
    /// The file names that this rendering gives it.
    names: Vec<String>,
}

impl Drawings {
    /// The markdown of a figure.
    pub(super) fn add(&mut self, arguments: Map<String, Value>, analysis: &Analysis) -> Result<String> {
        let (wording, drawing): (Map<_, _>, _) =
            arguments.into_iter().partition(|(key, _)| WORDING.contains(&key.as_str()));
        let (call, request): (Wording, Request) = (parse(wording.into(), &[])?, parse(drawing.into(), &WORDING)?);
        let position = match self.0.iter().position(|drawing| drawing.request == request) {
            Some(position) => position,
            None if self.0.len() >= MOST_FIGURES => {
                return Err(Error::new(format!("a chapter may have at most {MOST_FIGURES} figures")));
            }
            None => {
                self.0.push(Drawing {
                    figure: figure::plan(&request, analysis)?,
                    request,
                    images: None,
                    for_students: None,
                    names: Vec::new(),
                });
                self.0.len() - 1
            }
        };
        let name = self.name(position, call.name)?;
        let Drawing { request, figure, for_students, names, .. } = &mut self.0[position];
        let captioned = |figure: &Figure, path: String| {
            let alt = escape(call.alt.as_deref().unwrap_or(figure.alt()));
            let caption = call.caption.clone().unwrap_or_else(|| escape(figure.caption()));
            format!("![{alt}]({path})\n\n{caption} {}\n", call.note.as_deref().unwrap_or_default())
        };
        let folder = &analysis.case.name;
        let mut markdown = format!("\n\n::: figure\n{}", captioned(figure, format!("{folder}/{name}.png")));
        if call.answers == Answers::Solutions {
            if for_students.is_none() {
                *for_students =
                    Some(Arc::new(figure::plan(&Request { hides_answers: true, ..request.clone() }, analysis)?));
            }
            let versions = for_students.iter().map(|figure| captioned(figure, student_path(folder, &name)));
            markdown.extend(versions.map(|version| format!("::: students-only\n{version}:::\n")));
        }
        markdown += ":::\n\n";
        names.push(name);
        Ok(markdown)
    }

    fn name(&self, position: usize, given: Option<String>) -> Result<String> {
        let is_taken = |name: &str| {
            let names = self
                .0
                .iter()
                .enumerate()
                .flat_map(|(owner, drawing)| drawing.names.iter().map(move |name| (owner, name)));
            names
                .filter(|(_, other)| other.to_lowercase() == name.to_lowercase())
                .any(|(owner, other)| owner != position || other != name)
        };
        let Some(name) = given else {
            let stem = usual_name(&self.0[position].request);
            let mut names = [stem.clone()].into_iter().chain((2..).map(|copy| format!("{stem}_{copy}")));
            return Ok(names.find(|name| !is_taken(name)).unwrap_or(stem));
        };
        if check_case_name(&name).is_err() {
            let error = Error::new(format!("`{}` cannot be the name of a figure's file", name.escape_debug()));
            Err(error.hint("use letters, digits, `_` and `-`, with no extension"))
        } else if is_taken(&name) {
            Err(Error::new(format!("two figures are named `{name}`")).hint("rename one of them"))
        } else {
            Ok(name)
        }
    }

    /// Draws what is new, forgets what is no longer called for, and gives the files and the students' versions.
    pub(super) fn finish(&mut self, folder: &str) -> (Files, StudentFigures) {
        self.0.retain(|drawing| !drawing.names.is_empty());
        let named = self.0.iter().flat_map(|drawing| drawing.names.iter().map(move |name| (name, drawing)));
        let for_students =
            named.filter_map(|(name, drawing)| Some((student_path(folder, name), drawing.for_students.clone()?)));
        let for_students = for_students.collect();
        let files = self.0.par_iter_mut().with_max_len(1).flat_map_iter(|drawing| {
            let Images { png, svg } = &*drawing.images.get_or_insert_with(|| drawing.figure.draw());
            let both = move |name| {
                [(format!("{folder}/{name}.png"), png.clone()), (format!("{folder}/{name}.svg"), svg.clone())]
            };
            drawing.names.drain(..).flat_map(both)
        });
        (files.collect(), for_students)
    }
}

/// No figure's name has a point in it, so this is no file's path.
fn student_path(folder: &str, name: &str) -> String {
    format!("{folder}/{name}.student.png")
}

/// Such as `trace_wrong_thinned`. It does not depend on the figure's place, so a new figure renames no other.
fn usual_name(request: &Request) -> String {
    const LONGEST: usize = 60;
    let Request { kind, run, runs, variable, variables, first, thinned, .. } = request;
    let names =
        [kind].into_iter().chain(run).chain(runs.iter().flatten()).chain(variable).chain(variables.iter().flatten());
    let marks = [first.map(|_| "start"), thinned.filter(|thinned| *thinned).map(|_| "thinned")];
    let words = names
        .map(String::as_str)
        .chain(marks.into_iter().flatten())
        .flat_map(|name| name.split(|c: char| !c.is_ascii_alphanumeric()));
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    name.truncate(LONGEST);
    name
}
