//! What the commands share: printing, and paths as a user types them.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::project;

/// Prints a line. Unlike `println!`, it does not panic when the reader has gone.
pub fn say(line: impl Display) {
    _ = writeln!(stdout(), "{line}");
}

pub fn warn(line: impl Display) {
    _ = writeln!(stderr(), "{line}");
}

/// A path in a project, with no `./` before it.
pub fn in_project(project: &Path, name: &str) -> PathBuf {
    if project == Path::new(".") { name.into() } else { project.join(name) }
}

/// Refuses to write where the next build would read the result as an input.
pub fn require_apart_from_inputs(project: &Path, folder: &Path) -> Result<()> {
    for root in project::INPUT_ROOTS {
        if project::lies_in(folder, &project.join(root))? {
            let error = Error::new(format!("cannot write to `{}`: it is part of the inputs", folder.display()));
            return Err(error.hint(format!("name a folder outside `{root}`")));
        }
    }
    Ok(())
}

/// A path as one word for a shell.
pub fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = |c: char| c.is_alphanumeric() || "._-+:/".contains(c) || c == std::path::MAIN_SEPARATOR;
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The command that builds a project.
pub fn build_command(project: &Path) -> String {
    if project == Path::new(".") { "mhreport build".into() } else { format!("mhreport build {}", quoted(project)) }
}
