//! The blocks and inlines that a document is made of.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
pub use pulldown_cmark::Alignment;

use super::drawn::Provenance;
pub use super::origin::Origin;
#[cfg(feature = "pdf")]
pub use super::tex::APPLY_FUNCTION;
pub use super::tex::Formula;
use crate::error::Source;

/// A piece of a page. Numbers and ids are empty until an edition fills them in.
#[derive(Clone, Debug)]
pub enum Block {
    Heading(Heading),
    Paragraph(Vec<Inline>),
    Math(Formula),
    Code {
        language: String,
        text: String,
    },
    Quote(Vec<Block>),
    List {
        start: Option<u64>,
        items: Vec<Vec<Block>>,
    },
    Table(Table),
    Rule,
    Contents,
    /// Until an edition is made, it may hold another image and caption for the students.
    Figure {
        number: String,
        image: Image,
        caption: Vec<Inline>,
        for_students: Option<Box<(Image, Vec<Inline>)>>,
    },
    Exercise {
        number: String,
        blocks: Vec<Block>,
    },
    Solution {
        number: String,
        blocks: Vec<Block>,
    },
    SolutionsOnly(Vec<Block>),
    StudentsOnly(Vec<Block>),
}

#[derive(Clone, Debug)]
pub struct Heading {
    /// In an edition, 1 is a chapter and 2 a section.
    pub level: usize,
    pub number: String,
    pub id: String,
    /// Whether the contents list has it.
    pub listed: bool,
    pub text: Vec<Inline>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<Alignment>,
    /// The first row is the header.
    pub rows: Vec<Vec<Vec<Inline>>>,
}

/// A piece of a line.
#[derive(Clone, Debug)]
pub enum Inline {
    Text(String),
    Code(String),
    Math(Formula),
    Styled(Style, Vec<Inline>),
    /// The text of a link that leads nowhere in this edition.
    Group(Vec<Inline>),
    Link(Link, Vec<Inline>),
    Image(Image),
    Footnote(Vec<Inline>),
    /// A line end in the source, which reads as a space.
    Wrap,
    Break,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Emphasis,
    Strong,
    Struck,
    Subscript,
    Superscript,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub link: Link,
    pub alt: String,
    pub provenance: Provenance,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub target: Destination,
    pub origin: Origin,
}

impl Link {
    pub fn to_heading(id: &str) -> Self {
        Self {
            target: Destination::Heading(id.to_owned()),
            origin: Origin { template: Source::new("", ""), text: String::new(), start: None },
        }
    }

    /// The target as a URL, relative to the output folder.
    pub fn address(&self) -> String {
        const IN_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\').add(b'|').add(b'`');
        const IN_PATH: &AsciiSet = &IN_URL.add(b'%').add(b'#').add(b'?').add(b'(').add(b')').add(b'&').add(b'$');
        match &self.target {
            Destination::Web(url) => utf8_percent_encode(url, IN_URL).to_string(),
            Destination::Heading(id) => format!("#{id}"),
            Destination::File(path) => utf8_percent_encode(path, IN_PATH).to_string(),
        }
    }
}

/// Where a link leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Web(String),
    /// A heading's id.
    Heading(String),
    /// In a body, a path as its author wrote it; in an edition, a path within the output.
    File(String),
}

impl Heading {
    /// The number and the text on one line.
    pub fn line(&self) -> Vec<Inline> {
        let number = (!self.number.is_empty()).then(|| Inline::Text(format!("{} ", self.number)));
        number.into_iter().chain(self.text.iter().cloned()).collect()
    }
}

/// The text without its markup.
pub fn plain(inlines: &[Inline]) -> String {
    plain_with(inlines, &Formula::plain)
}

pub(super) fn plain_with(inlines: &[Inline], math: &dyn Fn(&Formula) -> String) -> String {
    let pieces = inlines.iter().map(|inline| match inline {
        Inline::Text(text) | Inline::Code(text) => text.clone(),
        Inline::Math(formula) => math(formula),
        Inline::Styled(_, inner) | Inline::Group(inner) | Inline::Link(_, inner) => plain_with(inner, math),
        Inline::Image(_) | Inline::Footnote(_) => String::new(),
        Inline::Wrap | Inline::Break => " ".into(),
    });
    pieces.collect()
}

/// Calls `visit` on each paragraph, heading, caption and cell, in reading order.
pub fn each_line(blocks: &mut [Block], visit: &mut dyn FnMut(&mut Vec<Inline>)) {
    for block in blocks {
        match block {
            Block::Heading(Heading { text, .. }) | Block::Paragraph(text) | Block::Figure { caption: text, .. } => {
                visit(text);
            }
            Block::Quote(blocks)
            | Block::Exercise { blocks, .. }
            | Block::Solution { blocks, .. }
            | Block::SolutionsOnly(blocks)
            | Block::StudentsOnly(blocks) => each_line(blocks, visit),
            Block::List { items, .. } => items.iter_mut().for_each(|item| each_line(item, visit)),
            Block::Table(table) => table.rows.iter_mut().flatten().for_each(&mut *visit),
            Block::Math(_) | Block::Code { .. } | Block::Rule | Block::Contents => {}
        }
    }
}

/// Calls `visit` on each inline, after those inside it.
pub fn each_inline(inlines: &mut [Inline], visit: &mut dyn FnMut(&mut Inline)) {
    for inline in inlines {
        if let Inline::Styled(_, inner) | Inline::Group(inner) | Inline::Link(_, inner) | Inline::Footnote(inner) =
            inline
        {
            each_inline(inner, visit);
        }
        visit(inline);
    }
}

/// `blocks` with a run-in heading such as "Exercise 1.2." at the start of the first paragraph.
pub fn labelled(kind: &str, number: &str, blocks: &[Block]) -> Vec<Block> {
    let label = format!("{}.", format!("{kind} {number}").trim_end());
    let mut first = vec![Inline::Styled(Style::Strong, vec![Inline::Text(label)])];
    let mut rest = blocks;
    if let [Block::Paragraph(text), others @ ..] = blocks {
        first.push(Inline::Text(" ".into()));
        first.extend(text.iter().cloned());
        rest = others;
    }
    [Block::Paragraph(first)].into_iter().chain(rest.iter().cloned()).collect()
}
