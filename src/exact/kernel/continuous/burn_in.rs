//! Burn-in of a continuous variable.
//!
//! The mesh is extended to hold the starts, and the law of each start is followed on the finite chain over its nodes.
//! That is done on a fine mesh and a coarse one, and the gap between the two gives the error.

use std::sync::Arc;

use super::mesh::Mesh;
use super::node_chain;
use crate::error::OrReason;
use crate::exact::kernel::burn_in::{self, BURN_IN_DISTANCE, BurnInCurve, MOST_STEPS};
use crate::exact::kernel::evaluator::Evaluator;
use crate::exact::kernel::markov;
use crate::exact::target::{Interpolant, Marginal};
use crate::model::Model;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// A chain that takes this long to cross its law is expected never to settle within the curve.
const SLOW_CROSSING: f64 = MOST_STEPS / 100.0;
/// The error as a multiple of the gap between the meshes. If it goes as the square root of a cell's width, the factor
/// is 1 / (√2 - 1) = 2.41, which is rounded up.
const FAR_ERROR_FACTOR: f64 = 2.5;
/// The same if it goes as the square of the width: 1 / 3, rounded up.
const ERROR_FACTOR: f64 = 0.5;
/// The relative error that is added in any case.
const TIME_ALLOWANCE: f64 = 0.002;
/// Each point of a start with at most this many is a state of its own.
const FEW_POINTS: usize = 16;
/// The most such states, which keeps the matrix small.
const MOST_SINGLES: usize = 200;
/// The finite chain is trusted if its stationary law is within this distance of the true one.
const FAITHFUL_DISTANCE: f64 = 0.1;
/// The way to a start gets as many cells as the mesh has for every so many steps of the proposal.
const STEPS_PER_MESH: f64 = 100.0;
/// It gets at least this multiple of the mesh's cells.
const LEAST_EXTENSION: f64 = 0.25;
/// And at most this multiple.
const MOST_EXTENSION: f64 = 1.5;
/// And never more cells than this.
const MOST_ADDED_CELLS: f64 = 300.0;
/// The cells go on past the start by their number divided by this, since the chain may first step away.
const OVERSHOOT_DIVISOR: usize = 6;

/// The last two meshes on which a kernel was solved.
#[derive(Clone, Debug)]
pub struct Meshes {
    pub coarse: Mesh,
    pub fine: Mesh,
    pub interpolant: Option<Arc<Interpolant>>,
}

impl Meshes {
    /// The curve on the fine mesh, with an error from the coarse one. `law` is the chain's long-run law.
    pub fn burn_in(&self, model: &Model, law: &Marginal, crossing_time: f64) -> OrReason<BurnInCurve> {
        let evaluator = &mut Evaluator::new(model, self.interpolant.as_deref())?;
        let starts = 0..evaluator.model.starts.len();
        let starts: Vec<_> = starts.map(|start| burn_in::start_points(evaluator, start)).collect::<OrReason<_>>()?;
        let is_slow = crossing_time > SLOW_CROSSING;
        let mut curve = on_mesh(evaluator, &self.fine, law, &starts, is_slow)?;
        if let Ok(time) = curve.time_to(BURN_IN_DISTANCE) {
            let cruder = on_mesh(evaluator, &self.coarse, law, &starts, is_slow)
                .and_then(|curve| curve.time_to(BURN_IN_DISTANCE));
            // On a long way in from a start, the error falls as the square root of the cells' width, not its square.
            let nodes = &self.fine.nodes;
            let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
            let is_far =
                starts.iter().flatten().any(|point| (point.0 - point.0.clamp(first, last)).abs() > last - first);
            let factor = if is_far { FAR_ERROR_FACTOR } else { ERROR_FACTOR };
            curve.settle_within(
                cruder.map_or(f64::INFINITY, |cruder| factor * (time - cruder).abs() + TIME_ALLOWANCE * time),
            );
        }
        Ok(curve)
    }
}

