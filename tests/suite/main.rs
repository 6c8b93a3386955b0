//! Tests that run the binary or whole builds, a module per feature.

mod chapters;
mod check;
mod commands;
mod diagnostics;
mod exact;
mod figures;
mod gallery;
mod handouts;
mod models;
mod same_bytes;
mod sampler;
mod support;
mod templates;
mod verdicts;
mod watch;
mod writing;
