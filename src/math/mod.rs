//! Mathematics that gives the same bits on every machine.

mod elementary;

pub use elementary::*;
