//! How long a chain remembers: its autocorrelation, and how soon it forgets its start.

use super::selection::Selection;
use super::subject::Subject;
use super::{alt_text, listed};
use crate::analysis::RunAnalysis;
use crate::diagnostics;
use crate::error::{Error, OrReason, Result};
use crate::exact::{BURN_IN_DISTANCE, BurnInCurve, Estimate};
use crate::figure::Figure;
use crate::figure::data::{extent, order_statistic, padded, total};
use crate::figure::model::{Axis, Grid, Mark, Panel, Point, Scale, Symbol};
use crate::figure::theme::{AXIS, DRAWS_BROAD, INK, Pen};
use crate::numerals::{count, count_within_error, number, to_place};

/// Each exact lag costs a product with the kernel, so the curve stops after this many steps.
const MOST_EXACT_LAGS: usize = 10_000;

/// Enough lags for the typical panel's autocorrelation to die away.
fn suited_lags(subjects: &[Subject]) -> usize {
    let time = |subject: &Subject| total(&subject.draws()) as f64 / subject.effective_size();
    let mut times: Vec<f64> = subjects.iter().map(time).collect();
    times.sort_by(f64::total_cmp);
    let wanted = 2.5 * order_statistic(&times, 0.5);
    [20, 30, 40, 60, 100, 200, 500].into_iter().find(|&lags| lags as f64 >= wanted).unwrap_or(1000)
}

/// From lag 0, of the draws and of the kernel.
struct Correlations {
    seen: OrReason<Vec<f64>>,
    exact: Option<Vec<f64>>,
}

impl Correlations {
    fn new(subject: &Subject, lags: usize) -> Self {
        let (draws, stride) = (subject.draws(), subject.stride);
        let steps = lags.saturating_mul(stride).min(MOST_EXACT_LAGS);
        let exact = subject.analysis.kernel_of(subject.position).filter(|_| subject.shows_answers && steps >= stride);
        Self {
            seen: diagnostics::autocorrelation(&draws, lags.min(draws[0].len() - 1)),
            exact: exact
                .and_then(|kernel| kernel.autocorrelations(steps).ok())
                .map(|all| all.into_iter().step_by(stride).collect()),
        }
    }

    fn describe(&self) -> String {
        const SMALL: f64 = 0.1;
        let seen = match &self.seen {
            Ok(seen) => seen,
            Err(reason) => return format!("there is no autocorrelation: {reason}"),
        };
        let exact =
            self.exact.as_ref().map(|exact| format!(" (exactly, {})", to_place(exact[1], -2))).unwrap_or_default();
        let later = match seen.iter().position(|correlation| correlation.abs() < SMALL) {
            Some(1) => String::new(),
            Some(lag) => format!(" and is first within {SMALL} of zero at lag {}", count(lag)),
            None => format!(" and {} at lag {}", to_place(seen[seen.len() - 1], -2), count(seen.len() - 1)),
        };
        format!("it is {} at lag 1{exact}{later}", to_place(seen[1], -2))
    }
}

pub fn autocorrelation(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.subjects()?;
    let longest = subjects.iter().map(|subject| subject.draws()[0].len()).max().unwrap_or(0);
    let lags = selection
        .request
        .lags
        .unwrap_or_else(|| suited_lags(&subjects).min((longest / 3).max(10)))
        .min(longest - 1)
        .max(1);
    let all: Vec<Correlations> = subjects.iter().map(|subject| Correlations::new(subject, lags)).collect();
    let values = all.iter().flat_map(|one| one.seen.iter().chain(&one.exact).flatten().copied());
    let y = Axis::new("autocorrelation", Scale::Linear, padded([extent(values.chain([0.0]))[0], 1.0], 0.04));
    let panel = |(subject, Correlations { seen, exact }): (&Subject, &Correlations)| {
        let by_lag =
            |values: &[f64]| -> Vec<Point> { (0..).zip(values).map(|(lag, &y)| [f64::from(lag), y]).collect() };
        let half = if lags <= 100 { 0.33 } else { 0.5 };
        let bars = by_lag(seen.as_deref().unwrap_or_default()).into_iter().map(|[lag, y]| [lag - half, lag + half, y]);
        let mut layers = vec![
            Mark::Bars(bars.collect(), DRAWS_BROAD).named(subject.draws_name()),
            Mark::Level(0.0, Pen::thin(AXIS)).unnamed(),
        ];
        layers.extend(exact.as_deref().map(|exact| Mark::Line(by_lag(exact), Pen::TARGET).named("exact")));
        if let Some(exact) = exact.as_deref().filter(|_| lags <= 40 && subjects.len() <= 2) {
            layers.push(Mark::Dots(by_lag(exact), Symbol::Dot, INK).unnamed());
        }
        let label =
            if subject.stride > 1 { format!("lag, in units of {} steps", count(subject.stride)) } else { "lag".into() };
        let x = Axis::new(label, Scale::Integer, [-0.7, lags as f64 + 0.7]);
        Panel::new(x, y.clone(), layers).noted(seen.as_ref().err())
    };
    let grid = selection.named_grid(subjects.iter().zip(&all).map(panel).collect(), &subjects);
    let exact = if all.iter().any(|one| one.exact.is_some()) { ", with the exact curve" } else { "" };
    let opening = format!("Autocorrelation of {}{exact}", selection.draws_of());
    Ok(selection.figure(grid, &opening, "", &subjects, all.iter().map(Correlations::describe)))
}

