//! `mhreport build`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::progress::with_progress;
use super::shell::{in_project, require_apart_from_inputs, say, warn};
use crate::build::build;
use crate::diff::counted;
use crate::error::Result;
use crate::project::{self, Kind, Written};

/// Run every case and write the report
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mhreport build course\n  mhreport build --seed 7 --out trial")]
pub struct Arguments {
    /// The project: a folder with cases/ in it
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Where to write, in place of DIR/output: a folder that is new, empty or an earlier build
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn here() -> Self {
        Self { dir: ".".into(), out: None }
    }

    pub fn run(self, seed: Option<u64>) -> Result<ExitCode> {
        let inputs = project::load(&self.dir)?;
        let out = self.out.unwrap_or_else(|| in_project(&self.dir, "output"));
        require_apart_from_inputs(&self.dir, &out)?;
        let report = with_progress(seed, &[], |options| build(&inputs, options))?;
        let unexpected = report.unexpected_verdicts();
        let Written { changed, unchanged, deleted } = project::write(&out, Kind::Report, report.files)?;
        for sentence in unexpected {
            warn(format!("warning: {sentence}"));
        }
        let (report, changed) = (out.join("report.md"), counted(changed, "file"));
        say(format!("Built {}: {changed} written, {unchanged} unchanged, {deleted} deleted.", report.display()));
        Ok(ExitCode::SUCCESS)
    }
}
