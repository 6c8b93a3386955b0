//! Where the legend, the panels and their labels go. Every measure is in pixels from the top left.

use super::font;
use super::ticks::{self, Ticks};
use crate::figure::model::{Axis, Grid, Layer, Panel, Point};
use crate::figure::theme::{LABEL_SIZE, MARGIN, TICK_LENGTH, TICK_SIZE, WIDTH};

/// The width of a sample in the legend.
pub const KEY_WIDTH: f64 = 64.0;
const GAP: f64 = 30.0;

pub struct Layout<'a> {
    pub height: f64,
    pub tick_size: f64,
    /// Each legend entry's sample, by the middle of its left end.
    pub keys: Vec<(&'a Layer, Point)>,
    pub frames: Vec<Frame<'a>>,
    pub labels: Vec<Label>,
}

/// A panel's plotting area.
pub struct Frame<'a> {
    pub panel: &'a Panel,
    pub corner: Point,
    pub size: Point,
    /// For x and y. Their labels are empty where a neighbour shows them.
    pub ticks: [Ticks; 2],
}

pub struct Label {
    pub text: String,
    pub size: f64,
    pub centre: Point,
    pub upwards: bool,
}

impl Label {
    fn new((text, size): (String, f64), centre: Point, upwards: bool) -> Self {
        Self { text, size, centre, upwards }
    }
}

/// A panel with what it must show of its x and y axes, given its neighbours below and to the left.
struct PlacedPanel<'a> {
    panel: &'a Panel,
    row: usize,
    column: usize,
    ticks: [Ticks; 2],
    numbered: [bool; 2],
    labelled: [bool; 2],
    /// Whether its x axis may hang into an empty cell.
    above_gap: bool,
}

struct Arranger<'a> {
    grid: &'a Grid,
    cells: Vec<PlacedPanel<'a>>,
    tick_size: f64,
    label_size: f64,
}

pub fn arrange(grid: &Grid) -> Layout<'_> {
    let shrink = match grid.columns {
        0..=2 => 1.0,
        3..=4 => 0.9,
        _ => 0.75,
    };
    let (tick_size, label_size) = ((TICK_SIZE * shrink).round(), (LABEL_SIZE * shrink).round());
    let mut arranger = Arranger { grid, cells: cells(grid), tick_size, label_size };
    let (lefts, width) = arranger.columns();
    let mut layout = Layout { height: MARGIN, tick_size, keys: Vec::new(), frames: Vec::new(), labels: Vec::new() };
    place_legend(grid, lefts[0], &mut layout);
    arranger.place_rows(&lefts, width, &mut layout);
    layout
}

fn cells(grid: &Grid) -> Vec<PlacedPanel<'_>> {
    let at = |index: usize| grid.cells.get(index).and_then(Option::as_ref);
    let rows = grid.cells.len().div_ceil(grid.columns);
    let cell = |index: usize| {
        let (panel, row, column) = (at(index)?, index / grid.columns, index % grid.columns);
        let below = at(index + grid.columns).map(|other| &other.x);
        let left = if column == 0 { None } else { at(index - 1).map(|other| &other.y) };
        let axes = [(&panel.x, below), (&panel.y, left)];
        Some(PlacedPanel {
            panel,
            row,
            column,
            ticks: Default::default(),
            numbered: axes.map(|(axis, other)| other != Some(axis)),
            labelled: axes.map(|(axis, other)| !axis.label.is_empty() && other.is_none_or(|o| o.label != axis.label)),
            above_gap: below.is_none() && row + 1 < rows,
        })
    };
    (0..grid.cells.len()).filter_map(cell).collect()
}

impl PlacedPanel<'_> {
    fn set_ticks(&mut self, axis: usize, mut ticks: Ticks) {
        // An offset is part of the label, which a neighbour then cannot stand in for.
        self.labelled[axis] |= self.numbered[axis] && !ticks.suffix.is_empty();
        if !self.numbered[axis] {
            ticks.marks.iter_mut().for_each(|tick| tick.label.clear());
        }
        self.ticks[axis] = ticks;
    }
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

