//! A target in two variables: each marginal is a quadrature of quadratures.

use std::collections::HashMap;
use std::sync::Arc;

use super::Estimate;
use super::marginal::Marginal;
use super::pilot::{Effort, Failure};
use super::target::{Target, integrate};
use crate::error::Known;
use crate::model::{Machine, Model};

/// Operations allowed for one marginal.
const MOST_WORK: usize = 2_000_000_000;
/// Evaluations that a plain target needs for one marginal, and the most that any gets.
const USUAL_EVALUATIONS: usize = 150_000;
const MOST_EVALUATIONS: usize = 6_000_000;

/// The axis that was being integrated, the other's value, and what went wrong.
type PlacedFailure = (usize, Vec<f64>, Failure);

struct Margin {
    marginal: Marginal,
    /// The covariance of the two variables, found with this one on the outside.
    covariance: Option<f64>,
}

pub fn solve(model: &Model, starts: &[Vec<f64>]) -> Result<Target, PlacedFailure> {
    if model.density_cost() * USUAL_EVALUATIONS > MOST_WORK {
        return Ok(Target::unknown("the target is too costly for quadrature in two variables", model));
    }
    let (first, second) = rayon::join(|| margin(model, starts, 0), || margin(model, starts, 1));
    let margins = match (first, second) {
        (Ok(first), Ok(second)) => [first, second],
        (Err(failure @ (_, _, Failure::Diverges(_) | Failure::Undefined(..))), _)
        | (_, Err(failure))
        | (Err(failure), _) => return Err(failure),
    };
    // The two orders of integration share no grid, so their agreement is a real check.
    let disagreement = (margins[0].marginal.log_normaliser - margins[1].marginal.log_normaliser).abs();
    if disagreement > 1e-3 {
        return Err((0, Vec::new(), Failure::Unresolved));
    }
    let correlation = correlation(&margins);
    let marginals = margins.map(|Margin { mut marginal, .. }| {
        let width = marginal.sd.as_ref().map_or(marginal.quantile(0.9) - marginal.quantile(0.1), |sd| sd.value);
        marginal.error += disagreement;
        for moment in [&mut marginal.mean, &mut marginal.sd].into_iter().flatten() {
            *moment = moment.widened(4.0 * disagreement * width);
        }
        Arc::new(marginal)
    });
    Ok(Target { marginals: Ok(marginals.into()), correlation: Some(correlation) })
}

fn correlation([first, second]: &[Margin; 2]) -> Known<Estimate> {
    let (a, b) = (first.marginal.sd.clone()?, second.marginal.sd.clone()?);
    match (first.covariance, second.covariance) {
        (Some(one), Some(other)) if a.value * b.value > 0.0 => {
            let scale = a.value * b.value;
            Ok(Estimate { value: one / scale, error: a.error / a.value + b.error / b.value }.against(other / scale))
        }
        _ => Err("quadrature could not find the covariance".into()),
    }
}

fn margin(model: &Model, starts: &[Vec<f64>], outer: usize) -> Result<Margin, PlacedFailure> {
    let inner = 1 - outer;
    let anchors = |axis: usize| -> Vec<f64> { starts.iter().take(8).map(|start| start[axis]).collect() };
    let inner_anchors = anchors(inner);
    let mut machine = Machine::new(model);
    let mut evaluations_left = (MOST_WORK / model.density_cost().max(1)).min(MOST_EVALUATIONS);
    let mut inner_means = HashMap::new();
    let mut inner_failures = Vec::new();
    let mut log_marginal = |x: f64| {
        if evaluations_left == 0 {
            return f64::NAN;
        }
        let mut log_density = |y: f64| {
            evaluations_left = evaluations_left.saturating_sub(1);
            machine.log_density_at(&if outer == 0 { [x, y] } else { [y, x] })
        };
        match integrate(&model.coordinates[inner], &mut log_density, &inner_anchors, &[], Effort::LIGHT) {
            Ok(slice) => {
                inner_means.insert(x.to_bits(), slice.mean.as_ref().map_or(f64::NAN, |mean| mean.value));
                slice.log_normaliser
            }
            Err(Failure::Empty) => f64::NEG_INFINITY,
            Err(failure) => {
                inner_failures.push((x, failure));
                f64::NAN
            }
        }
    };
    let effort = Effort { per_decade: 2, tolerance: 1e-6, ..Effort::LIGHT };
    let marginal =
        integrate(&model.coordinates[outer], &mut log_marginal, &anchors(outer), &[], effort).map_err(|failure| {
            match failure {
                // A slice's own failure says more than the NaN that stood for it.
                Failure::Undefined(x, _) => match inner_failures.iter().find(|(at, _)| *at == x) {
                    Some((_, cause)) => (inner, vec![x], cause.clone()),
                    None => (outer, Vec::new(), Failure::Unresolved),
                },
                other => (outer, Vec::new(), other),
            }
        })?;
    let covariance = marginal.mean.as_ref().ok().map(|mean| {
        let slices: Vec<(f64, f64, f64)> = marginal
            .masses()
            .filter_map(|(x, mass)| {
                Some((x - mean.value, mass, *inner_means.get(&x.to_bits()).filter(|_| mass > 1e-14)?))
            })
            .collect();
        let inner_mean =
            slices.iter().map(|(_, mass, y)| mass * y).sum::<f64>() / slices.iter().map(|slice| slice.1).sum::<f64>();
        slices.iter().map(|(gap, mass, y)| mass * gap * (y - inner_mean)).sum::<f64>()
    });
    Ok(Margin { marginal, covariance: covariance.filter(|value| value.is_finite()) })
}
