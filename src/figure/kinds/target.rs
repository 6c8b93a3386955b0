//! The target by itself, and the curves of exact laws that other kinds draw too.

use super::axes::{framed, from_zero, value_range};
use super::contours::contours;
use super::selection::Selection;
use super::subject::Subject;
use super::{alt_text, listed};
use crate::error::{Error, Result};
use crate::exact::Marginal;
use crate::figure::Figure;
use crate::figure::data::{Bins, curve, extent, order_statistic, padded, spaced};
use crate::figure::model::{Grid, Mark, Panel, Point, Symbol};
use crate::figure::theme::{DRAWS_AREA, INK, Pen};
use crate::math::exp;
use crate::numerals::{magnitude, number_within, rounded};

const CURVE_POINTS: usize = 600;
/// More whole numbers than this are drawn as a curve.
const MOST_DOTS: usize = 100;

/// A law's density across `range`; for whole numbers, their probabilities.
pub fn density_curve(law: &Marginal, subject: &Subject, range: [f64; 2]) -> Vec<Point> {
    let quantiles = spaced([0.001, 0.999], 60).map(|p| law.quantile(p));
    let ends = subject.support.into_iter().flat_map(|end| [-1e-6, 1e-6].map(|side| end + side * (range[1] - range[0])));
    sampled(|x| law.pdf(x), subject, range, &quantiles.chain(ends).collect::<Vec<_>>())
}

fn sampled(mut function: impl FnMut(f64) -> f64, subject: &Subject, range: [f64; 2], extra: &[f64]) -> Vec<Point> {
    if subject.integer {
        let bins = Bins::whole(range, CURVE_POINTS);
        (0..bins.count).map(|bin| bins.edge(bin) + 0.5).map(|k| [k, function(k)]).collect()
    } else {
        // The value at an end of the support is a matter of convention, and would draw a false drop.
        let mut points = curve(function, range, CURVE_POINTS, extra);
        points.retain(|[x, _]| !subject.support.contains(x));
        points
    }
}

/// A curve as a line, or as a symbol at each of a few whole numbers.
pub fn law_mark(curve: Vec<Point>, subject: &Subject, pen: Pen, symbol: Symbol) -> Mark {
    match curve.len() {
        count if !subject.integer || count > MOST_DOTS => Mark::Line(curve, pen),
        31.. if symbol == Symbol::Disc => Mark::Dots(curve, Symbol::Dot, pen.colour),
        _ => Mark::Dots(curve, symbol, pen.colour),
    }
}

pub fn target(selection: &Selection) -> Result<Figure> {
    let selection = &selection.of_the_model().distinct(|run| &run.run.model.target.key).for_lines();
    let subjects = selection.subjects()?;
    if let Some(figure) = contour_figure(selection, &subjects) {
        return Ok(figure);
    }
    let (mut panels, mut findings) = (Vec::new(), Vec::new());
    for first in &subjects[..selection.variables.len()] {
        let kin: Vec<&Subject> = subjects.iter().filter(|subject| subject.is_kin(first)).collect();
        let exact = kin.iter().map(|subject| subject.target()).collect::<Option<Vec<&Marginal>>>();
        let range = match &exact {
            _ if first.settings.range.is_some() => value_range(first, &subjects),
            Some(_) => framed(extent(kin.iter().filter_map(|subject| subject.target_bulk()).flatten()), first),
            // A slice should not end where the draws happen to.
            None => framed(padded(value_range(first, &subjects), 0.3), first),
        };
        let (mut layers, mut top) = (Vec::new(), 0.0_f64);
        for (position, subject) in kin.iter().enumerate() {
            let curve = match &exact {
                Some(laws) => density_curve(laws[position], subject, range),
                None => slice(subject, range)?,
            };
            top = top.max(subject.peak(&curve));
            findings.push((selection.title(subject), describe_peaks(&curve, subject, range)));
            if kin.len() > 1 {
                layers.push(Mark::Line(curve, Pen::series(position)).named(&subject.run_title));
            } else if subject.integer && curve.len() <= MOST_DOTS {
                let bars = curve.iter().map(|&[k, p]| [k - 0.35, k + 0.35, p]);
                layers.push(Mark::Bars(bars.collect(), DRAWS_AREA).unnamed());
                layers.push(law_mark(curve, subject, Pen::TARGET, Symbol::Disc).unnamed());
            } else {
                let area = curve.iter().map(|&[x, y]| [x, 0.0, y]).collect();
                layers.push(Mark::Band(area, DRAWS_AREA.with_opacity(55)).unnamed());
                layers.push(Mark::Line(curve, Pen::TARGET).unnamed());
            }
        }
        let y = from_zero(if exact.is_some() { first.density_name() } else { "relative density" }, top);
        panels.push(Panel::new(first.axis(first.with_room(range)), y, layers));
    }
    let names = selection.variable_list();
    let opening = match (subjects.iter().all(|subject| subject.target().is_some()), subjects[0].run.model.dimension()) {
        (true, 1) if subjects[0].integer => format!("The target's probabilities for {names}"),
        (true, 1) => format!("The target density of {names}"),
        (true, _) => format!("The target's marginal distribution of {names}"),
        (false, 1) => format!("The target density of {names}, relative to the highest point shown"),
        (false, _) => {
            format!("The target density along {names}, with the other variables at the medians of their draws")
        }
    };
    let (caption, alt) = (format!("{opening}.{}", selection.omissions()), alt_text(&opening, findings));
    Ok(Figure::new(Grid::wrap(panels), caption, alt))
}