impl<'a> Arranger<'a> {
    fn column(&self, column: usize) -> impl Iterator<Item = &PlacedPanel<'a>> {
        self.cells.iter().filter(move |cell| cell.column == column)
    }

    /// The room that a column's y ticks and their numbers take.
    fn numbers_width(&self, column: usize) -> f64 {
        let ticks = self.column(column).flat_map(|cell| &cell.ticks[1].marks);
        2.0 * TICK_LENGTH + largest(ticks.map(|tick| font::width(&tick.label, self.tick_size)))
    }

    /// The room that a cell's x ticks and their numbers take.
    fn numbers_height(&self, cell: &PlacedPanel) -> f64 {
        if cell.numbered[0] { 2.0 * TICK_LENGTH + self.tick_size } else { TICK_LENGTH }
    }

    /// Chooses the ticks, and gives each column's left edge and the width of all.
    fn columns(&mut self) -> (Vec<f64>, f64) {
        let (size, height, count) = (self.tick_size, self.grid.panel_height, self.grid.columns);
        // The two axes of a square panel should get the same ticks.
        let x_share = if self.grid.is_square { 8.0 } else { 14.0 };
        for cell in &mut self.cells {
            cell.set_ticks(1, ticks::choose(&cell.panel.y, height, |_| (1.4 * size).max(height / 8.0)));
        }
        let label_width =
            |column| if self.column(column).any(|cell| cell.labelled[1]) { 1.6 * self.label_size } else { 0.0 };
        let mut before: Vec<f64> = (0..count).map(|column| self.numbers_width(column) + label_width(column)).collect();
        let widest = if self.grid.is_square { (1.2 * height).round() } else { WIDTH };
        let shared = |taken: f64| ((WIDTH - 2.0 * MARGIN - taken) / count as f64).floor().clamp(GAP, widest);

        // The numbers at the ends of an x axis stick out, which leaves a little less than this width.
        let width = shared(before.iter().sum::<f64>() + GAP * count as f64);
        for cell in &mut self.cells {
            let room = |label: &str| (font::width(label, size) + 1.3 * size).max(width / x_share);
            cell.set_ticks(0, ticks::choose(&cell.panel.x, width, room));
        }
        let mut after = Vec::new();
        for (column, before) in before.iter_mut().enumerate() {
            let ticks = || self.column(column).flat_map(|cell| &cell.ticks[0].marks);
            let halves = || ticks().map(|tick| (tick.at, font::width(&tick.label, size) / 2.0));
            *before = before.max(largest(halves().map(|(at, half)| half - at * width)));
            let overhang = largest(halves().map(|(at, half)| half - (1.0 - at) * width));
            after.push(if column + 1 < count {
                (overhang + 0.5 * GAP).max(0.7 * GAP)
            } else {
                overhang.max(TICK_LENGTH)
            });
        }
        let width = shared(before.iter().chain(&after).sum());
        let mut right = (WIDTH - before.iter().chain(&after).sum::<f64>() - width * count as f64) / 2.0;
        let lefts = before.iter().zip(&after).map(|(before, after)| {
            let left = (right + before).round();
            right += before + width + after;
            left
        });
        (lefts.collect(), width)
    }

    fn place_rows(&self, lefts: &[f64], width: f64, layout: &mut Layout<'a>) {
        let (height, size) = (self.grid.panel_height, self.label_size);
        for row in self.cells.chunk_by(|a, b| a.row == b.row) {
            let titled = row.iter().any(|cell| !cell.panel.title.is_empty());
            let top = (layout.height + if titled { 1.5 * size } else { self.tick_size / 2.0 }).round();
            for cell in row {
                let (panel, left) = (cell.panel, lefts[cell.column]);
                let middle = left + width / 2.0;
                let title = font::fit(&panel.title, "", size, width);
                layout.labels.push(Label::new(title, [middle, top - 0.85 * size], false));
                let note = panel.note.iter().map(|note| font::fit(note, "", self.tick_size, width - GAP));
                layout.labels.extend(note.map(|note| Label::new(note, [middle, top + 0.4 * height], false)));
                let text = |axis: &Axis, ticks: &Ticks, room| font::fit(&axis.label, &ticks.suffix, size, room);
                if cell.labelled[0] {
                    let centre = [middle, top + height + self.numbers_height(cell) + 0.8 * size];
                    layout.labels.push(Label::new(text(&panel.x, &cell.ticks[0], width), centre, false));
                }
                if cell.labelled[1] {
                    let centre = [left - self.numbers_width(cell.column) - 1.1 * size, top + height / 2.0];
                    layout.labels.push(Label::new(text(&panel.y, &cell.ticks[1], height + GAP), centre, true));
                }
                layout.frames.push(Frame {
                    panel,
                    corner: [left, top],
                    size: [width, height],
                    ticks: cell.ticks.clone(),
                });
            }
            let below =
                |cell: &PlacedPanel| self.numbers_height(cell) + if cell.labelled[0] { 1.4 * size } else { 0.0 };
            layout.height = top + height + largest(row.iter().filter(|cell| !cell.above_gap).map(below)) + MARGIN;
        }
        // Even, so that the SVG's half size is whole.
        layout.height = 2.0 * (layout.height / 2.0).ceil();
    }
}

/// Lines of entries above the panels, where they can cover no data.
fn place_legend<'a>(grid: &'a Grid, left: f64, layout: &mut Layout<'a>) {
    const SIZE: f64 = TICK_SIZE + 2.0;
    const LINE: f64 = 1.5 * SIZE;
    const TEXT_INDENT: f64 = KEY_WIDTH + 14.0;
    let mut entries: Vec<(&Layer, (String, f64))> = Vec::new();
    for layer in grid.panels().flat_map(|panel| &panel.layers) {
        if !layer.name.is_empty() && entries.iter().all(|(known, _)| known.name != layer.name) {
            entries.push((layer, font::fit(&layer.name, "", SIZE, WIDTH - 2.0 * MARGIN - TEXT_INDENT)));
        }
    }
    let text_widths: Vec<f64> = entries.iter().map(|(_, (text, size))| font::width(text, *size)).collect();
    let column_widths = |columns: usize| -> Vec<f64> {
        let widest = |column| largest(text_widths.iter().copied().skip(column).step_by(columns));
        (0..columns).map(|column| (TEXT_INDENT + widest(column) + 1.5 * GAP).round()).collect()
    };
    let spare = |widths: &[f64]| WIDTH - MARGIN + 1.5 * GAP - widths.iter().sum::<f64>();
    let mut choices = (1..=entries.len()).map(|lines| column_widths(entries.len().div_ceil(lines)));
    let widths = choices.find(|widths| spare(widths) >= MARGIN).unwrap_or_else(|| column_widths(1));
    let left = left.min(spare(&widths));
    for (index, ((layer, text), width)) in entries.into_iter().zip(&text_widths).enumerate() {
        let column = index % widths.len();
        if column == 0 {
            layout.height += LINE;
        }
        let (x, y) = (left + widths[..column].iter().sum::<f64>(), (layout.height - 0.6 * LINE).round());
        layout.keys.push((layer, [x, y]));
        layout.labels.push(Label::new(text, [x + TEXT_INDENT + width / 2.0, y], false));
    }
    if !layout.keys.is_empty() {
        layout.height += 0.5 * MARGIN;
    }
}
