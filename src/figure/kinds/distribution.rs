//! Histograms and kernel densities of the draws, against the target.

use super::axes::{from_zero, share_y, value_range};
use super::selection::Selection;
use super::subject::Subject;
use super::target::{density_curve, law_mark};
use crate::error::Result;
use crate::figure::Figure;
use crate::figure::data::{Bins, extent, kernel_density, total};
use crate::figure::model::{Grid, Layer, Mark, Panel, Point, Symbol};
use crate::figure::theme::{ACCENT, DRAWS_AREA, Pen, SHADE};
use crate::math::pow;
use crate::numerals::number;

pub const PREDICTED: &str = "predicted for this sampler";

pub fn histogram(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.subjects()?;
    let mut panels: Vec<Panel> = subjects.iter().map(|subject| histogram_panel(subject, &subjects)).collect();
    share_y(&mut panels, &subjects, 3.0);
    let opening = format!("Histogram of {}{}", selection.draws_of(), against_laws(&subjects, "density"));
    let hidden = panels.iter().zip(&subjects).map(|(panel, subject)| share_outside(subject, panel.x.range()));
    let mut remarks = not_finite(&subjects).to_owned();
    if let most @ 0.01.. = extent(hidden)[1] {
        let up_to = if subjects.len() > 1 { "Up to " } else { "" };
        remarks += &format!(" {up_to}{}% of the draws lie outside the range shown.", number(100.0 * most));
    }
    let findings = subjects.iter().map(Subject::describe_draws);
    Ok(selection.figure(selection.grid(panels), &opening, &remarks, &subjects, findings))
}

/// The sentence that a caption needs when a reported quantity is not always a number.
pub fn not_finite(subjects: &[Subject]) -> &'static str {
    let some = subjects.iter().any(|subject| subject.sorted.len() < total(&subject.draws()));
    if some { " Draws that are not finite numbers are left out." } else { "" }
}

/// The end of a caption, naming the exact curves that are drawn.
pub fn against_laws(subjects: &[Subject], noun: &str) -> String {
    let noun = if noun == "density" && subjects.iter().all(|subject| subject.integer) { "probabilities" } else { noun };
    let known = subjects.iter().filter(|subject| subject.target().is_some()).count();
    let target = format!("the target's {noun}{}", if known < subjects.len() { " where known" } else { "" });
    let predicted = format!("the {noun} predicted for a wrong sampler");
    match (known > 0, subjects.iter().any(|subject| subject.predicted().is_some())) {
        (true, true) => format!(", with {target} and {predicted}"),
        (true, false) => format!(", with {target}"),
        (false, true) => format!(", with {predicted}"),
        (false, false) => String::new(),
    }
}

fn share_outside(subject: &Subject, [low, high]: [f64; 2]) -> f64 {
    let sorted = &subject.sorted;
    let inside = sorted.partition_point(|&draw| draw <= high) - sorted.partition_point(|&draw| draw < low);
    1.0 - inside as f64 / sorted.len() as f64
}

/// The same for all runs of a variable.
fn bins(subject: &Subject, subjects: &[Subject]) -> Bins {
    let range = value_range(subject, subjects);
    let kin = subjects.iter().filter(|other| other.is_kin(subject));
    let effective_size = extent(kin.map(Subject::effective_size))[1];
    let most = if subjects.len() > 4 { 30.0 } else { 60.0 };
    let suited = (3.5 * pow(effective_size, 1.0 / 3.0)).max(20.0).min(most) as usize;
    match (subject.settings.bins, subject.settings.range) {
        (bins, _) if subject.integer => Bins::whole(range, bins.unwrap_or(100)),
        (Some(count), _) => Bins { range, count },
        (None, Some(_)) => Bins { range, count: Bins::round(range, suited, range).count },
        (None, None) => Bins::round(range, suited, subject.support),
    }
}

