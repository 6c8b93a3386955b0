//! Writes an edition as markdown for GitHub.

use super::content::Document;
use super::edition::{Audience, Edition};
use super::escape::escape_at;
use super::github_math::{between_dollars, verbatim};
use super::tree::{Alignment, Block, Image, Inline, Link, Style, Table, labelled};

impl Document {
    /// The text of `report.md`.
    pub(crate) fn markdown(&self) -> String {
        Edition::new(self, Audience::Solutions).markdown()
    }
}

impl Edition {
    pub fn markdown(&self) -> String {
        write(self)
    }
}

fn write(edition: &Edition) -> String {
    let mut writer = Writer { edition, notes: Vec::new() };
    let escape = |text: &str| escape_at(text, true);
    let byline: Vec<String> = edition.settings.byline().map(escape).collect();
    let mut parts = vec![format!("# {}", escape(&edition.settings.title)), byline.join(" · ")];
    parts.push(writer.blocks(&edition.blocks, false));
    parts.extend(writer.notes.iter().enumerate().map(|(index, note)| format!("[^{}]: {note}", index + 1)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

struct Writer<'a> {
    edition: &'a Edition,
    notes: Vec<String>,
}

/// What text is written into.
#[derive(Clone, Copy, PartialEq)]
enum Room {
    Paragraph,
    /// A heading, caption or footnote.
    Line,
    Cell,
}

impl Writer<'_> {
    fn blocks(&mut self, blocks: &[Block], nested: bool) -> String {
        let mut text = String::new();
        let mut previous = None;
        for block in blocks {
            let written = self.block(block, previous, nested);
            if !text.is_empty() && !written.is_empty() {
                text.push_str(match (previous, block) {
                    (Some(Block::List { .. }), Block::List { .. }) => "\n\n<!-- -->\n\n",
                    (Some(Block::Paragraph(_)), Block::List { start: None | Some(1), .. }) if nested => "\n",
                    _ => "\n\n",
                });
            }
            text.push_str(&written);
            previous = Some(block);
        }
        text
    }

    fn block(&mut self, block: &Block, previous: Option<&Block>, nested: bool) -> String {
        match block {
            Block::Heading(heading) => {
                format!("{} {}", "#".repeat(heading.level + 1), self.line(&heading.line(), Room::Line))
            }
            Block::Paragraph(text) => self.line(text, Room::Paragraph),
            Block::Math(formula) => match between_dollars(&formula.tex).filter(|_| !nested) {
                Some(tex) => format!("$${tex}$$"),
                None => code_block("math", &verbatim(&formula.tex)),
            },
            Block::Code { language, text } => code_block(language, text),
            Block::Quote(blocks) => prefixed(&self.blocks(blocks, true), "> ", "> "),
            Block::List { start, items } => {
                let is_tight =
                    items.iter().all(|item| matches!(item[..], [_] | [Block::Paragraph(_), Block::List { .. }]));
                let items = items.iter().zip(0..).map(|(item, index)| {
                    let marker = start.map_or("- ".into(), |start| format!("{}. ", start + index));
                    prefixed(&self.blocks(item, true), &marker, &" ".repeat(marker.len()))
                });
                items.collect::<Vec<_>>().join(if is_tight { "\n" } else { "\n\n" })
            }
            Block::Table(table) => self.table(table),
            Block::Rule => "***".into(),
            Block::Contents => {
                let title = if matches!(previous, Some(Block::Heading(_))) { "" } else { "**Contents**\n\n" };
                format!("{title}{}", self.block(&self.edition.contents_list(), None, nested))
            }
            Block::Figure { number, image, caption, .. } => {
                let caption = labelled("Figure", number, &[Block::Paragraph(caption.clone())]);
                format!("{}\n\n{}", picture(image), self.blocks(&caption, nested))
            }
            Block::Exercise { number, blocks } => self.blocks(&labelled("Exercise", number, blocks), nested),
            Block::Solution { number, blocks } => self.blocks(&labelled("Solution", number, blocks), nested),
            Block::SolutionsOnly(blocks) | Block::StudentsOnly(blocks) => self.blocks(blocks, nested),
        }
    }

    fn table(&mut self, table: &Table) -> String {
        let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let mut rows: Vec<String> = table
            .rows
            .iter()
            .map(|cells| row(cells.iter().map(|cell| self.line(cell, Room::Cell)).collect()))
            .collect();
        let rule = table.columns.iter().map(|alignment| match alignment {
            Alignment::None => "---".into(),
            Alignment::Left => ":--".into(),
            Alignment::Center => ":-:".into(),
            Alignment::Right => "--:".into(),
        });
        rows.insert(1, row(rule.collect()));
        rows.join("\n")
    }

    fn line(&mut self, inlines: &[Inline], room: Room) -> String {
        let mut line = String::new();
        self.inlines(inlines, room, false, &mut line);
        line.trim_ascii().to_owned()
    }

    fn inlines(&mut self, inlines: &[Inline], room: Room, in_markup: bool, out: &mut String) {
        for (index, inline) in inlines.iter().enumerate() {
            match inline {
                Inline::Text(text) => {
                    if text.starts_with('(') && out.ends_with(']') {
                        out.push('\\');
                    }
                    let starts_line = room == Room::Paragraph && (out.is_empty() || out.ends_with('\n'));
                    out.push_str(&escape_at(text, starts_line));
                }
                Inline::Code(code) if room == Room::Cell => out.push_str(&code_span(&code.replace('|', "\\|"))),
                Inline::Code(code) => out.push_str(&code_span(code)),
                Inline::Math(formula) => {
                    let touches_word = match inlines.get(index + 1) {
                        Some(Inline::Text(text)) => text.starts_with(char::is_alphanumeric),
                        next => matches!(next, Some(Inline::Math(_))),
                    };
                    math(&formula.tex, in_markup || touches_word, out);
                }
                Inline::Styled(style, inner) => {
                    let (open, close) = match style {
                        Style::Emphasis => ("*", "*"),
                        Style::Strong => ("**", "**"),
                        Style::Struck => ("~~", "~~"),
                        Style::Subscript => ("<sub>", "</sub>"),
                        Style::Superscript => ("<sup>", "</sup>"),
                    };
                    out.push_str(open);
                    self.inlines(inner, room, true, out);
                    out.push_str(close);
                }
                Inline::Group(inner) => self.inlines(inner, room, in_markup, out),
                Inline::Link(link, inner) => {
                    if out.ends_with('!') {
                        out.insert(out.len() - 1, '\\');
                    }
                    out.push('[');
                    self.inlines(inner, room, true, out);
                    out.push_str(&format!("]({})", destination(link)));
                }
                Inline::Image(image) => out.push_str(&picture(image)),
                Inline::Footnote(text) => {
                    let note = self.line(text, Room::Line);
                    self.notes.push(note);
                    out.push_str(&format!("[^{}]", self.notes.len()));
                }
                Inline::Wrap => out.push(if room == Room::Paragraph { '\n' } else { ' ' }),
                Inline::Break => out.push_str(if room == Room::Paragraph { "\\\n" } else { "<br>" }),
            }
        }
    }
}

/// GitHub sees plain dollars only at the edges of words. The dollar-backtick form serves elsewhere.
fn math(tex: &str, is_hemmed_in: bool, out: &mut String) {
    let starts_word = |text: &str| text.is_empty() || text.ends_with([' ', '\n']);
    let opens_bracket = out.strip_suffix('(').is_some_and(starts_word);
    match between_dollars(tex).filter(|_| !is_hemmed_in) {
        Some(tex) if starts_word(out) => out.push_str(&format!("${tex}$")),
        Some(tex) if opens_bracket => {
            out.pop();
            out.push_str(&format!("$({tex}$"));
        }
        _ => out.push_str(&format!("${}$", code_span(&verbatim(tex)))),
    }
}

fn picture(image: &Image) -> String {
    format!("![{}]({})", escape_at(&image.alt, false), destination(&image.link))
}

fn destination(link: &Link) -> String {
    link.address().replace('(', "\\(").replace(')', "\\)")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn code_span(code: &str) -> String {
    let ticks = "`".repeat(longest_backticks(code) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

/// Text between fences that it cannot close.
pub fn code_block(language: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{ticks}{language}\n{text}\n{ticks}")
}

fn prefixed(text: &str, first: &str, others: &str) -> String {
    let lines = text.split('\n').enumerate().map(|(index, line)| {
        let prefix = if index == 0 { first } else { others };
        if line.is_empty() { prefix.trim_end().to_owned() } else { format!("{prefix}{line}") }
    });
    lines.collect::<Vec<_>>().join("\n")
}
