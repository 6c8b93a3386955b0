//! Rendered templates into the document's tree.

mod chunks;
mod delimiters;
mod fences;
mod inline;
mod lexer;
mod scan;

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use self::fences::{BLOCK_NAMES, is_solution, may_hold};
use self::lexer::{OPTIONS, PieceKind};
use self::scan::{MARK, Scanned, scan};
use super::drawn::DrawnFigure;
use super::origin::Rendered;
use super::tree::{Block, Formula, Heading, Image, Inline, Origin, Table};
use crate::error::{Error, Faults, Result, Source};

/// Every writer recurses over the tree.
const DEEPEST: usize = 24;

/// What a stretch of markdown is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Prose,
    Maths,
    Code,
}

/// The stretches that are not prose, in order.
pub fn modes(markdown: &str) -> Vec<(Range<usize>, Mode)> {
    let modes = lexer::pieces(markdown).into_iter().filter_map(|piece| match piece.kind {
        PieceKind::Formula { .. } => Some((piece.span, Mode::Maths)),
        PieceKind::Code | PieceKind::Hidden => Some((piece.span, Mode::Code)),
        _ => None,
    });
    modes.collect()
}

/// The blocks of a text, with these `figures` in place of their marks.
pub fn blocks(rendered: &Rendered, figures: &[DrawnFigure]) -> Result<Vec<Block>> {
    let (mut faults, template) = (Faults::default(), rendered.template());
    let scanned = scan(rendered, &mut faults);
    let events: Vec<Event> = Parser::new_ext(&scanned.text, OPTIONS).collect();
    let depths = events.iter().scan(0, |depth, event| {
        *depth = *depth + usize::from(matches!(event, Event::Start(_))) - usize::from(matches!(event, Event::End(_)));
        Some(*depth)
    });
    if depths.max() > Some(DEEPEST) {
        let error = Error::new(format!("lists, quotes or emphasis are nested more than {DEEPEST} deep"));
        return Err(error.context(&template.path));
    }
    let events = events.into_iter().peekable();
    let mut reader =
        Reader { events, scanned: &scanned, figures, template, faults, notes: BTreeMap::new(), open: Vec::new() };
    reader.read_notes();
    let blocks = reader.document();
    reader.faults.finish().map(|()| blocks)
}

struct Reader<'a> {
    events: Peekable<std::vec::IntoIter<Event<'a>>>,
    scanned: &'a Scanned,
    figures: &'a [DrawnFigure],
    template: &'a Arc<Source>,
    faults: Faults,
    notes: BTreeMap<String, Note>,
    /// Each open `:::` block's fence, and the blocks that came before it.
    open: Vec<(usize, Vec<Block>)>,
}

#[derive(Clone)]
struct Note {
    text: Vec<Inline>,
    is_in_solution: bool,
}

