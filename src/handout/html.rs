//! Writes a sheet as one web page that needs no other file.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::mathml::{is_long, pieces};
use super::sheet::{Sheet, is_table_note, rigid_columns};
use crate::document::tree::{Alignment, Block, Destination, Formula, Image, Inline, Link, Style, Table, labelled};
use crate::document::{Audience, Paper};

static FONT_FACES: LazyLock<String> = LazyLock::new(|| {
    let faces: [(&str, &str, &[u8]); 6] = [
        ("Text", "", include_bytes!("fonts/regular.woff2")),
        ("Text", "font-style:italic;", include_bytes!("fonts/italic.woff2")),
        ("Text", "font-weight:bold;", include_bytes!("fonts/bold.woff2")),
        ("Text", "font-weight:bold;font-style:italic;", include_bytes!("fonts/bolditalic.woff2")),
        ("Mono", "", include_bytes!("fonts/mono.woff2")),
        ("Math", "", include_bytes!("fonts/math.woff2")),
    ];
    let rule = |(family, traits, bytes)| {
        format!("@font-face{{font-family:Handout{family};{traits}src:url({})}}\n", data_url("font/woff2", bytes))
    };
    faces.map(rule).concat()
});

pub fn write(sheet: &Sheet) -> String {
    let settings = &sheet.edition.settings;
    let mut writer = Writer { sheet, notes: Vec::new() };
    let body = writer.blocks(&sheet.edition.blocks);
    let notes = writer.notes();
    let byline: String = settings.byline().map(|line| format!("<p>{}</p>\n", escape(line))).collect();
    let (full_title, title, stamp) = (escape(&sheet.full_title()), escape(&settings.title), sheet.stamp());
    let (fonts, style) = (&*FONT_FACES, include_str!("style.css").replace('\r', ""));
    let paper = if settings.paper == Paper::Letter { "letter" } else { "A4" };
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{full_title}</title>
<link rel="icon" href="data:,">
<style>
{fonts}{style}</style>
<style media="print">
@page {{ size: {paper}; @bottom-left {{ content: "{stamp}"; font: 8pt HandoutText; }} }}
</style>
</head>
<body>
<header>
<h1>{title}</h1>
{byline}<p class="stamp">{stamp}</p>
</header>
<main>
{body}{notes}</main>
</body>
</html>
"#
    )
}

struct Writer<'a> {
    sheet: &'a Sheet,
    notes: Vec<String>,
}

