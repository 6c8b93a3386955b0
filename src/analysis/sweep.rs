//! A sweep's exact acceptance rate and efficiency between its values, and the best value.

use std::sync::Arc;

use rayon::prelude::*;

use super::run::{RunAnalysis, has_wrong_law};
use crate::case::{Case, Sweep};
use crate::error::OrReason;
use crate::exact::{Estimate, Kernel, Precision, TargetLaw};
use crate::math::{exp, ln, square};

/// Enough for a curve to be within about 1% of its limit.
const CELLS: usize = 48;
/// Positive values are spaced by their logarithms if the largest is this many times the smallest: nearly a decade.
const LEAST_LOGARITHMIC_RATIO: f64 = 8.0;
/// A curve has at least this many stretches between its points.
const FEWEST_STRETCHES: f64 = 10.0;
/// On a log scale, a stretch may span a factor of e^0.61 = 1.84. That is a little more than a quarter of a decade,
/// ln(10) / 4 = 0.576, so four stretches are enough between two values that are a decade apart.
const WIDEST_LOG_STRETCH: f64 = 0.61;
/// Each point costs a kernel, so a sweep over very many decades has wider stretches, of one part in this many.
const MOST_LOG_STRETCHES: f64 = 60.0;

/// The search for the best value starts from the bracket between the neighbours of the curve's lowest point. Its first
/// parabola reaches this share of the bracket to each side.
const FIRST_REACH: f64 = 0.125;
/// Once a vertex falls within its parabola's points, the next parabola is this many times narrower.
const NARROWING: f64 = 3.0;
/// The search ends when the vertex's error is under this share of the bracket.
const TOLERANCE: f64 = 0.003;
/// Each parabola costs three kernels.
const MOST_PARABOLAS: usize = 6;

#[derive(Clone)]
pub struct SweepAnalysis {
    pub sweep: Sweep,
    /// Whether the values are best spaced by their logarithms.
    pub is_logarithmic: bool,
    /// In ascending order, close enough for smooth interpolation. Empty if no kernel was solved.
    pub curve: Vec<CurvePoint>,
    /// The value with the shortest `iat_bulk`.
    pub best: OrReason<Best>,
    /// The position in the case of the run whose draws have the highest mean `ess_bulk`.
    pub best_run: OrReason<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct CurvePoint {
    pub value: f64,
    pub acceptance_rate: f64,
    pub iat_bulk: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Best {
    pub value: Estimate,
    pub acceptance_rate: Estimate,
    pub iat_bulk: Estimate,
}

/// Solves a sweep's kernel at any value.
struct SweepSolver<'a> {
    case: &'a Case,
    sweep: &'a Sweep,
    target: &'a TargetLaw,
    is_logarithmic: bool,
}

impl SweepAnalysis {
    /// `targets` and `kernels` have an entry for each of the case's runs.
    pub(super) fn new(case: &Case, sweep: &Sweep, targets: &[Arc<TargetLaw>], kernels: &[Arc<Kernel>]) -> Self {
        let (targets, kernels) = (&targets[sweep.runs.clone()], &kernels[sweep.runs.clone()]);
        let (least, most) =
            sweep.values.iter().fold((f64::MAX, f64::MIN), |(a, b), &value| (a.min(value), b.max(value)));
        let is_logarithmic = least > 0.0 && most >= LEAST_LOGARITHMIC_RATIO * least;
        let solver = SweepSolver { case, sweep, target: &targets[0], is_logarithmic };
        let curve = solver
            .curve(sweep.values.iter().zip(kernels).filter_map(|(&value, kernel)| point(value, kernel)).collect());
        let best = if let Some(reason) =
            kernels.iter().map(|kernel| kernel.iat_bulk.clone().err()).reduce(Option::and).flatten()
        {
            Err(reason)
        } else if targets.iter().any(|target| !Arc::ptr_eq(target, &targets[0])) {
            Err("the swept constant changes the target, so its values are not rivals".into())
        } else if kernels.iter().any(|kernel| has_wrong_law(kernel)) {
            Err("the sampler has the wrong law, so no value is best".into())
        } else {
            solver.best(&curve)
        };
        Self { sweep: sweep.clone(), is_logarithmic, curve, best, best_run: Err(String::new()) }
    }

    pub(super) fn rank_runs(&mut self, runs: &[RunAnalysis]) {
        let size = |position: usize| {
            let sizes = runs[position].variables().iter().map(|variable| variable.summary.ess_bulk.clone().ok());
            Some((position, sizes.sum::<Option<f64>>()? / runs[position].variables().len() as f64))
        };
        let best = self.sweep.runs.clone().filter_map(size).max_by(|a, b| a.1.total_cmp(&b.1));
        self.best_run = best.map(|(position, _)| position).ok_or_else(|| "no run has an effective sample size".into());
    }
}

fn point(value: f64, kernel: &Kernel) -> Option<CurvePoint> {
    let iat_bulk = kernel.iat_bulk.as_ref().ok().map(|time| time.value);
    Some(CurvePoint { value, acceptance_rate: kernel.acceptance_rate.as_ref().ok()?.value, iat_bulk })
}

impl SweepSolver<'_> {
    fn position(&self, value: f64) -> f64 {
        if self.is_logarithmic { ln(value) } else { value }
    }

    fn value(&self, position: f64) -> f64 {
        if self.is_logarithmic { exp(position) } else { position }
    }

