//! A case → its chains, their statistics, the exact answers and a verdict on each run.

mod case;
mod chains;
mod choice;
mod reference;
pub mod results;
mod run;
mod statistics;
mod sweep;
mod verdict;

pub use case::Analysis;
#[cfg(feature = "internals")]
pub use chains::sample;
pub use chains::{Advance, Step};
pub use choice::Choice;
pub use run::{Quantity, RunAnalysis};
pub use sweep::{CurvePoint, SweepAnalysis};
