//! Writes a sheet as a Typst program that calls the functions of `style.typ`.

use super::math;
use super::syntax::{array, sequence, string};
use crate::document::tree::{
    Alignment, Block, Destination, Formula, Image, Inline, Origin, Style, Table, labelled, plain,
};
use crate::document::{Audience, Paper};
use crate::error::{Faults, Result};
use crate::handout::mathml::is_long;
use crate::handout::sheet::{Sheet, is_table_note, rigid_columns};

/// A Typst program in which each formula and image has a line to itself, headed by its index in `origins`.
pub struct Program {
    pub text: String,
    origins: Vec<Origin>,
}

impl Program {
    pub fn origin_at(&self, offset: usize) -> Option<&Origin> {
        let line = &self.text[self.text.get(..offset)?.rfind('\n')? + 1..];
        self.origins.get(line.strip_prefix("/*")?.split_once("*/")?.0.parse::<usize>().ok()?)
    }
}

pub fn write(sheet: &Sheet) -> Result<Program> {
    let settings = &sheet.edition.settings;
    let mut writer = Writer { sheet, origins: Vec::new(), faults: Faults::default() };
    let body = writer.blocks(&sheet.edition.blocks);
    let text = format!(
        "{}\n#handout(title: {}, full-title: {}, byline: {}, authors: {}, stamp: {}, paper: {:?}, {body})",
        include_str!("style.typ"),
        string(&settings.title),
        string(&sheet.full_title()),
        array(settings.byline().map(string)),
        array(settings.author.as_deref().map(string)),
        string(&sheet.stamp()),
        if settings.paper == Paper::Letter { "us-letter" } else { "a4" },
    );
    writer.faults.finish().map(|()| Program { text, origins: writer.origins })
}

struct Writer<'a> {
    sheet: &'a Sheet,
    origins: Vec<Origin>,
    faults: Faults,
}

