//! Integrates a continuous density by splitting panels until each is a polynomial, worst first.

use std::collections::BinaryHeap;

use super::panel::{self, POINTS, Panel};
use super::pilot::{Effort, Failure, Integrand, Pilot};
use super::tail::{NoIntegral, Tail};
use crate::math::{self, exp};

/// A density divided by exp(`log_scale`), which makes its mass roughly 1.
#[derive(Clone, Debug)]
pub struct Survey {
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
struct Rough {
    panel: Panel,
    seen: Vec<(f64, f64)>,
}

struct Surveyor<'a, 'b> {
    integrand: &'a mut Integrand<'b>,
    pilot: &'a Pilot,
    effort: Effort,
    done: Vec<Panel>,
    rough: Vec<Option<Rough>>,
    /// The bits of an error, which sort as it does, and a position in `rough`.
    queue: BinaryHeap<(u64, usize)>,
    spent: usize,
}

impl Survey {
    /// `breaks` are points where the density is known not to be smooth.
    pub fn new(integrand: &mut Integrand, anchors: &[f64], breaks: &[f64], effort: Effort) -> Result<Self, Failure> {
        let pilot = Pilot::new(integrand, anchors, effort)?;
        let Pilot { centre, scale, log_mass, .. } = pilot;
        let (first, last) = (pilot.points[0].0, pilot.points[pilot.points.len() - 1].0);
        let edges = [integrand.low, integrand.high];
        let tails = [(first, edges[0]), (last, edges[1])]
            .map(|(end, edge)| Tail::measure(integrand, end, edge, centre, log_mass));
        let masses = tails.map(|tail| tail.moment(0, centre, scale));
        if let Some(side) = masses.iter().position(|mass| *mass == Err(NoIntegral::Infinite)) {
            return Err(Failure::Diverges(edges[side]));
        } else if masses.iter().any(Result::is_err) {
            return Err(Failure::Unresolved);
        }
        let mut ends: Vec<f64> =
            breaks.iter().copied().filter(|&x| first < x && x < last).chain([first, last]).collect();
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        let mut surveyor = Surveyor {
            integrand,
            pilot: &pilot,
            effort,
            done: Vec::new(),
            rough: Vec::new(),
            queue: BinaryHeap::new(),
            spent: 0,
        };
        let ends: Vec<(f64, f64)> = ends.into_iter().map(|x| Ok((x, surveyor.at(x)?))).collect::<Result<_, _>>()?;
        ends.windows(2).try_for_each(|pair| surveyor.fit(pair.to_vec(), f64::INFINITY))?;
        Ok(Self { panels: surveyor.refine()?, tails, log_scale: log_mass, centre, scale })
    }
}

impl Surveyor<'_, '_> {
    fn at(&mut self, x: f64) -> Result<f64, Failure> {
        self.spent += 1;
        let value = self.integrand.at(x);
        if value < f64::INFINITY { Ok(value) } else { Err(Failure::Undefined(x, value)) }
    }

    fn pilot_points(&self, low: f64, high: f64) -> &[(f64, f64)] {
        let points = &self.pilot.points;
        let from = points.partition_point(|point| point.0 <= low);
        &points[from..points.partition_point(|point| point.0 < high).max(from)]
    }

