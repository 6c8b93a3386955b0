//! Solves the kernel of one continuous variable, refining the mesh until the answers hold.
//!
//! The answers are found on a mesh and on one of half as many cells. While the two disagree, the cells are doubled. The
//! finer mesh gives each value. Its error is the gap to the coarser one, plus an allowance for the errors that
//! both share: of the quadrature, of the target, and from the tails beyond the mesh. It is an estimate, not a bound.

use std::sync::Arc;

use super::burn_in::Meshes;
use super::mesh::FEWEST_CELLS;
use super::mesh_solution::{MeshSolution, WORST_AGREEMENT};
use super::reweight::Weight;
use super::trial_law::TrialLaw;
use super::{barrier, wrong_law};
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::exact::kernel::balance;
use crate::exact::kernel::evaluator::Evaluator;
use crate::exact::kernel::long_run::LongRun;
use crate::exact::kernel::mixing::Mixing;
use crate::exact::kernel::outcome::{Outcome, Solution};
use crate::exact::target::{Interpolant, Marginal};
use crate::model::Model;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The first mesh can be compared with the coarsest.
const FIRST_CELLS: usize = 2 * FEWEST_CELLS;
/// Two doublings of the first mesh. The work grows as the square of the cells or faster.
const MOST_CELLS: usize = 384;
/// The most for the square of the cells times the cost of one pair of states.
const MOST_WORK: usize = 100_000_000;
/// When no law is found, the sampler is still called wrong if the first solve lies this far from the target in
/// L¹ distance, which is twice the total variation.
const CLEAR_SHIFT: f64 = 0.05;
/// A mesh is refined only if one with this many times its cells is affordable, which is twice the next one's.
const REFINEMENT_MARGIN: usize = 4;
/// Added to the error that both meshes share.
const SHARED_ALLOWANCE: f64 = 2e-6;
/// The relative error of an autocorrelation time, as a multiple of that of the acceptance rate.
const TIME_ERROR_FACTOR: f64 = 3.0;
/// Added to that relative error when the chain keeps the target.
const TIME_ALLOWANCE: f64 = 2e-5;
/// Added to it when the chain's law had to be found.
const WRONG_LAW_TIME_ALLOWANCE: f64 = 2e-4;
/// A law differs from the target if their distance is more than this many times its error.
const CLEAR_DISTANCE: f64 = 3.0;
/// Otherwise it is taken for the target, provided that the error is below this.
const SHARP_DISTANCE: f64 = 1e-4;

/// How much work to spend on a continuous variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Refined until the values hold, with error estimates.
    Checked,
    /// One mesh of this many cells and no error estimates, for points on a curve.
    SingleMesh(usize),
}

pub fn solve(
    model: &Model,
    target: &Arc<Marginal>,
    interpolant: Option<&Arc<Interpolant>>,
    precision: Precision,
) -> OrReason<Outcome<Meshes>> {
    let mut evaluator = Evaluator::new(model, interpolant.map(Arc::as_ref))?;
    let update = evaluator.update;
    // A gradient over many data rows, for one, must be worked out afresh for every pair of states.
    let is_affordable = |cells: usize| cells * cells * update.flows_cost() < MOST_WORK;
    let mut cells = if let Precision::SingleMesh(cells) = precision { cells } else { FIRST_CELLS };
    if !is_affordable(cells) {
        return Err("the proposal is too costly to evaluate for every pair of states".into());
    }
    let mut trial = TrialLaw::new(evaluator.clone(), Weight::default(), Arc::clone(target));
    let mesh = trial.arc_length.mesh(cells)?;
    if let Some((from, to)) = barrier::find(&mut evaluator, &mesh, target.quantile(0.5))? {
        return Ok(Outcome::barrier(from, to));
    }
    let mut system = trial.assemble(cells)?;
    let is_balanced =
        update.is_always_right() || system.is_balanced && balance::holds_between(&mut evaluator, &mesh.nodes)?;
    if !is_balanced {
        let shift = wrong_law::l1_distance_from_trial(&trial, &system);
        (trial, system) = match wrong_law::find(trial, system, cells) {
            Ok(found) => found,
            Err(reason) if shift.is_ok_and(|shift| shift > CLEAR_SHIFT) => {
                let why = "the chain's moves do not keep the target in place, and no other long-run law was found";
                return Ok(Outcome::Unsolved { long_run: LongRun::Wrong(why.into()), reason });
            }
            Err(reason) => return Ok(Outcome::Unsolved { long_run: LongRun::unbalanced(model, 0), reason }),
        };
    }
    let mut fine = MeshSolution::new(&trial, system, target)?;
    if fine.left_out() > WORST_AGREEMENT {
        return Err("too much of the long-run law lies at scales that a mesh cannot cover".into());
    } else if precision != Precision::Checked {
        return Ok(conclude(model, target, interpolant, fine, None));
    }
    let mut coarse = MeshSolution::new(&trial, trial.assemble(cells / 2)?, target)?;
    while cells < MOST_CELLS && is_affordable(REFINEMENT_MARGIN * cells) && !fine.agrees_with(&coarse) {
        cells *= 2;
        coarse = std::mem::replace(&mut fine, MeshSolution::new(&trial, trial.assemble(cells)?, target)?);
    }
    if fine.largest_gap(&coarse) + fine.system.quadrature_error < WORST_AGREEMENT {
        Ok(conclude(model, target, interpolant, fine, Some(coarse)))
    } else {
        Err("the long-run values did not settle as their computation was refined".into())
    }
}