/// Such as "12 steps" or "about 4,300 steps": only the digits that hold.
fn steps_text(Estimate { value, error }: Estimate) -> String {
    let steps = count_within_error(value, error);
    format!("{steps} step{}", if steps == "1" { "" } else { "s" })
}

pub fn burn_in(selection: &Selection) -> Result<Figure> {
    const LEAST_DISTANCE: f64 = 1e-3;
    if selection.request.hides_answers {
        let error = Error::new("a figure of kind `burn_in` is nothing but an answer");
        return Err(error.hint("put it in a `solution` or `solutions-only` block"));
    }
    let selection = selection.for_lines().without_variables();
    let curves: Vec<(&RunAnalysis, &BurnInCurve)> =
        selection.runs.iter().filter_map(|&run| Some((run, run.burn_in_curve.as_ref().ok()?))).collect();
    let first = selection.request.first.map_or(f64::INFINITY, |first| first as f64);
    let [soonest, latest] = extent(curves.iter().filter_map(|(_, curve)| Some(curve.points.last()?.0.min(first))));
    let x = match latest.max(4.0) {
        last if last > 1e6 || last > 30.0 * soonest.max(2.0) => {
            Axis::new("steps from the start", Scale::Log, [1.0, last])
        }
        last => Axis::new("steps from the start", Scale::Integer, [0.0, last]),
    };
    let mut layers = Vec::new();
    for (position, (run, curve)) in curves.iter().enumerate() {
        let (pen, title) = (Pen::series(position), selection.panel_title(run));
        let name = match (title.as_str(), &curve.steps) {
            ("", _) => "exact distance".into(),
            (_, Ok(steps)) => format!("{title}: {}", steps_text(*steps)),
            (_, Err(_)) => title.clone(),
        };
        let points = curve.points.iter().map(|&(step, distance)| [step, distance.max(LEAST_DISTANCE / 1000.0)]);
        layers.push(Mark::Line(points.filter(|[step, _]| *step >= x.range()[0]).collect(), pen).named(name));
        if let Ok(steps) = curve.steps {
            let name =
                if title.is_empty() { format!("close enough after {}", steps_text(steps)) } else { String::new() };
            // Where the curve skips steps, it is all but at the level on this one.
            let at = curve.points.iter().find(|point| point.0 == steps.value).map_or(BURN_IN_DISTANCE, |point| point.1);
            layers
                .push(Mark::Dots(vec![[steps.value, at.max(LEAST_DISTANCE)]], Symbol::Diamond, pen.colour).named(name));
        }
    }
    let y = Axis::new("distance from the long-run law", Scale::Log, [LEAST_DISTANCE, 1.2]);
    let finding = |run: &&RunAnalysis| {
        let finding = match run.burn_in_curve.as_ref().map(|curve| &curve.steps) {
            Ok(Ok(steps)) => format!("the distance is at most {BURN_IN_DISTANCE} after {}", steps_text(*steps)),
            Ok(Err(reason)) => reason.clone(),
            Err(reason) => format!("there is no curve: {reason}"),
        };
        (selection.panel_title(run), finding)
    };
    let opening = format!(
        "Total-variation distance between the chain and its long-run law{}, against the steps from the start",
        selection.in_runs()
    );
    let mut caption = format!("{opening}.");
    if curves.iter().any(|(_, curve)| curve.steps.as_ref().is_ok_and(|steps| steps.value <= first)) {
        caption += &format!(" A diamond marks the first step at which it is at most {BURN_IN_DISTANCE}.");
    }
    if curves.iter().any(|(run, _)| run.run.model.starts.len() > 1) {
        caption += " Of several starts, the furthest counts.";
    }
    let missing: Vec<&RunAnalysis> = selection.runs.iter().copied().filter(|run| run.burn_in_curve.is_err()).collect();
    let mut note = None;
    if curves.is_empty() {
        note = missing[0].burn_in_curve.as_ref().err().map(|reason| format!("no curve: {reason}"));
    } else {
        layers.insert(
            0,
            Mark::Level(BURN_IN_DISTANCE, Pen::GUIDE).named(format!("distance {}", number(BURN_IN_DISTANCE))),
        );
        if !missing.is_empty() {
            caption +=
                &format!(" There is no curve for {}.", listed(missing.iter().map(|run| selection.run_title(run))));
        }
    }
    let grid = Grid::wrap(vec![Panel::new(x, y, layers).noted(note)]);
    Ok(Figure::new(grid, caption + &selection.omissions(), alt_text(&opening, selection.runs.iter().map(finding))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_steps_keeps_only_the_digits_that_hold() {
        let text = |value, error| steps_text(Estimate { value, error });
        assert_eq!([text(1.0, 0.0), text(57.0, 0.0), text(58.0, 2.0)], ["1 step", "57 steps", "about 60 steps"]);
        assert_eq!(text(43_217.0, 160.0), "about 43,000 steps");
    }
}
