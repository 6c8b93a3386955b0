//! The `mhreport` command.

fn main() -> std::process::ExitCode {
    mhreport::cli::run()
}
