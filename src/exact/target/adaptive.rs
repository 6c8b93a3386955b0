//! Adaptive quadrature: a continuous density as a polynomial on each of many intervals.
//!
//! A Chebyshev polynomial is fitted to the density on an interval, which makes a panel. Its error is the size of its
//! last two coefficients times its width. If that is more than the tolerance times its mass, the panel waits in a
//! queue. The waiting panel with the largest error is cut in two and each part is fitted again, until none waits or the
//! budget is spent. The integral is then the sum of the panels' masses and of the two tails.

use std::collections::BinaryHeap;

use super::chebyshev::{self, POINTS, Series};
use super::integrand::{Effort, Failure, Integrand};
use super::panel::Panel;
use super::search::Search;
use super::tail::{NoIntegral, Tail};
use crate::math::{self, exp};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// Panels stop shrinking towards zero at this scale, before a pole there can overflow.
const SMALLEST: f64 = 1e-80;
/// An interval of a slice is not fitted if it holds less than this share of the tolerance.
const NEGLIGIBLE_IN_SLICE: f64 = 1e-4;
/// The same for any other density.
const NEGLIGIBLE: f64 = 1e-6;
/// A change in log density beyond this, over an interval too short to split, is a jump.
const JUMP: f64 = 0.01;
/// A jump is ignored where density × scale is below this.
const LOWEST_JUMP: f64 = 1e-9;
/// An interval is at an edge of the support if it lies within this many of its own widths from it.
const EDGE_WIDTHS: f64 = 1e3;
/// It must also lie within this share of the scale.
const EDGE_SHARE: f64 = 1e-6;
/// An interval that holds fewer floats than this has no room for distinct nodes.
const FEWEST_FLOATS: f64 = 32.0;
/// The relative rounding error of a log density.
const LOG_ROUNDING: f64 = 8.0 * f64::EPSILON;
/// The share of the tolerance that a polynomial for the log density may use up.
const LOG_FIT_SHARE: f64 = 0.1;
/// That polynomial may miss a known point by this multiple of its allowance.
const LOG_FIT_SLACK: f64 = 5.0;
/// A polynomial that misses a known point is taken to be off by as much over the panel's width divided by this.
const MISFIT_SPREAD: f64 = 10.0;
/// A node may lie this many floats from its true place.
const NODE_ULPS: f64 = 4.0;
/// The largest relative error that is put down to either kind of rounding.
const MOST_ROUNDING: f64 = 3e-3;
/// A relative error below this that two splits have not halved is taken for rounding in the formula.
const STALLED_ERROR: f64 = 1e-6;
/// A slice keeps a panel whose absolute error is below this share of the tolerance.
const HARMLESS_SHARE: f64 = 1e-2;
/// A suspected pole this near to zero is taken to be at zero.
const POLE_AT_ZERO: f64 = 1e-13;
/// The density is first read this many floats from a suspected pole.
const POLE_ULPS: f64 = 1e5;
/// Near zero, floats are counted as this far apart.
const LEAST_POLE_ULP: f64 = 1e-19;
/// It is read at these multiples of that first distance.
const POLE_FACTORS: [f64; 3] = [1.0, 1e2, 1e4];
/// No pole is suspected while density × scale stays below this.
const POLE_HEIGHT: f64 = 1e3;
/// But one is if the scale is within this factor of the first distance, as when the pole has drawn the search in.
const POLE_CLEARANCE: f64 = 1e6;
/// At a pole, log(density × distance) falls by less than this between the nearest two readings.
const POLE_FALL: f64 = 0.01;
/// And it follows a power of the distance: its two changes agree within this.
const POLE_BEND: f64 = 0.05;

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

/// A panel that waits to be split, with the log densities at its nodes.
struct PendingPanel {
    panel: Panel,
    points: Vec<(f64, f64)>,
    ancestry: Ancestry,
}

/// What a panel takes over from those that were split to make it.
#[derive(Clone, Copy)]
struct Ancestry {
    /// Those of its parent and its grandparent.
    relative_error: [f64; 2],
    /// The log density, once one polynomial has fitted it.
    logs: Option<Series>,
}

/// The state of the splitting.
struct Refinement<'a, 'b> {
    integrand: &'a mut Integrand<'b>,
    search: &'a Search,
    effort: Effort,
    done: Vec<Panel>,
    pending: Vec<Option<PendingPanel>>,
    /// The bits of an error, which sort as it does, and a position in `pending`.
    queue: BinaryHeap<(u64, usize)>,
    /// Evaluations of the density so far.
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

    /// How much an error on this interval counts. At a distance d from the centre it enters the mean times d, and the
    /// variance times d².
    fn moment_weight(&self, low: f64, high: f64) -> f64 {
        let distance = (self.search.centre - low).max(high - self.search.centre) / self.search.scale;
        1.0 + if self.effort.is_slice { distance } else { distance * distance }
    }

