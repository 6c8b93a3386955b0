//! `mhreport init` and `mhreport new`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{build_command, in_project, say};
use crate::error::Result;
use crate::project;

/// Start a project with three chapters, Git settings and a workflow that runs `check`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mhreport init course && mhreport build course")]
pub struct Init {
    /// The project's folder, which is created if need be; no file in it is overwritten
    dir: PathBuf,
}

/// Add a commented case that builds as it is
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mhreport new coin && mhreport build")]
pub struct New {
    /// The case's name: it is written to cases/NAME.toml
    name: String,
    /// The project: a folder with cases/ in it
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Init {
    pub fn run(self) -> Result<ExitCode> {
        let kept = project::init(&self.dir)?;
        say(format!("Started a project with three chapters in {}.", self.dir.display()));
        for (path, text) in kept {
            say(format!("Kept your {path}. Add what it lacks of this:\n"));
            text.lines().for_each(|line| say(format!("    {line}")));
            say("");
        }
        say(format!("Next, run: {}", build_command(&self.dir)));
        Ok(ExitCode::SUCCESS)
    }
}

impl New {
    pub fn run(self) -> Result<ExitCode> {
        let path = in_project(&self.dir, &project::new_case(&self.dir, &self.name)?);
        say(format!("Wrote {}. Edit it, then run: {}", path.display(), build_command(&self.dir)));
        Ok(ExitCode::SUCCESS)
    }
}