    /// `None` where the constant cannot take this value, as a count cannot take a fraction.
    fn kernel(&self, value: f64, precision: Precision) -> Option<Kernel> {
        let model = self.case.model_at(self.sweep, value).ok()?;
        if model.target.key == self.case.runs[self.sweep.runs.start].model.target.key {
            Some(Kernel::new(&model, self.target, precision))
        } else {
            Some(Kernel::new(&model, &TargetLaw::new(&[&model]).ok()?, precision))
        }
    }

    fn sketch(&self, position: f64) -> Option<CurvePoint> {
        let value = self.value(position);
        point(value, &self.kernel(value, Precision::SingleMesh(CELLS))?)
    }

    /// The runs' own points, with more where those are far apart.
    fn curve(&self, mut points: Vec<CurvePoint>) -> Vec<CurvePoint> {
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        points.dedup_by_key(|point| point.value);
        let positions: Vec<f64> = points.iter().map(|point| self.position(point.value)).collect();
        let [first, .., last] = positions[..] else { return points };
        let widest = if self.is_logarithmic {
            WIDEST_LOG_STRETCH.max((last - first) / MOST_LOG_STRETCHES)
        } else {
            f64::INFINITY
        };
        let widest = widest.min((last - first) / FEWEST_STRETCHES);
        let between = positions.array_windows().flat_map(|&[low, high]| {
            let stretches = ((high - low) / widest).ceil();
            (1..stretches as usize).map(move |part| low + (high - low) * part as f64 / stretches)
        });
        points.par_extend(Vec::from_iter(between).into_par_iter().filter_map(|position| self.sketch(position)));
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        points
    }

    /// Successive parabolic interpolation: fits a parabola to log `iat_bulk` at three points around the lowest so far,
    /// moves to its vertex, and repeats with points closer together. The error is how far the vertex still moves.
    fn best(&self, curve: &[CurvePoint]) -> OrReason<Best> {
        const UNSETTLED: &str = "the search for the best value did not settle";
        let height = |point: &CurvePoint| point.iat_bulk.map_or(f64::INFINITY, ln);
        let lowest = (0..curve.len()).min_by(|&a, &b| height(&curve[a]).total_cmp(&height(&curve[b]))).unwrap_or(0);
        let Some(&[before, middle, after]) = lowest.checked_sub(1).and_then(|first| curve.get(first..first + 3)) else {
            return Err("the best value lies at or beyond an end of the sweep".into());
        };
        let place = |point: CurvePoint| [self.position(point.value), height(&point)];
        let [low, high] = [before, after].map(|point| self.position(point.value));
        let mut centre = vertex([before, middle, after].map(place)).ok_or(UNSETTLED)?;
        let mut reach = FIRST_REACH * (high - low);
        for _ in 0..MOST_PARABOLAS {
            let near: Option<Vec<_>> =
                [centre - reach, centre, centre + reach].par_iter().map(|&at| self.sketch(at)).collect();
            let Some(&[before, middle, after]) = near.as_deref() else { break };
            let Some(next) = vertex([before, middle, after].map(place)).filter(|next| (low..=high).contains(next))
            else {
                break;
            };
            let moved = (next - centre).abs();
            let error = vertex_error(moved, reach);
            if error < TOLERANCE * (high - low) {
                let kernel = self.kernel(self.value(next), Precision::Checked).ok_or(UNSETTLED)?;
                let slope = (after.acceptance_rate - before.acceptance_rate).abs() / (2.0 * reach);
                return Ok(Best {
                    value: Estimate::up_to_rounding(self.value(next)).against(self.value(next + error)),
                    acceptance_rate: kernel.acceptance_rate?.widened(slope * error),
                    iat_bulk: kernel.iat_bulk?,
                });
            }
            (centre, reach) = (next, if moved < reach { reach / NARROWING } else { reach });
        }
        Err(UNSETTLED.into())
    }
}

/// How far off a vertex may be, given how far it `moved` from the middle of three points that are `reach` apart.
fn vertex_error(moved: f64, reach: f64) -> f64 {
    /// A parabola's error goes as the square of its span. If the last one spanned three times as much, it was off by
    /// nine times this one's error, and the vertex moved by the other eight.
    const OF_MOVE: f64 = 1.0 / (NARROWING * NARROWING - 1.0);
    /// Margins that are chosen, not derived: for a vertex far off centre, and for one that happens not to move.
    const OFF_CENTRE: f64 = 0.5;
    const OF_REACH: f64 = 0.02;
    moved * (OF_MOVE + OFF_CENTRE * moved / reach) + OF_REACH * reach
}

/// The lowest point of the parabola through three points, if it has one.
fn vertex([[a, fa], [b, fb], [c, fc]]: [[f64; 2]; 3]) -> Option<f64> {
    let bend = (b - a) * (fc - fb) + (c - b) * (fa - fb);
    let shift = (square(c - b) * (fa - fb) - square(b - a) * (fc - fb)) / (2.0 * bend);
    (bend > 0.0 && shift.is_finite()).then_some(b + shift)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parabola_is_found_from_uneven_points() {
        assert_eq!(vertex([0.0, 1.0, 5.0].map(|x| [x, square(x - 2.0)])), Some(2.0));
        assert_eq!(vertex([0.0, 1.0, 5.0].map(|x| [x, -square(x - 2.0)])), None);
    }
}
