//! Text as glyph outlines of the embedded font, so that no figure depends on the reader's fonts.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the embedded font is valid"));

/// The height of digits and capitals, as a share of the font size.
pub const CAP_HEIGHT: f64 = 0.73;

/// More characters than fit across a figure.
const LONGEST: usize = 200;

/// Glyphs along a baseline, in the font's units.
#[derive(Clone, Debug)]
pub struct Line {
    pub glyphs: Vec<(GlyphId, i32)>,
    pub advance: i32,
}

impl Line {
    pub fn new(text: &str) -> Self {
        let mut line = Self { glyphs: Vec::new(), advance: 0 };
        for symbol in text.chars() {
            let symbol = if symbol.is_control() { ' ' } else { symbol };
            let glyph = FACE.glyph_index(symbol).unwrap_or_default();
            line.advance += line.glyphs.last().and_then(|&(left, _)| kerning(left, glyph)).map_or(0, i32::from);
            line.glyphs.push((glyph, line.advance));
            line.advance += FACE.glyph_hor_advance(glyph).map_or(0, i32::from);
        }
        line
    }
}

fn kerning(left: GlyphId, right: GlyphId) -> Option<i16> {
    FACE.tables().kern?.subtables.into_iter().find_map(|table| table.glyphs_kerning(left, right))
}

/// The length of one of the font's units at a font size.
pub fn unit(size: f64) -> f64 {
    size / f64::from(FACE.units_per_em())
}

pub fn width(text: &str, size: f64) -> f64 {
    f64::from(Line::new(text).advance) * unit(size)
}

/// `text` and then `suffix`, with the size at which they fit in `room`: a little smaller if that is enough, and
/// otherwise with `text` cut short.
pub fn fit(text: &str, suffix: &str, size: f64, room: f64) -> (String, f64) {
    // An element's index is all that tells it from its neighbours.
    let index = text.rfind('[').filter(|&start| text.ends_with(']') && text.len() - start <= 8);
    let (text, index) = text.split_at(index.unwrap_or(text.len()));
    let suffix = format!("{index}{suffix}");
    let mut kept: String = text.chars().take(LONGEST).collect();
    let mut line = format!("{kept}{suffix}");
    let size = (size * room / width(&line, size)).floor().clamp((0.75 * size).floor(), size);
    while width(&line, size) > room && kept.pop().is_some() {
        line = format!("{}…{suffix}", kept.trim_end());
    }
    (line, size)
}

/// A glyph's outline in the font's units, with y downwards; `None` for a space.
pub fn outline(glyph: GlyphId) -> Option<Path> {
    let mut outline = Outline(PathBuilder::new());
    FACE.outline_glyph(glyph, &mut outline)?;
    outline.0.finish()
}

struct Outline(PathBuilder);

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, -y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, -y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, -y1, x, -y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, -y1, x2, -y2, x, -y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_font_has_the_symbols_of_the_subject() {
        assert!("θσμ⁻⁵₁₀−×…∞≤R̂".chars().all(|symbol| FACE.glyph_index(symbol).is_some()));
    }

    #[test]
    fn long_text_shrinks_and_then_is_cut_but_keeps_its_suffix() {
        assert_eq!(fit("speed", "", 30.0, 400.0), ("speed".into(), 30.0));
        let (text, size) = fit("speed", "", 30.0, 0.9 * width("speed", 30.0));
        assert!(text == "speed" && size < 30.0);
        let (text, size) = fit(&"very ".repeat(10_000), " − 5", 30.0, 400.0);
        assert!(fit(&format!("{} [12]", "very ".repeat(50)), "", 30.0, 400.0).0.ends_with("…[12]"));
        assert!(text.ends_with("… − 5") && width(&text, size) <= 400.0);
    }
}
