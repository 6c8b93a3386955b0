//! A target in two variables, by nested quadrature.
//!
//! The marginal density of x is m(x) = ∫ p(x, y) dy. It is integrated like any density in one variable, and each
//! evaluation of it is itself an integral over y, called a slice. The covariance is E[(x - E x) E(y | x)], from the
//! slices' means. All of this is done in both orders, and the gap between the two normalising constants joins the
//! error.

use super::chebyshev::{self, Series};
use super::integrand::{COSTLY, Effort, Failure, PlacedFailure};
use super::marginal::Marginal;
use super::{anchors, line};
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::math;
use crate::model::{Model, Position};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The most numbers that one evaluation of the target may handle.
pub const HIGHEST_COST: usize = 400_000;
/// Evaluations allowed for one marginal of the costliest target, and of any target.
const FEWEST_EVALUATIONS: usize = 40_000;
const MOST_EVALUATIONS: usize = 4_000_000;
/// How far below the highest log density a slice must stay to be left unintegrated. That is deep
/// enough to read the power of a tail on which a moment depends.
const NEGLIGIBLE: f64 = 200.0;
/// A slice this far below may fail without harm.
const SLIGHT: f64 = 40.0;
/// Nothing is reported if the two orders' log normalising constants differ by more.
const WORST_DISAGREEMENT: f64 = 1e-3;
/// Added to the error of every correlation.
const CORRELATION_ALLOWANCE: f64 = 1e-7;
/// An average skips the panels and states that have less probability, to save their slices.
const NO_MASS: f64 = 1e-13;
/// The most starts to search from, for a costly target.
const STARTS_IF_COSTLY: usize = 2;
/// The same for a cheap one.
const STARTS: usize = 8;
/// The most numbers from a cheap formula to search from, on the outer axis.
const OUTER_LANDMARKS: usize = 16;
/// The same in each slice.
const INNER_LANDMARKS: usize = 4;
/// The outer search spans this many more decades than the numbers that the author wrote.
const SPARE_DECADES: i32 = 10;
/// Those numbers count for at most this many decades.
const MOST_WRITTEN_DECADES: f64 = 40.0;
/// A slice's search spans twice the outer decades and this many more.
const SPARE_SLICE_DECADES: i32 = 4;
/// No slice is taken more than this many decades beyond the outer search.
const TRUSTED_DECADES: i32 = 12;
/// The relative error of a panel in a slice.
const SLICE_TOLERANCE: f64 = 1e-6;
/// The same on the outer axis. It is looser, since the slices' errors are noise to it.
const OUTER_TOLERANCE: f64 = 1e-5;
/// The evaluations for the panels of one integral, inner or outer.
const BUDGET: usize = 4_000;

pub struct JointLaw {
    pub marginals: [Marginal; 2],
    pub correlation: OrReason<Estimate>,
}

/// The result of one order of integration.
struct NestedIntegral {
    marginal: Marginal,
    /// The covariance of the two variables, found with this one on the outside.
    covariance: Option<f64>,
}

pub fn integrate(model: &Model, starts: &[Vec<f64>]) -> Result<JointLaw, PlacedFailure> {
    let (first, second) = rayon::join(|| nested_integral(model, starts, 0), || nested_integral(model, starts, 1));
    let integrals = match (first, second) {
        (Ok(first), Ok(second)) => [first, second],
        (Err(failure @ PlacedFailure { failure: Failure::Diverges(_) | Failure::Undefined(..), .. }), _)
        | (_, Err(failure))
        | (Err(failure), _) => return Err(failure),
    };
    // The two orders of integration share no grid, so their agreement is a real check.
    let disagreement = (integrals[0].marginal.log_normaliser - integrals[1].marginal.log_normaliser).abs();
    if disagreement > WORST_DISAGREEMENT {
        return Err(PlacedFailure::on_axis(0, Failure::Unresolved));
    }
    let correlation = correlation(&integrals);
    let marginals = integrals.map(|NestedIntegral { mut marginal, .. }| {
        marginal.widen(disagreement);
        marginal
    });
    Ok(JointLaw { marginals, correlation })
}

fn correlation([first, second]: &[NestedIntegral; 2]) -> OrReason<Estimate> {
    let (a, b) = (first.marginal.sd.clone()?, second.marginal.sd.clone()?);
    match (first.covariance, second.covariance) {
        (Some(one), Some(other)) if a.value * b.value > 0.0 => {
            let scale = a.value * b.value;
            Ok(Estimate { value: one / scale, error: a.error / a.value + b.error / b.value + CORRELATION_ALLOWANCE }
                .against(other / scale))
        }
        _ => Err("quadrature could not find the covariance".into()),
    }
}

