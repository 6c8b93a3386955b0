//! Acceptance and efficiency against a swept constant: the runs as points on the exact curve.

use super::axes::from_zero;
use super::selection::{MOST_PANELS, Selection};
use super::shortest;
use super::subject::label;
use super::{alt_text, listed};
use crate::analysis::{CurvePoint, RunAnalysis, SweepAnalysis};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::figure::Figure;
use crate::figure::data::{extent, padded, smooth};
use crate::figure::model::{Axis, BREAK, Grid, Mark, Panel, Point, Scale, Symbol, drawable};
use crate::figure::theme::{ACCENT, DRAWS, Pen};
use crate::math::{exp, ln};
use crate::numerals::{number, rounded};

/// One sweep's numbers for one measure.
struct Series<'a> {
    sweep: &'a SweepAnalysis,
    case: &'a Case,
    /// The swept value and the measure, in ascending order, with the standard error if there is one.
    simulated: Vec<(Point, Option<f64>)>,
    /// Empty if it is not known.
    exact: Vec<Point>,
    best: Option<Point>,
}

/// The chosen sweeps, each with its chosen runs.
fn sweeps<'a>(selection: &Selection<'a>) -> Result<Vec<(&'a SweepAnalysis, Vec<&'a RunAnalysis>)>> {
    let (all, kind) = (&selection.analysis.sweeps, &selection.request.kind);
    let is_named = !selection.request.run_names()?.is_empty();
    if let Some(single) = selection.runs.iter().find(|run| run.run.parameter.is_none() && (is_named || all.is_empty()))
    {
        let error =
            Error::new(format!("a figure of kind `{kind}` needs a sweep, and the run `{}` has none", single.run.name));
        return Err(match &all[..] {
            [] => error.hint("give a run values to try, such as `sweep = { step = [0.1, 1, 10] }`"),
            _ => error
                .hint(format!("the case sweeps in {}", listed(all.iter().map(|one| format!("`{}`", one.sweep.name))))),
        });
    }
    let runs = |one: &SweepAnalysis| {
        Vec::from_iter(selection.runs.iter().copied().filter(|run| selection.sweep_of(run) == Some(&one.sweep.name)))
    };
    let chosen: Vec<_> = all.iter().map(|one| (one, runs(one))).filter(|(_, runs)| !runs.is_empty()).collect();
    if chosen.len() > MOST_PANELS {
        return Err(Error::new(format!("a figure has room for {MOST_PANELS} sweeps")).hint("choose some with `runs`"));
    }
    Ok(chosen)
}

impl<'a> Series<'a> {
    /// `simulated` has an entry for each of `runs`; `exact` reads the measure from a point of the curve.
    fn new(
        selection: &Selection<'a>,
        sweep: &'a SweepAnalysis,
        runs: &[&RunAnalysis],
        simulated: impl Iterator<Item = Option<(f64, Option<f64>)>>,
        exact: impl Fn(&CurvePoint) -> Option<f64>,
    ) -> Self {
        let shows_answers = !selection.request.hides_answers;
        let exact = |point: &CurvePoint| exact(point).filter(|_| shows_answers);
        let point = |(run, measure): (&&RunAnalysis, Option<(f64, Option<f64>)>)| {
            Some(([run.run.parameter.as_ref()?.1, measure?.0], measure?.1))
        };
        let mut simulated: Vec<(Point, Option<f64>)> = runs.iter().zip(simulated).filter_map(point).collect();
        simulated.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let best = sweep.best.as_ref().ok().and_then(|best| {
            let (value, acceptance_rate) = (best.value.value, best.acceptance_rate.value);
            Some([value, exact(&CurvePoint { value, acceptance_rate, iat_bulk: Some(best.iat_bulk.value) })?])
        });
        // Both measures are near powers of the value far from its best, so their logarithms are the smoother.
        let [place, value]: [fn(f64) -> f64; 2] = if sweep.is_logarithmic { [ln, exp] } else { [|x| x; 2] };
        let knots: Vec<Point> =
            sweep.curve.iter().map(|at| [place(at.value), exact(at).map_or(f64::NAN, ln)]).collect();
        let stretches = knots.split(|knot| !knot[1].is_finite()).filter(|stretch| stretch.len() > 1);
        let exact =
            stretches.flat_map(|stretch| smooth(stretch).into_iter().map(|[x, y]| [value(x), exp(y)]).chain([BREAK]));
        Self { sweep, case: &selection.analysis.case, simulated, exact: exact.collect(), best }
    }

