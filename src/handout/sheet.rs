//! An edition with the files that it shows, ready for either format.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::document::tree::{Block, Destination, Image, Inline, Style, Table, each_inline, each_line, plain};
use crate::document::{Audience, Document, Edition, Provenance, not_an_image};
use crate::error::{Error, Result, all};
use crate::files::{Files, Inputs, image_type};

pub struct Sheet {
    pub audience: Audience,
    pub edition: Edition,
    /// By the address of the image.
    pub pictures: BTreeMap<String, Picture>,
    /// The files that links lead to.
    pub downloads: Files,
    pub fingerprint: String,
}

pub struct Picture {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    /// Whether mhreport drew it, so that its size is the page's to choose.
    pub is_drawn: bool,
}

impl Sheet {
    pub fn new(document: &Document, audience: Audience, built: &Files, inputs: &Inputs) -> Result<Self> {
        let mut edition = Edition::new(document, audience);
        let own = edition.own_files(inputs)?;
        let pictures = edition.images.par_iter().map(|image| {
            let picture = picture(image, &own, built).map_err(|error| image.link.origin.blame(error))?;
            Ok((image.link.address(), picture))
        });
        let pictures = all(pictures.collect::<Vec<_>>())?;
        let downloads = edition.downloads.iter().filter_map(|link| match &link.target {
            Destination::File(path) => Some((path.clone(), own.get(path).or_else(|| built.get(path))?.clone())),
            _ => None,
        });
        let downloads = downloads.collect();
        each_line(&mut edition.blocks, &mut |line| typeset(line));
        edition.contents.iter_mut().for_each(|heading| typeset(&mut heading.text));
        let settings = &mut edition.settings;
        for text in [&mut settings.title].into_iter().chain(&mut settings.course).chain(&mut settings.author) {
            *text = punctuated(text, &mut ' ');
        }
        Ok(Self { audience, edition, pictures: pictures.into_iter().collect(), downloads, fingerprint: String::new() })
    }

    /// The title that a window or a bookmark shows.
    pub fn full_title(&self) -> String {
        let suffix = if self.audience == Audience::Solutions { " (with solutions)" } else { "" };
        format!("{}{suffix}", self.edition.settings.title)
    }

    /// The line that tells the editions apart and matches them up.
    pub fn stamp(&self) -> String {
        let name = if self.audience == Audience::Solutions { "With solutions" } else { "Student edition" };
        format!("{name} · fingerprint {}", self.fingerprint)
    }

    /// Whether a contents list after `previous` has to bring its own heading.
    pub fn titles_contents(previous: Option<&Block>) -> bool {
        !matches!(previous, Some(Block::Heading(_)))
    }
}

fn picture(image: &Image, own: &Files, built: &Files) -> Result<Picture> {
    let name = &image.link.origin.text;
    let Destination::File(path) = &image.link.target else {
        let error = Error::new(format!("a handout holds its own images, so it cannot show `{name}`"));
        return Err(error.hint("save the image under `templates/` and give its path"));
    };
    let bytes = match &image.provenance {
        Provenance::Author => own.get(path).map(Vec::as_slice),
        Provenance::Built { svg_path } => built.get(svg_path).map(Vec::as_slice),
        Provenance::ForStudents(figure) => Some(figure.svg()),
    };
    let bytes = bytes.ok_or_else(|| Error::new(format!("there is no figure `{name}`")))?;
    let media_type = image_type(bytes).ok_or_else(|| not_an_image(name))?;
    Ok(Picture { bytes: bytes.to_vec(), media_type, is_drawn: !matches!(image.provenance, Provenance::Author) })
}

/// For each column, whether its entries are short enough that none should be broken over lines.
pub fn rigid_columns(table: &Table) -> Vec<bool> {
    const LONGEST: usize = 24;
    let is_short = |cell: &Vec<Inline>| plain(cell).chars().count() <= LONGEST;
    (0..table.columns.len()).map(|column| table.rows[1..].iter().all(|row| is_short(&row[column]))).collect()
}

/// Whether a block is a paragraph that follows a table and opens with a raised mark.
pub fn is_table_note(block: &Block, previous: Option<&Block>) -> bool {
    let (Block::Paragraph(text), Some(Block::Table(_))) = (block, previous) else { return false };
    matches!(text.first(), Some(Inline::Styled(Style::Superscript, _)))
}

/// Gives a line the quotes and minus signs that a keyboard lacks.
fn typeset(line: &mut [Inline]) {
    let mut before = ' ';
    each_inline(line, &mut |inline| match inline {
        Inline::Text(text) => *text = punctuated(text, &mut before),
        Inline::Wrap | Inline::Break => before = ' ',
        Inline::Code(_) | Inline::Math(_) => before = 'x',
        _ => {}
    });
}

fn punctuated(text: &str, before: &mut char) -> String {
    let mut chars = text.chars().peekable();
    let mut output = String::with_capacity(text.len());
    while let Some(c) = chars.next() {
        let starts_word = before.is_whitespace() || "([{“‘—".contains(*before);
        *before = match c {
            '"' if starts_word => '“',
            '"' => '”',
            '\'' if starts_word => '‘',
            '\'' => '’',
            '-' if starts_word && chars.peek().is_some_and(char::is_ascii_digit) => '−',
            _ if c.is_control() => ' ',
            _ => c,
        };
        output.push(*before);
    }
    output
}
