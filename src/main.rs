//! The `mhreport` command.

fn main() -> std::process::ExitCode {
    mhreport::run_command_line()
}
