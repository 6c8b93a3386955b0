//! The draws against the target without bins: distribution functions and quantiles.

use super::axes::value_range;
use super::distribution::{PREDICTED, against_laws, not_finite};
use super::selection::Selection;
use super::subject::Subject;
use crate::diagnostics::ks_distance;
use crate::error::Result;
use crate::exact::Marginal;
use crate::figure::Figure;
use crate::figure::data::{cumulative, curve, extent, order_statistic, padded, sorted_finite, spaced};
use crate::figure::model::{Axis, Mark, Point, Scale, Symbol, drawable};
use crate::figure::theme::{DRAWS, DRAWS_BROAD, Pen};
use crate::numerals::number;

pub fn ecdf(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.subjects()?;
    let panel = |subject: &Subject| {
        let range = subject.with_room(value_range(subject, &subjects));
        let exact = |law: &Marginal| match subject.integer {
            true => curve(|x| law.cdf(x.floor()), range, 1500, &[]),
            false => curve(|x| law.cdf(x), range, 500, &[]),
        };
        // Broad and pale, so that a curve that lies on it leaves both visible.
        let broad = Pen { colour: DRAWS_BROAD, width: 9.0, ..Pen::DRAWS };
        let mut layers = vec![Mark::Line(cumulative(&subject.sorted, range), broad).named(subject.draws_name())];
        let target = Pen { width: 3.0, ..Pen::TARGET };
        layers.extend(subject.target().map(|law| Mark::Line(exact(law), target).named("target")));
        let predicted = Pen { width: 4.0, ..Pen::PREDICTED };
        layers.extend(subject.predicted().map(|law| Mark::Line(exact(law), predicted).named(PREDICTED)));
        let label = if subjects.len() > 6 { "CDF" } else { "cumulative probability" };
        subject.panel(subject.axis(range), Axis::new(label, Scale::Linear, [-0.02, 1.02]), layers)
    };
    let opening = format!("Empirical CDF of {}{}", selection.draws_of(), against_laws(&subjects, "CDF"));
    let finding = |subject: &Subject| match subject.target_with_values() {
        Some(law) => {
            let gap = ks_distance(&subject.sorted, subject.integer, |x| law.cdf(x));
            format!("the largest gap between the draws' curve and the target's is {}", number(gap))
        }
        None => subject.describe_draws(),
    };
    Ok(selection.figure(
        selection.grid(subjects.iter().map(panel).collect()),
        &opening,
        not_finite(&subjects),
        &subjects,
        subjects.iter().map(finding),
    ))
}

/// The probabilities whose quantiles are compared.
fn percentiles() -> impl Iterator<Item = f64> {
    spaced([0.01, 0.99], 99)
}

/// The target's quantiles against the draws'. With no exact target, the first half of each chain stands in for it.
fn quantile_pairs(subject: &Subject) -> Vec<Point> {
    if let Some(law) = subject.target() {
        return percentiles().map(|p| [law.quantile(p), order_statistic(&subject.sorted, p)]).collect();
    }
    let halves: (Vec<_>, Vec<_>) = subject.draws().into_iter().map(|draws| draws.split_at(draws.len() / 2)).unzip();
    let [expected, seen] = [halves.0, halves.1].map(|half| sorted_finite(&half));
    percentiles().map(|p| [order_statistic(&expected, p), order_statistic(&seen, p)]).collect()
}

pub fn qq(selection: &Selection) -> Result<Figure> {
    let selection = selection.for_panels();
    let subjects = selection.subjects()?;
    let panel = |subject: &Subject| {
        let pairs = quantile_pairs(subject);
        let all = || padded(drawable(extent(pairs.iter().flatten().copied())), 0.05);
        let range = selection.request.range.unwrap_or_else(all);
        let diagonal = Mark::Line(range.map(|end| [end, end]).to_vec(), Pen { width: 3.0, ..Pen::TARGET });
        let mut layers = vec![diagonal.named("equal quantiles")];
        if let Some((target, predicted)) = subject.target().zip(subject.predicted()) {
            let line = percentiles().map(|p| [target.quantile(p), predicted.quantile(p)]).collect();
            layers.push(Mark::Line(line, Pen::PREDICTED).named(PREDICTED));
        }
        layers.insert(0, Mark::Dots(pairs, Symbol::Dot, DRAWS).named("percentiles 1 to 99"));
        let sources = if subject.target().is_some() { ["target", "draws"] } else { ["first half", "second half"] };
        let [x, y] = sources.map(|source| Axis::new(format!("{}, {source}", subject.label), subject.scale(), range));
        subject.panel(x, y, layers)
    };
    let compared = match subjects.iter().filter(|subject| subject.target().is_some()).count() {
        0 => ": the second half of each chain against the first",
        all if all == subjects.len() => ", against the target's",
        _ => ", against the target's where they are known, and otherwise one half of each chain against the other",
    };
    let opening = format!("Quantiles of {}{compared}", selection.draws_of());
    let finding = |subject: &Subject| {
        let pairs = quantile_pairs(subject);
        if pairs.iter().flatten().any(|quantile| quantile.is_nan()) {
            return "there are too few finite draws to compare".into();
        }
        let show = |side: usize| super::listed([4, 49, 94].map(|at| subject.show(pairs[at][side])));
        let is_answer = subject.target().is_some() && !subject.shows_answers;
        let against = if is_answer { String::new() } else { format!(", against {}", show(0)) };
        format!("the 5th, 50th and 95th percentiles are {}{against}", show(1))
    };
    Ok(selection.figure(
        selection.grid(subjects.iter().map(panel).collect()).squared(),
        &opening,
        not_finite(&subjects),
        &subjects,
        subjects.iter().map(finding),
    ))
}