impl Reader<'_> {
    fn origin(&self, text: &str) -> Origin {
        Origin { template: Arc::clone(self.template), text: text.to_owned(), start: None }
    }

    fn refuse_fence(&mut self, index: usize, error: Error) {
        self.faults.push(self.scanned.fences[index].origin.blame(error));
    }

    /// Takes the footnotes' definitions out first, since they may follow their uses.
    fn read_notes(&mut self) {
        let mut others = Vec::new();
        let mut notes = BTreeMap::new();
        let mut open = Vec::new();
        while let Some(event) = self.events.next() {
            let Event::Start(Tag::FootnoteDefinition(label)) = event else {
                if let Event::Html(html) = &event
                    && let Some(index) = self.fence_index(html)
                {
                    match self.scanned.fences[index].name.as_str() {
                        "" => _ = open.pop(),
                        name => open.push(name),
                    }
                }
                others.push(event);
                continue;
            };
            let text = one_line(self.blocks());
            if text.is_none() {
                let error = Error::new("a footnote holds only text and formulas");
                self.faults.push(self.origin(&format!("[^{label}]:")).blame(error));
            }
            let is_in_solution = open.iter().any(|name| is_solution(name));
            notes.insert(label.to_lowercase(), Note { text: text.unwrap_or_default(), is_in_solution });
        }
        (self.notes, self.events) = (notes, others.into_iter().peekable());
    }

    fn document(&mut self) -> Vec<Block> {
        let blocks = self.blocks();
        for (index, _) in std::mem::take(&mut self.open) {
            let error = Error::new(format!("this `{}` block is never closed", self.scanned.fences[index].name));
            self.refuse_fence(index, error.hint("end it with a line of `:::`"));
        }
        blocks
    }

    /// Reads up to and past the end of the container.
    fn blocks(&mut self) -> Vec<Block> {
        let mut blocks = Vec::new();
        loop {
            // The items of a tight list have text outside any paragraph.
            let bare = self.inlines(None, true);
            blocks.extend(paragraphs(bare));
            match self.events.next() {
                Some(Event::Start(tag)) => self.block(tag, &mut blocks),
                Some(Event::Rule) => blocks.push(Block::Rule),
                _ => return blocks,
            }
        }
    }

    fn block(&mut self, tag: Tag, blocks: &mut Vec<Block>) {
        match tag {
            Tag::Paragraph => {
                blocks.extend(paragraphs(self.inlines(None, true)));
                self.events.next();
            }
            Tag::Heading { level, .. } => blocks.push(Block::Heading(Heading {
                level: level as usize,
                number: String::new(),
                id: String::new(),
                listed: false,
                text: self.span(),
            })),
            Tag::CodeBlock(kind) => {
                let text = self.literal();
                let info = if let CodeBlockKind::Fenced(info) = &kind { info.as_ref() } else { "" };
                let mut words = info.split(|c: char| !c.is_ascii_alphanumeric() && c != '+');
                let language = words.find(|word| !word.is_empty()).unwrap_or_default();
                blocks.push(Block::Code { language: language.into(), text: text.trim_end().into() });
            }
            Tag::HtmlBlock => {
                let html = self.literal();
                match self.fence_index(&html) {
                    Some(index) => self.fence(index, blocks),
                    _ => self.refuse_html(&html),
                }
            }
            Tag::List(start) => {
                let mut items = Vec::new();
                while let Some(Event::Start(Tag::Item)) = self.events.next() {
                    items.push(self.blocks());
                }
                blocks.push(Block::List { start, items });
            }
            Tag::Table(columns) => {
                let mut rows = Vec::new();
                while let Some(Event::Start(_)) = self.events.next() {
                    let mut cells = Vec::new();
                    while let Some(Event::Start(_)) = self.events.next() {
                        cells.push(self.span());
                    }
                    rows.push(cells);
                }
                blocks.push(Block::Table(Table { columns, rows }));
            }
            _ => blocks.push(Block::Quote(self.blocks())),
        }
    }

    /// The fence that a piece of HTML stands for.
    fn fence_index(&self, html: &str) -> Option<usize> {
        let index = html.strip_prefix(&format!("<!--{MARK}"))?.split(MARK).next()?.parse().ok()?;
        (index < self.scanned.fences.len()).then_some(index)
    }

    /// A footnote's text, for a mark at this point.
    fn note(&mut self, label: &str) -> Option<Vec<Inline>> {
        let Note { text, is_in_solution } = self.notes.get(&label.to_lowercase())?.clone();
        if is_in_solution && !self.open.iter().any(|(fence, _)| is_solution(&self.scanned.fences[*fence].name)) {
            let error =
                Error::new("this footnote stands in a solution, but its mark does not, so students would see it");
            self.faults.push(self.origin(&format!("[^{label}]:")).blame(error.hint("move the footnote, or its mark")));
        }
        Some(text)
    }

    /// Opens or closes a `:::` block. The scan put every fence outside lists and quotes.
    fn fence(&mut self, index: usize, blocks: &mut Vec<Block>) {
        let fences = &self.scanned.fences;
        let name = fences[index].name.as_str();
        if name.is_empty() {
            let Some((opening, before)) = self.open.pop() else {
                return self.refuse_fence(index, Error::new("this `:::` closes no block"));
            };
            match fenced(&fences[opening].name, std::mem::replace(blocks, before)) {
                Ok(block) => blocks.push(block),
                Err(error) => self.refuse_fence(opening, error),
            }
            return;
        }
        while let Some(&(outer, _)) = self.open.last().filter(|(outer, _)| !may_hold(&fences[*outer].name, name)) {
            let message = format!("this `{}` block is never closed before the next `{name}`", fences[outer].name);
            self.refuse_fence(outer, Error::new(message).hint("end it with a line of `:::`"));
            self.open.pop();
        }
        if self.open.len() == DEEPEST {
            self.open.clear();
            self.refuse_fence(index, Error::new(format!("blocks are nested more than {DEEPEST} deep")));
        }
        self.open.push((index, std::mem::take(blocks)));
    }

    /// The text of a code or HTML block.
    fn literal(&mut self) -> String {
        let mut literal = String::new();
        while let Some(Event::Text(text) | Event::Html(text)) = self.events.next() {
            literal.push_str(&text);
        }
        literal
    }
}