/// The target along the inner axis, at one value of the outer.
struct Slice {
    at: f64,
    log_mass: f64,
    /// NaN if it is not known.
    mean: f64,
    error: f64,
    /// Where its mass lies, as a guide to the slices beside it.
    quartiles: Vec<f64>,
    failure: Option<Failure>,
}

/// Integrates slices on demand, and keeps them.
struct InnerIntegrals<'a> {
    model: &'a Model,
    position: Position,
    outer: usize,
    anchors: Vec<f64>,
    effort: Effort,
    evaluations_left: usize,
    /// The highest log density so far.
    peak: f64,
    /// In ascending order.
    slices: Vec<Slice>,
}

impl InnerIntegrals<'_> {
    fn slice(&mut self, x: f64) -> &Slice {
        let index = self.slices.partition_point(|slice| slice.at < x);
        if self.slices.get(index).is_none_or(|slice| slice.at != x) {
            let is_solved = |slice: &&Slice| !slice.quartiles.is_empty();
            let beside = [self.slices[..index].iter().rfind(is_solved), self.slices[index..].iter().find(is_solved)];
            let nearest = beside.into_iter().flatten().min_by(|a, b| (a.at - x).abs().total_cmp(&(b.at - x).abs()));
            let anchors = [&self.anchors[..], nearest.map_or(&[], |slice| &slice.quartiles)].concat();
            let slice = self.integrate(x, &anchors);
            self.slices.insert(index, slice);
        }
        &self.slices[index]
    }

    fn integrate(&mut self, x: f64, anchors: &[f64]) -> Slice {
        let failed =
            |log_mass, failure| Slice { at: x, log_mass, mean: f64::NAN, error: 0.0, quartiles: Vec::new(), failure };
        if self.evaluations_left == 0 {
            return failed(f64::NAN, Some(Failure::Unresolved));
        }
        let coordinate = &self.model.target.coordinates[1 - self.outer];
        let effort = Effort { floor: self.peak - NEGLIGIBLE, ..self.effort };
        let mut top = f64::NEG_INFINITY;
        let mut log_density = |y: f64| {
            self.evaluations_left = self.evaluations_left.saturating_sub(1);
            let log =
                self.model.target.log_density_at(&mut self.position, &if self.outer == 0 { [x, y] } else { [y, x] });
            top = if log.is_finite() { top.max(log) } else { top };
            log
        };
        match line::integrate(coordinate, &mut log_density, anchors, &[], effort) {
            Ok(law) => {
                self.peak = self.peak.max(top);
                let mean = law.mean.as_ref().map_or(f64::NAN, |mean| mean.value);
                let quartiles = vec![law.quantile(0.25), law.quantile(0.75)];
                Slice { at: x, log_mass: law.log_normaliser, mean, error: law.error, quartiles, failure: None }
            }
            Err(Failure::Empty) => failed(top, None),
            // Far out, rounding defeats quadrature. There the height alone shows that the slice does not matter.
            Err(_) if top.is_finite() && top < self.peak - SLIGHT => failed(top, None),
            Err(failure) => failed(f64::NAN, Some(failure)),
        }
    }

    /// The mean, under the outer variable's `law`, of a function of that variable and its slice.
    fn average(&mut self, law: &Marginal, of_slice: fn(&Slice) -> f64, times: impl Fn(f64) -> f64) -> f64 {
        if law.is_integer() {
            let states = law.masses().filter(|state| state.1 > NO_MASS);
            return states.map(|(x, mass)| mass * times(x) * of_slice(self.slice(x))).sum();
        }
        let total: f64 = law.panels().iter().map(|panel| panel.mass).sum();
        let panels = law.panels().iter().filter(|panel| panel.mass > NO_MASS * total);
        let sums = panels.map(|panel| {
            let [low, high] = panel.source;
            let mut values = chebyshev::nodes(low, high).map(|x| of_slice(self.slice(x)));
            // An empty slice, at an end of the support, has no mean.
            let inner = values[values.len() / 2];
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = inner);
            let series = Series::through(low, high, &values);
            panel.masses().map(|(x, mass)| mass * times(x) * series.at(x)).sum::<f64>()
        });
        sums.sum::<f64>() / total
    }
}

