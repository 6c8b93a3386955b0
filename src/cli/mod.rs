//! The command line: arguments, printing and the exit status. Each command has its own file.

mod build;
mod check;
mod draws;
mod handout;
mod init;
mod progress;
mod shell;
mod watch;
mod watch_server;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
        shell::warn(error);
        ExitCode::from(2)
    })
}
