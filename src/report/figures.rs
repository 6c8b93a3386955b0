//! A template's figures: each is planned when it is called for, and all are drawn together afterwards.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::parse;
use super::for_students::Answers;
use crate::analysis::Analysis;
use crate::case::check_case_name;
use crate::document::{DrawnFigure, Provenance};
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
pub struct Drawings {
    drawings: Vec<Drawing>,
    /// What this rendering's marks stand for, by their positions.
    marked: Vec<DrawnFigure>,
}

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
    /// Plans a figure, and gives what the template prints for it: a block with its mark and the author's own words.
    pub(super) fn add(&mut self, arguments: Map<String, Value>, analysis: &Analysis) -> Result<String> {
        let (wording, drawing): (Map<_, _>, _) =
            arguments.into_iter().partition(|(key, _)| WORDING.contains(&key.as_str()));
        let (call, request): (Wording, Request) = (parse(wording.into(), &[])?, parse(drawing.into(), &WORDING)?);
        let position = match self.drawings.iter().position(|drawing| drawing.request == request) {
            Some(position) => position,
            None if self.drawings.len() >= MOST_FIGURES => {
                return Err(Error::new(format!("a chapter may have at most {MOST_FIGURES} figures")));
            }
            None => {
                self.drawings.push(Drawing {
                    figure: figure::plan(&request, analysis)?,
                    request,
                    images: None,
                    for_students: None,
                    names: Vec::new(),
                });
                self.drawings.len() - 1
            }
        };
        let name = self.name(position, call.name)?;
        let Drawing { request, figure, for_students, names, .. } = &mut self.drawings[position];
        if call.answers == Answers::Solutions && for_students.is_none() {
            let request = Request { hides_answers: true, ..request.clone() };
            *for_students = Some(Arc::new(figure::plan(&request, analysis)?));
        }
        let mut marked = |figure: &Figure, path: String, provenance: Provenance| {
            let mark = DrawnFigure::mark(self.marked.len());
            let alt = call.alt.as_deref().unwrap_or(figure.alt()).to_owned();
            let (caption, opening) = match &call.caption {
                Some(own) => (String::new(), format!("{mark}\n\n{own}")),
                None => (figure.caption().to_owned(), mark),
            };
            self.marked.push(DrawnFigure { path, provenance, alt, caption });
            format!("{opening} {}\n", call.note.as_deref().unwrap_or_default())
        };
        let folder = &analysis.case.name;
        let [png_path, svg_path] = paths(folder, &name);
        let mut block = marked(figure, png_path, Provenance::Built { svg_path });
        if let Some(figure) = for_students.as_ref().filter(|_| call.answers == Answers::Solutions) {
            let version = marked(figure, student_path(folder, &name), Provenance::ForStudents(Arc::clone(figure)));
            block += &format!("::: students-only\n{version}:::\n");
        }
        names.push(name);
        Ok(format!("\n\n::: figure\n{block}:::\n\n"))
    }

    fn name(&self, position: usize, given: Option<String>) -> Result<String> {
        let is_taken = |name: &str| {
            let names = self
                .drawings
                .iter()
                .enumerate()
                .flat_map(|(owner, drawing)| drawing.names.iter().map(move |name| (owner, name)));
            names
                .filter(|(_, other)| other.to_lowercase() == name.to_lowercase())
                .any(|(owner, other)| owner != position || other != name)
        };
        let Some(name) = given else {
            let stem = usual_name(&self.drawings[position].request);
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

    /// Draws what is new, forgets what is no longer called for, and gives the files and what the marks stand for.
    pub(super) fn finish(&mut self, folder: &str) -> (Files, Vec<DrawnFigure>) {
        self.drawings.retain(|drawing| !drawing.names.is_empty());
        let files = self.drawings.par_iter_mut().with_max_len(1).flat_map_iter(|drawing| {
            let Images { png, svg } = &*drawing.images.get_or_insert_with(|| drawing.figure.draw());
            let both = move |name: String| paths(folder, &name).into_iter().zip([png.clone(), svg.clone()]);
            drawing.names.drain(..).flat_map(both)
        });
        (files.collect(), std::mem::take(&mut self.marked))
    }
}

/// Of a figure's PNG and SVG.
fn paths(folder: &str, name: &str) -> [String; 2] {
    ["png", "svg"].map(|extension| format!("{folder}/{name}.{extension}"))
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
