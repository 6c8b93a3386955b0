//! `mhreport draws`.

use std::io::{ErrorKind, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use super::progress::with_progress;
use crate::draws::write_csv;
use crate::error::{Error, Result};
use crate::project;

/// Print every state of a run's chains as CSV
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mhreport draws asymmetric wrong | head\n  mhreport draws step_size main course > draws.csv"
)]
pub struct Arguments {
    /// The case: NAME for cases/NAME.toml
    case: String,
    /// One of its runs; those of a sweep are NAME_1, NAME_2 and so on
    run: String,
    /// The project: a folder with cases/ in it
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Arguments {
    pub fn run(self, seed: Option<u64>) -> Result<ExitCode> {
        let inputs = project::load(&self.dir)?;
        let mut out = stdout().lock();
        match with_progress(seed, &[], |options| write_csv(&inputs, &self.case, &self.run, options, &mut out))? {
            // A reader such as `head` may stop when it has enough.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write the draws: {error}")))
            }
            _ => Ok(ExitCode::SUCCESS),
        }
    }
}
