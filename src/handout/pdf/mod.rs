//! Typesets a sheet as a PDF with Typst.

mod math;
mod source;
mod syntax;
mod world;

use std::collections::BTreeSet;

use typst::WorldExt;
use typst::diag::SourceDiagnostic;
use typst::foundations::Smart;
use typst::layout::{Frame, FrameItem};
use typst_layout::PagedDocument;
use typst_pdf::PdfOptions;

use self::source::Program;
use self::world::World;
use super::sheet::Sheet;
use crate::error::{Error, Result};

/// The PDF, and the characters in it that no font has.
pub fn write(sheet: &Sheet) -> Result<(Vec<u8>, BTreeSet<char>)> {
    let program = source::write(sheet)?;
    let world = World::new(&program.text, sheet.pictures.values().map(|picture| picture.bytes.clone()));
    let explain = |faults: &[SourceDiagnostic]| explain(&faults[0], &program, &world);
    let document: PagedDocument = typst::compile(&world).output.map_err(|faults| explain(&faults))?;
    let mut missing = BTreeSet::new();
    document.pages().iter().for_each(|page| find_missing(&page.frame, &mut missing));
    // The default creator has Typst's version in it.
    let options = PdfOptions { creator: Smart::Custom(Some("mhreport".into())), ..PdfOptions::default() };
    let bytes = typst_pdf::pdf(&document, &options).map_err(|faults| explain(&faults))?;
    Ok((bytes, missing))
}

/// Traces a fault in the generated program back to the formula or image that caused it.
fn explain(fault: &SourceDiagnostic, program: &Program, world: &World) -> Error {
    let calls = fault.trace.iter().map(|call| world.range(call.span));
    let mut places = [world.range(fault.span)].into_iter().chain(calls).flatten();
    match places.find_map(|place| program.origin_at(place.start)) {
        Some(origin) => origin.blame(Error::new(format!("cannot put `{}` in the PDF: {}", origin.text, fault.message))),
        None => Error::new(format!("cannot make the PDF: {}", fault.message)),
    }
}

fn find_missing(frame: &Frame, missing: &mut BTreeSet<char>) {
    for (_, item) in frame.items() {
        match item {
            FrameItem::Group(group) => find_missing(&group.frame, missing),
            FrameItem::Text(run) => {
                let boxes = run.glyphs.iter().filter(|glyph| glyph.id == 0);
                missing.extend(boxes.filter_map(|glyph| run.text.get(glyph.range())).flat_map(str::chars));
            }
            _ => {}
        }
    }
}
