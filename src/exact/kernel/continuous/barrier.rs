//! Looks for two parts of a continuous support that the chain cannot travel between.
//!
//! The parts are the mesh's cells. If each can move to both its neighbours, there is no barrier. Otherwise moves
//! between all pairs of cells are tried, and `reach` searches the graph that they make.

use super::mesh::{Mesh, MeshCell};
use crate::error::OrReason;
use crate::exact::kernel::evaluator::Evaluator;
use crate::exact::kernel::reach;
use crate::math;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// In floats. A narrower gap between cells is a jump in the density, and no part of its own.
const NARROWEST_GAP: f64 = 1e4;
/// A cell is tried this share of its width inside its ends.
const NUDGE_SHARE: f64 = 1e-12;
/// And at least this many floats inside them.
const NUDGE_ULPS: f64 = 4.0;
/// The quantiles of the proposal that are tried as candidates.
const PROPOSAL_PROBABILITIES: [f64; 7] = [1e-9, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0 - 1e-9];

/// Two points of the support such that the chain can never go from the first to the second.
pub fn find(evaluator: &mut Evaluator, mesh: &Mesh, median: f64) -> OrReason<Option<(f64, f64)>> {
    // Each cell is tried just inside its ends, so that a very short step still joins neighbours.
    let mut points: Vec<[f64; 2]> = Vec::new();
    // The mesh leaves out stretches of negligible mass, but a chain can still pass through them.
    let gaps = mesh.cells.windows(2).map(|pair| MeshCell { low: pair[0].high, high: pair[1].low, ..pair[0] });
    let is_passable = |gap: &MeshCell| {
        gap.high - gap.low > NARROWEST_GAP * math::ulp(gap.low)
            && evaluator.log_density(gap.low.midpoint(gap.high)).is_finite()
    };
    let mut cells: Vec<MeshCell> = gaps.filter(is_passable).chain(mesh.cells.iter().copied()).collect();
    cells.sort_by(|a, b| a.low.total_cmp(&b.low));
    for cell in &cells {
        let nudge =
            (NUDGE_SHARE * (cell.high - cell.low)).max(NUDGE_ULPS * math::ulp(cell.low.abs().max(cell.high.abs())));
        let inside: Vec<f64> = [cell.low + nudge, cell.high - nudge]
            .into_iter()
            .filter(|&x| evaluator.log_density(x).is_finite())
            .collect();
        points.extend(inside.first().zip(inside.last()).map(|(&low, &high)| [low, high]));
    }
    let mut can_move = |from: f64, to: f64| -> OrReason<bool> {
        evaluator.set_state(from)?;
        evaluator.can_move_to(to)
    };
    let mut neighbours_are_joined = true;
    for pair in points.windows(2) {
        neighbours_are_joined =
            neighbours_are_joined && can_move(pair[0][1], pair[1][0])? && can_move(pair[1][0], pair[0][1])?;
    }
    if neighbours_are_joined {
        return Ok(None);
    }
    // A narrow proposal that jumps far can fall between the points, so its own candidates are tried too.
    let count = points.len();
    let mut links = vec![false; count * count];
    for (from, ends) in points.iter().enumerate() {
        for x in [ends[0], ends[0].midpoint(ends[1]), ends[1]] {
            if evaluator.set_state(x)? == f64::NEG_INFINITY {
                continue;
            }
            let proposal = evaluator.proposal()?;
            let candidates = PROPOSAL_PROBABILITIES.map(|share| proposal.quantile(share));
            for y in points.iter().flatten().copied().chain(candidates) {
                let to = points.partition_point(|ends| ends[1] < y);
                if points.get(to).is_some_and(|ends| ends[0] <= y) && evaluator.can_move_to(y)? {
                    links[from * count + to] = true;
                }
            }
        }
    }
    let middle = |part: usize| points[part][0].midpoint(points[part][1]);
    let root = points.partition_point(|ends| ends[1] < median).min(count - 1);
    Ok(reach::missing_path(count, root, |from, to| links[from * count + to])
        .map(|(from, to)| (middle(from), middle(to))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::continuous::mesh::ArcLength;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn a_bounded_independent_proposal_cannot_leave_its_range() {
        let barrier = |proposal| {
            let (model, law) = on_standard_normal(proposal, "hastings");
            find(&mut Evaluator::new(&model, None).unwrap(), &ArcLength::new(&law).mesh(48).unwrap(), 0.0).unwrap()
        };
        assert_eq!(barrier("uniform(x - 0.001, x + 0.001)"), None);
        let (from, to) = barrier("uniform(-1, 1)").unwrap();
        assert!(from.abs() < 1.0 && to.abs() > 1.0);
    }
}
