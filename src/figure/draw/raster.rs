//! A scene as pixels.

use plotters_backend::BackendCoord;
use tiny_skia::{Color, FillRule, LineCap, LineJoin, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::font;
use super::scene::{Item, Paint, Scene, ZOOM};
use crate::figure::theme::{Colour, PAPER};

/// `None` if the scene has no area.
pub fn paint(scene: &Scene) -> Option<Pixmap> {
    let mut pixmap = Pixmap::new(scene.size.0, scene.size.1)?;
    pixmap.fill(color(PAPER));
    for item in &scene.items {
        match item {
            Item::Shapes { colour, paint, paths } => {
                for path in paths {
                    paint_shape(&mut pixmap, *colour, *paint, path);
                }
            }
            Item::Text { colour, line, size, origin, upwards } => {
                let unit = font::unit(*size) as f32 / ZOOM as f32;
                let (x, y) = pixels(*origin);
                // A baseline between two rows of pixels would blur.
                let place = match upwards {
                    true => Transform::from_row(0.0, -unit, unit, 0.0, x.round(), y),
                    false => Transform::from_row(unit, 0.0, 0.0, unit, x, y.round()),
                };
                for &(glyph, along) in &line.glyphs {
                    let place = place.pre_translate(along as f32, 0.0);
                    let outline = font::outline(glyph).and_then(|outline| outline.transform(place));
                    fill(&mut pixmap, outline, *colour, true);
                }
            }
        }
    }
    Some(pixmap)
}

fn paint_shape(pixmap: &mut Pixmap, colour: Colour, paint: Paint, path: &[BackendCoord]) {
    match paint {
        Paint::Fill => {
            let on_grid = path.iter().all(|(x, y)| x % ZOOM == 0 && y % ZOOM == 0);
            let square = path.array_windows().all(|[from, to]| from.0 == to.0 || from.1 == to.1);
            fill(pixmap, polyline(path), colour, !(on_grid && square));
        }
        Paint::Stroke { width, dashes } => {
            let width = width as f32 / ZOOM as f32;
            let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
            let line = match StrokeDash::new(dashes.iter().map(|&dash| f32::from(dash) * width).collect(), 0.0) {
                Some(dash) => polyline(path).and_then(|line| line.dash(&dash, 1.0)),
                None => polyline(path),
            };
            fill(pixmap, line.and_then(|line| line.stroke(&stroke, 1.0)), colour, true);
        }
        Paint::Discs { radius } => {
            for (x, y) in path.iter().copied().map(pixels) {
                fill(pixmap, PathBuilder::from_circle(x, y, radius as f32 / ZOOM as f32), colour, true);
            }
        }
    }
}

/// A shape with no area has no path, and nothing is drawn for it.
fn fill(pixmap: &mut Pixmap, path: Option<Path>, colour: Colour, anti_alias: bool) {
    if let Some(path) = path {
        let mut paint = tiny_skia::Paint { anti_alias, ..Default::default() };
        paint.set_color(color(colour));
        pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
    }
}

fn polyline(points: &[BackendCoord]) -> Option<Path> {
    let mut builder = PathBuilder::with_capacity(points.len(), points.len());
    for (index, (x, y)) in points.iter().copied().map(pixels).enumerate() {
        if index == 0 { builder.move_to(x, y) } else { builder.line_to(x, y) }
    }
    builder.finish()
}

fn pixels((x, y): BackendCoord) -> (f32, f32) {
    (x as f32 / ZOOM as f32, y as f32 / ZOOM as f32)
}

fn color(Colour([red, green, blue, opacity]): Colour) -> Color {
    Color::from_rgba8(red, green, blue, opacity)
}
