//! Whether a chain can get from every part of the support to every other, which is irreducibility.
//!
//! The parts are the vertices of a directed graph, with an edge wherever a move is possible. Every part reaches every
//! other exactly when one of them, the root, reaches all and is reached by all. Two graph searches decide that. Edges
//! are read from log densities, in which a move that is merely unlikely never looks impossible.

use super::evaluator::Evaluator;
use crate::error::OrReason;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// A way out of a start is sought at these probabilities in each tail of its proposal.
const TAIL_PROBABILITIES: [f64; 3] = [1e-12, 1e-6, 1e-3];
/// It is also sought between this many equally likely parts of the proposal.
const QUANTILES: i32 = 64;
/// And right beside the start, at this relative distance.
const NUDGE: f64 = 1e-9;

/// A pair (from, to) of the `count` parts with no path between them. One of the two is `root`.
pub fn missing_path(count: usize, root: usize, is_linked: impl Fn(usize, usize) -> bool) -> Option<(usize, usize)> {
    let first_unreached = |is_forward: bool| {
        let mut is_reached = vec![false; count];
        let mut waiting = vec![root];
        is_reached[root] = true;
        while let Some(part) = waiting.pop() {
            for (other, is_reached) in is_reached.iter_mut().enumerate() {
                if !*is_reached && if is_forward { is_linked(part, other) } else { is_linked(other, part) } {
                    *is_reached = true;
                    waiting.push(other);
                }
            }
        }
        // The part nearest the root makes the plainest example.
        (0..count).filter(|&part| !is_reached[part]).min_by_key(|part| part.abs_diff(root))
    };
    first_unreached(true).map(|to| (root, to)).or_else(|| first_unreached(false).map(|from| (from, root)))
}

/// Whether no move from `x` can ever be accepted. Only the proposal's own support proves that: no
/// candidate may be able to propose the move back.
pub fn is_dead_end(evaluator: &mut Evaluator, x: f64) -> OrReason<bool> {
    evaluator.set_state(x)?;
    let proposal = evaluator.proposal()?;
    let tails = TAIL_PROBABILITIES.into_iter().flat_map(|share| [share, 1.0 - share]);
    let mut has_candidate = false;
    for share in (1..QUANTILES).map(|step| f64::from(step) / f64::from(QUANTILES)).chain(tails) {
        let y = proposal.quantile(share);
        if let Some((_, flows)) = evaluator.flows_to(y)?.filter(|_| y != x) {
            if flows.back.log_q > f64::NEG_INFINITY || flows.forward.log_density() > f64::NEG_INFINITY {
                return Ok(false);
            }
            has_candidate = true;
        }
    }
    let nudge = NUDGE * x.abs().max(1.0);
    Ok(has_candidate && !evaluator.can_move_to(x - nudge)? && !evaluator.can_move_to(x + nudge)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn a_ring_is_connected_but_a_one_way_street_is_not() {
        assert_eq!(missing_path(5, 2, |from, to| to == (from + 1) % 5), None);
        assert_eq!(missing_path(5, 2, |from, to| to == from + 1), Some((2, 1)));
        assert_eq!(missing_path(5, 0, |from, to| to == from + 1), Some((1, 0)));
    }

    #[test]
    fn a_start_that_can_never_be_proposed_again_is_a_dead_end() {
        let (model, _) = on_standard_normal("uniform(-1, 1)", "hastings");
        let mut evaluator = Evaluator::new(&model, None).unwrap();
        assert_eq!(is_dead_end(&mut evaluator, 2.0), Ok(true));
        assert_eq!(is_dead_end(&mut evaluator, 0.5), Ok(false));
    }
}
