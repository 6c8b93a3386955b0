//! Tests that run the binary or whole builds, a module per feature.

mod chapters;
mod check;
mod claims;
mod commands;
mod diagnostics;
mod errors;
mod exact;
mod figures;
mod gallery;
mod handouts;
mod manual;
mod models;
mod pages;
mod same_bytes;
mod sampler;
mod saved_files;
mod stored;
mod support;
mod templates;
mod typesetting;
mod verdicts;
mod watch;
mod writing;
