//! What the tests share: files in temporary folders, and the binary.

use std::fs;
use std::path::Path;
use std::process::Command;

use mhreport::files::Files;
use tempfile::TempDir;

/// Writes a file, and the folders above it.
pub fn put(folder: &Path, path: &str, text: &str) {
    let file = folder.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

/// Every file under a folder, hidden ones included.
pub fn snapshot(folder: &Path) -> Files {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
        (path, fs::read(entry.path()).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// The repository, which is itself a project.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The binary with its arguments, which are split at spaces, ready to run in a folder.
pub fn mhreport(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mhreport"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// Runs a command that must end with `status`, and returns all that it printed.
#[track_caller]
pub fn expect_status(status: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}

/// Runs the binary in a folder; it must end with `status`.
#[track_caller]
pub fn run(folder: &Path, arguments: &str, status: i32) -> String {
    expect_status(status, &mut mhreport(folder, arguments))
}

/// A small case with one run, `walk`.
pub const SMALL_CASE: &str = r#"title = "A bell"

[target]
density = "exp(-x^2 / 2)"
support = { x = [-inf, inf] }

[[run]]
name = "walk"
proposal = "normal(x, sd = 2.5)"
start = 0
steps = 20_000
"#;

/// A project whose one case, `bell`, is [`SMALL_CASE`], already built.
pub fn built_project() -> TempDir {
    let project = tempfile::tempdir().unwrap();
    put(project.path(), "cases/bell.toml", SMALL_CASE);
    run(project.path(), "build", 0);
    project
}

/// Asserts that two sets of files are equal, and explains any difference.
#[track_caller]
pub fn assert_same_files(expected: &Files, found: &Files) {
    let changes: Vec<String> = mhreport::diff::compare(expected, found).iter().map(ToString::to_string).collect();
    assert!(changes.is_empty(), "{}", changes.join("\n"));
}