impl Writer<'_> {
    fn blocks(&mut self, blocks: &[Block]) -> String {
        let previous = [None].into_iter().chain(blocks.iter().map(Some));
        blocks.iter().zip(previous).map(|(block, previous)| self.block(block, previous) + "\n").collect()
    }

    fn block(&mut self, block: &Block, previous: Option<&Block>) -> String {
        match block {
            Block::Heading(heading) => {
                let (level, id, text) = (heading.level + 1, &heading.id, self.inlines(&heading.text));
                match heading.number.as_str() {
                    "" => format!(r#"<h{level} id="{id}">{text}</h{level}>"#),
                    number => format!(r#"<h{level} id="{id}"><span class="number">{number}</span> {text}</h{level}>"#),
                }
            }
            Block::Paragraph(text) => match &text[..] {
                _ if is_table_note(block, previous) => format!(r#"<p class="note">{}</p>"#, self.inlines(text)),
                [Inline::Image(image)] => format!(r#"<p class="picture">{}</p>"#, self.image(image)),
                _ => format!("<p>{}</p>", self.inlines(text)),
            },
            Block::Math(formula) => format!(r#"<div class="display">{}</div>"#, breakable(formula, true).concat()),
            Block::Code { text, .. } => format!("<pre><code>{}</code></pre>", escape(text)),
            Block::Quote(blocks) => format!("<blockquote>\n{}</blockquote>", self.blocks(blocks)),
            Block::List { start, items } => {
                let items: String = items.iter().map(|item| format!("<li>{}</li>\n", self.blocks(item))).collect();
                match start {
                    Some(start) => format!("<ol start=\"{start}\">\n{items}</ol>"),
                    None => format!("<ul>\n{items}</ul>"),
                }
            }
            Block::Table(table) => self.table(table),
            Block::Rule => "<hr>".into(),
            Block::Contents => {
                let title = if Sheet::titles_contents(previous) { "<h2>Contents</h2>\n" } else { "" };
                let list = self.block(&self.sheet.edition.contents_list(), None);
                format!("<nav aria-label=\"Contents\">\n{title}{list}</nav>")
            }
            Block::Figure { number, image, caption, .. } => {
                let (image, caption) = (self.image(image), self.inlines(caption));
                format!(
                    "<figure>{image}\n<figcaption><strong>Figure {number}.</strong> {caption}</figcaption></figure>"
                )
            }
            Block::Exercise { number, blocks } => {
                let has_space = self.sheet.audience == Audience::Student;
                let space = if has_space { "<div class=\"answer-space\"></div>\n" } else { "" };
                format!("<div class=\"exercise\">\n{}{space}</div>", self.blocks(&labelled("Exercise", number, blocks)))
            }
            Block::Solution { number, blocks } => {
                format!("<div class=\"worked\">\n{}</div>", self.blocks(&labelled("Solution", number, blocks)))
            }
            Block::SolutionsOnly(blocks) | Block::StudentsOnly(blocks) => self.blocks(blocks),
        }
    }

    fn table(&mut self, table: &Table) -> String {
        let rigid = rigid_columns(table);
        let mut rows = table.rows.iter().enumerate().map(|(index, row)| {
            let cells = row.iter().zip(&table.columns).zip(&rigid).map(|((cell, alignment), &is_rigid)| {
                let alignment = match alignment {
                    Alignment::Right => "right",
                    Alignment::Center => "centre",
                    Alignment::Left | Alignment::None => "left",
                };
                let (text, width) = (self.inlines(cell), if is_rigid { "rigid" } else { "prose" });
                match index {
                    0 => format!(r#"<th scope="col" class="{alignment}">{text}</th>"#),
                    _ => format!(r#"<td class="{alignment} {width}">{text}</td>"#),
                }
            });
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        });
        let (head, body) = (rows.next().unwrap_or_default(), rows.collect::<String>());
        let class = if table.columns.len() > 5 { "table wide" } else { "table" };
        // The tab stop lets a keyboard scroll a table that is wider than the screen.
        format!(
            "<div class=\"{class}\" tabindex=\"0\"><table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody></table></div>"
        )
    }

    fn inlines(&mut self, inlines: &[Inline]) -> String {
        let mut html = String::new();
        let mut rest = inlines.iter().peekable();
        while let Some(inline) = rest.next() {
            let Inline::Math(formula) = inline else {
                html += &self.inline(inline);
                continue;
            };
            // A browser would part a formula from the punctuation that touches it.
            let opening = html.split_off(html.trim_end_matches(['(', '[', '“', '‘']).len());
            let text = rest.next_if(|next| matches!(next, Inline::Text(_))).map(|next| self.inline(next));
            let text = text.unwrap_or_default();
            let after = text.trim_start_matches([',', '.', ';', ':', '?', '!', ')', ']', '”', '’', '-']);
            let mut pieces = breakable(formula, false);
            let last = pieces.len() - 1;
            pieces[0].insert_str(0, &opening);
            pieces[last] += &text[..text.len() - after.len()];
            html.extend(pieces.iter().map(|piece| format!(r#"<span class="joined">{piece}</span>"#)));
            html += after;
        }
        html
    }

    fn inline(&mut self, inline: &Inline) -> String {
        match inline {
            Inline::Text(text) => escape(text),
            Inline::Code(code) => format!("<code>{}</code>", escape(code)),
            Inline::Math(_) => self.inlines(std::slice::from_ref(inline)),
            Inline::Styled(style, inner) => {
                let tag = match style {
                    Style::Emphasis => "em",
                    Style::Strong => "strong",
                    Style::Struck => "s",
                    Style::Subscript => "sub",
                    Style::Superscript => "sup",
                };
                format!("<{tag}>{}</{tag}>", self.inlines(inner))
            }
            Inline::Group(inner) => self.inlines(inner),
            Inline::Link(link, inner) => format!("<a {}>{}</a>", self.link(link), self.inlines(inner)),
            Inline::Image(image) => self.image(image),
            Inline::Footnote(text) => {
                let note = self.inlines(text);
                self.notes.push(note);
                let number = self.notes.len();
                format!(r##"<sup><a id="mark:{number}" href="#note:{number}" role="doc-noteref">{number}</a></sup>"##)
            }
            Inline::Wrap => "\n".into(),
            Inline::Break => "<br>".into(),
        }
    }

    fn link(&self, link: &Link) -> String {
        if let Destination::File(path) = &link.target
            && let Some(bytes) = self.sheet.downloads.get(path)
        {
            let name = escape(path.rsplit('/').next().unwrap_or(path));
            return format!(r#"download="{name}" href="{}""#, data_url("application/octet-stream", bytes));
        }
        format!(r#"href="{}""#, escape(&link.address()))
    }

    fn image(&self, image: &Image) -> String {
        let picture = &self.sheet.pictures[&image.link.address()];
        let class = if picture.is_drawn { r#" class="drawn""# } else { "" };
        format!(r#"<img{class} alt="{}" src="{}">"#, escape(&image.alt), data_url(picture.media_type, &picture.bytes))
    }

    fn notes(&self) -> String {
        if self.notes.is_empty() {
            return String::new();
        }
        let items = self.notes.iter().zip(1..).map(|(note, number)| {
            format!(
                r##"<li id="note:{number}">{note} <a href="#mark:{number}" aria-label="Back to the text">↑</a></li>"##
            )
        });
        format!(
            "<section role=\"doc-endnotes\" aria-label=\"Notes\"><hr><ol>{}</ol></section>\n",
            items.collect::<String>()
        )
    }
}

/// Browsers do not break a formula over lines. One that may not fit a phone is written in pieces
/// that wrap like words, each of which scrolls if it must.
fn breakable(formula: &Formula, display: bool) -> Vec<String> {
    // Chromium leaves no gap under an overline.
    let mathml = &formula.mathml.replace(">\u{332}</mo></mover>", " class=\"overline\">\u{332}</mo></mover>");
    let Some(document) = roxmltree::Document::parse(mathml).ok().filter(|_| is_long(formula)) else {
        return vec![mathml.clone()];
    };
    let pieces = pieces(document.root_element());
    if display && pieces.len() == 1 {
        return vec![mathml.clone()];
    }
    let written = pieces.iter().enumerate().map(|(index, piece)| {
        let markup: String = piece.iter().map(|node| &mathml[node.range()]).collect();
        // Without something before it, a sign would be spaced as a prefix.
        let lead = if index > 0 { "<mi></mi>" } else { "" };
        format!(r#"<span class="piece"><math displaystyle="{display}">{lead}{markup}</math></span>"#)
    });
    written.collect()
}

fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", STANDARD.encode(bytes))
}

/// Text as HTML that shows it, in an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    pulldown_cmark_escape::escape_html(&mut escaped, text).expect("writing to a string cannot fail");
    escaped
}
