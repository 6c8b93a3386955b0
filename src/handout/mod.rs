//! Handouts: the report as HTML and PDF, in a student and a solutions edition.

mod html;
mod mathml;
#[cfg(feature = "pdf")]
mod pdf;
mod sheet;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

pub(crate) use self::html::escape as escape_html;
use self::sheet::Sheet;
pub use crate::document::Audience;
use crate::document::Document;
use crate::error::Result;
use crate::files::{Files, Inputs};
use crate::words::hexadecimal;

/// Whether this build of mhreport can write PDFs.
pub const MAKES_PDF: bool = cfg!(feature = "pdf");

/// The two editions of a report.
pub struct Handout {
    student: Sheet,
    solutions: Sheet,
}

/// Both editions in every format.
#[derive(Default)]
pub struct Printed {
    /// Under `student/` and `solutions/`.
    pub files: Files,
    /// Characters that the PDFs show as boxes, because no bundled font has them.
    pub missing_characters: BTreeSet<char>,
}

impl Handout {
    /// Prepares the editions of a `document` that was built, with its `files`, from `inputs` and `seed`.
    pub fn new(document: &Document, files: &Files, inputs: &Inputs, seed: Option<u64>) -> Result<Self> {
        let mut solutions = Sheet::new(document, Audience::Solutions, files, inputs)?;
        let mut student = Sheet::new(document, Audience::Student, files, inputs)?;
        solutions.fingerprint = fingerprint(document, [&solutions, &student], inputs, seed)?;
        student.fingerprint.clone_from(&solutions.fingerprint);
        Ok(Self { student, solutions })
    }

    /// The code that both editions print.
    pub fn fingerprint(&self) -> &str {
        &self.student.fingerprint
    }

    /// One edition as a self-contained web page.
    pub fn html(&self, audience: Audience) -> String {
        html::write(match audience {
            Audience::Student => &self.student,
            Audience::Solutions => &self.solutions,
        })
    }

    /// `stem.html` and, with the feature `pdf`, `stem.pdf` for each edition.
    pub fn print(&self, stem: &str) -> Result<Printed> {
        let (student, solutions) =
            rayon::join(|| print(&self.student, "student", stem), || print(&self.solutions, "solutions", stem));
        let (mut printed, student) = (solutions?, student?);
        printed.files.extend(student.files);
        printed.missing_characters.extend(student.missing_characters);
        Ok(printed)
    }
}

fn print(sheet: &Sheet, folder: &str, stem: &str) -> Result<Printed> {
    let mut printed = Printed::default();
    printed.files.insert(format!("{folder}/{stem}.html"), html::write(sheet).into_bytes());
    #[cfg(feature = "pdf")]
    {
        let (bytes, missing) = pdf::write(sheet)?;
        printed.files.insert(format!("{folder}/{stem}.pdf"), bytes);
        printed.missing_characters = missing;
        // The PDF links to these where the web page holds them.
        printed.files.extend(sheet.downloads.iter().map(|(path, bytes)| (format!("{folder}/{path}"), bytes.clone())));
    }
    Ok(printed)
}

/// A hash of the chapters' own inputs and of all that they lead to in both editions. That takes in
/// data and included templates, while work on a chapter that is not in the handout leaves it alone.
fn fingerprint(
    document: &Document,
    [solutions, student]: [&Sheet; 2],
    inputs: &Inputs,
    seed: Option<u64>,
) -> Result<String> {
    let mut hash = Sha256::new();
    let mut add = |bytes: &[u8]| hash.update(Sha256::digest(bytes));
    add(seed.map(u64::to_le_bytes).as_ref().map_or(&[], |bytes| bytes));
    add(document.markdown().as_bytes());
    add(student.edition.markdown().as_bytes());
    for chapter in &document.chapters {
        for path in [format!("cases/{}.toml", chapter.name), format!("templates/{}.md", chapter.name)] {
            add(inputs.source(&path)?.as_ref().map_or("", |source| &source.text).as_bytes());
        }
    }
    let own_pictures = student.pictures.values().filter(|picture| !picture.is_drawn);
    solutions.pictures.values().chain(own_pictures).for_each(|picture| add(&picture.bytes));
    solutions.downloads.values().chain(student.downloads.values()).for_each(|bytes| add(bytes));
    Ok(hexadecimal(&hash.finalize()[..4]))
}
