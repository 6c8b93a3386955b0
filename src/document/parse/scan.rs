//! Lifts formulas and `:::` lines out of markdown, which would otherwise find lists and table cells in them.

use std::ops::Range;

use super::lexer::{Piece, PieceKind, pieces};
use crate::document::drawn::FIGURE_MARK;
use crate::document::origin::{Origin, Rendered};
use crate::document::tex;
use crate::error::{Error, Faults};

/// Surrounds the index of a lifted piece. Unicode sets this character aside for a program's own use.
pub const MARK: char = '\u{fdd0}';

/// Markdown with marks in place of its formulas, and marked HTML comments in place of its `:::` lines.
#[derive(Default)]
pub struct Scanned {
    pub text: String,
    pub formulas: Vec<Math>,
    pub fences: Vec<Fence>,
}

pub struct Math {
    /// Its text is the TeX.
    pub origin: Origin,
    pub display: bool,
    /// As it was written, delimiters included.
    pub written: String,
}

pub struct Fence {
    /// Empty on a closing line.
    pub name: String,
    pub origin: Origin,
}

pub fn scan(rendered: &Rendered, faults: &mut Faults) -> Scanned {
    let markdown = &rendered.text;
    let mut scanned = Scanned::default();
    let mut copied = 0;
    for Piece { span, kind } in pieces(markdown) {
        let written = &markdown[span.clone()];
        let origin = || rendered.origin(span.start, written.lines().next().unwrap_or_default().trim_end());
        let replacement = match kind {
            PieceKind::Slip(error) => {
                faults.push(origin().blame(error));
                continue;
            }
            PieceKind::DoubledDelimiter if !rendered.is_value_at(span.start) => {
                let error = Error::new("a formula's brackets take one backslash, not two");
                faults.push(origin().blame(error.hint(r"write `\(…\)`, or `\[…\]` to display it")));
                continue;
            }
            PieceKind::Code | PieceKind::Formula { .. } if written.contains(FIGURE_MARK) => {
                let error = Error::new("a figure cannot stand in code or in a formula");
                faults.push(origin().blame(error.hint("to show the call itself, put it in `{% raw %}`")));
                continue;
            }
            PieceKind::Code | PieceKind::Comment | PieceKind::DoubledDelimiter => continue,
            PieceKind::Hidden => "<!-- -->\n".into(),
            PieceKind::Fence => {
                let name = written.trim().trim_matches(':').trim().to_owned();
                scanned.fences.push(Fence { name, origin: origin() });
                format!("\n<!--{MARK}{}{MARK}-->\n", scanned.fences.len() - 1)
            }
            PieceKind::Formula { tex, display } => {
                let origin = rendered.origin(tex.start, &formula_text(rendered, tex));
                scanned.formulas.push(Math { origin, display, written: written.to_owned() });
                format!("{MARK}{}{MARK}", scanned.formulas.len() - 1)
            }
        };
        scanned.text += &markdown[copied..span.start].replace(MARK, "\u{fffd}");
        scanned.text += &replacement;
        copied = span.end;
    }
    scanned.text += &markdown[copied..].replace(MARK, "\u{fffd}");
    if let Some(at) = figure_within_a_line(markdown).filter(|_| faults.is_empty()) {
        let error = Error::new("a figure cannot be joined to text, or changed by a filter");
        faults.push(rendered.origin(at, "").blame(error.hint("print it by itself, as in `{{ figure(…) }}`")));
    }
    scanned
}

/// Where a figure's mark does not start its line, as happens once its block has been escaped as text.
fn figure_within_a_line(markdown: &str) -> Option<usize> {
    let mut openings = markdown.match_indices(FIGURE_MARK).step_by(2).map(|(at, _)| at);
    openings.find(|&at| !markdown[..at].trim_end_matches([' ', '\t', '>']).ends_with('\n'))
}

/// The TeX in `span`, without the marks of a quotation around it.
fn formula_text(rendered: &Rendered, span: Range<usize>) -> String {
    let line = rendered.text[..span.start].rsplit('\n').next().unwrap_or_default();
    let tex = tex::joined(&Vec::from_iter(rendered.pieces(span)));
    if !(tex.contains('\n') && line.trim_start().starts_with('>')) {
        return tex;
    }
    tex.lines().map(|line| line.trim_start_matches(['>', ' '])).collect::<Vec<_>>().join("\n").trim().to_owned()
}
