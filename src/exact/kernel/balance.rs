//! Detailed balance: p(x) q(y|x) α(x, y) = p(y) q(x|y) α(y, x), tested move by move.

use super::evaluator::Evaluator;
use crate::error::{Known, Result};
use crate::math::{self, Stream};
use crate::model::{Flows, Model, Rule};
use crate::sampler::Chain;

/// The log of the flow back over the flow forward, or 0 if rounding could explain it. `log_p_x` and
/// `log_p_y` are log densities, and `magnitude` is the size of the coordinates that move.
pub fn imbalance(flows: &Flows, log_p_x: f64, log_p_y: f64, magnitude: f64) -> f64 {
    let gap = (log_p_y + flows.back.log_density()) - (log_p_x + flows.forward.log_density());
    if gap.is_nan() || gap.abs() < 1e-9 {
        return 0.0;
    }
    // Rounding moves the ends of a narrow proposal far from zero, and so its height.
    let rounding = 64.0 * f64::EPSILON * (log_p_x.abs() + log_p_y.abs() + flows.forward.log_q.abs());
    if gap.abs() < rounding || gap.abs() < (16.0 * math::ulp(magnitude) * math::exp(flows.forward.log_q)).min(1e-4) {
        0.0
    } else {
        gap
    }
}

/// Whether the moves between neighbours among `points` are in detailed balance. Being worked in logs,
/// this sees a fault in flows that are too slight for any integral to register.
pub fn holds_between(evaluator: &mut Evaluator, points: &[f64]) -> Known<bool> {
    for pair in points.windows(2) {
        let log_p_x = evaluator.set_state(pair[0])?;
        if log_p_x.is_finite()
            && let Some((log_p_y, flows)) = evaluator.flows_to(pair[1])?
            && imbalance(&flows, log_p_x, log_p_y, pair[0]).abs() > 1e-6 * (1.0 - 1e-3 * flows.forward.log_q.min(0.0))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The first update that breaks detailed balance along short chains on a stream of their own.
pub fn first_unbalanced_update(model: &Model) -> Result<Option<usize>> {
    const MOVES: usize = 4_000;
    const MOST_WORK: usize = 20_000_000;
    if model.moves.iter().all(|update| matches!(update.rule(), Rule::Hastings)) {
        return Ok(None);
    }
    let starts = model.starts.len().min(4);
    let steps = (MOVES.min(MOST_WORK / model.target.cost().max(1)) / starts / model.moves.len()).max(25);
    for start in 0..starts {
        let mut chain = Chain::new(model, start, Stream::new(0, "", "detailed balance", start))?;
        for _ in 0..steps {
            let mut unbalanced = None;
            chain.step_watched(|position, update, decision| {
                let magnitude =
                    update.coordinates().iter().map(|&index| position.state()[index].abs()).fold(0.0, f64::max);
                if decision.log_density.is_finite()
                    && let Ok(flows) = update.flows(&model.target, position, decision.log_density)
                    && flows.forward.log_q.is_finite()
                    && imbalance(&flows, position.log_density(), decision.log_density, magnitude).abs() > 1e-6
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
