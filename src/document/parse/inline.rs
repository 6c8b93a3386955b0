//! Reads the text within a block.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::Reader;
use super::scan::MARK;
use crate::document::drawn::{DrawnFigure, Provenance};
use crate::document::escape::single_spaced;
use crate::document::tree::{Destination, Formula, Image, Inline, Link, Style, plain};
use crate::error::Error;
use crate::files::composed;

impl Reader<'_> {
    /// Reads inlines up to and past the end of their container.
    pub(super) fn span(&mut self) -> Vec<Inline> {
        let inlines = self.inlines(None, false);
        self.events.next();
        inlines
    }

    /// Reads inlines up to a block, the container's end, or past the HTML tag `until`.
    pub(super) fn inlines(&mut self, until: Option<&str>, may_display: bool) -> Vec<Inline> {
        let mut inlines = Vec::new();
        while let Some(event) = self.events.next_if(is_inline) {
            match event {
                Event::Text(text) => {
                    let mut text = text.into_string();
                    while let Some(Event::Text(more)) = self.events.next_if(|next| matches!(next, Event::Text(_))) {
                        text.push_str(&more);
                    }
                    self.text(&text, may_display, &mut inlines);
                }
                Event::Code(code) => inlines.push(Inline::Code(self.restored(&code))),
                Event::SoftBreak => inlines.push(Inline::Wrap),
                Event::HardBreak => inlines.push(Inline::Break),
                Event::FootnoteReference(label) => {
                    inlines.extend(self.note(&label).map(Inline::Footnote));
                }
                Event::InlineHtml(html) => match html.as_ref() {
                    tag if Some(tag) == until => break,
                    "<br>" | "<br/>" | "<br />" => inlines.push(Inline::Break),
                    "<sub>" if until.is_none() => {
                        inlines.push(Inline::Styled(Style::Subscript, self.inlines(Some("</sub>"), false)))
                    }
                    "<sup>" if until.is_none() => {
                        inlines.push(Inline::Styled(Style::Superscript, self.inlines(Some("</sup>"), false)))
                    }
                    other => self.refuse_html(other),
                },
                Event::Start(tag) => {
                    let inner = self.span();
                    inlines.push(match tag {
                        Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                            Inline::Link(self.link(&format!("mailto:{dest_url}")), inner)
                        }
                        Tag::Link { dest_url, .. } => Inline::Link(self.link(&dest_url), inner),
                        Tag::Image { dest_url, .. } => {
                            let link = self.link(&dest_url);
                            Inline::Image(Image { link, alt: plain(&inner), provenance: Provenance::Author })
                        }
                        Tag::Strong => Inline::Styled(Style::Strong, inner),
                        Tag::Strikethrough => Inline::Styled(Style::Struck, inner),
                        _ => Inline::Styled(Style::Emphasis, inner),
                    });
                }
                _ => {}
            }
        }
        inlines
    }

    fn text(&mut self, text: &str, may_display: bool, inlines: &mut Vec<Inline>) {
        for (index, piece) in text.split(MARK).enumerate().filter(|(_, piece)| !piece.is_empty()) {
            match self.lifted(index, piece) {
                Some(lifted) => {
                    let math = &self.scanned.formulas[lifted];
                    let formula = Formula::new(math.origin.clone(), math.display && may_display);
                    inlines.extend(self.faults.keep(formula).map(Inline::Math));
                }
                None if let Some((figure, note)) = DrawnFigure::at_start_of(piece, self.figures) => {
                    inlines.extend(self.captioned(figure, note));
                }
                None => inlines.push(Inline::Text(piece.to_owned())),
            }
        }
    }

    /// A drawn figure's image, and its caption run together with the author's `note`.
    fn captioned(&self, figure: &DrawnFigure, note: &str) -> [Inline; 2] {
        let [alt, caption] = [&figure.alt, &figure.caption].map(|text| String::from_iter(single_spaced(text)));
        let link = Link { target: Destination::File(figure.path.clone()), origin: self.origin(&figure.path) };
        let image = Inline::Image(Image { link, alt, provenance: figure.provenance.clone() });
        [image, Inline::Text(caption + note)]
    }

    /// Which formula a piece of text split at the marks stands for.
    fn lifted(&self, index: usize, piece: &str) -> Option<usize> {
        piece.parse().ok().filter(|&lifted| index % 2 == 1 && lifted < self.scanned.formulas.len())
    }

    /// Puts back dollars that turned out to be part of an address or a tag.
    fn restored(&self, text: &str) -> String {
        let pieces = text.split(MARK).enumerate().map(|(index, piece)| match self.lifted(index, piece) {
            Some(lifted) => self.scanned.formulas[lifted].written.clone(),
            None => piece.to_owned(),
        });
        pieces.collect()
    }

    fn link(&mut self, address: &str) -> Link {
        let address = self.restored(address);
        let origin = self.origin(&address);
        let decoded = |text| composed(&percent_decode_str(text).decode_utf8_lossy());
        let scheme =
            address.split_once(':').map(|(scheme, _)| scheme.to_lowercase()).filter(|s| !s.contains(['/', '#']));
        let target = match (scheme.as_deref(), address.split_once('#')) {
            (Some("http" | "https" | "ftp" | "mailto" | "tel"), _) => Destination::Web(address.clone()),
            (Some(scheme), _) => {
                let error = Error::new(format!("a report cannot link to a `{scheme}:` address"));
                self.faults.push(origin.blame(error.hint("give a web address, or a path from `templates/`")));
                Destination::Heading(String::new())
            }
            (None, Some(("", fragment))) => Destination::Heading(decoded(fragment)),
            (None, Some((path, _))) => Destination::File(decoded(path)),
            (None, None) => Destination::File(decoded(&address)),
        };
        Link { target, origin }
    }

    /// Comments are dropped, since one may hold an answer. Other HTML has no form in a PDF.
    pub(super) fn refuse_html(&mut self, html: &str) {
        let html = self.restored(html);
        let mut rest = html.trim();
        while let Some(comment) = rest.strip_prefix("<!--") {
            rest = comment.split_once("-->").map_or("", |(_, after)| after.trim());
        }
        if let Some(line) = rest.lines().next() {
            let hint = r"use markdown, with a comment on lines of its own; for the sign itself, write `\<`";
            let error = Error::new(format!("`{line}` is raw HTML, which a PDF cannot show")).hint(hint);
            self.faults.push(self.origin(line).blame(error));
        }
    }
}

fn is_inline(event: &Event) -> bool {
    match event {
        Event::Start(tag) => {
            matches!(
                tag.to_end(),
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image
            )
        }
        other => !matches!(other, Event::End(_) | Event::Rule),
    }
}
