//! Variables against each other: scatter plots of every pair.

use std::cmp::Ordering;

use super::alt_text;
use super::axes::value_range;
use super::contours::contours;
use super::distribution::{histogram_panel, not_finite};
use super::selection::{MOST_PANELS, Selection};
use super::subject::Subject;
use crate::diagnostics::correlations;
use crate::error::{Error, Result};
use crate::figure::Figure;
use crate::figure::data::total;
use crate::figure::model::{Axis, Grid, Mark, Panel, Point, Scale, Symbol};
use crate::figure::theme::{DRAWS, INK};
use crate::numerals::{count, to_place};

const MOST_VARIABLES: usize = 5;
/// In a panel, and in a figure.
const MOST_POINTS: [usize; 2] = [2_500, 8_000];

pub fn pairs(selection: &Selection) -> Result<Figure> {
    let of_model = selection.of_the_model();
    let selection = if of_model.variables.len() > 1 { &of_model } else { selection };
    let selection = match selection.variables[..] {
        [only] => {
            let error = Error::new(format!("a figure of kind `pairs` needs two variables, and has only `{only}`"));
            return Err(error.hint("a figure of kind `histogram` shows one"));
        }
        [_, _] => selection.at_most(MOST_PANELS, 2),
        _ => selection.at_most(1, MOST_VARIABLES),
    };
    let subjects = selection.subjects()?;
    let size = selection.variables.len();
    let pairs: Vec<[&Subject; 2]> = (subjects.chunks(size))
        .flat_map(|run| (1..size).flat_map(move |row| (0..row).map(move |column| [&run[column], &run[row]])))
        .collect();
    let most = MOST_POINTS[0].min(MOST_POINTS[1] / pairs.len());

    let (grid, opening) = if selection.runs.len() > 1 {
        let panel = |pair: &[&Subject; 2]| {
            let ranges = pair.map(|subject| subject.with_room(value_range(subject, &subjects)));
            Panel { title: selection.panel_title(pair[0].analysis), ..scatter(*pair, ranges, most) }
        };
        (Grid::wrap(pairs.iter().map(panel).collect()), format!("Scatter plots of {}", selection.draws_of()))
    } else {
        (matrix(&subjects, most), format!("Pairs plot of {}, with histograms on the diagonal", selection.draws_of()))
    };
    let mut caption = format!("{opening}.");
    if subjects.iter().any(|subject| total(&subject.draws()) > most) {
        caption += &format!(" A scatter plot shows at most {} evenly spaced draws.", count(most));
    }
    if subjects.iter().any(|subject| subject.integer) {
        caption += " Whole numbers are jittered.";
    }
    caption += &format!("{}{}", not_finite(&subjects), selection.omissions());
    let findings = pairs.iter().map(|&[a, b]| {
        let names = format!("{} and {}", a.label, b.label);
        let finding = match &correlations(&[a.draws(), b.draws()])[0][1] {
            Ok(correlation) => format!("the correlation of {names} is {}", to_place(*correlation, -2)),
            Err(reason) => format!("there is no correlation of {names}: {reason}"),
        };
        (if selection.runs.len() > 1 { a.run_title.clone() } else { String::new() }, finding)
    });
    Ok(Figure::new(grid.squared(), caption, alt_text(&opening, findings)))
}

/// A lower triangle of scatter plots under a diagonal of histograms.
fn matrix(subjects: &[Subject], most: usize) -> Grid {
    let histograms: Vec<Panel> = subjects.iter().map(|subject| histogram_panel(subject, subjects)).collect();
    let size = subjects.len();
    let cell = |index: usize| {
        let (row, column) = (index / size, index % size);
        let own = &histograms[row];
        match column.cmp(&row) {
            Ordering::Less => Some(scatter(
                [&subjects[column], &subjects[row]],
                [column, row].map(|at| histograms[at].x.range()),
                most,
            )),
            Ordering::Equal => Some(Panel { y: Axis::new("", Scale::Bare, own.y.range()), ..own.clone() }),
            Ordering::Greater => None,
        }
    };
    Grid { cells: (0..size * size).map(cell).collect(), ..Grid::table(Vec::new(), size) }
}

fn scatter(pair: [&Subject; 2], ranges: [[f64; 2]; 2], most: usize) -> Panel {
    // Multiples of these fill a square evenly, and are the same on every build.
    const JITTER: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    let draws = pair.map(Subject::draws);
    let (all, length) = (total(&draws[0]), draws[0][0].len());
    let point = |index: usize| -> Point {
        let at = index * all / most.min(all);
        let jitter =
            |axis: usize| if pair[axis].integer { 0.6 * ((index as f64 * JITTER[axis]).fract() - 0.5) } else { 0.0 };
        [0, 1].map(|axis| draws[axis][at / length][at % length] + jitter(axis))
    };
    let opacity = if all > 300 { 35 } else { 80 };
    let points = Mark::Dots((0..most.min(all)).map(point).collect(), Symbol::Speck, DRAWS.with_opacity(opacity));
    let layers = [points.unnamed()].into_iter().chain(contours(pair, ranges, INK)).collect();
    Panel::new(pair[0].axis(ranges[0]), pair[1].axis(ranges[1]), layers)
}
