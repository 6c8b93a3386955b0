//! The kinds of table that templates can ask for.

mod chosen;
mod correlations;
mod data;
mod labels;
mod layout;
mod request;
mod settings;
mod statistics;
mod steps;
mod summary;

pub use labels::{code, verdicts};
pub use request::table;
pub use summary::summary;
