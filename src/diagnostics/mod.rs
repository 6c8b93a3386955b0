//! Statistics of plain slices of draws.
//!
//! R-hat, effective sample sizes (ESS) and Monte Carlo standard errors (MCSE) follow Vehtari, Gelman, Simpson,
//! Carpenter and Bürkner (2021), as R's `posterior` computes them. A statistic that does not exist is a reason.

mod autocovariance;
mod chains;
mod convergence;
mod empirical;
mod moments;
mod ranks;
mod summary;

pub use autocovariance::autocorrelation;
pub use convergence::{mcse_mean, mcse_quantile, rhat};
pub use empirical::{ks_distance, quantile};
pub use moments::correlations;
pub use summary::{Summary, summarise};
