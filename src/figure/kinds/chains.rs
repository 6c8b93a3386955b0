//! Whether chains agree with each other: rank plots, and R-hat against length.

use super::axes::{from_zero, share_y};
use super::selection::Selection;
use super::subject::Subject;
use super::trace::{chain_name, chains_left_out};
use crate::diagnostics;
use crate::error::{Error, Result};
use crate::figure::Figure;
use crate::figure::data::{extent, log_spaced_counts, rank_shares};
use crate::figure::model::{Axis, Grid, Mark, Panel, Point, Scale, Symbol};
use crate::figure::theme::{DRAWS, DRAWS_AREA, MOST_SERIES, Pen, series_colour};
use crate::numerals::{count, number, to_place};

/// A lone chain is compared with itself, in this many parts.
const PARTS: usize = 4;
const MOST_RANK_BINS: usize = 100;
const USUAL_LIMIT: f64 = 1.01;

/// For each chain, its name and the percentage of its draws in each bin of the pooled ranks.
fn rank_histograms(subject: &Subject, bins: usize) -> Vec<(String, Vec<f64>)> {
    let draws = subject.draws();
    let parts = match draws[..] {
        [only] => only.chunks(only.len().div_ceil(PARTS)).collect(),
        _ => draws.clone(),
    };
    let name =
        |part: usize| if draws.len() > 1 { chain_name(part, draws.len()) } else { format!("quarter {}", part + 1) };
    let percentages = |shares: Vec<f64>| shares.into_iter().map(|share| 100.0 * share).collect();
    let shares = parts.iter().take(MOST_SERIES).map(|part| rank_shares(part, &subject.sorted, bins));
    shares.enumerate().map(|(part, shares)| (name(part), percentages(shares))).collect()
}

pub fn rank(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.subjects()?;
    let bins = selection.request.bins.unwrap_or(20);
    if bins > MOST_RANK_BINS {
        return Err(Error::new(format!("`bins` is {}, but a rank plot has at most {MOST_RANK_BINS}", count(bins))));
    }
    let histograms: Vec<_> = subjects.iter().map(|subject| rank_histograms(subject, bins)).collect();
    let spread = |chains: &[(String, Vec<f64>)]| extent(chains.iter().flat_map(|(_, heights)| heights).copied());
    let (even, edge) = (100.0 / bins as f64, |bin: usize| 100.0 * bin as f64 / bins as f64);
    let panel = |subject: &Subject, top: f64, mut layers: Vec<_>| {
        layers.push(Mark::Level(even, Pen::GUIDE).named("perfect mixing"));
        let x = Axis::new(format!("rank of {} (%)", subject.label), Scale::Linear, [0.0, 100.0]);
        subject.panel(
            x,
            from_zero(if subjects.len() > 12 { "share (%)" } else { "share of draws (%)" }, top.max(1.3 * even)),
            layers,
        )
    };
    let grid = if let ([subject], [chains]) = (&subjects[..], &histograms[..]) {
        let panels = chains.iter().map(|(name, heights)| {
            let bars = heights.iter().enumerate().map(|(bin, &height)| [edge(bin), edge(bin + 1), height]).collect();
            Panel {
                title: name.clone(),
                ..panel(subject, spread(chains)[1], vec![Mark::Bars(bars, DRAWS_AREA).unnamed()])
            }
        });
        Grid::wrap(panels.collect())
    } else {
        let overlaid = subjects.iter().zip(&histograms).map(|(subject, chains)| {
            let lines = chains.iter().enumerate().map(|(chain, (name, heights))| {
                let steps = heights.iter().enumerate().flat_map(|(bin, &y)| [[edge(bin), y], [edge(bin + 1), y]]);
                Mark::Line(steps.collect(), Pen { width: 3.0, ..Pen::thin(series_colour(chain)) }).named(name)
            });
            panel(subject, spread(chains)[1], lines.collect())
        });
        let mut panels: Vec<Panel> = overlaid.collect();
        share_y(&mut panels, &subjects, 3.0);
        selection.grid(panels)
    };
    let parts = match subjects.iter().filter(|subject| subject.states.len() == 1).count() {
        0 => "chain",
        all if all == subjects.len() => "quarter of the chain",
        _ => "chain, or quarter of a lone chain,",
    };
    let opening = format!("Rank plot of {}", selection.draws_of());
    let remarks = format!(
        " Each {parts} is ranked among all the draws, and good mixing makes every histogram level.{}",
        chains_left_out(&subjects)
    );
    let findings = histograms.iter().map(|chains| {
        let [low, high] = spread(chains).map(number);
        format!("the bins hold between {low}% and {high}% of the draws, where {}% is even", number(even))
    });
    Ok(selection.figure(grid, &opening, &remarks, &subjects, findings))
}

pub fn rhat(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.subjects()?;
    let curves: Vec<Vec<Point>> = subjects.iter().map(rhat_curve).collect();
    let panel = |(subject, curve): (&Subject, &Vec<Point>)| {
        let [low, high] = extent(curve.iter().map(|point| point[1]).chain([1.0, 1.03]));
        let margin = 0.05 * (high - low);
        let length = subject.draws()[0].len() as f64;
        let x = Axis::new(
            "draws in each chain",
            Scale::Log,
            [curve.first().map_or(1.0, |first| first[0]) / 1.1, length * 1.1],
        );
        let y = Axis::new(format!("R-hat of {}", subject.label), Scale::Linear, [low - margin, high + margin]);
        let layers = vec![
            Mark::Level(USUAL_LIMIT, Pen::GUIDE).named(format!("usual limit, {USUAL_LIMIT}")),
            Mark::Line(curve.clone(), Pen::DRAWS).unnamed(),
            Mark::Dots(curve.clone(), Symbol::Dot, DRAWS).unnamed(),
        ];
        Panel::new(x, y, layers).noted(curve.is_empty().then(|| why_no_rhat(subject)))
    };
    let mut panels: Vec<Panel> = subjects.iter().zip(&curves).map(panel).collect();
    share_y(&mut panels, &subjects, 3.0);
    let opening = format!("R-hat of {}, against the number of draws", selection.draws_of());
    let findings = subjects.iter().zip(&curves).map(|(subject, curve)| match (curve.first(), curve.last()) {
        (Some(first), Some(last)) => {
            let [from, to] =
                [first, last].map(|[n, rhat]| format!("{} at {} draws", to_place(*rhat, -3), count(*n as usize)));
            format!("it goes from {from} to {to}")
        }
        _ => format!("there is no R-hat: {}", why_no_rhat(subject)),
    });
    Ok(selection.figure(selection.grid(panels), &opening, "", &subjects, findings))
}

fn why_no_rhat(subject: &Subject) -> String {
    subject.quantity.summary.rhat.clone().err().unwrap_or_else(|| "too few moves".into())
}

fn rhat_curve(subject: &Subject) -> Vec<Point> {
    let draws = subject.draws();
    let length = draws[0].len();
    let at = |length: usize| {
        if length == draws[0].len() && subject.is_whole() {
            return Some([length as f64, subject.quantity.summary.rhat.clone().ok()?]);
        }
        let beginnings: Vec<&[f64]> = draws.iter().map(|chain| &chain[..length]).collect();
        Some([length as f64, diagnostics::rhat(&beginnings).ok()?])
    };
    log_spaced_counts((length / 10).clamp(1, 50), length, 14).into_iter().filter_map(at).collect()
}