/// `is_slow` says whether the kernel itself is known to take an age to cross its law.
fn on_mesh(
    evaluator: &mut Evaluator,
    mesh: &Mesh,
    law: &Marginal,
    starts: &[Vec<(f64, f64)>],
    is_slow: bool,
) -> OrReason<BurnInCurve> {
    let places = || starts.iter().flatten().map(|point| point.0);
    let mesh =
        extended(mesh, evaluator, places().fold(f64::INFINITY, f64::min), places().fold(f64::NEG_INFINITY, f64::max));
    // A single point is a state of its own: until the chain leaves it, the distance is 1.
    let mut singles: Vec<f64> =
        starts.iter().filter(|points| points.len() <= FEW_POINTS).flatten().map(|point| point.0).collect();
    singles.sort_by(f64::total_cmp);
    singles.dedup();
    if singles.len() > MOST_SINGLES {
        return Err("the run has too many different starts".into());
    }
    let nodes = mesh.nodes.len();
    let mut chain = node_chain::transitions(evaluator, &mesh, singles.len())?;
    for (state, &x) in (nodes..).zip(&singles) {
        evaluator.set_state(x)?;
        node_chain::share_moves(evaluator, &mesh, x, chain.row_mut(state))?;
    }
    chain.fill_diagonal();

    let size = chain.size;
    let on_states = |points: &Vec<(f64, f64)>| {
        let mut masses = vec![0.0; size];
        for &(x, mass) in points {
            let cell = mesh.cell_at(x);
            match singles.iter().position(|&single| single == x) {
                Some(single) if points.len() <= FEW_POINTS => masses[nodes + single] += mass,
                _ => (cell.node..)
                    .zip(cell.hats(x.clamp(cell.low, cell.high)))
                    .for_each(|(node, hat)| masses[node] += mass * hat),
            }
        }
        masses
    };
    let mut true_law = vec![0.0; size];
    for cell in &mesh.cells {
        let [low, middle, high] = [cell.low, cell.low.midpoint(cell.high), cell.high].map(|x| law.cdf(x));
        true_law[cell.node] += middle - low;
        true_law[cell.node + 1] += high - middle;
    }
    // The finite chain's own law lets the distance reach 0. It is no use where modes barely communicate.
    let root = mesh.cell_at(law.quantile(0.5)).node;
    let own_law = chain.stationary(root).filter(|own| markov::total_variation(own, &true_law) < FAITHFUL_DISTANCE);
    let is_faithful = own_law.is_some();
    let curve = BurnInCurve::follow(chain, starts.iter().map(on_states).collect(), &own_law.unwrap_or(true_law));
    let is_stuck = curve.points.last().is_some_and(|point| point.1 > BURN_IN_DISTANCE);
    if is_faithful || (is_stuck && is_slow) {
        Ok(curve)
    } else {
        Err("the chain could not be followed from its start".into())
    }
}

/// `mesh` with more cells, out to a little beyond the furthest starts.
fn extended(mesh: &Mesh, evaluator: &mut Evaluator, lowest: f64, highest: f64) -> Mesh {
    let mut beyond = |end: f64, start: f64| -> Vec<f64> {
        // Cells longer than the step blur the time of arrival, so a long way gets more of them.
        let step = evaluator
            .set_state(start)
            .and_then(|_| evaluator.proposal())
            .map_or(0.0, |law| law.quantile(0.75) - law.quantile(0.25));
        let share =
            ((start - end).abs() / step.max(f64::MIN_POSITIVE) / STEPS_PER_MESH).clamp(LEAST_EXTENSION, MOST_EXTENSION);
        let count = (mesh.cells.len() as f64 * share).min(MOST_ADDED_CELLS) as usize;
        let places = (1..=count + count / OVERSHOOT_DIVISOR)
            .map(|step| if step == count { start } else { end + (start - end) * step as f64 / count as f64 });
        let mut places: Vec<f64> = places.filter(|&x| x != end && evaluator.state_log_density(x).is_finite()).collect();
        places.dedup();
        places
    };
    let mut stretches: Vec<Vec<f64>> =
        mesh.stretches().map(|cells| mesh.nodes[cells[0].node..=cells[cells.len() - 1].node + 1].to_vec()).collect();
    let (first, last) = (mesh.nodes[0], mesh.nodes[mesh.nodes.len() - 1]);
    stretches[0].splice(0..0, beyond(first, lowest.min(first)).into_iter().rev());
    stretches.last_mut().expect("a mesh has cells").extend(beyond(last, highest.max(last)));
    let mut wider = Mesh::default();
    stretches.iter().for_each(|nodes| wider.push_stretch(nodes));
    wider
}
