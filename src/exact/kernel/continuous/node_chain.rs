//! A finite Markov chain on the nodes of a mesh, which imitates the continuous one.
//!
//! A move to y, between the nodes a and b, is shared between them in proportion to their hat functions. That keeps the
//! move's mean, but adds (y - a)(b - y) to its variance, so the chain would spread too fast. The added variance is
//! taken back by moving probability from the two neighbouring nodes to staying put, in a way that keeps the mean.

use super::candidates::{self, Candidate};
use super::mesh::Mesh;
use crate::error::OrReason;
use crate::exact::kernel::evaluator::Evaluator;
use crate::exact::kernel::markov::TransitionMatrix;
use crate::math::exp;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The added variance is taken back only for moves shorter than this many cells.
const SHORT_MOVE: f64 = 8.0;
/// And only if they end in a cell less than this many times as wide as those beside the node.
const WIDEST_CELL: f64 = 2.0;
/// The share of a neighbour's probability that may be taken. A little is left, so that the nodes stay connected.
const MOST_TAKEN: f64 = 0.999_999_999;

/// Adds the moves from `x` to `row`, each shared between the two nodes around it. Gives the variance
/// that sharing adds.
pub fn share_moves(evaluator: &mut Evaluator, mesh: &Mesh, x: f64, row: &mut [f64]) -> OrReason<f64> {
    let mut added = 0.0;
    let widest =
        [x.next_down(), x.next_up()].map(|x| mesh.cell_at(x)).iter().fold(0.0, |a, cell| (cell.high - cell.low).max(a));
    candidates::visit(evaluator, mesh, |Candidate { to, quadrature_weight, cell, flows, .. }| {
        let chance = quadrature_weight * exp(flows.forward.log_density());
        (cell.node..).zip(cell.hats(to)).for_each(|(node, hat)| row[node] += chance * hat);
        // A long move's spread is wide already, and the neighbours cannot give up much.
        if (to - x).abs() < SHORT_MOVE * (cell.high - cell.low) && cell.high - cell.low < WIDEST_CELL * widest {
            added += chance * (to - cell.low) * (cell.high - to);
        }
    })?;
    Ok(added)
}

/// A chain on the nodes, and on `extra` further states, with the true moves' mean and variance.
/// Unlike Galerkin's matrices it has no negative entry, so it can follow any start.
pub fn transitions(evaluator: &mut Evaluator, mesh: &Mesh, extra: usize) -> OrReason<TransitionMatrix> {
    let mut chain = TransitionMatrix::zeros(mesh.nodes.len() + extra);
    for cells in mesh.stretches() {
        let (first, last) = (cells[0].node, cells[cells.len() - 1].node + 1);
        for node in first..=last {
            let x = mesh.nodes[node];
            let row = chain.row_mut(node);
            if evaluator.set_state(x)? == f64::NEG_INFINITY {
                // No chain stands here, so pass on whatever sharing leaves.
                row[if node == last { node - 1 } else { node + 1 }] = 1.0;
                continue;
            }
            let added = share_moves(evaluator, mesh, x, row)?;
            if first < node && node < last {
                let (left, right) = (x - mesh.nodes[node - 1], mesh.nodes[node + 1] - x);
                let pull = (added / (left + right)).min(MOST_TAKEN * (row[node - 1] * left).min(row[node + 1] * right));
                row[node - 1] -= pull / left;
                row[node + 1] -= pull / right;
            }
        }
    }
    chain.fill_diagonal();
    Ok(chain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::continuous::mesh::ArcLength;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn a_step_keeps_the_mean_and_variance_of_the_true_move() {
        // This proposal keeps the target in place, so every candidate is accepted.
        let (model, law) = on_standard_normal("normal(0.96 * x, sd = 0.28)", "hastings");
        let mesh = ArcLength::new(&law).mesh(48).unwrap();
        let chain = transitions(&mut Evaluator::new(&model, None).unwrap(), &mesh, 0).unwrap();
        let node = mesh.cell_at(1.0).node;
        let moment = |order: f64| -> f64 {
            let deviations = mesh.nodes.iter().map(|y| y - 0.96 * mesh.nodes[node]);
            deviations.zip(chain.row(node)).map(|(deviation, chance)| chance * crate::math::pow(deviation, order)).sum()
        };
        assert!(moment(1.0).abs() < 1e-6);
        assert!((moment(2.0) - 0.28 * 0.28).abs() < 1e-6);
    }
}
