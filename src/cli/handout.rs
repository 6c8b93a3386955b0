//! `mhreport handout`.

use std::path::PathBuf;
use std::process::ExitCode;

use sha2::{Digest, Sha256};

use super::progress::with_progress;
use super::shell::{in_project, require_apart_from_inputs, say, warn};
use crate::build::build;
use crate::error::Result;
use crate::handout::{Handout, MAKES_PDF, Printed};
use crate::project::{self, Kind};
use crate::words::hexadecimal;

/// Write the report as HTML and PDF, for students and with solutions
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mhreport handout course\n  mhreport handout --case step_size")]
pub struct Arguments {
    /// The project: a folder with cases/ in it
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Where to write, in place of DIR/handouts: a folder that is new, empty or holds earlier handouts
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Take only this case; repeat it for several
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
}

impl Arguments {
    pub fn run(self, seed: Option<u64>) -> Result<ExitCode> {
        let inputs = project::load(&self.dir)?;
        let out = self.out.unwrap_or_else(|| in_project(&self.dir, "handouts"));
        require_apart_from_inputs(&self.dir, &out)?;
        let report = with_progress(seed, &self.cases, |options| build(&inputs, options))?;
        let names: Vec<&str> = report.document.chapters.iter().map(|chapter| chapter.name.as_str()).collect();
        let stem = &if self.cases.is_empty() { "report".into() } else { selection_name(&names) };
        let handout = Handout::new(&report.document, &report.files, &inputs, seed)?;
        let Printed { files, missing_characters } = handout.print(stem)?;
        // Last week's sheets stay.
        project::add(&out, Kind::Handouts, files)?;

        let names = if MAKES_PDF { format!("{stem}.html and {stem}.pdf") } else { format!("{stem}.html") };
        let [student, solutions] = ["student", "solutions"].map(|name| out.join(name).display().to_string());
        say(format!("Wrote {names} in {student} and {solutions}, with fingerprint {}.", handout.fingerprint()));
        if !MAKES_PDF {
            say("For PDFs too, install mhreport with `--features pdf`, or run `cargo handout` in its source folder.");
        }
        if !missing_characters.is_empty() {
            let characters = String::from_iter(missing_characters);
            warn(format!("warning: no bundled font has `{characters}`, so the PDF shows boxes; the HTML is whole"));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Such as `a+b`. No case has a `+` in its name, so no two selections share one.
fn selection_name(cases: &[&str]) -> String {
    const LONGEST: usize = 100;
    let name = cases.join("+");
    if cases.len() == 1 || name.len() <= LONGEST {
        return name;
    }
    format!("{}+{}", &name[..name.floor_char_boundary(LONGEST)], hexadecimal(&Sha256::digest(&name)[..4]))
}
