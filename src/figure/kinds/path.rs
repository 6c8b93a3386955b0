//! A chain's first moves one by one, with the candidates that it rejected.

use super::alt_text;
use super::contours::contours;
use super::selection::Selection;
use super::subject::Subject;
use super::trace::{chain_name, chains_left_out};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::figure::Figure;
use crate::figure::data::{extent, padded};
use crate::figure::model::{Axis, BREAK, Grid, Layer, Mark, Panel, Point, Scale, Symbol, drawable};
use crate::figure::theme::{ACCENT, AXIS, INK, MOST_SERIES, MUTED, Pen, series_colour};
use crate::numerals::count;
use crate::sampler::Chain;

const MOST_RUNS: usize = 9;
/// Over all of a figure's chains.
const MOST_STEPS: usize = 1_000;

/// One chain in the plane of two variables, or of the step and one variable.
struct Walk {
    /// The start, and the state after each update that could change a variable shown.
    states: Vec<Point>,
    /// From a state to a candidate.
    rejected: Vec<[Point; 2]>,
}

impl Walk {
    fn new(case: &Case, shown: &[Subject], chain: usize, steps: usize) -> Result<Self> {
        let run = shown[0].run;
        let place = |step: usize, state: &[f64]| match shown {
            [x, y] => [state[x.position], state[y.position]],
            _ => [step as f64, state[shown[0].position]],
        };
        let mut chain = Chain::new(&run.model, chain, case.stream(run, chain))?;
        let mut walk = Self { states: vec![place(0, chain.position.state())], rejected: Vec::new() };
        for step in 1..=steps.min(run.steps - 1) {
            chain.step_watched(|position, update, decision| {
                if shown.iter().any(|subject| update.coordinates().contains(&subject.position)) {
                    let (state, candidate) = (place(step, position.state()), place(step, position.candidate()));
                    walk.rejected.extend((!decision.accepted).then_some([state, candidate]));
                    walk.states.push(if decision.accepted { candidate } else { state });
                }
            })?;
        }
        Ok(walk)
    }
}

pub fn path(selection: &Selection) -> Result<Figure> {
    let selection = selection.of_the_model().at_most(MOST_RUNS, 2);
    let subjects = selection.whole_chains()?;
    if let Some(reported) = subjects.iter().find(|subject| subject.position >= subject.run.model.dimension()) {
        let error = Error::new(format!("`{}` is a reported quantity, so it has no candidates", reported.quantity.name));
        return Err(error.hint("a figure of kind `trace` shows its first steps"));
    }
    let runs: Vec<&[Subject]> = subjects.chunks(selection.variables.len()).collect();
    let chains = |shown: &[Subject]| shown[0].run.chains.min(MOST_SERIES);
    let most = MOST_STEPS / runs.iter().copied().map(chains).sum::<usize>();
    let most_chains = runs.iter().copied().map(chains).max().unwrap_or(1);
    let usual = if selection.variables.len() == 2 && most_chains == 1 { 100 } else { 50 };
    let longest = selection.runs.iter().map(|run| run.run.steps - 1).max().unwrap_or(1);
    let steps = selection.request.first.unwrap_or(usual.min(most)).min(longest);
    if steps > most {
        let error = Error::new(format!("a path of {} steps is too long to follow", count(steps)));
        return Err(error.hint(format!("make `first` at most {}, or use the kind `trace` or `pairs`", count(most))));
    }
    let walks = |shown: &&[Subject]| {
        (0..chains(shown)).map(|chain| Walk::new(&selection.analysis.case, shown, chain, steps)).collect()
    };
    let walks: Vec<Vec<Walk>> = runs.iter().map(walks).collect::<Result<_>>()?;

    let axis = |axis: usize| {
        let Some(variable) = (axis + selection.variables.len()).checked_sub(2) else {
            return Axis::new("steps from the start", Scale::Integer, padded([0.0, steps as f64], 0.02));
        };
        let subject = &subjects[variable];
        subject.axis(selection.request.range.unwrap_or_else(|| suited_range(subject, &walks, axis)))
    };
    let [x, y] = [axis(0), axis(1)];
    let panel = |(shown, walks): (&&[Subject], &Vec<Walk>)| {
        let under =
            if let [a, b] = shown { contours([a, b], [x.range(), y.range()], AXIS.with_opacity(75)) } else { None };
        let layers = under.into_iter().chain(layers(walks, steps, most_chains)).collect();
        Panel { title: selection.panel_title(shown[0].analysis), ..Panel::new(x.clone(), y.clone(), layers) }
    };
    let panels: Vec<Panel> = runs.iter().zip(&walks).map(panel).collect();
    let grid = if selection.variables.len() == 2 {
        Grid::table(panels, [1, 2, 2, 2].get(runs.len() - 1).copied().unwrap_or(3)).squared()
    } else {
        Grid::stack(panels)
    };

    let first = if steps == 1 { "step".into() } else { format!("{} steps", count(steps)) };
    let opening = format!("The first {first} of {}{}", selection.variable_list(), selection.in_runs());
    let mut caption = format!("{opening}.");
    let candidates = || walks.iter().flatten().flat_map(|walk| &walk.rejected).map(|[_, candidate]| candidate);
    let is_inside = |[a, b]: &Point| [x.fraction(*a), y.fraction(*b)].iter().all(|at| (0.0..=1.0).contains(at));
    caption += &match (candidates().count(), candidates().filter(|candidate| !is_inside(candidate)).count()) {
        (0, _) => " No candidate was rejected.".into(),
        (_, 0) => " Crosses are rejected candidates.".into(),
        (_, 1) => " Crosses are rejected candidates; one more lies outside the range shown.".into(),
        (_, hidden) => format!(" Crosses are rejected candidates; {} more lie outside the range shown.", count(hidden)),
    };
    if selection.variables.len() == 2 && selection.runs.iter().any(|run| run.run.model.moves.len() > 1) {
        caption += " Where variables are updated in turn, each update is drawn.";
    }
    caption += &format!("{}{}", chains_left_out(&subjects), selection.omissions());
    let findings = runs
        .iter()
        .zip(&walks)
        .map(|(shown, walks)| (selection.panel_title(shown[0].analysis), describe(shown, walks)));
    Ok(Figure::new(grid, caption, alt_text(&opening, findings)))
}

