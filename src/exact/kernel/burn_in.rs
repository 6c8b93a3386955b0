//! How far a finite chain is from its long-run law after each number of steps from its start.
//!
//! The law μ of the start is multiplied by the transition matrix P again and again. After t steps the distance is ½ Σ
//! |μ Pᵗ - π|. As t grows, P is replaced by its square, so a billion steps take only some thousands of products.
//! Between two computed steps the distance is taken to fall exponentially.

use super::evaluator::Evaluator;
use super::markov::{self, TransitionMatrix};
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::math;
use crate::model::Univariate;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The total-variation distance at which a chain counts as having forgotten its start.
pub const BURN_IN_DISTANCE: f64 = 0.01;
/// The curve ends below this distance, or after this many steps.
const CLOSE_ENOUGH: f64 = 1e-3;
pub const MOST_STEPS: f64 = 1e9;
/// A stride doubles after one step for every so many states.
const STATES_PER_STEP: usize = 4;
/// But after no fewer steps than this, so that the curve is smooth.
const FEWEST_STEPS_PER_STRIDE: usize = 16;
/// And after no more than this.
const MOST_STEPS_PER_STRIDE: usize = 256;
/// A crossing lies at least this share of a stride after the last step above it, so that it rounds up to a later step.
const LEAST_FRACTION: f64 = 1e-3;
/// The steps are withheld if their error is more than this share of them, and more than one step.
const WORST_SHARE: f64 = 0.5;
/// A start that is drawn from a distribution is represented by this many of its quantiles.
const QUANTILES: usize = 2_000;

#[derive(Clone, Debug)]
pub struct BurnInCurve {
    /// Steps from the start, and the distance then from the worst of the run's starts.
    pub points: Vec<(f64, f64)>,
    /// The first step at which the distance is at most [`BURN_IN_DISTANCE`].
    pub steps: OrReason<Estimate>,
}

impl BurnInCurve {
    /// Follows each law of `starts` on a finite chain whose stationary law is `law`.
    pub(super) fn follow(mut chain: TransitionMatrix, mut starts: Vec<Vec<f64>>, law: &[f64]) -> Self {
        // Squaring costs as much as `size` steps, so it waits until it pays.
        let steps_per_stride =
            (chain.size / STATES_PER_STEP).clamp(FEWEST_STEPS_PER_STRIDE, MOST_STEPS_PER_STRIDE) as f64;
        let (mut time, mut stride) = (0.0, 1.0);
        let mut points: Vec<(f64, f64)> = Vec::new();
        loop {
            let distance = starts.iter().map(|start| markov::total_variation(start, law)).fold(0.0, f64::max);
            points.push((time, distance));
            if distance < CLOSE_ENOUGH || time >= MOST_STEPS {
                break;
            } else if time >= 2.0 * steps_per_stride * stride {
                (chain, stride) = (chain.squared(), 2.0 * stride);
            }
            starts.iter_mut().for_each(|start| *start = chain.advance(start));
            time += stride;
        }
        let mut curve = Self { points, steps: Err(String::new()) };
        curve.settle_within(0.0);
        curve
    }

    /// When the curve falls to `distance`, between whole steps.
    pub(super) fn time_to(&self, distance: f64) -> OrReason<f64> {
        match self.points.iter().position(|point| point.1 <= distance) {
            None => Err("the chain does not forget its start within a billion steps".into()),
            Some(0) => Ok(0.0),
            Some(index) => {
                let ((before, far), (after, near)) = (self.points[index - 1], self.points[index]);
                Ok(before + (after - before) * (math::ln(far / distance) / math::ln(far / near)).max(LEAST_FRACTION))
            }
        }
    }

    /// Sets the steps, given how far off the time of the fall to [`BURN_IN_DISTANCE`] may be.
    pub(super) fn settle_within(&mut self, error: f64) {
        self.steps = self.time_to(BURN_IN_DISTANCE).and_then(|time| {
            let value = time.ceil();
            let error = (value - (time - error).ceil().max(value.min(1.0))).max((time + error).ceil() - value);
            if error <= (WORST_SHARE * value).max(1.0) {
                Ok(Estimate { value, error })
            } else {
                Err("the number of steps to forget the start could not be pinned down".into())
            }
        });
    }
}

/// Points that stand for a start, with their probabilities.
pub fn start_points(evaluator: &mut Evaluator, start: usize) -> OrReason<Vec<(f64, f64)>> {
    let mut points = match evaluator.start(start).map_err(|error| error.summary())? {
        Univariate::Choice(points) => points,
        spread => (0..QUANTILES).map(|index| (spread.quantile((index as f64 + 0.5) / QUANTILES as f64), 1.0)).collect(),
    };
    points.retain(|point| evaluator.state_log_density(point.0).is_finite());
    let total: f64 = points.iter().map(|point| point.1).sum();
    if points.is_empty() {
        return Err("the target allows too little of the start's distribution".into());
    }
    Ok(points.into_iter().map(|(x, mass)| (x, mass / total)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_on_two_states_settles_when_its_geometric_decay_says() {
        let mut chain = TransitionMatrix::zeros(2);
        (chain.row_mut(0)[1], chain.row_mut(1)[0]) = (0.001, 0.001);
        chain.fill_diagonal();
        // The distance is 0.5 × 0.998ᵗ, which passes 0.01 at t = 1954.05.
        let curve = BurnInCurve::follow(chain, vec![vec![1.0, 0.0]], &[0.5, 0.5]);
        assert_eq!(curve.steps, Ok(Estimate { value: 1955.0, error: 0.0 }));
    }
}
