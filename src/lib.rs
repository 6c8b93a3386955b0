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
//! [`draws`] prints a run's states, [`handout`] typesets a report, and [`diagnostics`] works on any chains.

pub mod build;
pub mod diagnostics;
pub mod draws;
pub mod error;
pub mod files;
pub mod handout;
pub mod project;

mod analysis;
mod case;
mod cli;
mod diff;
mod distribution;
mod document;
mod exact;
mod figure;
mod formula;
mod math;
mod model;
mod numerals;
mod report;
mod sampler;
mod words;

/// The binary's `main`.
#[doc(hidden)]
pub use cli::run as run_command_line;

/// The private modules, for this package's own tests and benchmarks. They change in any release.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(analysis, case, diff, distribution, document, exact, figure, formula, math, model, sampler);
}
