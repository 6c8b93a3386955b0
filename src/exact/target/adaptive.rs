//! Integrates a continuous density by splitting panels until each is a polynomial, worst first.

use std::collections::BinaryHeap;

use super::chebyshev::{self, POINTS, Series};
use super::integrand::{Effort, Failure, Integrand};
use super::panel::Panel;
use super::search::Search;
use super::tail::{NoIntegral, Tail};
use crate::math::{self, exp};

/// Panels stop shrinking towards zero at this scale, before a pole there can overflow.
const SMALLEST: f64 = 1e-80;

/// A density divided by exp(`log_scale`), which makes its mass roughly 1.
#[derive(Clone, Debug)]
pub struct PiecewiseDensity {
    /// In order, without gaps.
    pub panels: Vec<Panel>,
    /// Below the first panel and above the last.
    pub tails: [Tail; 2],
    pub log_scale: f64,
    /// Roughly the median and the width of the middle half.
    pub centre: f64,
    pub scale: f64,
}

/// A panel that is not yet good enough, with the log densities at its nodes.
struct PendingPanel {
    panel: Panel,
    points: Vec<(f64, f64)>,
    ancestry: Ancestry,
}

/// What a panel takes over from those that were split to make it.
#[derive(Clone, Copy)]
struct Ancestry {
    /// Of its parent and its grandparent.
    relative_error: [f64; 2],
    /// The log density, once one polynomial has fitted it.
    logs: Option<Series>,
}

struct Refinement<'a, 'b> {
    integrand: &'a mut Integrand<'b>,
    search: &'a Search,
    effort: Effort,
    done: Vec<Panel>,
    pending: Vec<Option<PendingPanel>>,
    /// The bits of an error, which sort as it does, and a position in `pending`.
    queue: BinaryHeap<(u64, usize)>,
    spent: usize,
}

impl PiecewiseDensity {
    /// `breaks` are points where the density is known not to be smooth.
    pub fn new(integrand: &mut Integrand, anchors: &[f64], breaks: &[f64], effort: Effort) -> Result<Self, Failure> {
        let search = Search::new(integrand, anchors, effort)?;
        let Search { centre, scale, log_mass, .. } = search;
        let (first, last) = (search.points[0].0, search.points[search.points.len() - 1].0);
        let edges = [integrand.low, integrand.high];
        let tails = [(first, edges[0]), (last, edges[1])]
            .map(|(end, edge)| Tail::measure(integrand, end, edge, centre, log_mass));
        let masses = tails.map(|tail| tail.moment(0, centre, scale));
        if let Some(side) = masses.iter().position(|mass| *mass == Err(NoIntegral::Infinite)) {
            return Err(integrand.divergence(tails[side].end, edges[side]));
        } else if masses.iter().any(Result::is_err) {
            return Err(Failure::Unresolved);
        }
        let mut refinement = Refinement {
            integrand,
            search: &search,
            effort,
            done: Vec::new(),
            pending: Vec::new(),
            queue: BinaryHeap::new(),
            spent: 0,
        };
        let mut ends = refinement.ends_of_the_mass();
        for &x in breaks.iter().filter(|&&x| first < x && x < last) {
            ends.push((x, refinement.at(x)?));
        }
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        ends.dedup_by_key(|end| end.0);
        let ancestry = Ancestry { relative_error: [f64::INFINITY; 2], logs: None };
        ends.windows(2).try_for_each(|pair| refinement.fit(pair.to_vec(), ancestry))?;
        Ok(Self { panels: refinement.refine()?, tails, log_scale: log_mass, centre, scale })
    }
}

impl Refinement<'_, '_> {
    fn at(&mut self, x: f64) -> Result<f64, Failure> {
        self.spent += 1;
        let value = self.integrand.at(x);
        if value < f64::INFINITY { Ok(value) } else { Err(Failure::Undefined(x, value)) }
    }

    fn search_points(&self, low: f64, high: f64) -> &[(f64, f64)] {
        let points = &self.search.points;
        let from = points.partition_point(|point| point.0 <= low);
        &points[from..points.partition_point(|point| point.0 < high).max(from)]
    }

