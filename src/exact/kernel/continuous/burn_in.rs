//! How far the chain is from its long-run law after each number of steps from its start.

use std::sync::Arc;

use super::mesh::Mesh;
use super::node_chain;
use crate::error::Known;
use crate::exact::kernel::burn_in::{self, BurnInCurve, MOST_STEPS, SETTLED};
use crate::exact::kernel::evaluator::Evaluator;
use crate::exact::kernel::markov;
use crate::exact::target::{Interpolant, Marginal};
use crate::model::Model;

/// The last two meshes on which a kernel was solved.
#[derive(Clone, Debug)]
pub struct Meshes {
    pub coarse: Mesh,
    pub fine: Mesh,
    pub interpolant: Option<Arc<Interpolant>>,
}

impl Meshes {
    /// The curve on the fine mesh, with an error from the coarse one. `law` is the chain's long-run law.
    pub fn burn_in(&self, model: &Model, law: &Marginal, crossing_time: f64) -> Known<BurnInCurve> {
        let evaluator = &mut Evaluator::new(model, self.interpolant.as_deref());
        let starts = 0..evaluator.model.starts.len();
        let starts: Vec<_> = starts.map(|start| burn_in::start_points(evaluator, start)).collect::<Known<_>>()?;
        let is_slow = crossing_time > MOST_STEPS / 100.0;
        let mut curve = on_mesh(evaluator, &self.fine, law, &starts, is_slow)?;
        if let Ok(time) = curve.time_to(SETTLED) {
            let cruder =
                on_mesh(evaluator, &self.coarse, law, &starts, is_slow).and_then(|curve| curve.time_to(SETTLED));
            // On a long way in from a start, the error falls as the square root of the cells' width, not its square.
            let nodes = &self.fine.nodes;
            let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
            let is_far =
                starts.iter().flatten().any(|point| (point.0 - point.0.clamp(first, last)).abs() > last - first);
            let factor = if is_far { 2.5 } else { 0.5 };
            curve.settle_within(cruder.map_or(f64::INFINITY, |cruder| factor * (time - cruder).abs() + 0.002 * time));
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
) -> Known<BurnInCurve> {
    let places = || starts.iter().flatten().map(|point| point.0);
    let mesh =
        extended(mesh, evaluator, places().fold(f64::INFINITY, f64::min), places().fold(f64::NEG_INFINITY, f64::max));
    // A single point is a state of its own: until the chain leaves it, the distance is 1.
    let mut singles: Vec<f64> =
        starts.iter().filter(|points| points.len() <= 16).flatten().map(|point| point.0).collect();
    singles.sort_by(f64::total_cmp);
    singles.dedup();
    if singles.len() > 200 {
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
                Some(single) if points.len() <= 16 => masses[nodes + single] += mass,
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
    let own_law = chain.stationary(root).filter(|own| markov::total_variation(own, &true_law) < 0.1);
    let is_faithful = own_law.is_some();
    let curve = BurnInCurve::follow(chain, starts.iter().map(on_states).collect(), &own_law.unwrap_or(true_law));
    let is_stuck = curve.points.last().is_some_and(|point| point.1 > SETTLED);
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
        let share = ((start - end).abs() / step.max(f64::MIN_POSITIVE) / 100.0).clamp(0.25, 1.5);
        let count = (mesh.cells.len() as f64 * share).min(300.0) as usize;
        let places = (1..=count + count / 6)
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
