//! The chain against the step: its states, and what other kinds say of chains.

use super::axes::{share_y, step_axis};
use super::listed;
use super::selection::Selection;
use super::subject::{NOT_FINITE, Subject};
use crate::error::Result;
use crate::figure::Figure;
use crate::figure::data::{envelope, extent, padded};
use crate::figure::model::{Layer, Mark, Panel, Point, drawable};
use crate::figure::theme::{MOST_SERIES, SHADE, series_colour};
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

pub fn burn_in_shade(subject: &Subject) -> Option<Layer> {
    // A shade that the axis hides should not be in the legend.
    (400 * subject.burn_in > subject.steps())
        .then(|| Mark::Shade([0.0, subject.burn_in as f64 + 0.5], SHADE).named("burn-in"))
}

pub fn trace(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.whole_chains()?;
    let (mut panels, mut findings, mut is_cut) = (Vec::new(), Vec::new(), false);
    for subject in &subjects {
        let chains = subject.states.len();
        let traces: Vec<Vec<Point>> =
            subject.states.iter().take(MOST_SERIES).map(|states| envelope(states, subject.stride)).collect();
        let reach = extent(traces.iter().flatten().map(|point| point[1]));
        let y = subject.axis(selection.request.range.unwrap_or_else(|| padded(drawable(reach), 0.05)));
        is_cut |= selection.request.range.is_some_and(|[low, high]| reach[0] < low || reach[1] > high);
        let lines = traces.into_iter().enumerate().map(|(chain, points)| {
            let colour = series_colour(chain).with_opacity(if chains > 1 { 70 } else { 100 });
            Mark::Trace(points, colour).named(chain_name(chain, chains))
        });
        let layers = burn_in_shade(subject).into_iter().chain(lines).collect();
        panels
            .push(Panel::new(step_axis(subject.steps()), y, layers).noted((reach[0] > reach[1]).then_some(NOT_FINITE)));
        findings.push(describe(subject, reach));
    }
    // One far excursion would flatten every other panel.
    share_y(&mut panels, &subjects, 1.25);
    let thinned = if subjects.iter().any(|subject| subject.stride > 1) { "Thinned trace" } else { "Trace" };
    let opening = format!("{thinned} of {}", selection.scope());
    let differs = |(panel, subject): (&Panel, &Subject)| {
        panels.iter().zip(&subjects).any(|(other, kin)| kin.is_kin(subject) && other.y != panel.y)
    };
    let scales = if panels.iter().zip(&subjects).any(differs) { " The vertical scales differ." } else { "" };
    let cut = if is_cut { " Some states lie outside the range shown." } else { "" };
    let remarks = format!("{scales}{cut}{}", chains_left_out(&subjects));
    Ok(selection.figure(selection.stack(panels), &opening, &remarks, &subjects, findings))
}

fn describe(subject: &Subject, [low, high]: [f64; 2]) -> String {
    let show = |value: f64| number_within(value, high - low);
    let (from, to, steps) = (show(low), show(high), count(subject.steps()));
    let starts = listed(subject.states.iter().take(MOST_SERIES).map(|states| show(states[0])));
    match subject.states.len() {
        _ if low > high => NOT_FINITE.into(),
        // What is left out may go further.
        chains if subject.stride > 1 || chains > MOST_SERIES => {
            format!("the states shown start at {starts} and lie between {from} and {to}, over {steps} steps")
        }
        _ if low == high => format!("the value stays at {from} for all {steps} steps"),
        1 => format!("the chain starts at {starts} and moves between {from} and {to} in {steps} steps"),
        _ => format!("the chains start at {starts} and move between {from} and {to} in {steps} steps"),
    }
}
