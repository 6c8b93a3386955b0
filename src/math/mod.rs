//! Mathematics that gives the same bits on every machine.

mod continued_fraction;
mod elementary;
mod exp_log;
mod gamma_beta;
mod log_tails;
mod normal;
mod probit;
mod random;
mod search;
mod ziggurat;

pub use elementary::*;
pub use exp_log::*;
pub use gamma_beta::{beta_tails, digamma, gamma_tails};
pub use log_tails::LogTails;
pub use normal::{LOG_SQRT_TWO_PI, normal_score, normal_tails};
pub use probit::normal_log_cdf_of_all;
pub use random::Stream;
pub use search::{maximise, solve_increasing};
