//! Distributions of one variable on plain numbers: draws, tails and quantiles.

mod draw;
mod family;
mod member;
mod parameter;
mod table;
mod tails;
#[cfg(test)]
mod tests;
mod truncated;

pub use family::Family;
pub use member::Distribution;
pub use parameter::{Domain, Parameter};
pub use table::{FAMILIES, FamilyDefinition};
pub use truncated::Truncated;
