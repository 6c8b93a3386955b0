//! The command line: arguments, printing and the exit status. Each command has its own file.

mod build;
mod check;
mod draws;
mod handout;
mod init;
mod progress;
mod watch;
mod watch_server;

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use crate::project;

const EXAMPLES: &str = "\
Examples:
  mhreport init course         Start a project with three chapters
  cd course
  mhreport                     Write output/report.md, its figures and its numbers
  mhreport new coin            Add cases/coin.toml
  mhreport check --diff diff   Explain how output/ differs from a fresh build

Exit status: 0 done, 1 `check` found a difference, 2 bad input or an I/O failure.
RAYON_NUM_THREADS sets the number of threads, which never changes the output.";

/// Reproducible reports for teaching Metropolis-Hastings sampling. With no command, it builds the current folder.
#[derive(Parser)]
#[command(name = "mhreport", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Use this seed in place of every case's own
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    seed: Option<u64>,
}

#[derive(Subcommand)]
enum Command {
    Build(build::Arguments),
    Check(check::Arguments),
    Draws(draws::Arguments),
    Handout(handout::Arguments),
    Watch(watch::Arguments),
    Init(init::Init),
    New(init::New),
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let Arguments { command, seed } = Arguments::parse();
    let outcome = match command.unwrap_or_else(|| Command::Build(build::Arguments::here())) {
        Command::Build(arguments) => arguments.run(seed),
        Command::Check(arguments) => arguments.run(seed),
        Command::Draws(arguments) => arguments.run(seed),
        Command::Handout(arguments) => arguments.run(seed),
        Command::Watch(arguments) => arguments.run(seed),
        Command::Init(arguments) => arguments.run(),
        Command::New(arguments) => arguments.run(),
    };
    outcome.unwrap_or_else(|error| {
        warn(error);
        ExitCode::from(2)
    })
}

/// Prints a line. Unlike `println!`, it does not panic when the reader has gone.
fn say(line: impl Display) {
    _ = writeln!(stdout(), "{line}");
}

fn warn(line: impl Display) {
    _ = writeln!(stderr(), "{line}");
}

/// A path in a project, with no `./` before it.
fn in_project(project: &Path, name: &str) -> PathBuf {
    if project == Path::new(".") { name.into() } else { project.join(name) }
}

/// Refuses to write where the next build would read the result as an input.
fn require_apart_from_inputs(project: &Path, folder: &Path) -> Result<()> {
    for root in project::INPUT_ROOTS {
        if project::lies_in(folder, &project.join(root))? {
            let error = Error::new(format!("cannot write to `{}`: it is part of the inputs", folder.display()));
            return Err(error.hint(format!("name a folder outside `{root}`")));
        }
    }
    Ok(())
}

/// A path as one word for a shell.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = |c: char| c.is_alphanumeric() || "._-+:/".contains(c) || c == std::path::MAIN_SEPARATOR;
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The command that builds a project.
fn build_command(project: &Path) -> String {
    if project == Path::new(".") { "mhreport build".into() } else { format!("mhreport build {}", quoted(project)) }
}
