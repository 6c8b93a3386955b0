//! Statistics of plain slices of draws.
//!
//! R-hat, effective sample sizes (ESS) and Monte Carlo standard errors (MCSE) follow Vehtari, Gelman, Simpson,
//! Carpenter and Bürkner (2021), as R's `posterior` computes them. A statistic that does not exist is a reason.

mod autocovariance;
mod convergence;
mod empirical;
mod moments;
mod ranks;

pub use autocovariance::autocorrelation;
pub use convergence::{mcse_mean, mcse_quantile, rhat};
pub use empirical::{ks_distance, quantile};
pub use moments::correlations;

use crate::error::Known;
use moments::Spread;
use ranks::Ranking;

const TOO_FEW: &str = "too few draws";
const NEVER_MOVED: &str = "the chain never moved";
const NOT_FINITE: &str = "some draws are not finite numbers";

/// What a report says of one variable's draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub mean: f64,
    pub sd: Known<f64>,
    pub rhat: Known<f64>,
    pub ess_bulk: Known<f64>,
    pub ess_tail: Known<f64>,
    pub mcse_mean: Known<f64>,
    pub mcse_sd: Known<f64>,
    pub mcse_median: Known<f64>,
    /// The draws of all chains, in ascending order.
    pub sorted: Vec<f64>,
}

/// Summarises one variable, given its draws in each chain.
///
/// ```
/// let draws: Vec<f64> = (0..1000).map(|step| f64::from(step * step % 101)).collect();
/// assert!(mhreport::diagnostics::summarise(&[&draws]).rhat.unwrap() < 1.01);
///
/// let stuck = mhreport::diagnostics::summarise(&[&[3.0; 1000]]);
/// assert_eq!(stuck.rhat.unwrap_err(), "the chain never moved");
/// ```
pub fn summarise(chains: &[&[f64]]) -> Summary {
    let spread = Spread::of(chains);
    let ranking = Ranking::new(chains);
    let sorted = ranking.sorted();
    // Two branches and no more: each can hold buffers as long as a chain.
    let (((rhat, ess_bulk), mcse_median), (ess_tail, mcse_mean, mcse_sd)) = rayon::join(
        || (convergence::rhat_and_ess_bulk(chains, ranking, &sorted), mcse_quantile(chains, &sorted, 0.5)),
        || {
            let ess_tail = convergence::ess_tail(chains, &sorted);
            (ess_tail, convergence::mcse_mean_of(chains, &spread), convergence::mcse_sd(chains, &spread))
        },
    );
    Summary { mean: spread.mean, sd: spread.sd(), rhat, ess_bulk, ess_tail, mcse_mean, mcse_sd, mcse_median, sorted }
}

/// The first and last halves of each chain, all of one length. A chain of odd length loses its middle draw.
fn halves<'a>(chains: &[&'a [f64]]) -> Vec<&'a [f64]> {
    let half = shortest(chains) / 2;
    chains.iter().flat_map(|chain| [&chain[..half], &chain[chain.len() - half..]]).collect()
}

fn shortest(chains: &[&[f64]]) -> usize {
    chains.iter().map(|chain| chain.len()).min().unwrap_or(0)
}

/// Checks that every chain has `fewest` draws, that all are finite and that some chain moves.
fn require(chains: &[&[f64]], fewest: usize) -> Known<()> {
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
