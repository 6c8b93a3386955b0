//! Draws a grid of panels once, with plotters, and writes the drawing as PNG and SVG.

mod font;
mod geometry;
mod layout;
mod marks;
mod png;
mod raster;
mod scene;
mod svg;
mod ticks;

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::{CoordTranslate, Shift};
use plotters::prelude::{
    ChartBuilder, Color, DrawingArea, FontTransform, IntoDrawingArea, IntoFont, LabelAreaPosition, Ranged, TextStyle,
};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters_backend::BackendCoord;

use self::layout::{Frame, KEY_WIDTH, Layout};
use self::marks::{Canvas, Drawn, rgba};
use self::scene::{Scene, zoomed};
use self::ticks::Ticks;
use super::model::{Axis, Grid, Point, Scale};
use super::theme::{AXIS, Colour, GRID, INK, TICK_LENGTH, WIDTH};

type Root<'s> = DrawingArea<&'s mut Scene, Shift>;

/// In bytes.
const LARGEST_SVG: usize = 200_000;

/// One drawing in both formats.
#[derive(Clone, Debug)]
pub struct Images {
    pub png: Vec<u8>,
    pub svg: Vec<u8>,
}

pub fn images(grid: &Grid) -> Images {
    let (scene, svg) = scene_and_svg(grid);
    let pixmap = raster::paint(&scene).expect("a figure has an area");
    Images { png: png::encode(&pixmap).expect("memory takes any image"), svg }
}

pub fn svg_image(grid: &Grid) -> Vec<u8> {
    scene_and_svg(grid).1
}

/// The finest drawing whose SVG is small enough.
fn scene_and_svg(grid: &Grid) -> (Scene, Vec<u8>) {
    const COARSEST: usize = 64;
    let layout = layout::arrange(grid);
    let mut coarseness = 1;
    loop {
        let mut scene = Scene { size: (WIDTH as u32, layout.height as u32), items: Vec::new() };
        draw(&(&mut scene).into_drawing_area(), &layout, coarseness).expect("a scene takes any drawing");
        let svg = svg::encode(&scene);
        if svg.len() <= LARGEST_SVG || coarseness >= COARSEST {
            return (scene, svg);
        }
        coarseness = (coarseness * svg.len()).div_ceil(LARGEST_SVG);
    }
}

fn draw(root: &Root, layout: &Layout, coarseness: usize) -> Drawn {
    for frame in &layout.frames {
        draw_panel(root, frame, layout.tick_size, coarseness)?;
    }
    let unit = Axis::new("", Scale::Bare, [0.0, 1.0]);
    for &(layer, [x, y]) in &layout.keys {
        let size = [KEY_WIDTH, 30.0];
        let area = root.apply_coord_spec(Upwards([x, y + size[1] / 2.0]));
        Canvas { area: &area, axes: [&unit; 2], size, coarseness }.draw(&marks::sample(&layer.mark))?;
    }
    for label in &layout.labels {
        let turn = if label.upwards { FontTransform::Rotate270 } else { FontTransform::None };
        let style = text_style(label.size, INK).pos(Pos::new(HPos::Center, VPos::Center)).transform(turn);
        root.draw_text(&label.text, &style, label.centre.map(zoomed).into())?;
    }
    Ok(())
}

fn draw_panel(root: &Root, frame: &Frame, tick_size: f64, coarseness: usize) -> Drawn {
    let Frame { panel, corner: [left, top], size, ticks } = frame;
    let [x, y] = [0, 1].map(|axis| TickedAxis { ticks: &ticks[axis], length: size[axis] });
    let (full_width, full_height) = root.dim_in_pixel();
    let mut chart = ChartBuilder::on(root)
        .margin_top(zoomed(*top))
        .margin_right(full_width as i32 - zoomed(left + size[0]))
        .set_label_area_size(LabelAreaPosition::Left, zoomed(*left))
        .set_label_area_size(LabelAreaPosition::Bottom, full_height as i32 - zoomed(top + size[1]))
        .build_cartesian_2d(x, y)?;
    let rule = |colour| rgba(colour).stroke_width(zoomed(2.0) as u32);
    chart.configure_mesh().disable_axes().bold_line_style(rule(GRID)).draw()?;

    // Not the chart's own area, which would squash a marker that lies on its edge.
    let area = root.apply_coord_spec(Upwards([*left, top + size[1]]));
    let canvas = Canvas { area: &area, axes: [&panel.x, &panel.y], size: *size, coarseness };
    panel.layers.iter().try_for_each(|layer| canvas.draw(&layer.mark))?;

    chart
        .configure_mesh()
        .disable_mesh()
        .axis_style(rule(AXIS))
        .set_all_tick_mark_size(zoomed(TICK_LENGTH))
        .label_style(text_style(tick_size, AXIS))
        .x_label_formatter(&|&at| x.label(at))
        .y_label_formatter(&|&at| y.label(at))
        .draw()
}

fn text_style(size: f64, colour: Colour) -> TextStyle<'static> {
    ("sans-serif", zoomed(size)).into_font().color(&rgba(colour))
}

/// Pixels to the right of and above a point of the image.
struct Upwards(Point);

impl CoordTranslate for Upwards {
    type From = (f64, f64);

    fn translate(&self, (x, y): &(f64, f64)) -> BackendCoord {
        (zoomed(self.0[0] + x), zoomed(self.0[1] - y))
    }
}

/// An axis from 0 to 1 that gives plotters our ticks.
#[derive(Clone, Copy)]
struct TickedAxis<'a> {
    ticks: &'a Ticks,
    length: f64,
}

impl TickedAxis<'_> {
    fn label(&self, at: f64) -> String {
        self.ticks.marks.iter().find(|tick| tick.at == at).map(|tick| tick.label.clone()).unwrap_or_default()
    }
}

impl Ranged for TickedAxis<'_> {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, at: &f64, (from, to): (i32, i32)) -> i32 {
        (from + (to - from).signum() * zoomed(at * self.length)).clamp(from.min(to), from.max(to))
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            Vec::new()
        } else {
            self.ticks.marks.iter().map(|tick| tick.at).collect()
        }
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}