/// Gives each value of the `fine` mesh its error.
fn conclude(
    model: &Model,
    target: &Arc<Marginal>,
    interpolant: Option<&Arc<Interpolant>>,
    fine: MeshSolution,
    coarse: Option<MeshSolution>,
) -> Outcome<Meshes> {
    let cruder = coarse.as_ref().unwrap_or(&fine);
    // The mass beyond the mesh is missed twice: among the states, and among the candidates.
    let shared_error = fine.system.quadrature_error + 2.0 * fine.left_out() + target.error + SHARED_ALLOWANCE;
    // A lower rate has fewer accepted moves to miscount. Scaling by its square root is an allowance, not a bound.
    let acceptance_rate =
        Estimate { value: fine.acceptance_rate.min(1.0), error: shared_error * fine.acceptance_rate.sqrt().min(1.0) }
            .widened(fine.acceptance_error(cruder));
    let trial_is_target = Arc::ptr_eq(&fine.law, target);
    let (long_run, law, tv_to_target) = if trial_is_target {
        (LongRun::Target, Arc::clone(target), Estimate::up_to_rounding(0.0))
    } else {
        let distance = Estimate { value: fine.distance, error: shared_error }.against(cruder.distance);
        (judge_unbalanced(model, distance), Arc::new(wrong_law::with_errors(&fine, cruder, shared_error)), distance)
    };
    // Errors of quadrature spoil the times much as they do the acceptance rate.
    let relative_allowance = TIME_ERROR_FACTOR * fine.acceptance_error(cruder)
        / fine.acceptance_rate.max(f64::MIN_POSITIVE)
        + if trial_is_target { TIME_ALLOWANCE } else { WRONG_LAW_TIME_ALLOWANCE };
    let mixing =
        Mixing::measure(&law, &fine.operator, coarse.as_ref().map(|coarse| &coarse.operator), relative_allowance);
    let meshes =
        Meshes { coarse: cruder.system.mesh.clone(), fine: fine.system.mesh, interpolant: interpolant.cloned() };
    Outcome::Solved(Box::new(Solution {
        long_run,
        acceptance_rate,
        law,
        tv_to_target,
        mixing,
        period: 1,
        operator: fine.operator,
        discretisation: meshes,
    }))
}

/// Where a chain without detailed balance ends up, given the distance from its law to the target.
fn judge_unbalanced(model: &Model, distance: Estimate) -> LongRun {
    match LongRun::unbalanced(model, 0) {
        wrong @ LongRun::Wrong(_) => wrong,
        _ if distance.value > CLEAR_DISTANCE * distance.error => {
            LongRun::Wrong("the acceptance formula breaks detailed balance".into())
        }
        _ if distance.error < SHARP_DISTANCE => LongRun::Target,
        unknown => unknown,
    }
}