    fn density(&self, log: f64) -> f64 {
        exp(log - self.search.log_mass)
    }

    /// Far points count for more, as they do in the moments.
    fn moment_weight(&self, low: f64, high: f64) -> f64 {
        let distance = (self.search.centre - low).max(high - self.search.centre) / self.search.scale;
        1.0 + if self.effort.is_slice { distance } else { distance * distance }
    }

    /// A bound on what lies between two neighbouring points, in units of what would change no digit.
    fn importance(&self, pair: &[(f64, f64)]) -> f64 {
        let mass = self.density(pair[0].1.max(pair[1].1)) * (pair[1].0 - pair[0].0);
        mass * self.moment_weight(pair[0].0, pair[1].0)
            / (self.effort.tolerance * if self.effort.is_slice { 1e-4 } else { 1e-6 })
    }

    /// The first and last search points, and those between which all the mass lies.
    fn ends_of_the_mass(&self) -> Vec<(f64, f64)> {
        let points = &self.search.points;
        let matters = |pair: &[(f64, f64)]| self.importance(pair) * points.len() as f64 > 1.0;
        let from = points.windows(2).position(matters).unwrap_or(0);
        let to = points.windows(2).rposition(matters).map_or(0, |index| index + 1);
        [0, from, to, points.len() - 1].map(|index| points[index]).into()
    }

    /// A constant, for a stretch that is too light to matter or too short to split.
    fn flat_panel(&self, points: &[(f64, f64)], is_negligible: bool) -> Panel {
        let ((low, before), (high, after)) = (points[0], points[points.len() - 1]);
        let logs = || points.iter().map(|point| point.1);
        let [least, most] = [f64::min, f64::max].map(|pick| self.density(logs().fold(before, pick)));
        let changes = before != after && (before - after).abs() > 0.01;
        let is_jump = changes && most * self.search.scale > 1e-9;
        // A power law changes this fast beside an edge, without any jump.
        let is_at_edge = (low - self.integrand.low).min(self.integrand.high - high)
            < (1e3 * (high - low)).min(1e-6 * self.search.scale);
        // A light stretch may be vast, and mass spread evenly over it would swamp the moments.
        let (value, error) =
            if is_negligible { (least, 0.0) } else { (least.midpoint(most), (most - least) * (high - low) / 2.0) };
        let is_break = logs().all(|log| log == f64::NEG_INFINITY) || (is_jump && !is_at_edge);
        let mut panel = Panel::new(low, high, [value; POINTS]);
        (panel.error, panel.is_break) = (error, is_break);
        panel
    }