impl Writer<'_> {
    fn traced(&mut self, origin: &Origin, code: &str) -> String {
        self.origins.push(origin.clone());
        format!("(\n/*{}*/{code}\n)", self.origins.len() - 1)
    }

    fn blocks(&mut self, blocks: &[Block]) -> String {
        sequence(blocks.iter().enumerate().map(|(index, block)| {
            let previous = index.checked_sub(1).map(|index| &blocks[index]);
            let code = self.block(block, previous);
            let is_lead_in = blocks.get(index + 1).is_some_and(|next| leads_into(previous, block, next));
            if is_lead_in { format!("lead-in({code})") } else { code }
        }))
    }

    fn block(&mut self, block: &Block, previous: Option<&Block>) -> String {
        match block {
            Block::Heading(heading) => {
                let chapters = self.sheet.edition.contents.iter().filter(|heading| heading.level == 1).count();
                let turns_page = heading.level == 1 && heading.listed && chapters > 1;
                let (level, number, id) = (heading.level, string(&heading.number), string(&heading.id));
                let section = format!("section({level},{number},{id},{})", self.inlines(&heading.text));
                if turns_page { format!("pagebreak(weak:true);{section}") } else { section }
            }
            Block::Paragraph(text) => match &text[..] {
                _ if is_table_note(block, previous) => format!("table-note({})", self.inlines(text)),
                [Inline::Image(image)] => format!("align(center,{})", self.image(image)),
                _ => format!("par({})", self.inlines(text)),
            },
            Block::Math(formula) => self.formula("display-math", formula),
            Block::Code { text, .. } => format!("listing({})", string(text)),
            Block::Quote(blocks) => format!("quote(block:true,{})", self.blocks(blocks)),
            Block::List { start, items } => {
                let items = array(items.iter().map(|item| self.blocks(item)));
                start.map_or(format!("list(..{items})"), |start| format!("enum(start:{start},..{items})"))
            }
            Block::Table(table) => self.table(table),
            Block::Rule => "line(length:100%,stroke:0.4pt)".into(),
            Block::Contents => format!("contents(titled:{})", Sheet::titles_contents(previous)),
            Block::Figure { number, image, caption, .. } => {
                format!("plate({},{},{})", string(number), self.image(image), self.inlines(caption))
            }
            Block::Exercise { number, blocks } => {
                let has_space = self.sheet.audience == Audience::Student;
                format!("exercise(space:{has_space},{})", self.blocks(&labelled("Exercise", number, blocks)))
            }
            Block::Solution { number, blocks } => {
                format!("worked({})", self.blocks(&labelled("Solution", number, blocks)))
            }
            Block::SolutionsOnly(blocks) | Block::StudentsOnly(blocks) => self.blocks(blocks),
        }
    }

    fn table(&mut self, table: &Table) -> String {
        let aligns = array(table.columns.iter().map(|alignment| match alignment {
            Alignment::Right => "right".into(),
            Alignment::Center => "center".into(),
            Alignment::Left | Alignment::None => "left".into(),
        }));
        let rigid = array(rigid_columns(table).iter().map(bool::to_string));
        let rows = array(table.rows.iter().map(|row| array(row.iter().map(|cell| self.inlines(cell)))));
        let has_breaks = table.rows.iter().flatten().flatten().any(|inline| matches!(inline, Inline::Break));
        format!("tabular({aligns},{rigid},{rows},has-breaks:{has_breaks})")
    }

    fn inlines(&mut self, inlines: &[Inline]) -> String {
        sequence(inlines.iter().map(|inline| self.inline(inline)))
    }

    fn inline(&mut self, inline: &Inline) -> String {
        match inline {
            Inline::Text(text) => string(text),
            Inline::Code(code) => format!("raw({})", string(code)),
            Inline::Math(formula) if is_long(formula) => self.formula("inline-math.with(long:true)", formula),
            Inline::Math(formula) => self.formula("inline-math", formula),
            Inline::Styled(style, inner) => {
                let function = match style {
                    Style::Emphasis => "emph",
                    Style::Strong => "strong",
                    Style::Struck => "strike",
                    Style::Subscript => "sub",
                    Style::Superscript => "super",
                };
                format!("{function}({})", self.inlines(inner))
            }
            Inline::Group(inner) => self.inlines(inner),
            Inline::Link(link, inner) => {
                let (text, address) = (self.inlines(inner), string(&link.address()));
                match &link.target {
                    Destination::Heading(id) => format!("reference(label({}),{text})", string(id)),
                    _ => format!("reference({},{text})", self.traced(&link.origin, &address)),
                }
            }
            Inline::Image(image) => format!("box({})", self.image(image)),
            Inline::Footnote(text) => format!("footnote({})", self.inlines(text)),
            Inline::Wrap => "[ ]".into(),
            Inline::Break => "linebreak()".into(),
        }
    }

    fn formula(&mut self, function: &str, formula: &Formula) -> String {
        let code = math::translate(formula).map_err(|error| formula.origin.blame(error));
        let code = self.faults.keep(code).unwrap_or_default();
        self.traced(&formula.origin, &format!("{function}(alt:{},{code})", string(&formula.origin.text)))
    }

    fn image(&mut self, image: &Image) -> String {
        let address = image.link.address();
        let pictures = &self.sheet.pictures;
        let file = pictures.keys().take_while(|key| **key != address).count();
        let picture = &pictures[&address];
        let format = picture.media_type.trim_start_matches("image/").trim_end_matches("+xml").replace("jpeg", "jpg");
        let (alt, is_drawn) = (string(&image.alt), picture.is_drawn);
        let code = format!(r#"picture(drawn:{is_drawn},image("{file}",format:"{format}",alt:{alt}))"#);
        self.traced(&image.link.origin, &code)
    }
}

/// Whether a block stays on the page of the next: a table with its note, or a short paragraph with what it introduces.
fn leads_into(previous: Option<&Block>, block: &Block, next: &Block) -> bool {
    let is_short = matches!(block, Block::Paragraph(text) if plain(text).len() < 300);
    match next {
        Block::Math(_) | Block::Table(_) | Block::Code { .. } | Block::List { .. } => is_short,
        Block::Figure { .. } => is_short && matches!(previous, Some(Block::Heading(_))),
        _ => is_table_note(next, Some(block)),
    }
}
