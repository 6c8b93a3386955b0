//! Splits chains, and checks that they can have a statistic at all.

use crate::error::OrReason;

pub(super) const TOO_FEW: &str = "too few draws";
const NEVER_MOVED: &str = "the chain never moved";
pub(super) const NOT_FINITE: &str = "some draws are not finite numbers";

/// The first and last halves of each chain, all of one length. A chain of odd length loses its middle draw.
pub(super) fn halves<'a>(chains: &[&'a [f64]]) -> Vec<&'a [f64]> {
    let half = shortest(chains) / 2;
    chains.iter().flat_map(|chain| [&chain[..half], &chain[chain.len() - half..]]).collect()
}

pub(super) fn shortest(chains: &[&[f64]]) -> usize {
    chains.iter().map(|chain| chain.len()).min().unwrap_or(0)
}

/// Checks that every chain has `fewest` draws, that all are finite and that some chain moves.
pub(super) fn require(chains: &[&[f64]], fewest: usize) -> OrReason<()> {
    if shortest(chains) < fewest {
        Err(TOO_FEW.into())
    } else if !chains.iter().all(|chain| chain.iter().all(|x| x.is_finite())) {
        Err(NOT_FINITE.into())
    } else if chains.iter().all(|chain| chain.iter().all(|&x| x == chain[0])) {
        Err(if chains.len() == 1 { NEVER_MOVED } else { "no chain ever moved" }.into())
    } else {
        Ok(())
    }
}