fn fenced(name: &str, mut blocks: Vec<Block>) -> Result<Block> {
    let number = String::new();
    match name {
        "exercise" => Ok(Block::Exercise { number, blocks }),
        "solution" => Ok(Block::Solution { number, blocks }),
        "solutions-only" => Ok(Block::SolutionsOnly(blocks)),
        "students-only" => Ok(Block::StudentsOnly(blocks)),
        "contents" if blocks.is_empty() => Ok(Block::Contents),
        "contents" => Err(Error::new("a `contents` block must be empty")),
        "figure" => {
            let for_students = match blocks.pop_if(|last| matches!(last, Block::StudentsOnly(_))) {
                Some(Block::StudentsOnly(blocks)) => Some(Box::new(captioned_image(blocks)?)),
                _ => None,
            };
            let (image, caption) = captioned_image(blocks)?;
            Ok(Block::Figure { number, image, caption, for_students })
        }
        _ => Err(Error::new(format!("unknown block `{name}`")).suggest(name, BLOCK_NAMES)),
    }
}

fn captioned_image(blocks: Vec<Block>) -> Result<(Image, Vec<Inline>)> {
    match one_line(blocks).unwrap_or_default().split_first() {
        Some((Inline::Image(image), caption)) => Ok((image.clone(), trimmed(caption.to_vec()))),
        _ => Err(Error::new("a `figure` block holds one image and then its caption")),
    }
}

/// Paragraphs run together, or `None` if there are other blocks.
fn one_line(blocks: Vec<Block>) -> Option<Vec<Inline>> {
    let mut line = Vec::new();
    for block in blocks {
        match block {
            Block::Paragraph(text) => line.extend(text),
            Block::Math(formula) => line.push(Inline::Math(Formula::new(formula.origin, false).ok()?)),
            _ => return None,
        }
        line.push(Inline::Wrap);
    }
    Some(trimmed(line))
}

/// Splits a paragraph at its displayed formulas.
fn paragraphs(inlines: Vec<Inline>) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut text = Vec::new();
    let paragraph = |text| Some(trimmed(text)).filter(|text| !text.is_empty()).map(Block::Paragraph);
    for inline in inlines {
        match inline {
            Inline::Math(formula) if formula.is_displayed() => {
                blocks.extend(paragraph(std::mem::take(&mut text)));
                blocks.push(Block::Math(formula));
            }
            other => text.push(other),
        }
    }
    blocks.extend(paragraph(text));
    blocks
}

fn trimmed(mut inlines: Vec<Inline>) -> Vec<Inline> {
    let is_content = |inline: &Inline| match inline {
        Inline::Text(text) => !text.trim_ascii().is_empty(),
        other => !matches!(other, Inline::Wrap | Inline::Break),
    };
    inlines.truncate(inlines.iter().rposition(is_content).map_or(0, |last| last + 1));
    inlines.drain(..inlines.iter().position(is_content).unwrap_or(0));
    if let Some(Inline::Text(text)) = inlines.first_mut() {
        *text = text.trim_ascii_start().to_owned();
    }
    if let Some(Inline::Text(text)) = inlines.last_mut() {
        *text = text.trim_ascii_end().to_owned();
    }
    inlines
}
