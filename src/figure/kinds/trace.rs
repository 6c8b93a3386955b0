//! The chain against the step: its states and its running mean.

use super::axes::{share_y, step_axis};
use super::selection::Selection;
use super::subject::Subject;
use crate::error::Result;
use crate::exact::Marginal;
use crate::figure::Figure;
use crate::figure::data::{self, envelope, extent, padded, spaced};
use crate::figure::model::{Axis, Layer, Mark, Panel, Point, Scale, drawable};
use crate::figure::theme::{DRAWS_AREA, MOST_SERIES, Pen, SHADE, series_colour};
use crate::numerals::{count, number_within};

/// A chain's entry in the legend, which a lone chain does not need.
pub fn chain_name(chain: usize, chains: usize) -> String {
    if chains > 1 { format!("chain {}", chain + 1) } else { String::new() }
}

/// The sentence that a caption needs when some chains are left out.
pub fn chains_left_out(subjects: &[Subject]) -> String {
    let some = subjects.iter().any(|subject| subject.states.len() > MOST_SERIES);
    if some { format!(" Only the first {MOST_SERIES} chains are shown.") } else { String::new() }
}

fn burn_in_shade(subject: &Subject) -> Option<Layer> {
    (subject.burn_in > 0).then(|| Mark::Shade([0.0, subject.burn_in as f64 + 0.5], SHADE).named("burn-in"))
}

pub fn trace(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.whole_chains()?;
    let panel = |subject: &Subject| {
        let chains = subject.states.len();
        let traces: Vec<Vec<Point>> =
            subject.states.iter().take(MOST_SERIES).map(|states| envelope(states, subject.stride)).collect();
        let all = || padded(drawable(extent(traces.iter().flatten().map(|point| point[1]))), 0.05);
        let y = subject.axis(selection.request.range.unwrap_or_else(all));
        let lines = traces.into_iter().enumerate().map(|(chain, points)| {
            let colour = series_colour(chain).with_opacity(if chains > 1 { 70 } else { 100 });
            Mark::Trace(points, colour).named(chain_name(chain, chains))
        });
        Panel::new(step_axis(subject.steps()), y, burn_in_shade(subject).into_iter().chain(lines).collect())
    };
    let mut panels: Vec<Panel> = subjects.iter().map(panel).collect();
    share_y(&mut panels, &subjects);
    let thinned = if subjects.iter().any(|subject| subject.stride > 1) { "Thinned trace" } else { "Trace" };
    let opening = format!("{thinned} of {}", selection.scope());
    let finding = |subject: &Subject| {
        let shown = subject.states.iter().take(MOST_SERIES).flat_map(|states| states.iter().step_by(subject.stride));
        let [low, high] = extent(shown.copied());
        let show = |value: f64| number_within(value, high - low);
        let (steps, starts) =
            (count(subject.steps()), subject.states.iter().take(MOST_SERIES).map(|states| show(states[0])));
        match subject.states.len() {
            _ if low == high => format!("the value stays at {} for all {steps} steps", show(low)),
            1 => format!(
                "the chain starts at {} and moves between {} and {} in {steps} steps",
                super::listed(starts),
                show(low),
                show(high)
            ),
            _ => format!(
                "the chains start at {} and move between {} and {} in {steps} steps",
                super::listed(starts),
                show(low),
                show(high)
            ),
        }
    };
    Ok(selection.figure(
        selection.stack(panels),
        &opening,
        &chains_left_out(&subjects),
        &subjects,
        subjects.iter().map(finding),
    ))
}

pub fn running_mean(selection: &Selection) -> Result<Figure> {
    let selection = &selection.for_panels();
    let subjects = selection.subjects()?;
    let mut panels: Vec<Panel> = subjects.iter().map(|subject| running_mean_panel(subject, selection)).collect();
    share_y(&mut panels, &subjects);
    let band = match subjects.iter().filter(|subject| error_of_one_draw(subject).is_some()).count() {
        0 => "",
        all if all == subjects.len() => " The band is two Monte Carlo standard errors to each side.",
        _ => " The band is two Monte Carlo standard errors to each side, where the mean has a standard error.",
    };
    let opening = format!("Running mean of {}", selection.draws_of());
    let remarks = format!("{band}{}", chains_left_out(&subjects));
    let finding = |subject: &Subject| {
        let show = |value: f64| subject.show(value);
        let ends = subject
            .draws()
            .into_iter()
            .take(MOST_SERIES)
            .map(|draws| show(data::running_mean(draws, &[draws.len()])[0][1]));
        let target = mean_of(subject.target()).map(|mean| format!(", and the target's mean is {}", show(mean)));
        format!("the running mean ends at {}{}", super::listed(ends), target.unwrap_or_default())
    };
    Ok(selection.figure(selection.grid(panels), &opening, &remarks, &subjects, subjects.iter().map(finding)))
}

fn mean_of(law: Option<&Marginal>) -> Option<f64> {
    Some(law?.mean.as_ref().ok()?.value)
}

/// The mean of n draws has this standard error over √n.
fn error_of_one_draw(subject: &Subject) -> Option<f64> {
    let analysis = subject.analysis;
    Some(analysis.standard_error(subject.position).ok()? * (analysis.draw_count() as f64).sqrt())
}

fn running_mean_panel(subject: &Subject, selection: &Selection) -> Panel {
    let draws = subject.draws();
    let (length, error) = (draws[0].len(), error_of_one_draw(subject));
    let mut lengths: Vec<usize> = spaced([1.0, length as f64], 700).map(|n| n.round() as usize).collect();
    lengths.dedup();
    let (mut bands, mut lines, mut settled) = (Vec::new(), Vec::new(), Vec::new());
    for (chain, chain_draws) in draws.iter().enumerate().take(MOST_SERIES) {
        let means = data::running_mean(chain_draws, &lengths);
        let step = |n: f64| subject.burn_in as f64 + n;
        let half_width = |n: f64| error.map_or(0.0, |error| 2.0 * error / n.sqrt());
        // The first few means swing too widely to set the scale.
        let late = means.iter().filter(|[n, _]| *n >= 0.03 * length as f64);
        settled.extend(late.flat_map(|&[n, mean]| [mean - half_width(n), mean + half_width(n)]));
        if error.is_some() {
            let band = means.iter().map(|&[n, mean]| [step(n), mean - half_width(n), mean + half_width(n)]).collect();
            bands.push(match draws.len() {
                1 => Mark::Band(band, DRAWS_AREA.with_opacity(60)).named("± 2 standard errors"),
                _ => Mark::Band(band, series_colour(chain).with_opacity(14)).unnamed(),
            });
        }
        let name = if draws.len() > 1 { chain_name(chain, draws.len()) } else { "running mean".into() };
        let pen = Pen { width: 3.5, ..Pen::thin(series_colour(chain)) };
        lines.push(Mark::Line(means.iter().map(|&[n, mean]| [step(n), mean]).collect(), pen).named(name));
    }
    let means = [
        (mean_of(subject.target()), "target's mean", Pen { width: 3.0, ..Pen::TARGET }),
        (mean_of(subject.predicted()), super::distribution::PREDICTED, Pen::PREDICTED),
    ];
    for (mean, name, pen) in means {
        settled.extend(mean);
        bands.extend(mean.map(|mean| Mark::Level(mean, pen).named(name)));
    }
    let range = selection.request.range.unwrap_or_else(|| padded(drawable(extent(settled)), 0.08));
    let y = Axis::new(format!("mean of {}", subject.label), Scale::Linear, range);
    Panel::new(step_axis(subject.steps()), y, burn_in_shade(subject).into_iter().chain(bands).chain(lines).collect())
}
