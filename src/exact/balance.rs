//! Detailed balance: p(x) q(y|x) α(x, y) = p(y) q(x|y) α(y, x), tested move by move.

use super::probe::Probe;
use crate::error::{Known, Result};
use crate::math::{self, Stream};
use crate::model::{Flows, Model, Rule};
use crate::sampler::Chain;

/// The log of the flow back over the flow forward, or 0 if rounding could explain it. `here` and
/// `there` are log densities, and `reach` is the size of the coordinates that move.
pub fn imbalance(flows: &Flows, here: f64, there: f64, reach: f64) -> f64 {
    let gap = (there + flows.back()) - (here + flows.forward());
    if gap.is_nan() || gap.abs() < 1e-9 {
        return 0.0;
    }
    // Rounding moves the ends of a narrow proposal far from zero, and so its height.
    let rounding = 64.0 * f64::EPSILON * (here.abs() + there.abs() + flows.log_q.abs());
    if gap.abs() < rounding || gap.abs() < (16.0 * math::ulp(reach) * math::exp(flows.log_q)).min(1e-4) {
        0.0
    } else {
        gap
    }
}

/// Whether the moves between neighbours among `points` are in detailed balance. Being worked in logs,
/// this sees a fault in flows that are too slight for any integral to register.
pub fn holds_between(probe: &mut Probe, points: &[f64]) -> Known<bool> {
    for pair in points.windows(2) {
        let here = probe.stand_at(pair[0])?;
        if here.is_finite()
            && let Some((there, flows)) = probe.flows_to(pair[1])?
            && imbalance(&flows, here, there, pair[0]).abs() > 1e-6 * (1.0 - 1e-3 * flows.log_q.min(0.0))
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
    if matches!(model.rule, Rule::Hastings) {
        return Ok(None);
    }
    let starts = model.start_count().min(4);
    let steps = (MOVES.min(MOST_WORK / model.density_cost().max(1)) / starts / model.updates.len()).max(25);
    for start in 0..starts {
        let mut chain = Chain::new(model, start, Stream::new(0, "", "detailed balance", start))?;
        for _ in 0..steps {
            let mut unbalanced = None;
            chain.step(|machine, update, decision| {
                let reach =
                    machine.state()[update.coordinates.clone()].iter().fold(0.0, |reach: f64, x| reach.max(x.abs()));
                if decision.log_density.is_finite()
                    && let Ok(flows) = machine.flows(update)
                    && flows.log_q.is_finite()
                    && imbalance(&flows, machine.log_density(), decision.log_density, reach).abs() > 1e-6
                {
                    unbalanced =
                        unbalanced.or(model.updates.iter().position(|other| other.coordinates == update.coordinates));
                }
            })?;
            if unbalanced.is_some() {
                return Ok(unbalanced);
            }
        }
    }
    Ok(None)
}
