//! Mathematics that gives the same bits on every machine.

mod elementary;
mod random;
mod search;
mod special;

pub use elementary::*;
pub use random::Stream;
pub use search::{maximise, solve_increasing};
pub use special::*;
