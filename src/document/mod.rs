//! The report as a tree, read once from the templates' markdown and written in every format.

mod edition;
mod escape;
mod github_math;
mod markdown;
mod parse;
mod settings;
mod tex;
pub(crate) mod tree;

#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

pub use edition::Audience;
pub(crate) use edition::Edition;
pub use escape::escape;
pub use settings::{Paper, Settings};

use crate::error::{Result, Source};
use crate::files::{Files, Inputs};

/// The content of one rendered template.
#[derive(Clone, Debug, Default)]
pub struct Body {
    blocks: Vec<tree::Block>,
}

impl Body {
    /// Reads what `template` rendered to: CommonMark with tables, footnotes, TeX and `:::` blocks.
    pub fn parse(markdown: &str, template: &Arc<Source>) -> Result<Self> {
        parse::blocks(markdown, template).map(|blocks| Self { blocks })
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
        markdown::write(&Edition::new(self, Audience::Solutions))
    }

    /// The author's images and linked files, at the paths by which [`Self::markdown`] refers to them.
    pub fn own_files(&self, inputs: &Inputs) -> Result<Files> {
        Edition::new(self, Audience::Solutions).own_files(inputs)
    }
}

/// The fragment of a chapter's heading, without the `#`.
pub fn anchor(number: usize, title: &str) -> String {
    slug(&format!("{number} {title}"))
}

/// The fragment that GitHub gives a heading.
fn slug(heading: &str) -> String {
    let words = heading.split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
    // Superscripts and fractions count as numeric for Rust, but GitHub drops them.
    words.chars().filter(|&c| c.is_alphabetic() || c.is_ascii_digit() || matches!(c, '-' | '_')).collect()
}
