//! Tests that run the binary or whole builds, a module per feature.

mod diagnostics;
mod support;
mod writing;
