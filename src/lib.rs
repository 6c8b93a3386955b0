//! Reproducible reports for teaching Metropolis-Hastings sampling.
//!
//! [`build::build`] turns a project's files into its report, all in memory. [`project::load`] reads those files from a
//! folder, and [`project::write`] stores the result.
//!
//! ```
//! use mhreport::build::{Options, build};
//! use mhreport::files::{Files, Inputs};
//!
//! let case = r#"
//!     target = { density = "exp(-x^2 / 2)", support = { x = [-inf, inf] } }
//!     run = [{ name = "walk", proposal = "normal(x, sd = 2)", start = 0, steps = 5000 }]
//! "#;
//! let template = r#"In the long run the walk accepts {{ exact(of="acceptance_rate") }} of its moves."#;
//! let files = Files::from([("cases/bell.toml".into(), case.into()), ("templates/bell.md".into(), template.into())]);
//!
//! let report = build(&Inputs { files }, &Options::default())?;
//!
//! assert!(String::from_utf8_lossy(&report.files["report.md"]).contains("accepts 0.5000 of its moves"));
//! assert!(report.files.contains_key("bell/results.json"));
//! # Ok::<(), mhreport::error::Error>(())
//! ```
//!
//! The supported modules are [`mod@build`], [`draws`], [`files`], [`error`], [`project`], [`diagnostics`] and
//! [`handout`]. The rest may change in any release.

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
mod words;
