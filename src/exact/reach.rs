//! Whether a chain can get from every part of the support to every other. It is read from log
//! densities, in which a move that is merely unlikely never looks impossible.

use super::mesh::Mesh;
use super::moves;
use crate::error::Known;
use crate::math;
use crate::model::{Machine, Model};

/// A pair (from, to) of the `count` parts with no path between them.
pub fn missing_path(count: usize, is_linked: impl Fn(usize, usize) -> bool) -> Option<(usize, usize)> {
    let first_unreached = |is_forward: bool| {
        let mut is_reached = vec![false; count];
        let mut waiting = vec![count / 2];
        is_reached[count / 2] = true;
        while let Some(part) = waiting.pop() {
            for (other, is_reached) in is_reached.iter_mut().enumerate() {
                if !*is_reached && if is_forward { is_linked(part, other) } else { is_linked(other, part) } {
                    *is_reached = true;
                    waiting.push(other);
                }
            }
        }
        // The part nearest the middle makes the plainest example.
        (0..count).filter(|&part| !is_reached[part]).min_by_key(|part| part.abs_diff(count / 2))
    };
    first_unreached(true).map(|to| (count / 2, to)).or_else(|| first_unreached(false).map(|from| (from, count / 2)))
}

/// Two points of the support such that the chain can never go from the first to the second.
pub fn find_barrier(model: &Model, mesh: &Mesh) -> Known<Option<(f64, f64)>> {
    let mut machine = Machine::new(model);
    // Each cell is probed just inside its ends, so that a very short step still joins neighbours.
    let mut probes: Vec<[f64; 2]> = Vec::new();
    for cell in &mesh.cells {
        let nudge = (1e-12 * (cell.high - cell.low)).max(4.0 * math::ulp(cell.low.abs().max(cell.high.abs())));
        let inside: Vec<f64> = [cell.low + nudge, cell.high - nudge]
            .into_iter()
            .filter(|&x| machine.log_density_at(&[x]).is_finite())
            .collect();
        probes.extend(inside.first().zip(inside.last()).map(|(&low, &high)| [low, high]));
    }
    let mut can_move = |from: f64, to: f64| -> Known<bool> {
        moves::stand_at(&mut machine, from)?;
        Ok(moves::flows_to(&mut machine, to)?.is_some_and(|(_, flows)| flows.forward() > f64::NEG_INFINITY))
    };
    let mut neighbours_are_joined = true;
    for pair in probes.windows(2) {
        neighbours_are_joined =
            neighbours_are_joined && can_move(pair[0][1], pair[1][0])? && can_move(pair[1][0], pair[0][1])?;
    }
    if neighbours_are_joined {
        return Ok(None);
    }
    // A narrow proposal that jumps far can fall between the probes, so its own candidates are tried too.
    let count = probes.len();
    let mut links = vec![false; count * count];
    for (from, ends) in probes.iter().enumerate() {
        for x in [ends[0], ends[0].midpoint(ends[1]), ends[1]] {
            if moves::stand_at(&mut machine, x)? == f64::NEG_INFINITY {
                continue;
            }
            let proposal = moves::proposal(&machine)?;
            let candidates = [1e-9, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0 - 1e-9].map(|share| proposal.pick(share));
            for y in probes.iter().flatten().copied().chain(candidates) {
                let to = probes.partition_point(|ends| ends[1] < y);
                if probes.get(to).is_some_and(|ends| ends[0] <= y)
                    && moves::flows_to(&mut machine, y)?.is_some_and(|(_, flows)| flows.forward() > f64::NEG_INFINITY)
                {
                    links[from * count + to] = true;
                }
            }
        }
    }
    let middle = |part: usize| probes[part][0].midpoint(probes[part][1]);
    Ok(missing_path(count, |from, to| links[from * count + to]).map(|(from, to)| (middle(from), middle(to))))
}
