//! Reproducible reports for teaching Metropolis-Hastings sampling.

pub mod error;

pub mod files;

pub mod math;

pub mod distribution;

pub mod formula;

pub mod diagnostics;

pub mod case;

pub mod figure;

pub mod document;

pub mod handout;

pub mod diff;

pub mod project;

pub mod cli;
