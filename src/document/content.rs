//! A whole report before an edition is made of it: its settings, front matter and chapters.

use std::sync::Arc;

use super::drawn::DrawnFigure;
use super::origin::Rendered;
use super::parse;
use super::settings::Settings;
use super::tree::Block;
use crate::error::{Result, Source};

/// The content of one rendered template.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub(super) blocks: Vec<Block>,
    /// Every figure that the template called for.
    pub(super) figures: Vec<DrawnFigure>,
}

impl Body {
    /// Reads what `template` rendered to: CommonMark with tables, footnotes, TeX and `:::` blocks.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "for the tests"))]
    pub fn parse(markdown: &str, template: &Arc<Source>) -> Result<Self> {
        let mut rendered = Rendered::new(template);
        rendered.push(markdown);
        Self::read(&rendered, Vec::new())
    }

    /// The same, for text that knows its places in the templates and holds the marks of these `figures`.
    pub(crate) fn read(rendered: &Rendered, figures: Vec<DrawnFigure>) -> Result<Self> {
        Ok(Self { blocks: parse::blocks(rendered, &figures)?, figures })
    }
}

/// One case's part of the report.
#[derive(Clone, Debug)]
pub(crate) struct Chapter {
    /// The case's name.
    pub name: String,
    pub number: usize,
    /// Plain text.
    pub title: String,
    pub body: Body,
}

/// A whole report, solutions included. It is opaque: its one use is to make a [`Handout`](crate::handout::Handout).
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) settings: Settings,
    /// What comes between the title and the first chapter.
    pub(crate) front: Body,
    pub(crate) chapters: Vec<Chapter>,
}