    /// The mass between two neighbouring points at the higher of their densities, weighted for the moments. Below 1 it
    /// is negligible.
    fn importance(&self, pair: &[(f64, f64)]) -> f64 {
        let mass = self.density(pair[0].1.max(pair[1].1)) * (pair[1].0 - pair[0].0);
        mass * self.moment_weight(pair[0].0, pair[1].0)
            / (self.effort.tolerance * if self.effort.is_slice { NEGLIGIBLE_IN_SLICE } else { NEGLIGIBLE })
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
        let changes = before != after && (before - after).abs() > JUMP;
        let is_jump = changes && most * self.search.scale > LOWEST_JUMP;
        // A power law changes this fast beside an edge, without any jump.
        let is_at_edge = (low - self.integrand.low).min(self.integrand.high - high)
            < (EDGE_WIDTHS * (high - low)).min(EDGE_SHARE * self.search.scale);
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
        if is_negligible || resolution > 1.0 / FEWEST_FLOATS {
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
        let rounding = LOG_ROUNDING * self.search.log_mass.abs();
        if self.effort.interpolates && ancestry.logs.is_none() {
            let allowed = LOG_FIT_SHARE * self.effort.tolerance + rounding;
            ancestry.logs = Some(Series::through(low, high, &logs)).filter(|fitted| {
                fitted.truncation_error() < allowed
                    && points.iter().all(|&(x, log)| (fitted.at(x) - log).abs() < LOG_FIT_SLACK * allowed)
            });
        }
        let mut panel = Panel::new(low, high, logs.map(|log| self.density(log)));
        let misfit = points.iter().map(|&(x, log)| (panel.density(x) - self.density(log)).abs()).fold(0.0, f64::max);
        panel.error = panel.error.max(misfit * width / MISFIT_SPREAD);
        let relative_error = panel.error / panel.mass;
        if let Some(fitted) = &ancestry.logs {
            panel.source = [fitted.low, fitted.high];
            panel.error += panel.mass * fitted.truncation_error();
        }
        // Rounding, in x or in the formula, sets a floor that no splitting lowers.
        let change = if first.1 == last.1 { 0.0 } else { (first.1 - last.1).abs() };
        let floor = (NODE_ULPS * resolution * change).min(if change.is_finite() { MOST_ROUNDING } else { 0.0 })
            + rounding.min(MOST_ROUNDING);
        let has_stalled = relative_error < STALLED_ERROR
            && relative_error > 0.5 * ancestry.relative_error[0].max(ancestry.relative_error[1]);
        let is_harmless = self.effort.is_slice
            && panel.error * self.moment_weight(low, high) < HARMLESS_SHARE * self.effort.tolerance;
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

    /// Splits the worst panel until none waits or the budget is spent.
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
        let pole = if tallest.low.abs() < POLE_AT_ZERO { 0.0 } else { tallest.low };
        let step = POLE_ULPS * math::ulp(pole).max(LEAST_POLE_ULP);
        if tallest.values[0] * self.search.scale < POLE_HEIGHT && self.search.scale > POLE_CLEARANCE * step {
            return Ok(());
        }
        let is_inner =
            self.integrand.low < pole - POLE_FACTORS[2] * step && pole + POLE_FACTORS[2] * step < self.integrand.high;
        for side in [-step, step].into_iter().filter(|_| is_inner) {
            let [near, middle, far] =
                POLE_FACTORS.map(|factor| self.integrand.at(pole + side * factor) + math::ln(factor));
            if near - middle > -POLE_FALL && ((near - middle) - (middle - far)).abs() < POLE_BEND {
                return Err(Failure::Diverges(pole));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn integral(low: f64, high: f64, mut log_density: fn(f64) -> f64) -> Result<f64, Failure> {
        let mut integrand = Integrand { low, high, log_density: &mut log_density };
        let density = PiecewiseDensity::new(&mut integrand, &[], &[], Effort::full(1))?;
        Ok(exp(density.log_scale) * density.panels.iter().map(|panel| panel.mass).sum::<f64>())
    }

    #[test]
    fn a_bell_a_kink_and_a_jump_are_integrated_within_the_tolerance() {
        let line = |log_density| integral(f64::NEG_INFINITY, f64::INFINITY, log_density);
        for (found, truth) in [
            (line(|x| -x * x), std::f64::consts::PI.sqrt()),
            (line(|x| -(x - 0.3).abs()), 2.0),
            (integral(0.0, 1.0, |x| if x < 0.3 { 0.0 } else { math::ln(2.0) }), 1.7),
        ] {
            let found = found.unwrap();
            assert!((found / truth - 1.0).abs() < Effort::full(1).tolerance, "{found}, not {truth}");
        }
    }

    #[test]
    fn the_reciprocal_diverges_at_zero() {
        assert_eq!(integral(0.0, 1.0, |x| -math::ln(x)), Err(Failure::Diverges(0.0)));
    }
}
