//! Mathematics that gives the same bits on every machine.

mod elementary;
mod exp_log;
mod probit;
mod random;
mod search;
mod special;

pub use elementary::*;
pub use exp_log::*;
pub use probit::normal_log_cdf_of_all;
pub use random::Stream;
pub use search::{maximise, solve_increasing};
pub use special::*;
