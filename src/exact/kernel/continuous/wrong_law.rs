//! The long-run law of a sampler that breaks detailed balance.
//!
//! Write that law as h w, where w is a trial law. It stays in place if hᵀA = 0, which is a linear system for h at the
//! nodes. A piecewise-linear h is accurate only if it is nearly constant, and the mesh covers only where w has mass.
//! So, starting from the target, w is replaced by a smooth version of h w and a new mesh is laid, until h is near 1.

use super::galerkin::GalerkinSystem;
use super::mesh_solution::MeshSolution;
use super::node_chain;
use super::reweight::TRUSTED_SCORE;
use super::trial_law::{NO_LAW, TrialLaw};
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::exact::kernel::autocorrelation;
use crate::exact::target::Marginal;
use crate::math;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The search gives up after this many guesses.
const MOST_GUESSES: usize = 10;
/// The bulk of a law lies within this normal score.
const BULK_SCORE: f64 = 3.0;
/// A guess is close if h is within this of 1 in the bulk.
const BULK_TOLERANCE: f64 = 0.02;
/// From there to the last trusted node, h must lie in this range.
const TAIL_RATIOS: std::ops::Range<f64> = 0.2..5.0;
/// Beyond the trusted nodes, an h above this suggests a tail heavier than the guess has.
const FAR_TAIL_CEILING: f64 = 30.0;
/// The ceiling holds for this many guesses.
const TAIL_GUESSES: usize = 4;
/// The tail masses that bound the last two bands of trusted nodes.
const BAND_MASSES: [f64; 3] = [1e-3, 1e-5, 1e-7];
/// A geometric series continues the two bands' parts of a moment. The error is this multiple of its sum.
const TAIL_SAFETY: f64 = 4.0;
/// Added to the error of the mean and the sd, as a share of the interquartile range.
const MOMENT_ALLOWANCE: f64 = 3e-5;
/// A moment is withheld if its error reaches this share of that range.
const WORST_MOMENT_ERROR: f64 = 0.05;

/// h at each node, and whether it is near enough to 1 for this trial law to be the last. Beyond the trusted nodes it
/// need only stay below `ceiling`.
fn density_ratio(trial: &TrialLaw, system: &GalerkinSystem, ceiling: f64) -> OrReason<(Vec<f64>, bool)> {
    let masses = system.node_masses();
    let scores = system.mesh.nodes.iter().map(|&x| trial.law.normal_score(x).abs());
    match autocorrelation::stationary_ratio(&system.stiffness, &masses) {
        Some(ratio) if ratio.iter().zip(scores.clone()).all(|(&h, score)| h > 0.0 || score > TRUSTED_SCORE) => {
            let is_close = ratio.iter().zip(scores).all(|(&h, score)| {
                if score < BULK_SCORE {
                    (h - 1.0).abs() < BULK_TOLERANCE
                } else {
                    if score < TRUSTED_SCORE { TAIL_RATIOS.contains(&h) } else { h < ceiling }
                }
            });
            Ok((ratio, is_close))
        }
        // Far from the law, hat functions overshoot below zero. The node chain is cruder, but never does.
        _ => {
            let root = system.mesh.cell_at(trial.law.quantile(0.5)).node;
            let law = node_chain::transitions(&mut trial.evaluator.clone(), &system.mesh, 0)?
                .stationary(root)
                .ok_or(NO_LAW)?;
            Ok((law.iter().zip(masses).map(|(law, mass)| law / mass).collect(), false))
        }
    }
}

