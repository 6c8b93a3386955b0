//! All the statistics of one variable, sharing one sort of its draws.

use super::convergence::{self, mcse_quantile};
use super::moments::Spread;
use super::ranks::Ranking;
use crate::error::OrReason;

/// What a report says of one variable's draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub mean: f64,
    pub sd: OrReason<f64>,
    pub rhat: OrReason<f64>,
    pub ess_bulk: OrReason<f64>,
    pub ess_tail: OrReason<f64>,
    pub mcse_mean: OrReason<f64>,
    pub mcse_sd: OrReason<f64>,
    pub mcse_median: OrReason<f64>,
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
