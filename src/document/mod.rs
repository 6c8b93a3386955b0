//! The report as a tree, read once from the templates' markdown and written in every format.

mod edition;
mod escape;
mod github_math;
mod markdown;
mod origin;
mod parse;
mod settings;
mod tex;
pub(crate) mod tree;

#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use unicode_normalization::char::is_combining_mark;

pub use edition::Audience;
pub(crate) use edition::{Edition, not_an_image};
pub use escape::escape;
pub(crate) use markdown::code_block;
pub use origin::Rendered;
pub use parse::{Mode, modes};
pub use settings::{Paper, Settings};
pub(crate) use tex::{is_known_command, tokens as tex_tokens};

use crate::error::{Result, Source};
use crate::figure::Figure;
use crate::files::{Files, Inputs, composed};

/// The content of one rendered template.
#[derive(Clone, Debug, Default)]
pub struct Body {
    blocks: Vec<tree::Block>,
    student_figures: StudentFigures,
}

/// The figures that only the student edition shows, by their paths. A build has no use for them, so they are not drawn
/// until a handout is.
pub type StudentFigures = BTreeMap<String, Arc<Figure>>;

impl Body {
    /// Reads what `template` rendered to: CommonMark with tables, footnotes, TeX and `:::` blocks.
    pub fn parse(markdown: &str, template: &Arc<Source>) -> Result<Self> {
        let mut rendered = Rendered::new(template);
        rendered.push(markdown);
        Self::read(&rendered)
    }

    /// The same, for text that knows its places in the templates.
    pub fn read(rendered: &Rendered) -> Result<Self> {
        parse::blocks(rendered).map(|blocks| Self { blocks, student_figures: StudentFigures::new() })
    }

    #[must_use]
    pub fn with_student_figures(self, student_figures: StudentFigures) -> Self {
        Self { student_figures, ..self }
    }
}

/// One case's part of the report.
#[derive(Clone, Debug)]
pub struct Chapter {
    /// The case's name.
    pub name: String,
    pub number: usize,
    /// Plain text.
    pub title: String,
    pub body: Body,
}

/// A whole report, solutions included.
#[derive(Clone, Debug)]
pub struct Document {
    pub settings: Settings,
    /// What comes between the title and the first chapter.
    pub front: Body,
    pub chapters: Vec<Chapter>,
}

impl Document {
    /// The text of `report.md`.
    pub fn markdown(&self) -> String {
        Edition::new(self, Audience::Solutions).markdown()
    }

    /// The figure at this path that only the student edition shows.
    pub(crate) fn student_figure(&self, path: &str) -> Option<&Figure> {
        self.chapters.iter().find_map(|chapter| chapter.body.student_figures.get(path)).map(Arc::as_ref)
    }

    /// The author's images and linked files, at the paths by which [`Self::markdown`] refers to them.
    pub fn own_files(&self, inputs: &Inputs) -> Result<Files> {
        // A file that only the students' edition lacks should fail the build too.
        Edition::new(self, Audience::Student).own_files(inputs)?;
        Edition::new(self, Audience::Solutions).own_files(inputs)
    }
}

/// The fragment of a chapter's heading, without the `#`.
pub fn anchor(number: usize, title: &str) -> String {
    slug(&format!("{number} {title}"))
}

/// The fragment that GitHub gives a heading.
fn slug(heading: &str) -> String {
    let words = composed(heading).split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
    // Superscripts and fractions count as numeric for Rust, but GitHub drops them.
    words
        .chars()
        .filter(|&c| c.is_alphabetic() || is_combining_mark(c) || c.is_ascii_digit() || matches!(c, '-' | '_'))
        .collect()
}