/// Improves the trial law until it is close to the chain's law. `system` is assembled under the trial law, both as
/// given and as returned.
pub fn find<'a>(
    mut trial: TrialLaw<'a>,
    mut system: GalerkinSystem,
    cells: usize,
) -> OrReason<(TrialLaw<'a>, GalerkinSystem)> {
    let coordinate = &trial.evaluator.model.target.coordinates[0];
    let mut evaluator = trial.evaluator.clone();
    for guesses in 0..MOST_GUESSES {
        // Each guess can make a tail only so much heavier, so at first a large h beyond the trusted nodes calls for
        // another. Later it is put down to the mesh's ends, which turn moves back, and is ignored.
        let (ratio, is_close) =
            density_ratio(&trial, &system, if guesses < TAIL_GUESSES { FAR_TAIL_CEILING } else { f64::INFINITY })?;
        if is_close && guesses > 0 {
            return Ok((trial, system));
        }
        let edges = [coordinate.low, coordinate.high];
        let weight = trial
            .weight
            .multiplied_by(&ratio, &system.mesh, &trial.law, edges, &mut |x| evaluator.log_density(x))
            .ok_or(NO_LAW)?;
        let law = trial.law_of(&weight, &system, None)?;
        trial = TrialLaw::new(trial.evaluator, weight, law);
        system = trial.assemble(cells).map_err(|_| NO_LAW)?;
    }
    Err(NO_LAW.into())
}

/// ∫ |h - 1| w: how far the chain's law lies from the trial law w, judging by one solve for their ratio h.
pub fn l1_distance_from_trial(trial: &TrialLaw, system: &GalerkinSystem) -> OrReason<f64> {
    let (ratio, _) = density_ratio(trial, system, f64::INFINITY)?;
    Ok(ratio.iter().zip(system.node_masses()).map(|(h, mass)| (h - 1.0).abs() * mass).sum())
}

/// A wrong sampler's law, with errors from a cruder mesh and from the tails, which are only continued.
pub fn with_errors(fine: &MeshSolution, cruder: &MeshSolution, shared_error: f64) -> Marginal {
    let mut law = Marginal::clone(&fine.law);
    law.error += shared_error + fine.law.total_variation(&cruder.law);
    let (median, width) = (law.quantile(0.5), law.interquartile_range());
    // What the tails beyond the trusted nodes add to a moment, judging by its fall over the two bands before them.
    let tail = |order: i32| {
        let beyond = |mass: f64| {
            let (low, high) = (fine.law.quantile(mass), fine.law.quantile(1.0 - mass));
            let outside = fine.law.masses().filter(|point| point.0 < low || point.0 > high);
            outside.map(|(x, mass)| mass * math::pow((x - median).abs(), order.into())).sum::<f64>()
        };
        let [near, far, continued] = BAND_MASSES.map(beyond);
        let fall = (far - continued) / (near - far);
        continued.max(TAIL_SAFETY * (far - continued) * fall / (1.0 - fall).max(0.0))
    };
    let refine = |own: &OrReason<Estimate>, other: &OrReason<Estimate>, tail_error: &dyn Fn(f64) -> f64| {
        // Both meshes share one weight, whose own roughness their agreement does not show.
        let shared_error = (shared_error + MOMENT_ALLOWANCE) * width;
        let both = own.as_ref().ok().zip(other.as_ref().ok());
        both.map(|(own, other)| own.against(other.value).widened(tail_error(own.value) + shared_error))
            .filter(|estimate| estimate.error < WORST_MOMENT_ERROR * width)
            .ok_or_else(|| "the long-run law's tails are too heavy for this to be computed".to_string())
    };
    law.mean = refine(&fine.law.mean, &cruder.law.mean, &|_| tail(1));
    law.sd = refine(&fine.law.sd, &cruder.law.sd, &|sd| tail(2) / (2.0 * sd));
    law
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::continuous::reweight::Weight;
    use crate::exact::kernel::evaluator::Evaluator;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn accepting_every_candidate_of_an_autoregression_gives_its_own_law() {
        let (model, target) = on_standard_normal("normal(0.6 * x + 0.2, sd = 0.8)", "1");
        let trial = TrialLaw::new(Evaluator::new(&model, None).unwrap(), Weight::default(), target);
        let system = trial.assemble(96).unwrap();
        let (trial, _) = find(trial, system, 96).unwrap();
        // The law is normal, with mean 0.2 / (1 - 0.6) and variance 0.64 / (1 - 0.36).
        for x in [-1.0, 0.5, 2.0] {
            assert!(
                (math::ln(trial.law.pdf(x)) + math::square(x - 0.5) / 2.0 + math::LOG_SQRT_TWO_PI).abs()
                    < BULK_TOLERANCE
            );
        }
    }
}