    fn heights(&self) -> impl Iterator<Item = f64> {
        self.simulated.iter().map(|(point, _)| point).chain(&self.exact).map(|point| point[1])
    }

    fn errors(&self) -> impl Iterator<Item = f64> {
        self.simulated.iter().filter_map(|(_, error)| *error)
    }

    fn constant(&self) -> String {
        self.case.symbols.text(&self.sweep.sweep.constant)
    }

    fn best_text(&self, [value, _]: Point) -> String {
        format!("{} ≈ {}", self.constant(), number(rounded(value, 2)))
    }

    fn panel(&self, label: Option<&str>, y: Axis) -> Panel {
        let (settings, range) =
            (self.case.axis(&self.sweep.sweep.constant), extent(self.sweep.sweep.values.iter().copied()));
        let label = label.map(Into::into).or(settings.label).unwrap_or_else(|| self.constant());
        let x = match self.sweep.is_logarithmic {
            is_logarithmic if let Some(range @ [low, _]) = settings.range => {
                Axis::new(label, if is_logarithmic && low > 0.0 { Scale::Log } else { Scale::Linear }, range)
            }
            true => Axis::new(label, Scale::Log, padded(range.map(ln), 0.04).map(exp)),
            false => Axis::new(label, Scale::Linear, padded(drawable(range), 0.04)),
        };
        let mut layers = Vec::new();
        if !self.exact.is_empty() {
            layers.push(Mark::Line(self.exact.clone(), Pen::TARGET).named("exact"));
        }
        if let Some(best) = self.best {
            layers.push(Mark::Upright(best[0], Pen { colour: ACCENT, ..Pen::GUIDE }).unnamed());
            layers.push(Mark::Dots(vec![best], Symbol::Diamond, ACCENT).named("most efficient"));
        }
        let bar = |&([x, y], error): &(Point, Option<f64>)| Some([[x, y - 2.0 * error?], [x, y + 2.0 * error?], BREAK]);
        let bars = self.simulated.iter().filter_map(bar).flatten().collect();
        layers.push(Mark::Line(bars, Pen { width: 4.0, ..Pen::DRAWS }).unnamed());
        layers.push(
            Mark::Dots(self.simulated.iter().map(|(point, _)| *point).collect(), Symbol::Disc, DRAWS)
                .named(if self.simulated.is_empty() { "" } else { "simulated" }),
        );
        Panel::new(x, y, layers).noted((self.heights().count() == 0).then_some("too few moves to measure"))
    }

    fn describe(&self) -> String {
        let at = |[value, height]: Point| format!("{} at {} = {}", number(height), self.constant(), shortest(value));
        let points: Vec<Point> = self.simulated.iter().map(|(point, _)| *point).collect();
        let course = match points[..] {
            [] => "there are too few moves to measure it".into(),
            [only] => format!("it is {}", at(only)),
            [first, ref between @ .., last] => {
                let highest = between
                    .iter()
                    .filter(|point| point[1] > first[1].max(last[1]))
                    .max_by(|a, b| a[1].total_cmp(&b[1]));
                let peak = highest.map(|&point| format!(", through a peak of {},", at(point))).unwrap_or_default();
                format!("it goes from {}{peak} to {}", at(first), at(last))
            }
        };
        course
            + &self
                .best
                .map(|best| format!("; the most efficient value is {}", self.best_text(best)))
                .unwrap_or_default()
    }
}

