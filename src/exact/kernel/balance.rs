//! Detailed balance: p(x) q(y|x) α(x, y) = p(y) q(x|y) α(y, x), tested move by move.
//!
//! If it holds for all x and y, a step keeps p in place. The two sides are compared in logarithms. The Hastings rule
//! meets it by construction, so the test matters only for other rules.

use super::evaluator::Evaluator;
use crate::error::{OrReason, Result};
use crate::math::{self, Stream};
use crate::model::{Flows, Model, Move};
use crate::sampler::Chain;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// A smaller gap between the logs of the two sides is always put down to rounding.
const LEAST_GAP: f64 = 1e-9;
/// The relative rounding error of a log density.
const LOG_ROUNDING: f64 = 64.0 * f64::EPSILON;
/// The ends of a proposal may be off by this many floats.
const END_ULPS: f64 = 16.0;
/// The largest gap that is put down to those ends.
const MOST_END_ROUNDING: f64 = 1e-4;
/// One move with a larger gap shows that balance is broken.
const CLEAR_GAP: f64 = 1e-6;
/// That threshold grows by this share for each unit that log q lies below zero.
const GAP_PER_LOG_Q: f64 = 1e-3;
/// The moves to test, over all starts and updates.
const MOST_MOVES: usize = 4_000;
/// Fewer are tested if they would take more operations than this.
const MOST_WORK: usize = 20_000_000;
/// The most chains to run.
const MOST_STARTS: usize = 4;
/// Each chain takes at least this many steps, whatever they cost.
const FEWEST_STEPS: usize = 25;

/// The log of the flow back over the flow forward, or 0 if rounding could explain it. `log_p_x` and
/// `log_p_y` are log densities, and `magnitude` is the size of the coordinates that move.
pub fn imbalance(flows: &Flows, log_p_x: f64, log_p_y: f64, magnitude: f64) -> f64 {
    let gap = (log_p_y + flows.back.log_density()) - (log_p_x + flows.forward.log_density());
    if gap.is_nan() || gap.abs() < LEAST_GAP {
        return 0.0;
    }
    // Rounding moves the ends of a narrow proposal far from zero, and so its height.
    let rounding = LOG_ROUNDING * (log_p_x.abs() + log_p_y.abs() + flows.forward.log_q.abs());
    if gap.abs() < rounding
        || gap.abs() < (END_ULPS * math::ulp(magnitude) * math::exp(flows.forward.log_q)).min(MOST_END_ROUNDING)
    {
        0.0
    } else {
        gap
    }
}

/// Whether the moves between neighbours among `points` are in detailed balance. Being worked in logs,
/// this sees a fault in flows that are too slight for any integral to register.
pub fn holds_between(evaluator: &mut Evaluator, points: &[f64]) -> OrReason<bool> {
    for pair in points.windows(2) {
        let log_p_x = evaluator.set_state(pair[0])?;
        if log_p_x.is_finite()
            && let Some((log_p_y, flows)) = evaluator.flows_to(pair[1])?
            && imbalance(&flows, log_p_x, log_p_y, pair[0]).abs()
                > CLEAR_GAP * (1.0 - GAP_PER_LOG_Q * flows.forward.log_q.min(0.0))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The first update that breaks detailed balance along short chains on a stream of their own.
pub fn first_unbalanced_update(model: &Model) -> Result<Option<usize>> {
    if model.moves.iter().all(Move::is_always_right) {
        return Ok(None);
    }
    let starts = model.starts.len().min(MOST_STARTS);
    let steps = (MOST_MOVES.min(MOST_WORK / model.target.cost().max(1)) / starts / model.moves.len()).max(FEWEST_STEPS);
    for start in 0..starts {
        let mut chain = Chain::new(model, start, Stream::new(0, "", "detailed balance", start))?;
        for _ in 0..steps {
            let mut unbalanced = None;
            chain.step_watched(|position, update, decision| {
                let magnitude =
                    update.coordinates().iter().map(|&index| position.state()[index].abs()).fold(0.0, f64::max);
                if decision.log_density.is_finite()
                    && let Some(proposing) = update.metropolis_hastings()
                    && let Ok(flows) = proposing.flows(&model.target, position, decision.log_density)
                    && flows.forward.log_q.is_finite()
                    && imbalance(&flows, position.log_density(), decision.log_density, magnitude).abs() > CLEAR_GAP
                {
                    unbalanced = unbalanced.or(model.moves.element_offset(update));
                }
            })?;
            if unbalanced.is_some() {
                return Ok(unbalanced);
            }
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn the_metropolis_rule_is_off_by_the_ratio_of_the_proposals() {
        // With a drift of 0.5, log q(0 | 1) - log q(1 | 0) = (0.5² - 1.5²) / 2 = -1.
        for (rule, gap, unbalanced) in [("metropolis", -1.0, Some(0)), ("hastings", 0.0, None)] {
            let (model, _) = on_standard_normal("normal(x + 0.5, sd = 1)", rule);
            let mut evaluator = Evaluator::new(&model, None).unwrap();
            let log_p_x = evaluator.set_state(0.0).unwrap();
            let (log_p_y, flows) = evaluator.flows_to(1.0).unwrap().unwrap();
            assert!((imbalance(&flows, log_p_x, log_p_y, 0.0) - gap).abs() < 1e-14, "{rule}");
            assert_eq!(holds_between(&mut evaluator, &[0.0, 1.0]), Ok(unbalanced.is_none()));
            assert_eq!(first_unbalanced_update(&model).unwrap(), unbalanced);
        }
    }
}
