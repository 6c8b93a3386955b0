//! `mhreport init` and `mhreport new`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::shell::{build_command, in_project, say};
use crate::error::Result;
use crate::project;

/// Start a project with three chapters, Git settings and a workflow that runs `check`
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mhreport init course --source https://HOST/OWNER/mhreport && mhreport build course"
)]
pub struct Init {
    /// The project's folder, which is created if need be; no file in it is overwritten
    dir: PathBuf,
    /// mhreport's Git repository, from which the workflow installs this version
    #[arg(long, value_name = "URL")]
    source: Option<String>,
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
        let kept = project::init_with_source(&self.dir, self.source.as_deref())?;
        say(format!("Started a project with three chapters in {}.", self.dir.display()));
        for (path, text) in kept {
            say(format!("Kept your {path}. Add what it lacks of this:\n"));
            text.lines().for_each(|line| say(format!("    {line}")));
            say("");
        }
        let workflow = in_project(&self.dir, ".github/workflows/check.yml");
        if self.source.is_none() {
            say(format!(
                "Left to set: MHREPORT_SOURCE in {}, the address of mhreport's Git repository, as `--source URL` does. \
                 Until then the workflow fails and says so.",
                workflow.display()
            ));
        }
        if project::COMMIT.is_none() {
            say("This mhreport was not built from a clean Git commit, so the workflow fixes only its version number. \
                 Set MHREPORT_COMMIT there to fix the commit too.");
        }
        say("The workflow checks output/, so build before the first commit.");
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
