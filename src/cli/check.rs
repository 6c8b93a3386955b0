//! `mhreport check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::progress::with_progress;
use super::shell::{build_command, in_project, quoted, require_apart_from_inputs, say};
use crate::build::build;
use crate::diff::{self, Change, Status, counted};
use crate::error::{Error, Result};
use crate::files::Files;
use crate::project::{self, Kind};

const PAGE: &str = "index.html";

/// Rebuild in memory, and explain how the stored output differs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mhreport check\n  mhreport check --seed 7 --diff diff")]
pub struct Arguments {
    /// The project: a folder with cases/ in it
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The output to compare with, in place of DIR/output; it is never written to
    #[arg(long, value_name = "FOLDER")]
    against: Option<PathBuf>,
    /// Write index.html here, with every change and each figure's old version beside its new one
    #[arg(long, value_name = "FOLDER")]
    diff: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, seed: Option<u64>) -> Result<ExitCode> {
        let inputs = project::load(&self.dir)?;
        let output = in_project(&self.dir, "output");
        let stored = self.against.as_ref().unwrap_or(&output);
        if let Some(folder) = &self.against {
            require_a_build(&self.dir, folder)?;
        }
        if let Some(folder) = &self.diff {
            require_apart_from_inputs(&self.dir, folder)?;
            if project::lies_in(folder, stored)? || project::lies_in(folder, &output)? {
                let error =
                    Error::new(format!("cannot write to `{}`: `check` leaves the output alone", folder.display()));
                return Err(error.hint("give `--diff` a folder of its own"));
            }
        }
        let built = with_progress(seed, &[], |options| build(&inputs, options))?;
        let unexpected = built.unexpected_verdicts();
        let (old, new) = (project::read(stored, Kind::Report)?, project::with_listing(built.files, Kind::Report)?);
        let changes = diff::compare(&old, &new);

        changes.iter().for_each(say);
        if changes.is_empty() {
            say(format!("{} is up to date.", stored.display()));
        } else {
            say(format!("\n{} differs from a fresh build in {}.", stored.display(), counted(changes.len(), "file")));
            diff::summary(&changes).iter().for_each(|line| say(format!("  {line}")));
        }
        if let Some(folder) = &self.diff {
            project::write(folder, Kind::Diff, Files::from([(PAGE.into(), diff::page(&changes, &unexpected).into())]))?;
            say(format!("The changes are shown in {}.", folder.join(PAGE).display()));
        }
        for sentence in &unexpected {
            say(format!("Unexpected verdict: {sentence}\n  Mend the run, or change its `expect`."));
        }
        if let Err(obstacle) = project::check_writable(stored, Kind::Report, &new)
            && !changes.is_empty()
        {
            say(format!("A build would refuse, until this is mended: {}", obstacle.summary()));
        }
        self.say_how_to_accept(&changes, &old, stored, seed);
        Ok(ExitCode::from(u8::from(!(changes.is_empty() && unexpected.is_empty()))))
    }

    fn say_how_to_accept(&self, changes: &[Change], old: &Files, stored: &Path, seed: Option<u64>) {
        if changes.is_empty() {
            return;
        }
        let deletable = project::deletable(old);
        for change in
            changes.iter().filter(|change| change.status() == Status::Stale && !deletable.contains(change.path))
        {
            let file = stored.join(change.path.replace(char::is_control, " "));
            say(format!("No build wrote {} as it stands, so none will delete it: move it away.", file.display()));
        }
        let out = self.against.as_ref().map(|against| format!(" --out {}", quoted(against))).unwrap_or_default();
        let seed = seed.map(|seed| format!(" --seed {seed}")).unwrap_or_default();
        say(format!("To accept the changes, run: {}{out}{seed}", build_command(&self.dir)));
    }
}

/// Refuses a folder that holds no build, and that none could be written to.
fn require_a_build(project: &Path, folder: &Path) -> Result<()> {
    let cause = if require_apart_from_inputs(project, folder).is_err() {
        "it is part of the inputs"
    } else if !folder.join("report.md").exists()
        && project::check_writable(folder, Kind::Report, &Files::new()).is_err()
    {
        "it holds no build"
    } else {
        return Ok(());
    };
    let error = Error::new(format!("cannot compare with `{}`: {cause}", folder.display()));
    Err(error.hint("give `--against` a folder that `build --out` wrote, or leave it out to compare with `output/`"))
}
