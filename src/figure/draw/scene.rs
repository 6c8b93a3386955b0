//! A plotters backend that records shapes, from which both the PNG and the SVG are written.
//!
//! plotters works in whole numbers, so the scene is ten times the image's size: curves then keep their shape.

use std::convert::Infallible;

use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind, FontTransform,
};

use super::font;
use crate::figure::theme::{Colour, Dashes, SOLID};

/// Scene units in a pixel.
pub const ZOOM: i32 = 10;

/// A length in pixels, in scene units.
pub fn zoomed(pixels: f64) -> i32 {
    (pixels * f64::from(ZOOM)).round() as i32
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paint {
    /// Polygons.
    Fill,
    Stroke {
        width: u32,
        dashes: Dashes,
    },
    /// A disc at each point.
    Discs {
        radius: u32,
    },
}

#[derive(Clone, Debug)]
pub enum Item {
    Shapes { colour: Colour, paint: Paint, paths: Vec<Vec<BackendCoord>> },
    Text { colour: Colour, line: font::Line, size: f64, origin: BackendCoord, upwards: bool },
}

#[derive(Clone, Debug)]
pub struct Scene {
    /// In pixels.
    pub size: (u32, u32),
    pub items: Vec<Item>,
}

impl Scene {
    /// Adds a path, to the last item if that looks the same.
    pub fn push(&mut self, colour: Colour, paint: Paint, path: Vec<BackendCoord>) {
        match self.items.last_mut() {
            _ if path.is_empty() || colour.0[3] == 0 => {}
            Some(Item::Shapes { colour: last_colour, paint: last_paint, paths })
                if (*last_colour, *last_paint) == (colour, paint) =>
            {
                paths.push(path);
            }
            _ => self.items.push(Item::Shapes { colour, paint, paths: vec![path] }),
        }
    }

    /// Adds a rectangle of whole pixels, which is crisp and quick to fill.
    fn push_rectangle(&mut self, colour: Colour, from: BackendCoord, to: BackendCoord) {
        let snap = |a: i32, b: i32| {
            let [low, high] = [a.min(b), a.max(b)].map(|end| (end + ZOOM / 2).div_euclid(ZOOM) * ZOOM);
            // A sliver stays visible.
            if low == high && a != b { (low - ZOOM, high) } else { (low, high) }
        };
        let ((left, right), (top, bottom)) = (snap(from.0, to.0), snap(from.1, to.1));
        if left < right && top < bottom {
            self.push(colour, Paint::Fill, vec![(left, top), (right, top), (right, bottom), (left, bottom)]);
        }
    }
}

fn colour(BackendColor { alpha, rgb: (red, green, blue) }: BackendColor) -> Colour {
    Colour([red, green, blue, (alpha * 255.0).round() as u8])
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

impl DrawingBackend for &mut Scene {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (self.size.0 * ZOOM as u32, self.size.1 * ZOOM as u32)
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, color: BackendColor) -> Drawn {
        self.push_rectangle(colour(color), (x, y), (x + 1, y + 1));
        Ok(())
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_rect<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S, fill: bool) -> Drawn {
        if !fill {
            return self.draw_path([from, (to.0, from.1), to, (from.0, to.1), from], style);
        }
        self.push_rectangle(colour(style.color()), from, to);
        Ok(())
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        let path: Vec<BackendCoord> = path.into_iter().collect();
        let (colour, width) = (colour(style.color()), style.stroke_width());
        let half = width as i32 / 2;
        match path[..] {
            [(x0, y0), (x1, y1)] if x0 == x1 || y0 == y1 => {
                self.push_rectangle(
                    colour,
                    (x0.min(x1) - half, y0.min(y1) - half),
                    (x0.max(x1) + half, y0.max(y1) + half),
                );
            }
            _ => self.push(colour, Paint::Stroke { width, dashes: SOLID }, path),
        }
        Ok(())
    }

    /// Circles are always filled.
    fn draw_circle<S: BackendStyle>(&mut self, centre: BackendCoord, radius: u32, style: &S, _fill: bool) -> Drawn {
        self.push(colour(style.color()), Paint::Discs { radius }, vec![centre]);
        Ok(())
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        self.push(colour(style.color()), Paint::Fill, path.into_iter().collect());
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, (x, y): BackendCoord) -> Drawn {
        let (width, height) = self.estimate_text_size(text, style)?;
        let along = match style.anchor().h_pos {
            HPos::Left => 0,
            HPos::Center => width as i32 / 2,
            HPos::Right => width as i32,
        };
        let down = match style.anchor().v_pos {
            VPos::Top => height as i32,
            VPos::Center => height as i32 / 2,
            VPos::Bottom => 0,
        };
        let upwards = matches!(style.transform(), FontTransform::Rotate270);
        let origin = if upwards { (x + down, y + along) } else { (x - along, y + down) };
        if !text.is_empty() {
            let (colour, line, size) = (colour(style.color()), font::Line::new(text), style.size());
            self.items.push(Item::Text { colour, line, size, origin, upwards });
        }
        Ok(())
    }

    fn estimate_text_size<S: BackendTextStyle>(
        &self,
        text: &str,
        style: &S,
    ) -> Result<(u32, u32), DrawingErrorKind<Infallible>> {
        Ok((font::width(text, style.size()) as u32, (font::CAP_HEIGHT * style.size()) as u32))
    }
}