pub fn histogram_panel(subject: &Subject, subjects: &[Subject]) -> Panel {
    let bins = bins(subject, subjects);
    let mut bars = bins.histogram(&subject.sorted);
    if subject.integer && bins.width() == 1.0 {
        // Gaps say that nothing lies between whole numbers.
        bars.iter_mut().for_each(|bar| *bar = [bar[0] + 0.15, bar[1] - 0.15, bar[2]]);
    }
    let mut top = extent(bars.iter().map(|bar| bar[2]))[1];
    let mut layers = vec![Mark::Bars(bars, DRAWS_AREA).named(subject.draws_name())];
    let laws = [
        (subject.target(), "target", Pen::TARGET, Symbol::Disc),
        (subject.predicted(), PREDICTED, Pen::PREDICTED, Symbol::Cross),
    ];
    for (law, name, pen, symbol) in laws {
        if let Some(law) = law {
            let curve = density_curve(law, subject, bins.range);
            top = top.max(subject.peak(&curve));
            layers.push(law_mark(curve, subject, pen, symbol).named(name));
        }
    }
    subject.panel(subject.axis(bins.range), from_zero(subject.density_name(), top), layers)
}

/// One panel for each variable, with a curve for each run.
pub fn density(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_lines();
    let subjects = selection.subjects()?;
    let panels = subjects[..selection.variables.len()].iter().map(|first| {
        let kin: Vec<&Subject> = subjects.iter().filter(|subject| subject.is_kin(first)).collect();
        density_panel(&kin, value_range(kin[0], &subjects))
    });
    let estimate = match subjects.iter().filter(|subject| subject.integer).count() {
        0 => "Kernel density",
        all if all == subjects.len() => "Relative frequencies",
        _ => "Kernel density, or for whole numbers relative frequencies,",
    };
    let opening = format!("{estimate} of {}{}", selection.draws_of(), against_laws(&subjects, "density"));
    let findings = subjects.iter().map(Subject::describe_draws);
    Ok(selection.figure(Grid::wrap(panels.collect()), &opening, not_finite(&subjects), &subjects, findings))
}

fn density_panel(runs: &[&Subject], range: [f64; 2]) -> Panel {
    let first = runs[0];
    let is_only_wrong = runs.iter().filter_map(|subject| subject.predicted()).count() == 1;
    let (mut under, mut over, mut top) = (Vec::<Layer>::new(), Vec::new(), 0.0_f64);
    for (position, subject) in runs.iter().enumerate() {
        let same_target = |other: &&Subject| other.run.model.target.key == subject.run.model.target.key;
        if let Some(law) = subject.target().filter(|_| !runs[..position].iter().any(same_target)) {
            let curve = density_curve(law, subject, range);
            top = top.max(subject.peak(&curve));
            if runs.iter().all(same_target) && !subject.integer {
                under.push(Mark::Band(curve.iter().map(|&[x, y]| [x, 0.0, y]).collect(), SHADE).unnamed());
            }
            under.push(law_mark(curve, subject, Pen { width: 3.0, ..Pen::TARGET }, Symbol::Disc).named("target"));
        }
        let estimate = estimate(subject, range);
        top = top.max(subject.peak(&estimate));
        let name = if runs.len() > 1 { subject.run_title.clone() } else { subject.draws_name().into() };
        if subject.integer {
            // The line between whole numbers only leads the eye.
            over.push(Mark::Dots(estimate.clone(), Symbol::Dot, Pen::series(position).colour).unnamed());
        }
        over.push(Mark::Line(estimate, Pen::series(position)).named(name));
        if let Some(law) = subject.predicted() {
            let curve = density_curve(law, subject, range);
            top = top.max(subject.peak(&curve));
            let (pen, name) = match runs.len() {
                1 => (Pen::PREDICTED, PREDICTED.into()),
                _ => (
                    Pen { width: 2.5, ..Pen::thin(if is_only_wrong { ACCENT } else { Pen::series(position).colour }) },
                    format!("predicted for {}", subject.run_title),
                ),
            };
            over.push(law_mark(curve, subject, pen, Symbol::Cross).named(name));
        }
    }
    under.append(&mut over);
    first.panel(first.axis(first.with_room(range)), from_zero(first.density_name(), top), under)
}

fn estimate(subject: &Subject, range: [f64; 2]) -> Vec<Point> {
    if subject.integer {
        let bars = Bins::whole(range, 100).histogram(&subject.sorted);
        bars.into_iter().map(|[left, right, height]| [left.midpoint(right), height]).collect()
    } else {
        let is_possible = |x: f64| subject.target().is_none_or(|law| law.pdf(x) > 0.0);
        kernel_density(&subject.sorted, range, subject.support, &is_possible, subject.effective_size())
    }
}