/// The marginal of the variable `outer`, with the other integrated out.
fn nested_integral(model: &Model, starts: &[Vec<f64>], outer: usize) -> Result<NestedIntegral, PlacedFailure> {
    let is_costly = model.target.cost() > COSTLY;
    let starts = &starts[..starts.len().min(if is_costly { STARTS_IF_COSTLY } else { STARTS })];
    let mut outer_anchors = anchors::on_axis(model, starts, outer, if is_costly { 0 } else { OUTER_LANDMARKS });

    let written = model.target.landmarks.iter().chain(starts.iter().flatten()).filter(|x| x.is_normal());
    let decades = SPARE_DECADES
        + written.map(|x| math::log10(x.abs()).abs()).fold(0.0, f64::max).min(MOST_WRITTEN_DECADES) as i32;
    let per_decade = if is_costly { 1 } else { 2 };
    let effort = Effort {
        per_decade,
        decades: 2 * decades + SPARE_SLICE_DECADES,
        tolerance: SLICE_TOLERANCE,
        budget: BUDGET,
        interpolates: true,
        floor: f64::NEG_INFINITY,
        is_slice: true,
    };
    let mut inner_integrals = InnerIntegrals {
        model,
        position: model.position(),
        outer,
        anchors: anchors::on_axis(model, starts, 1 - outer, if is_costly { 0 } else { INNER_LANDMARKS }),
        effort,
        evaluations_left: (HIGHEST_COST / model.target.cost().max(1))
            .saturating_mul(FEWEST_EVALUATIONS)
            .min(MOST_EVALUATIONS),
        peak: f64::NEG_INFINITY,
        slices: Vec::new(),
    };
    // Where the inner variable lies is worth a look on the outer axis too: a mixture's labels can swap.
    starts.iter().for_each(|start| outer_anchors.extend(&inner_integrals.slice(start[outer]).quartiles));
    let coordinate = &model.target.coordinates[outer];
    // Slices further out would be noise, which must not count against a divergence.
    let furthest = math::pow(10.0, f64::from(decades + TRUSTED_DECADES));
    let mut log_marginal = |x: f64| if x.abs() < furthest { inner_integrals.slice(x).log_mass } else { f64::NAN };
    let effort = Effort { per_decade: 2 * per_decade, decades, tolerance: OUTER_TOLERANCE, is_slice: false, ..effort };
    let mut marginal = line::integrate(coordinate, &mut log_marginal, &outer_anchors, &[], effort).map_err(
        |failure| match failure {
            // A slice's own failure says more than the NaN that stood for it.
            Failure::Undefined(x, _) => {
                let failure = inner_integrals.slice(x).failure.clone().unwrap_or(Failure::Unresolved);
                PlacedFailure { axis: 1 - outer, other: Some(x), failure }
            }
            other => PlacedFailure::on_axis(outer, other),
        },
    )?;
    let error = inner_integrals.average(&marginal, |slice| slice.error, |_| 1.0).abs();
    marginal.widen(error);
    let covariance = marginal.mean.as_ref().ok().map(|mean| {
        let [product, shift, inner] = [(true, true), (false, true), (true, false)].map(|(has_inner, has_outer)| {
            let of_slice: fn(&Slice) -> f64 = if has_inner { |slice| slice.mean } else { |_| 1.0 };
            inner_integrals.average(&marginal, of_slice, |x| if has_outer { x - mean.value } else { 1.0 })
        });
        product - shift * inner
    });
    Ok(NestedIntegral { marginal, covariance: covariance.filter(|value| value.is_finite()) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::test_model::model;

    #[test]
    fn a_linear_density_on_the_unit_square_has_its_means_and_correlation() {
        let model = model(
            "density = 'a + b', support = { a = [0, 1], b = [0, 1] }",
            "proposal = { a = 'uniform(0, 1)', b = 'uniform(0, 1)' }, start = { a = 0.3, b = 0.3 }",
        );
        let Ok(law) = integrate(&model, &[vec![0.3, 0.3]]) else { panic!("the density has an integral") };
        // Each marginal is x + 1/2, with variance 11/144. The covariance is 1/3 - (7/12)² = -1/144.
        for marginal in law.marginals {
            assert!((marginal.mean.unwrap().value - 7.0 / 12.0).abs() < OUTER_TOLERANCE);
        }
        assert!((law.correlation.unwrap().value + 1.0 / 11.0).abs() < OUTER_TOLERANCE);
    }
}