fn contour_figure(selection: &Selection, subjects: &[Subject]) -> Option<Figure> {
    if selection.variables.len() != 2 {
        return None;
    }
    let panels = subjects.as_chunks::<2>().0.iter().map(|[a, b]| {
        let ranges = [a, b].map(|subject| value_range(subject, subjects));
        let layers = vec![contours([a, b], ranges, INK)?];
        Some(Panel {
            title: selection.panel_title(a.analysis),
            ..Panel::new(a.axis(ranges[0]), b.axis(ranges[1]), layers)
        })
    });
    let grid = Grid::wrap(panels.collect::<Option<_>>()?).squared();
    let opening = format!("The joint density of {}, as contours", selection.variable_list());
    let findings = subjects.iter().map(|subject| {
        let finding = match subject.target_with_values() {
            Some(law) => format!("the target has {}", subject.middle(&|p| law.quantile(p))),
            None => {
                let [low, high] = value_range(subject, subjects);
                format!("the axis runs from {} to {}", number_within(low, high - low), number_within(high, high - low))
            }
        };
        (selection.title(subject), finding)
    });
    Some(Figure::new(grid, format!("{opening}.{}", selection.omissions()), alt_text(&opening, findings)))
}

/// Where no exact law is known: the formula itself along one variable, scaled to a peak of 1.
fn slice(subject: &Subject, range: [f64; 2]) -> Result<Vec<Point>> {
    let mut point: Vec<f64> =
        subject.analysis.variables().iter().map(|variable| order_statistic(&variable.summary.sorted, 0.5)).collect();
    if subject.position >= point.len() {
        let error = Error::new(format!("the target has no formula for the density of `{}`", subject.quantity.name));
        return Err(error.hint("a figure of kind `histogram` shows its draws"));
    }
    let mut position = subject.run.model.position();
    let log_density = |x| {
        point[subject.position] = x;
        subject.run.model.target.log_density_at(&mut position, &point)
    };
    let logs = sampled(log_density, subject, range, &[order_statistic(&subject.sorted, 0.5)]);
    let highest = extent(logs.iter().map(|point| point[1]))[1];
    Ok(logs.into_iter().map(|[x, log]| [x, exp(log - highest)]).collect())
}

fn describe_peaks(curve: &[Point], subject: &Subject, range: [f64; 2]) -> String {
    // The curve's points place a peak no more finely than this.
    let place = magnitude(0.02 * (range[1] - range[0]));
    let show = |x: f64| {
        subject.show(if x == 0.0 || magnitude(x) < place {
            0.0
        } else {
            rounded(x, (magnitude(x) - place + 1).min(17))
        })
    };
    let top = subject.peak(curve);
    // A peak counts once the curve has fallen clearly below it, so that rounding makes none.
    let (mut peaks, mut summit, mut valley) = (Vec::new(), None::<Point>, 0.0_f64);
    for &[x, y] in curve.iter().chain(&[[f64::NAN, 0.0]]) {
        match summit {
            Some([place, height]) if y < height - 0.02 * top => {
                peaks.push(show(place));
                (summit, valley) = (None, y);
            }
            Some([_, height]) if y > height => summit = Some([x, y]),
            None if y > valley + 0.02 * top => summit = Some([x, y]),
            Some(_) => {}
            None => valley = valley.min(y),
        }
    }
    let level = curve.iter().filter(|point| point[1] > 0.0).all(|point| point[1] > 0.98 * top);
    let zeros =
        Vec::from_iter(curve.chunk_by(|a, b| (a[1] > 0.0) == (b[1] > 0.0)).filter(|points| points[0][1] == 0.0));
    let shape = match peaks.len() {
        _ if zeros.first().is_some_and(|zero| zero.len() == curve.len()) => "it is 0".into(),
        count if (count == 0 || level) && !zeros.is_empty() => {
            let stretches = zeros.iter().map(|zero| match [zero[0][0], zero[zero.len() - 1][0]].map(show) {
                [from, to] if from == to => format!("at {from}"),
                [from, to] => format!("from {from} to {to}"),
            });
            format!("it is 0 {}, and level elsewhere", listed(stretches))
        }
        count if count == 0 || level => "it is level".into(),
        // Where it is, is one of the target's values.
        1 if !subject.shows_answers => "it has one clear peak".into(),
        count if !subject.shows_answers => format!("it has {count} clear peaks"),
        1 => format!("it is highest near {}", peaks[0]),
        count => format!("it has {count} peaks, near {}", listed(peaks)),
    };
    format!("between {} and {} {shape}", show(range[0]), show(range[1]))
}
