//! Each kind of mark, drawn with plotters' elements in a panel or as a sample in the legend.

use std::convert::Infallible;

use plotters::element::{Drawable, PointCollection};
use plotters::prelude::{
    Circle, Color, CoordTranslate, Cross, DrawingArea, DrawingAreaErrorKind, PathElement, Polygon, RGBAColor, Rectangle,
};
use plotters_backend::{BackendCoord, DrawingErrorKind};

use super::geometry::{clip, silhouette, simplify};
use super::scene::{Paint, Scene, zoomed};
use crate::figure::data::extent;
use crate::figure::model::{Axis, Mark, Point, Scale, Symbol};
use crate::figure::theme::{Colour, PAPER, Pen};

/// The outcome of drawing on a scene.
pub type Drawn = Result<(), DrawingAreaErrorKind<Infallible>>;

/// How far a drawn line may stray from its data, in pixels.
const TOLERANCE: f64 = 0.1;

pub fn rgba(Colour([red, green, blue, opacity]): Colour) -> RGBAColor {
    RGBAColor(red, green, blue, f64::from(opacity) / 255.0)
}

/// A box whose coordinates are pixels from its bottom left, with the axes that place data in it.
pub struct Canvas<'a, 's, C: CoordTranslate<From = (f64, f64)>> {
    pub area: &'a DrawingArea<&'s mut Scene, C>,
    pub axes: [&'a Axis; 2],
    pub size: Point,
    /// 1 for full detail; larger values drop detail to save space.
    pub coarseness: usize,
}

impl<C: CoordTranslate<From = (f64, f64)>> Canvas<'_, '_, C> {
    pub fn draw(&self, mark: &Mark) -> Drawn {
        let [width, height] = self.size;
        match mark {
            Mark::Line(points, pen) => self.line(&self.place_all(points), *pen),
            Mark::Trace(points, colour) => self.trace(&self.place_all(points), *colour),
            Mark::Bars(bars, colour) => self.bars(bars, *colour),
            Mark::Band(band, colour) => self.band(band, *colour),
            Mark::Dots(points, symbol, colour) => self.dots(&self.place_all(points), *symbol, *colour),
            Mark::Level(y, pen) => self.line(&[0.0, width].map(|x| [x, self.place(1, *y)]), *pen),
            Mark::Upright(x, pen) => self.line(&[0.0, height].map(|y| [self.place(0, *x), y]), *pen),
            Mark::Shade([from, to], colour) => {
                self.rectangle([self.place(0, *from), 0.0], [self.place(0, *to), height], *colour)
            }
        }
    }

    /// Far enough out, a point's direction is all that matters, and arithmetic on it stays finite.
    fn place(&self, axis: usize, value: f64) -> f64 {
        self.axes[axis].fraction(value).clamp(-1e6, 1e6) * self.size[axis]
    }

    fn place_all(&self, points: &[Point]) -> Vec<Point> {
        points.iter().map(|&[x, y]| [self.place(0, x), self.place(1, y)]).collect()
    }

    fn nearest_inside(&self, [x, y]: Point) -> Point {
        [x.clamp(0.0, self.size[0]), y.clamp(0.0, self.size[1])]
    }

    fn simplified(&self, points: &[Point]) -> Vec<(f64, f64)> {
        simplify(points, TOLERANCE * self.coarseness as f64).into_iter().map(Into::into).collect()
    }

    fn line(&self, points: &[Point], pen: Pen) -> Drawn {
        clip(points, self.size).iter().try_for_each(|stretch| {
            let points = self.simplified(stretch);
            if pen.dashes.is_empty() {
                self.area.draw(&PathElement::new(points, rgba(pen.colour).stroke_width(zoomed(pen.width) as u32)))
            } else {
                self.area.draw(&Dashed { points, pen })
            }
        })
    }

    fn trace(&self, points: &[Point], colour: Colour) -> Drawn {
        let column = self.coarseness as f64;
        let length = points.last().zip(points.first()).map_or(0.0, |(last, first)| last[0] - first[0]);
        if (points.len() as f64) < length / column {
            let width = if points.len() as f64 * 4.0 < length { 3.0 } else { 2.0 };
            return self.line(points, Pen { width, ..Pen::thin(colour) });
        }
        clip(points, self.size).iter().try_for_each(|stretch| {
            let outline: Vec<(f64, f64)> = silhouette(stretch, column).into_iter().map(Into::into).collect();
            self.area.draw(&Polygon::new(outline, rgba(colour)))
        })
    }

