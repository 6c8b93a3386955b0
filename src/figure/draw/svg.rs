//! A scene as SVG: paths only, so it looks the same in every browser and in a PDF.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use plotters_backend::BackendCoord;
use tiny_skia::{Path, PathSegment};

use super::font;
use super::scene::{Item, Paint, Scene, ZOOM};
use crate::figure::theme::{Colour, PAPER};

pub fn encode(scene: &Scene) -> Vec<u8> {
    Svg(scene).to_string().into_bytes()
}

struct Svg<'a>(&'a Scene);

impl Display for Svg<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Scene { size: (width, height), items } = self.0;
        let (right, bottom) = (width * ZOOM as u32, height * ZOOM as u32);
        // Half the PNG's size, as on a screen with two pixels to the point.
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" "#, width / 2, height / 2)?;
        writeln!(out, r#"viewBox="0 0 {right} {bottom}" stroke-linecap="round" stroke-linejoin="round">"#)?;

        let mut outlines = BTreeMap::new();
        for item in items {
            if let Item::Text { line, .. } = item {
                for &(glyph, _) in &line.glyphs {
                    outlines.entry(glyph).or_insert_with(|| font::outline(glyph));
                }
            }
        }
        writeln!(out, "<defs>")?;
        for (glyph, outline) in &outlines {
            if let Some(outline) = outline {
                write!(out, r#"<path id="g{}" d=""#, glyph.0)?;
                write_outline(out, outline)?;
                writeln!(out, r#""/>"#)?;
            }
        }
        writeln!(out, "</defs>\n<rect width=\"{right}\" height=\"{bottom}\" {}/>", Ink("fill", PAPER))?;

        for item in items {
            match item {
                Item::Shapes { colour, paint, paths } => write_shapes(out, *colour, *paint, paths)?,
                Item::Text { colour, line, size, origin: (x, y), upwards } => {
                    let turn = if *upwards { " rotate(-90)" } else { "" };
                    let (ink, scale) = (Ink("fill", *colour), font::unit(*size));
                    write!(out, r#"<g {ink} transform="translate({x} {y}){turn} scale({scale:.4})">"#)?;
                    for (glyph, x) in line.glyphs.iter().filter(|(glyph, _)| outlines[glyph].is_some()) {
                        write!(out, r##"<use href="#g{}" x="{x}"/>"##, glyph.0)?;
                    }
                    writeln!(out, "</g>")?;
                }
            }
        }
        writeln!(out, "</svg>")
    }
}

/// The attributes that give a fill or a stroke its colour.
struct Ink(&'static str, Colour);

impl Display for Ink {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(part, Colour([red, green, blue, opacity])) = *self;
        write!(out, r##"{part}="#{red:02x}{green:02x}{blue:02x}""##)?;
        if opacity < u8::MAX { write!(out, r#" {part}-opacity="{:.2}""#, f64::from(opacity) / 255.0) } else { Ok(()) }
    }
}

fn write_shapes(out: &mut Formatter<'_>, colour: Colour, paint: Paint, paths: &[Vec<BackendCoord>]) -> fmt::Result {
    match paint {
        Paint::Fill => write!(out, "<path {}", Ink("fill", colour))?,
        Paint::Stroke { width, dashes } => {
            write!(out, r#"<path fill="none" {} stroke-width="{width}""#, Ink("stroke", colour))?;
            if !dashes.is_empty() {
                let lengths: Vec<String> = dashes.iter().map(|&dash| (u32::from(dash) * width).to_string()).collect();
                write!(out, r#" stroke-dasharray="{}""#, lengths.join(" "))?;
            }
        }
        Paint::Discs { radius } => {
            // A short stroke with round caps is a disc in few bytes. Discs within one path do not darken each
            // other, so translucent ones are dealt out among several.
            let layers = if colour.0[3] < u8::MAX { paths.len().min(24) } else { 1 };
            writeln!(out, r#"<g fill="none" {} stroke-width="{}">"#, Ink("stroke", colour), 2 * radius)?;
            for layer in 0..layers {
                write!(out, r#"<path d=""#)?;
                paths.iter().flatten().skip(layer).step_by(layers).try_for_each(|(x, y)| write!(out, "M{x} {y}h1"))?;
                writeln!(out, r#""/>"#)?;
            }
            return writeln!(out, "</g>");
        }
    }
    write!(out, r#" d=""#)?;
    for path in paths {
        write!(out, "M{} {}", path[0].0, path[0].1)?;
        for [from, to] in path.array_windows() {
            match (to.0 - from.0, to.1 - from.1) {
                (0, 0) => {}
                (across, 0) => write!(out, "h{across}")?,
                (0, down) => write!(out, "v{down}")?,
                (across, down) if down < 0 => write!(out, "l{across}{down}")?,
                (across, down) => write!(out, "l{across} {down}")?,
            }
        }
    }
    writeln!(out, r#""/>"#)
}

fn write_outline(out: &mut Formatter<'_>, outline: &Path) -> fmt::Result {
    for segment in outline.segments() {
        let (command, points) = match segment {
            PathSegment::MoveTo(to) => ('M', vec![to]),
            PathSegment::LineTo(to) => ('L', vec![to]),
            PathSegment::QuadTo(control, to) => ('Q', vec![control, to]),
            PathSegment::CubicTo(first, second, to) => ('C', vec![first, second, to]),
            PathSegment::Close => ('Z', vec![]),
        };
        write!(out, "{command}")?;
        for (index, point) in points.iter().enumerate() {
            write!(out, "{}{} {}", if index == 0 { "" } else { " " }, point.x as i32, point.y as i32)?;
        }
    }
    Ok(())
}
