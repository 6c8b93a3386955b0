//! What a figure shows, in the units of its data: panels of layers between two axes.

use super::theme::{Colour, Pen};

/// An x and a y. A point that is not finite breaks a line.
pub type Point = [f64; 2];

/// Separates two stretches of one line.
pub const BREAK: Point = [f64::NAN; 2];

/// Panels in rows, under one legend made from their layers' names.
#[derive(Clone, Debug)]
pub struct Grid {
    /// Row by row; `None` leaves a cell empty.
    pub cells: Vec<Option<Panel>>,
    pub columns: usize,
    /// Of each panel's plotting area, in pixels.
    pub panel_height: f64,
    /// Whether a panel is kept from being much wider than it is high.
    pub is_square: bool,
}

impl Grid {
    /// Small multiples, in as many columns as suit their number.
    pub fn wrap(panels: Vec<Panel>) -> Self {
        let columns = match panels.len() {
            0..=1 => 1,
            2 | 4 => 2,
            3 | 5..=6 | 9 => 3,
            _ => 4,
        };
        Self::table(panels, columns)
    }

    pub fn table(panels: Vec<Panel>, columns: usize) -> Self {
        let panel_height = match (panels.len().div_ceil(columns), columns) {
            (1, 1) => 660.0,
            (1, 2) => 500.0,
            (1, _) | (2, ..=2) => 380.0,
            (2, _) | (3, ..=3) => 320.0,
            (..=4, _) => 250.0,
            (rows, _) => (1100 / rows).max(110) as f64,
        };
        Self { cells: panels.into_iter().map(Some).collect(), columns, panel_height, is_square: false }
    }

    /// Wide, low panels, for series against the step.
    pub fn stack(panels: Vec<Panel>) -> Self {
        let (columns, panel_height) = match panels.len() {
            0..=1 => (1, 440.0),
            2 => (1, 300.0),
            3..=4 => (1, 220.0),
            5..=12 => (2, 190.0),
            _ => return Self::wrap(panels),
        };
        Self { panel_height, ..Self::table(panels, columns) }
    }

    /// With panels about as high as they are wide, for two axes of like meaning.
    pub fn squared(self) -> Self {
        let rows = self.cells.len().div_ceil(self.columns);
        let panel_height = (1280 / self.columns).min(1500 / rows).clamp(110, 820) as f64;
        Self { panel_height, is_square: true, ..self }
    }

    pub fn panels(&self) -> impl Iterator<Item = &Panel> {
        self.cells.iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub struct Panel {
    /// Empty for none.
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    /// Written across the middle, to say why there is nothing to see.
    pub note: Option<String>,
}

impl Panel {
    pub fn new(x: Axis, y: Axis, layers: Vec<Layer>) -> Self {
        Self { title: String::new(), x, y, layers, note: None }
    }

    pub fn noted(self, note: Option<impl Into<String>>) -> Self {
        Self { note: note.map(Into::into), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Linear,
    /// Linear, with ticks at whole numbers only.
    Integer,
    Log,
    /// Linear, with no ticks.
    Bare,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
    range: [f64; 2],
}

/// Beyond this, differences of coordinates could overflow.
const LARGEST: f64 = 1e300;

/// The nearest range that an axis can show: finite, and many representable numbers wide.
pub fn drawable([low, high]: [f64; 2]) -> [f64; 2] {
    if low.is_nan() || high.is_nan() || low > high {
        return [0.0, 1.0];
    }
    let [low, high] = [low, high].map(|end| end.clamp(-LARGEST, LARGEST));
    let size = low.abs().max(high.abs());
    let least = (size * 1e-14).max(1.0 / LARGEST);
    if low == high {
        let half = if size == 0.0 { 1.0 } else { (0.1 * size).max(least) };
        [low - half, high + half]
    } else if high - low < least {
        [low - least, high + least]
    } else {
        [low, high]
    }
}

impl Axis {
    /// An axis over `range`, which is repaired if it is empty or not finite.
    pub fn new(label: impl Into<String>, scale: Scale, range: [f64; 2]) -> Self {
        let [low, high] = drawable(range);
        let range = match scale {
            Scale::Log if high < 1.0 / LARGEST => [0.1, 10.0],
            Scale::Log if low <= 0.0 => [high / 1000.0, high],
            _ => [low, high],
        };
        Self { label: label.into(), scale, range }
    }

    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// Where a value lies: 0 at the low end and 1 at the high end.
    pub fn fraction(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        if self.scale == Scale::Log {
            let log = |x: f64| crate::math::ln(if x < 0.0 { 0.0 } else { x });
            (log(value) - log(low)) / (log(high) - log(low))
        } else {
            (value - low) / (high - low)
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    /// Its entry in the legend; empty for none.
    pub name: String,
    pub mark: Mark,
}

#[derive(Clone, Debug)]
pub enum Mark {
    Line(Vec<Point>, Pen),
    /// A line from left to right that may have far more points than the panel has pixels.
    Trace(Vec<Point>, Colour),
    /// Each bar is its left edge, right edge and height from zero.
    Bars(Vec<[f64; 3]>, Colour),
    /// Each entry is an x, with the band's lower and upper edge there.
    Band(Vec<[f64; 3]>, Colour),
    Dots(Vec<Point>, Symbol, Colour),
    /// A line across the panel at this y.
    Level(f64, Pen),
    /// A line up the panel at this x.
    Upright(f64, Pen),
    /// The panel's whole height between two values of x.
    Shade([f64; 2], Colour),
}

impl Mark {
    pub fn named(self, name: impl Into<String>) -> Layer {
        Layer { name: name.into(), mark: self }
    }

    pub fn unnamed(self) -> Layer {
        self.named("")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// One of thousands.
    Speck,
    /// One of a hundred.
    Dot,
    /// One of a few.
    Disc,
    Cross,
    Diamond,
}
