//! Tests that run the binary or whole builds, a module per feature.

mod chapters;
mod check;
mod commands;
mod diagnostics;
mod figures;
mod gallery;
mod handouts;
mod models;
mod same_bytes;
mod sampler;
mod support;
mod templates;
mod watch;
mod writing;
