//! The content of `results.json`, as types. `docs/results.md` describes every field.
//!
//! Each number is a [`Reading`]. The file has only its value in place, and lists errors and reasons apart, by path.

mod case;
mod from_analysis;
mod reading;
mod run;
mod sweep;
mod variable;

pub use case::CaseResults;
pub use reading::{Caveat, NamedReadings, Reading, ReadingKind, Uncertainty};
pub use run::{RunResults, RunSettings};
pub use sweep::SweepResults;
pub use variable::{Descriptives, DrawResults, ExactVariable};
