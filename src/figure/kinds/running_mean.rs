//! The mean of the draws so far, with its Monte Carlo error.

use super::axes::{share_y, step_axis};
use super::distribution::PREDICTED;
use super::listed;
use super::selection::Selection;
use super::subject::Subject;
use super::trace::{burn_in_shade, chain_name, chains_left_out};
use crate::case::Verdict;
use crate::error::Result;
use crate::exact::Marginal;
use crate::figure::Figure;
use crate::figure::data::{self, extent, padded, spaced};
use crate::figure::model::{Axis, Mark, Panel, Point, Scale, drawable};
use crate::figure::theme::{DRAWS_AREA, MOST_SERIES, Pen, series_colour};

const NO_MEAN: &str = "some draws are not finite numbers";

pub fn running_mean(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.subjects()?;
    let means: Vec<Vec<Vec<Point>>> = subjects.iter().map(means).collect();
    let panel = |(subject, means): (&Subject, &Vec<_>)| panel(subject, means, selection.request.range);
    let mut panels: Vec<Panel> = subjects.iter().zip(&means).map(panel).collect();
    share_y(&mut panels, &subjects, 10.0);

    let banded: Vec<&Subject> = subjects.iter().filter(|subject| error_of_one_draw(subject).is_some()).collect();
    let mut remarks = String::new();
    if !banded.is_empty() {
        let only = if banded.len() < subjects.len() { ", where the mean has a standard error" } else { "" };
        remarks = format!(" The band is two Monte Carlo standard errors to each side{only}.");
    }
    if banded.iter().any(|subject| subject.states.len() > 1) {
        remarks += " For several chains it is one chain's error, around the mean of them all.";
    }
    if banded.iter().any(|subject| subject.analysis.verdict == Verdict::NotConverged) {
        remarks += " Where a run has not converged, the true error may be much larger.";
    }
    remarks += &chains_left_out(&subjects);
    let findings = subjects.iter().zip(&means).map(|(subject, means)| {
        let Some(ends) = ends(means) else { return NO_MEAN.into() };
        let target = mean_of(subject.target_with_values())
            .map(|mean| format!(", and the target's mean is {}", subject.show(mean)));
        let ends = listed(ends.into_iter().map(|end| subject.show(end)));
        format!("the running mean ends at {ends}{}", target.unwrap_or_default())
    });
    let opening = format!("Running mean of {}", selection.draws_of());
    Ok(selection.figure(selection.grid(panels), &opening, &remarks, &subjects, findings))
}

/// For each chain, counts of draws and their means.
fn means(subject: &Subject) -> Vec<Vec<Point>> {
    let draws = subject.draws();
    let mut lengths: Vec<usize> = spaced([1.0, draws[0].len() as f64], 700).map(|n| n.round() as usize).collect();
    lengths.dedup();
    draws.iter().take(MOST_SERIES).map(|draws| data::running_mean(draws, &lengths)).collect()
}

/// Each chain's last mean, if all are finite.
fn ends(means: &[Vec<Point>]) -> Option<Vec<f64>> {
    means.iter().map(|means| Some(means.last()?[1]).filter(|mean| mean.is_finite())).collect()
}

fn mean_of(law: Option<&Marginal>) -> Option<f64> {
    Some(law?.mean.as_ref().ok()?.value)
}

/// The mean of n draws has this standard error over √n.
fn error_of_one_draw(subject: &Subject) -> Option<f64> {
    let analysis = subject.analysis;
    // Whether there is one is for the exact analysis to say.
    Some(
        analysis.standard_error(subject.position).ok().filter(|_| subject.shows_answers)?
            * (analysis.draw_count() as f64).sqrt(),
    )
}

fn panel(subject: &Subject, means: &[Vec<Point>], range: Option<[f64; 2]>) -> Panel {
    let (chains, step) = (means.len(), |n: f64| subject.burn_in as f64 + n);
    // The first few means swing too widely to set the scale.
    let late = step(0.03 * (subject.steps() - subject.burn_in) as f64);
    let mut heights = Vec::new();
    let mut layers = Vec::from_iter(burn_in_shade(subject));
    if let Some(error) = error_of_one_draw(subject) {
        let entry = |&[n, own]: &Point| {
            // A band around each of several chains would be a blur.
            let (mean, half) = (if chains > 1 { subject.quantity.summary.mean } else { own }, 2.0 * error / n.sqrt());
            [step(n), mean - half, mean + half]
        };
        let band: Vec<[f64; 3]> = means[0].iter().map(entry).collect();
        heights.extend(band.iter().filter(|entry| entry[0] >= late).flat_map(|&[_, low, high]| [low, high]));
        layers.push(Mark::Band(band, DRAWS_AREA.with_opacity(50)).named("± 2 standard errors"));
    }
    let levels = [
        (mean_of(subject.target_with_values()), "target's mean", Pen { width: 3.0, ..Pen::TARGET }),
        (mean_of(subject.predicted()), PREDICTED, Pen::PREDICTED),
    ];
    for (mean, name, pen) in levels {
        heights.extend(mean);
        layers.extend(mean.map(|mean| Mark::Level(mean, pen).named(name)));
    }
    for (chain, means) in means.iter().enumerate() {
        let line: Vec<Point> = means.iter().map(|&[n, mean]| [step(n), mean]).collect();
        heights.extend(line.iter().filter(|point| point[0] >= late).map(|point| point[1]));
        let name = if chains > 1 { chain_name(chain, chains) } else { "running mean".into() };
        layers.push(Mark::Line(line, Pen { width: 3.5, ..Pen::thin(series_colour(chain)) }).named(name));
    }
    let range = range.unwrap_or_else(|| padded(drawable(extent(heights)), 0.08));
    let y = Axis::new(format!("mean of {}", subject.label), Scale::Linear, range);
    Panel::new(step_axis(subject.steps()), y, layers).noted(ends(means).is_none().then_some(NO_MEAN))
}