    /// Fits a panel to the stretch of `points`, which holds its ends and any points known between them.
    fn fit(&mut self, mut points: Vec<(f64, f64)>, mut ancestry: Ancestry) -> Result<(), Failure> {
        let (first, last) = (points[0], points[points.len() - 1]);
        let (low, high, width) = (first.0, last.0, last.0 - first.0);
        points.extend(self.search_points(low, high));
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_negligible = points.windows(2).map(|pair| self.importance(pair)).sum::<f64>() < 1.0;
        let resolution = math::ulp(low.abs().max(high.abs()).max(SMALLEST)) / width;
        if is_negligible || resolution > 1.0 / 32.0 {
            self.done.push(self.flat_panel(&points, is_negligible));
            return Ok(());
        }

        let nodes = chebyshev::nodes(low, high);
        let mut logs = [first.1; POINTS];
        logs[POINTS - 1] = last.1;
        for index in 1..POINTS - 1 {
            logs[index] =
                if let Some(known) = &ancestry.logs { known.at(nodes[index]) } else { self.at(nodes[index])? };
        }
        let rounding = 8.0 * f64::EPSILON * self.search.log_mass.abs();
        if self.effort.interpolates && ancestry.logs.is_none() {
            let allowed = 0.1 * self.effort.tolerance + rounding;
            ancestry.logs = Some(Series::through(low, high, &logs)).filter(|fitted| {
                fitted.truncation_error() < allowed
                    && points.iter().all(|&(x, log)| (fitted.at(x) - log).abs() < 5.0 * allowed)
            });
        }
        let mut panel = Panel::new(low, high, logs.map(|log| self.density(log)));
        let misfit = points.iter().map(|&(x, log)| (panel.density(x) - self.density(log)).abs()).fold(0.0, f64::max);
        panel.error = panel.error.max(misfit * width / 10.0);
        let relative_error = panel.error / panel.mass;
        if let Some(fitted) = &ancestry.logs {
            panel.source = [fitted.low, fitted.high];
            panel.error += panel.mass * fitted.truncation_error();
        }
        // Rounding, in x or in the formula, sets a floor that no splitting lowers.
        let change = if first.1 == last.1 { 0.0 } else { (first.1 - last.1).abs() };
        let floor = (4.0 * resolution * change).min(if change.is_finite() { 3e-3 } else { 0.0 }) + rounding.min(3e-3);
        let has_stalled =
            relative_error < 1e-6 && relative_error > 0.5 * ancestry.relative_error[0].max(ancestry.relative_error[1]);
        let is_harmless =
            self.effort.is_slice && panel.error * self.moment_weight(low, high) < 1e-2 * self.effort.tolerance;
        if !panel.mass.is_finite() {
            return Err(Failure::Unresolved);
        } else if relative_error <= self.effort.tolerance + floor || has_stalled || is_harmless {
            self.done.push(panel);
        } else {
            ancestry.relative_error = [relative_error, ancestry.relative_error[0]];
            self.queue.push((panel.error.to_bits(), self.pending.len()));
            self.pending.push(Some(PendingPanel { panel, points: nodes.into_iter().zip(logs).collect(), ancestry }));
        }
        Ok(())
    }

    fn refine(mut self) -> Result<Vec<Panel>, Failure> {
        while self.spent < self.effort.budget
            && let Some(PendingPanel { panel, points, ancestry }) =
                self.queue.pop().and_then(|(_, index)| self.pending[index].take())
        {
            // Search points are spaced by factors, so halving their count crosses many scales at once.
            let inside = self.search_points(panel.low, panel.high);
            let cut = if inside.len() > 1 { inside[inside.len() / 2] } else { points[POINTS / 2] };
            let below = points.iter().copied().filter(|point| point.0 < cut.0).chain([cut]);
            let above = [cut].into_iter().chain(points.iter().copied().filter(|point| point.0 > cut.0));
            self.fit(below.collect(), ancestry)?;
            self.fit(above.collect(), ancestry)?;
        }
        let mut panels = std::mem::take(&mut self.done);
        panels.extend(self.pending.drain(..).flatten().map(|pending| pending.panel));
        panels.sort_by(|a, b| a.low.total_cmp(&b.low));
        self.check_for_poles(&panels)?;
        Ok(panels)
    }

    /// Fails at an inner point, like 0 for 1/|x|, where the mass does not shrink with the distance.
    fn check_for_poles(&mut self, panels: &[Panel]) -> Result<(), Failure> {
        let Some(tallest) = panels.iter().max_by(|a, b| a.values[0].total_cmp(&b.values[0])) else { return Ok(()) };
        let pole = if tallest.low.abs() < 1e-13 { 0.0 } else { tallest.low };
        let step = 1e5 * math::ulp(pole).max(1e-19);
        if tallest.values[0] * self.search.scale < 1e3 && self.search.scale > 1e6 * step {
            return Ok(());
        }
        let is_inner = self.integrand.low < pole - 1e4 * step && pole + 1e4 * step < self.integrand.high;
        for side in [-step, step].into_iter().filter(|_| is_inner) {
            let [near, middle, far] =
                [1.0, 1e2, 1e4].map(|factor| self.integrand.at(pole + side * factor) + math::ln(factor));
            if near - middle > -0.01 && ((near - middle) - (middle - far)).abs() < 0.05 {
                return Err(Failure::Diverges(pole));
            }
        }
        Ok(())
    }
}