    /// Fits a panel to the stretch of `seen`, which holds its ends and any points known between them.
    fn fit(&mut self, mut seen: Vec<(f64, f64)>, parent_roughness: f64) -> Result<(), Failure> {
        let (first, last) = (seen[0], seen[seen.len() - 1]);
        let (low, high, width) = (first.0, last.0, last.0 - first.0);
        seen.extend(self.pilot_points(low, high));
        seen.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Pilot { log_mass, centre, scale, .. } = *self.pilot;
        let density = |log: f64| exp(log - log_mass);
        // Far panels count for more, as they do in the variance.
        let leverage = |x: f64| 1.0 + math::square((x - centre) / scale);
        let negligible = 1e-6 * self.effort.tolerance;
        let (mut bound, mut weighted_bound) = (0.0, 0.0);
        for pair in seen.windows(2) {
            let part = density(pair[0].1.max(pair[1].1)) * (pair[1].0 - pair[0].0);
            bound += part;
            weighted_bound += part * leverage(pair[0].0).max(leverage(pair[1].0));
        }
        let change = if first.1 == last.1 { 0.0 } else { (first.1 - last.1).abs() };
        let is_jump = change > 0.01 && density(first.1.max(last.1)) * scale > 1e-9;
        let resolution = math::ulp(low.abs().max(high.abs())) / width;
        if weighted_bound < negligible || resolution > 1.0 / 32.0 {
            let is_empty = seen.iter().all(|point| point.1 == f64::NEG_INFINITY);
            let is_at_edge = [self.integrand.low, self.integrand.high]
                .iter()
                .any(|edge| (edge - low).abs() < 1e3 * width && edge.is_finite());
            let flat = Panel::new(low, high, [bound / width / if is_jump { 2.0 } else { 1.0 }; POINTS]);
            self.done.push(Panel {
                error: bound * change.min(1.0),
                is_break: is_empty || (is_jump && !is_at_edge),
                ..flat
            });
            return Ok(());
        }

        let nodes = panel::nodes(low, high);
        let mut logs = [first.1; POINTS];
        logs[POINTS - 1] = last.1;
        for index in 1..POINTS - 1 {
            logs[index] = self.at(nodes[index])?;
        }
        let mut panel = Panel::new(low, high, logs.map(density));
        let misfit = seen.iter().map(|&(x, log)| (panel.density(x) - density(log)).abs()).fold(0.0, f64::max);
        panel.error = panel.error.max(misfit * width / 10.0);
        let roughness = panel.error / panel.mass;
        // Rounding, in x or in the formula, sets a floor that no splitting lowers.
        let floor = (4.0 * resolution * change + 8.0 * f64::EPSILON * log_mass.abs()).min(3e-3);
        let has_stalled = roughness < 1e-6 && roughness > 0.7 * parent_roughness;
        if !panel.mass.is_finite() {
            return Err(Failure::Unresolved);
        } else if roughness <= self.effort.tolerance + floor || has_stalled {
            self.done.push(panel);
        } else {
            self.queue.push((panel.error.to_bits(), self.rough.len()));
            self.rough.push(Some(Rough { panel, seen: nodes.into_iter().zip(logs).collect() }));
        }
        Ok(())
    }

    fn refine(mut self) -> Result<Vec<Panel>, Failure> {
        while self.spent < self.effort.budget
            && let Some(Rough { panel, seen }) = self.queue.pop().and_then(|(_, index)| self.rough[index].take())
        {
            // Pilot points are spaced by factors, so halving their count crosses many scales at once.
            let inside = self.pilot_points(panel.low, panel.high);
            let cut = if inside.len() > 1 { inside[inside.len() / 2] } else { seen[POINTS / 2] };
            let below = seen.iter().copied().filter(|point| point.0 < cut.0).chain([cut]);
            let above = [cut].into_iter().chain(seen.iter().copied().filter(|point| point.0 > cut.0));
            self.fit(below.collect(), panel.error / panel.mass)?;
            self.fit(above.collect(), panel.error / panel.mass)?;
        }
        let mut panels = std::mem::take(&mut self.done);
        panels.extend(self.rough.drain(..).flatten().map(|rough| rough.panel));
        panels.sort_by(|a, b| a.low.total_cmp(&b.low));
        self.check_for_poles(&panels)?;
        Ok(panels)
    }

    /// Fails at an inner point, like 0 for 1/|x|, where the mass does not shrink with the distance.
    fn check_for_poles(&mut self, panels: &[Panel]) -> Result<(), Failure> {
        let Some(tallest) = panels.iter().max_by(|a, b| a.values[0].total_cmp(&b.values[0])) else { return Ok(()) };
        let pole = if tallest.low.abs() < 1e-13 { 0.0 } else { tallest.low };
        let step = 1e5 * math::ulp(pole).max(1e-19);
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