    /// Bars too narrow to tell apart are drawn as one, which covers them all.
    fn bars(&self, bars: &[[f64; 3]], colour: Colour) -> Drawn {
        let together = (bars.len() * self.coarseness / self.size[0] as usize).max(1);
        bars.chunks(together).try_for_each(|group| {
            let [left, right] = [group[0][0], group[group.len() - 1][1]].map(|x| self.place(0, x));
            let [low, high] = extent(group.iter().map(|bar| bar[2]).chain([0.0])).map(|y| self.place(1, y));
            let gap = if right - left >= 8.0 { 1.0 } else { 0.0 };
            self.rectangle([left + gap, low], [right - gap, high], colour)
        })
    }

    fn rectangle(&self, from: Point, to: Point, colour: Colour) -> Drawn {
        if from.iter().chain(&to).any(|value| value.is_nan()) {
            return Ok(());
        }
        let [from, to] = [from, to].map(|corner| self.nearest_inside(corner));
        self.area.draw(&Rectangle::new([from.into(), to.into()], rgba(colour).filled()))
    }

    fn band(&self, band: &[[f64; 3]], colour: Colour) -> Drawn {
        let edge = |side: usize| band.iter().map(move |entry| [entry[0], entry[side]]);
        let outline: Vec<Point> = edge(2).chain(edge(1).rev()).filter(|[x, y]| !x.is_nan() && !y.is_nan()).collect();
        let outline: Vec<Point> =
            self.place_all(&outline).into_iter().map(|point| self.nearest_inside(point)).collect();
        self.area.draw(&Polygon::new(self.simplified(&outline), rgba(colour)))
    }

    fn dots(&self, points: &[Point], symbol: Symbol, colour: Colour) -> Drawn {
        let inside = |point: &&Point| (0..2).all(|axis| (-0.5..=self.size[axis] + 0.5).contains(&point[axis]));
        let stride = if symbol == Symbol::Speck { self.coarseness } else { 1 };
        let style = rgba(colour).filled();
        // Symbols shrink in a small panel, but by less than it does.
        let scale = if self.axes[0].scale == Scale::Bare { 1.0 } else { (self.size[0] / 900.0).sqrt().clamp(0.6, 1.0) };
        let sized = |pixels: f64| zoomed(scale * pixels);
        let diamond = |[x, y]: Point, r: f64| vec![(x - r, y), (x, y + r), (x + r, y), (x, y - r)];
        points.iter().filter(inside).step_by(stride).try_for_each(|&point| {
            let centre: (f64, f64) = point.into();
            match symbol {
                Symbol::Speck => self.area.draw(&Circle::new(centre, sized(4.0), style)),
                Symbol::Dot => self.area.draw(&Circle::new(centre, sized(6.0), style)),
                Symbol::Disc => self.area.draw(&Circle::new(centre, zoomed(10.0), style)),
                Symbol::Cross => self.area.draw(&Cross::new(centre, sized(7.0), style.stroke_width(sized(3.0) as u32))),
                Symbol::Diamond => {
                    self.area.draw(&Polygon::new(diamond(point, scale * 21.0), rgba(PAPER)))?;
                    self.area.draw(&Polygon::new(diamond(point, scale * 17.0), style))
                }
            }
        })
    }
}

/// A mark that looks like `mark` and fills the unit square, for the legend.
pub fn sample(mark: &Mark) -> Mark {
    match *mark {
        Mark::Line(_, pen) | Mark::Level(_, pen) => Mark::Level(0.5, pen),
        Mark::Upright(_, pen) => Mark::Upright(0.5, pen),
        Mark::Trace(_, colour) => Mark::Level(0.5, Pen { colour, ..Pen::DRAWS }),
        Mark::Bars(_, colour) | Mark::Band(_, colour) | Mark::Shade(_, colour) => {
            Mark::Bars(vec![[0.2, 1.0, 0.85]], colour)
        }
        Mark::Dots(_, Symbol::Speck, colour) => Mark::Dots(vec![[0.7, 0.5]], Symbol::Dot, colour),
        Mark::Dots(_, symbol, colour) => Mark::Dots(vec![[0.7, 0.5]], symbol, colour),
    }
}

/// A dashed line that stays one path. plotters' own is a path for every dash.
struct Dashed {
    points: Vec<(f64, f64)>,
    pen: Pen,
}

impl<'a> PointCollection<'a, (f64, f64)> for &'a Dashed {
    type Point = &'a (f64, f64);
    type IntoIter = &'a [(f64, f64)];

    fn point_iter(self) -> Self::IntoIter {
        &self.points
    }
}

impl Drawable<&mut Scene> for Dashed {
    fn draw<I: Iterator<Item = BackendCoord>>(
        &self,
        points: I,
        scene: &mut &mut Scene,
        _: (u32, u32),
    ) -> Result<(), DrawingErrorKind<Infallible>> {
        let Pen { colour, width, dashes } = self.pen;
        scene.push(colour, Paint::Stroke { width: zoomed(width) as u32, dashes }, points.collect());
        Ok(())
    }
}