/// Room for the states and the target, and for the candidates that are not far beyond them.
fn suited_range(subject: &Subject, walks: &[Vec<Walk>], axis: usize) -> [f64; 2] {
    let walks = || walks.iter().flatten();
    let target = subject.target_bulk().into_iter().flatten();
    let near = extent(walks().flat_map(|walk| &walk.states).map(|state| state[axis]).chain(target));
    let [least, most] = if near[0] < near[1] { padded(near, 0.5) } else { [f64::MIN, f64::MAX] };
    let candidates = walks().flat_map(|walk| &walk.rejected).map(|[_, candidate]| candidate[axis]);
    let all = extent(candidates.filter(|x| (least..=most).contains(x)).chain(near));
    subject.with_room(if subject.integer { all } else { padded(drawable(all), 0.04) })
}

fn layers(walks: &[Walk], steps: usize, most_chains: usize) -> Vec<Layer> {
    let rejected = || walks.iter().flat_map(|walk| &walk.rejected);
    let colour = if most_chains > 1 { MUTED } else { ACCENT };
    let mut layers = Vec::new();
    if rejected().next().is_some() {
        let spokes = rejected().flat_map(|&[state, candidate]| [state, candidate, BREAK]).collect();
        layers.push(Mark::Line(spokes, Pen::thin(colour.with_opacity(22))).unnamed());
        let crosses = rejected().map(|[_, candidate]| *candidate).collect();
        layers.push(Mark::Dots(crosses, Symbol::Cross, colour).named("rejected candidate"));
    }
    for (chain, walk) in walks.iter().enumerate() {
        let (colour, mut states) = (series_colour(chain), walk.states.clone());
        states.dedup();
        let name = if most_chains > 1 { chain_name(chain, most_chains) } else { "chain".into() };
        layers.push(Mark::Line(states.clone(), Pen { width: 3.0, ..Pen::thin(colour) }).named(name));
        layers.push(Mark::Dots(states, if steps <= 100 { Symbol::Dot } else { Symbol::Speck }, colour).unnamed());
    }
    layers.push(Mark::Dots(walks.iter().map(|walk| walk.states[0]).collect(), Symbol::Diamond, INK).named("start"));
    layers
}

fn describe(shown: &[Subject], walks: &[Walk]) -> String {
    let place = |[x, y]: Point| match shown {
        [a, b] => format!("({}, {})", a.show(x), b.show(y)),
        _ => shown[0].show(y),
    };
    let states = &walks[0].states;
    format!(
        "{} goes from {} to {} and rejects {} of {} candidates",
        if walks.len() > 1 { "the first chain" } else { "the chain" },
        place(states[0]),
        place(states[states.len() - 1]),
        count(walks[0].rejected.len()),
        count(states.len() - 1)
    )
}
