//! Where a piece of a document came from, so that an error can point at it.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Source};

/// What a template rendered to, with the place in a template behind each stretch of it.
#[derive(Debug)]
pub struct Rendered {
    pub(super) text: String,
    /// In order, and never empty.
    stretches: Vec<Stretch>,
}

#[derive(Debug)]
struct Stretch {
    start: usize,
    template: Arc<Source>,
    offset: usize,
    /// Whether a `{{ }}` at `offset` computed it. If not, it is a copy of the template from there.
    is_value: bool,
}

impl Rendered {
    /// No text yet.
    pub fn new(template: &Arc<Source>) -> Self {
        let first = Stretch { start: 0, template: Arc::clone(template), offset: 0, is_value: false };
        Self { text: String::new(), stretches: vec![first] }
    }

    /// Says that what follows comes from this place.
    pub fn continue_from(&mut self, template: &Arc<Source>, offset: usize, is_value: bool) {
        self.stretches.push(Stretch { start: self.text.len(), template: Arc::clone(template), offset, is_value });
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// The template that was asked for, which may have included others.
    pub(super) fn template(&self) -> &Arc<Source> {
        &self.stretches[0].template
    }

    fn stretch_at(&self, at: usize) -> usize {
        self.stretches.partition_point(|stretch| stretch.start <= at) - 1
    }

    pub(super) fn is_value_at(&self, at: usize) -> bool {
        self.stretches[self.stretch_at(at)].is_value
    }

    /// `span` in pieces, each with whether it is a computed value.
    pub(super) fn pieces(&self, span: Range<usize>) -> impl Iterator<Item = (&str, bool)> {
        (self.stretch_at(span.start)..=self.stretch_at(span.end)).filter_map(move |index| {
            let Stretch { start, is_value, .. } = self.stretches[index];
            let end = self.stretches.get(index + 1).map_or(self.text.len(), |next| next.start);
            let piece = &self.text[start.max(span.start)..end.min(span.end)];
            (!piece.is_empty()).then_some((piece, is_value))
        })
    }

    /// The origin of `text`, which stands at or was made from the position `at`.
    pub(super) fn origin(&self, at: usize, text: &str) -> Origin {
        let Stretch { start, ref template, offset, is_value } = self.stretches[self.stretch_at(at)];
        let start = if is_value { offset } else { offset + at - start };
        Origin { template: Arc::clone(template), text: text.to_owned(), start: Some(start) }
    }
}

/// Some rendered text and the template it came from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub template: Arc<Source>,
    pub text: String,
    /// Where in the template it begins, if that is known.
    pub start: Option<usize>,
}

impl Origin {
    /// Underlines the text in the template.
    pub fn blame(&self, error: Error) -> Error {
        self.blame_part(error, 0..self.text.len())
    }

    /// Underlines `part` of the text. The template may have computed some of it, so its longest stretch around `part`
    /// that occurs there stands for it; failing that, the text's start, or only the template's name.
    pub fn blame_part(&self, error: Error, part: Range<usize>) -> Error {
        let (text, template) = (&self.text, &self.template.text);
        let (start, end) = (text.floor_char_boundary(part.start), text.ceil_char_boundary(part.end));
        let from = template.floor_char_boundary(self.start.unwrap_or(0));
        let paragraph = template[from..].find("\n\n").filter(|_| self.start.is_some());
        let to = paragraph.map_or(template.len(), |length| from + length.max(text.len()));
        let searched = &template[from..template.ceil_char_boundary(to)];
        let found = [0..text.len(), 0..end, start..text.len(), start..end].into_iter().find_map(|around| {
            let stretch = text.get(around.clone()).filter(|stretch| stretch.len() > 1)?;
            Some(from + searched.find(stretch)? + start - around.start)
        });
        match (found, self.start) {
            (Some(offset), _) => error.at(&self.template.place(offset..offset + end.saturating_sub(start))),
            (None, Some(_)) => error.at(&self.template.place(from..from + 1)),
            (None, None) => error.context(&self.template.path),
        }
    }
}
