//! The figures that mhreport draws, as the values that a document is given beside a template's text.
//!
//! A template can only print text, so it prints a mark where a figure goes. The mark holds nothing but the figure's
//! position in the list of these values.

use std::sync::Arc;

use crate::figure::Figure;

/// Surrounds a figure's position. Unicode sets this character aside for a program's own use.
pub(super) const FIGURE_MARK: char = '\u{fdd3}';

/// Who made an image, and so where a handout finds it.
#[derive(Clone, Debug)]
pub enum Provenance {
    /// A file of the project, or an address on the web.
    Author,
    /// A figure among the build's files, with the path of its SVG.
    Built { svg_path: String },
    /// A figure that only the student edition shows. A build has no use for it, so it is not drawn until a handout is.
    ForStudents(Arc<Figure>),
}

/// One showing of a figure that a template called for.
#[derive(Clone, Debug)]
pub struct DrawnFigure {
    /// Of its PNG, within the output.
    pub path: String,
    pub provenance: Provenance,
    /// Plain text.
    pub alt: String,
    /// Plain text. It is empty where the author's own caption follows the mark.
    pub caption: String,
}

impl DrawnFigure {
    /// What stands, in a `figure` block, for the image and caption of the figure at this position.
    pub fn mark(position: usize) -> String {
        format!("{FIGURE_MARK}{position}{FIGURE_MARK}")
    }

    /// The figure whose mark opens `text`, and the text after the mark.
    pub(super) fn at_start_of<'a, 't>(text: &'t str, figures: &'a [Self]) -> Option<(&'a Self, &'t str)> {
        let (position, rest) = text.strip_prefix(FIGURE_MARK)?.split_once(FIGURE_MARK)?;
        Some((figures.get(position.parse::<usize>().ok()?)?, rest))
    }
}
