//! Reproducible reports for teaching Metropolis-Hastings sampling.

pub mod analysis;
pub mod build;
pub mod case;
pub mod cli;
pub mod diagnostics;
pub mod diff;
pub mod distribution;
pub mod document;
pub mod draws;
pub mod error;
pub mod exact;
pub mod figure;
pub mod files;
pub mod formula;
pub mod handout;
pub mod math;
pub mod model;
mod numerals;
pub mod project;
mod report;
pub mod sampler;
