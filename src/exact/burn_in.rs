//! How far the chain is from its long-run law after each number of steps from its start.

use super::Estimate;
use super::marginal::Marginal;
use super::markov::{self, Transitions};
use super::mesh::Mesh;
use super::moves::{self, Move};
use super::probe::Probe;
use crate::error::Known;
use crate::math::{self, exp};
use crate::model::Univariate;

/// The total-variation distance at which a chain counts as having forgotten its start.
pub const SETTLED: f64 = 0.01;
/// The curve ends below this distance, or after this many steps.
const CLOSE_ENOUGH: f64 = 1e-3;
const MOST_STEPS: f64 = 1e9;

#[derive(Clone, Debug)]
pub struct BurnInCurve {
    /// Steps from the start, and the distance then from the worst of the run's starts.
    pub points: Vec<(f64, f64)>,
    /// The first step at which the distance is at most [`SETTLED`].
    pub steps: Known<Estimate>,
}

impl BurnInCurve {
    /// Follows each law of `starts` on a finite chain whose stationary law is `law`.
    pub(super) fn follow(mut chain: Transitions, mut starts: Vec<Vec<f64>>, law: &[f64]) -> Self {
        // Squaring costs as much as `size` steps, so it waits until it pays.
        let steps_per_stride = (chain.size / 4).clamp(16, 256) as f64;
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
    pub(super) fn time_to(&self, distance: f64) -> Known<f64> {
        match self.points.iter().position(|point| point.1 <= distance) {
            None => Err("the chain does not forget its start within a billion steps".into()),
            Some(0) => Ok(0.0),
            Some(index) => {
                let ((before, far), (after, near)) = (self.points[index - 1], self.points[index]);
                Ok(before + (after - before) * (math::ln(far / distance) / math::ln(far / near)).max(1e-3))
            }
        }
    }

    /// Sets the steps, given how far off the time of the fall to [`SETTLED`] may be.
    pub(super) fn settle_within(&mut self, error: f64) {
        self.steps = self.time_to(SETTLED).and_then(|time| {
            let value = time.ceil();
            let error = (value - (time - error).ceil().max(value.min(1.0))).max((time + error).ceil() - value);
            if error <= (0.5 * value).max(1.0) {
                Ok(Estimate { value, error })
            } else {
                Err("the number of steps to forget the start could not be pinned down".into())
            }
        });
    }
}

/// Points that stand for a start, with their probabilities.
pub(super) fn start_points(probe: &mut Probe, start: usize) -> Known<Vec<(f64, f64)>> {
    const QUANTILES: usize = 2_000;
    let mut points = match probe.start(start).map_err(|error| error.summary())? {
        Univariate::Choice(points) => points,
        spread => (0..QUANTILES).map(|index| (spread.quantile((index as f64 + 0.5) / QUANTILES as f64), 1.0)).collect(),
    };
    points.retain(|point| probe.state_log_density(point.0).is_finite());
    let total: f64 = points.iter().map(|point| point.1).sum();
    if points.is_empty() {
        return Err("the target allows too little of the start's distribution".into());
    }
    Ok(points.into_iter().map(|(x, mass)| (x, mass / total)).collect())
}

/// `mesh` with more cells, out to a little beyond the furthest starts.
fn extended(mesh: &Mesh, probe: &mut Probe, lowest: f64, highest: f64) -> Mesh {
    let mut beyond = |end: f64, start: f64| -> Vec<f64> {
        // Cells longer than the step blur the time of arrival, so a long way gets more of them.
        let step = probe
            .stand_at(start)
            .and_then(|_| probe.proposal())
            .map_or(0.0, |law| law.quantile(0.75) - law.quantile(0.25));
        let share = ((start - end).abs() / step.max(f64::MIN_POSITIVE) / 100.0).clamp(0.25, 1.5);
        let count = (mesh.cells.len() as f64 * share).min(300.0) as usize;
        let places = (1..=count + count / 6)
            .map(|step| if step == count { start } else { end + (start - end) * step as f64 / count as f64 });
        let mut places: Vec<f64> = places.filter(|&x| x != end && probe.state_log_density(x).is_finite()).collect();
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

/// Adds the moves from `x` to `row`, each shared between the two nodes around it. Gives the variance
/// that sharing adds.
fn share_moves(probe: &mut Probe, mesh: &Mesh, x: f64, row: &mut [f64]) -> Known<f64> {
    let mut added = 0.0;
    let widest =
        [x.next_down(), x.next_up()].map(|x| mesh.cell_at(x)).iter().fold(0.0, |a, cell| (cell.high - cell.low).max(a));
    moves::visit(probe, mesh, |Move { to, width, cell, flows, .. }| {
        let chance = width * exp(flows.forward.log_density());
        (cell.node..).zip(cell.hats(to)).for_each(|(node, hat)| row[node] += chance * hat);
        // A long move's spread is wide already, and the neighbours cannot give up much.
        if (to - x).abs() < 8.0 * (cell.high - cell.low) && cell.high - cell.low < 2.0 * widest {
            added += chance * (to - cell.low) * (cell.high - to);
        }
    })?;
    Ok(added)
}

/// A chain on the nodes, and on `extra` further states, with the true moves' mean and variance.
/// Unlike Galerkin's matrices it has no negative entry, so it can follow any start.
pub(super) fn node_chain(probe: &mut Probe, mesh: &Mesh, extra: usize) -> Known<Transitions> {
    let mut chain = Transitions::zeros(mesh.nodes.len() + extra);
    for cells in mesh.stretches() {
        let (first, last) = (cells[0].node, cells[cells.len() - 1].node + 1);
        for node in first..=last {
            let x = mesh.nodes[node];
            let row = chain.row_mut(node);
            if probe.stand_at(x)? == f64::NEG_INFINITY {
                // No chain stands here, so pass on whatever sharing leaves.
                row[if node == last { node - 1 } else { node + 1 }] = 1.0;
                continue;
            }
            let added = share_moves(probe, mesh, x, row)?;
            if first < node && node < last {
                let (left, right) = (x - mesh.nodes[node - 1], mesh.nodes[node + 1] - x);
                let pull =
                    (added / (left + right)).min(0.999_999_999 * (row[node - 1] * left).min(row[node + 1] * right));
                row[node - 1] -= pull / left;
                row[node + 1] -= pull / right;
            }
        }
    }
    chain.complete();
    Ok(chain)
}

/// The curve of a chain in one continuous variable, whose long-run `law` lies on a coarse mesh and a fine one.
pub(super) fn continuous(
    probe: &mut Probe,
    meshes: &[Mesh; 2],
    law: &Marginal,
    crossing_time: f64,
) -> Known<BurnInCurve> {
    let starts = 0..probe.model.starts.len();
    let starts: Vec<_> = starts.map(|start| start_points(probe, start)).collect::<Known<_>>()?;
    let is_slow = crossing_time > MOST_STEPS / 100.0;
    let mut curve = on_mesh(probe, &meshes[1], law, &starts, is_slow)?;
    if let Ok(time) = curve.time_to(SETTLED) {
        let cruder = on_mesh(probe, &meshes[0], law, &starts, is_slow).and_then(|curve| curve.time_to(SETTLED));
        // On a long way in from a start, the error falls as the square root of the cells' width, not its square.
        let nodes = &meshes[1].nodes;
        let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
        let is_far = starts.iter().flatten().any(|point| (point.0 - point.0.clamp(first, last)).abs() > last - first);
        let factor = if is_far { 2.5 } else { 0.5 };
        curve.settle_within(cruder.map_or(f64::INFINITY, |cruder| factor * (time - cruder).abs() + 0.002 * time));
    }
    Ok(curve)
}

/// `is_slow` says whether the kernel itself is known to take an age to cross its law.
fn on_mesh(
    probe: &mut Probe,
    mesh: &Mesh,
    law: &Marginal,
    starts: &[Vec<(f64, f64)>],
    is_slow: bool,
) -> Known<BurnInCurve> {
    let places = || starts.iter().flatten().map(|point| point.0);
    let mesh =
        extended(mesh, probe, places().fold(f64::INFINITY, f64::min), places().fold(f64::NEG_INFINITY, f64::max));
    // A single point is a state of its own: until the chain leaves it, the distance is 1.
    let mut singles: Vec<f64> =
        starts.iter().filter(|points| points.len() <= 16).flatten().map(|point| point.0).collect();
    singles.sort_by(f64::total_cmp);
    singles.dedup();
    if singles.len() > 200 {
        return Err("the run has too many different starts".into());
    }
    let nodes = mesh.nodes.len();
    let mut chain = node_chain(probe, &mesh, singles.len())?;
    for (state, &x) in (nodes..).zip(&singles) {
        probe.stand_at(x)?;
        share_moves(probe, &mesh, x, chain.row_mut(state))?;
    }
    chain.complete();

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