fn figure(selection: &Selection, all: &[Series], measure: &str, y: &Axis, remarks: &str) -> Figure {
    let title = |series: &Series| if all.len() > 1 { series.sweep.sweep.name.clone() } else { String::new() };
    let panel =
        |series: &Series| Panel { title: title(series), ..series.panel(selection.request.label.as_deref(), y.clone()) };
    let mut constants: Vec<String> = all.iter().map(Series::constant).collect();
    constants.sort();
    constants.dedup();
    let exact = if all.iter().any(|series| !series.exact.is_empty()) { ", with the exact curve" } else { "" };
    let opening = format!("{measure} against the value of {}{exact}", listed(constants));
    let mut caption = format!("{opening}.{remarks}");
    // A point's radius is more than this share of any panel's height.
    const HIDDEN: f64 = 0.015;
    caption +=
        match extent(all.iter().flat_map(Series::errors).map(|error| y.fraction(2.0 * error) - y.fraction(0.0)))[1] {
            HIDDEN.. => " Bars are two standard errors to each side.",
            0.0.. => " Two standard errors lie within each point.",
            _ => "",
        };
    let bests: Vec<String> = all.iter().filter_map(|series| Some(series.best_text(series.best?))).collect();
    if !bests.is_empty() {
        caption += &format!(" The diamond marks the most efficient value, {}.", listed(bests));
    }
    let alt = alt_text(&opening, all.iter().map(|series| (title(series), series.describe())));
    Figure::new(Grid::wrap(all.iter().map(panel).collect()), caption, alt)
}

pub fn acceptance(selection: &Selection) -> Result<Figure> {
    let series = |(sweep, runs): (_, Vec<&RunAnalysis>)| {
        let rates = runs.iter().map(|run| Some((run.acceptance_rate, run.mcse_acceptance_rate.clone().ok())));
        Series::new(selection, sweep, &runs, rates, |point| Some(point.acceptance_rate))
    };
    let all: Vec<Series> = sweeps(selection)?.into_iter().map(series).collect();
    Ok(figure(selection, &all, "Acceptance rate", &Axis::new("acceptance rate", Scale::Linear, [0.0, 1.03]), ""))
}

pub fn efficiency(selection: &Selection) -> Result<Figure> {
    let is_named = !selection.request.variable_names()?.is_empty();
    let positions = |run: &RunAnalysis| -> Vec<usize> {
        match is_named {
            true => selection.variables.iter().filter_map(|name| run.quantity_position(name).ok()).collect(),
            false => (0..run.variables().len()).collect(),
        }
    };
    let measure = |run: &&RunAnalysis| {
        let positions = positions(run);
        let sizes = positions.iter().map(|&position| run.quantities[position].summary.ess_bulk.clone().ok());
        Some((sizes.sum::<Option<f64>>()? / (positions.len() * run.draw_count()) as f64, None))
    };
    let sweeps = sweeps(selection)?;
    let all: Vec<Series> = (sweeps.iter())
        .map(|(sweep, runs)| {
            let is_solved = positions(runs[0]) == [0];
            Series::new(selection, sweep, runs, runs.iter().map(measure), |point| {
                Some(1.0 / point.iat_bulk.filter(|_| is_solved)?)
            })
        })
        .collect();
    const LABEL: &str = "effective draws per draw";
    let y = match extent(all.iter().flat_map(Series::heights)) {
        [low, high] if low > 0.0 && high > 100.0 * low => {
            Axis::new(LABEL, Scale::Log, padded([ln(low), ln(high)], 0.07).map(exp))
        }
        [_, high] => from_zero(LABEL, 1.03 * high),
    };
    let is_averaged = sweeps.iter().flat_map(|(_, runs)| runs).any(|run| positions(run).len() > 1);
    let averaged = if is_averaged { ", averaged over the variables" } else { "" };
    let remarks = format!(" Efficiency is the bulk effective sample size over the number of draws{averaged}.");
    let measure = if is_named {
        format!("Efficiency for {}", listed(selection.variables.iter().map(|name| label(name, selection.analysis))))
    } else {
        "Efficiency".into()
    };
    Ok(figure(selection, &all, &measure, &y, &remarks))
}
