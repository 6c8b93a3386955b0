//! What the tests share: files in temporary folders, and the binary.

use std::fs;
use std::path::Path;
use std::process::Command;

use mhreport::build::{Options, build};
use mhreport::files::{Files, Inputs};
use mhreport::handout::Handout;
use mhreport::internals::document::Audience;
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

/// The case `test` with this text, beside `data.csv`.
pub fn read_case(text: &str, data: &str) -> mhreport::error::Result<mhreport::internals::case::Case> {
    let files = [("cases/test.toml", text), ("cases/data.csv", data)].map(|(path, text)| (path.into(), text.into()));
    mhreport::internals::case::Case::read(&Inputs { files: files.into() }, "test")
}

/// A case's text from the lines of its target and of its one run, `walk`.
pub fn case_text(target: &str, run: &str) -> String {
    let steps = if run.contains("steps") { "" } else { "steps = 100_000\n" };
    format!("[target]\n{target}\n[[run]]\nname = 'walk'\n{steps}{run}\n")
}

/// The first chain of a run: for each step, the state, the reported quantities and the share of updates accepted.
pub fn steps_of(case: &mhreport::internals::case::Case, run: &str) -> mhreport::error::Result<Vec<Vec<f64>>> {
    let run = &case.runs[case.run_position(run)?];
    let mut chain = mhreport::internals::sampler::Chain::new(&run.model, 0, case.stream(run, 0))?;
    let step = |_| {
        let accepted = chain.step()? as f64 / run.model.moves.len() as f64;
        Ok(chain.position.state().to_vec().into_iter().chain(chain.derived()).chain([accepted]).collect())
    };
    (1..run.steps).map(step).collect()
}

/// Asserts that a quantity's mean is within four standard errors, from the means of 50 batches, of `expected`.
#[track_caller]
pub fn assert_mean(steps: &[Vec<f64>], quantity: impl Fn(&[f64]) -> f64, expected: f64, what: &str) {
    let size = steps.len() / 51;
    // The first batch is the burn-in.
    let batches = steps.chunks_exact(size).skip(1).take(50);
    let means: Vec<f64> =
        batches.map(|batch| batch.iter().map(|row| quantity(row)).sum::<f64>() / size as f64).collect();
    let mean = means.iter().sum::<f64>() / 50.0;
    let error = (means.iter().map(|batch| (batch - mean) * (batch - mean)).sum::<f64>() / (49.0 * 50.0)).sqrt();
    assert!((mean - expected).abs() <= 4.0 * error, "{what}: {mean} ± {error}, not {expected}");
    assert!(error < 0.05 * expected.abs().max(1.0), "{what}: an error of {error} tests nothing");
}

/// Asserts that two sets of files are equal, and explains any difference.
#[track_caller]
pub fn assert_same_files(expected: &Files, found: &Files) {
    let changes: Vec<String> =
        mhreport::internals::diff::compare(expected, found).iter().map(ToString::to_string).collect();
    assert!(changes.is_empty(), "{}", changes.join("\n"));
}

/// Inputs in memory, from paths and texts.
pub fn inputs(files: &[(&str, &str)]) -> Inputs {
    Inputs { files: files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect() }
}

/// A build's files, or its errors as they are printed.
pub fn built(files: &[(&str, &str)]) -> Result<Files, String> {
    build(&inputs(files), &Options::default()).map(|report| report.files).map_err(|error| error.to_string())
}

pub fn report(files: &[(&str, &str)]) -> String {
    String::from_utf8(built(files).unwrap().remove("report.md").unwrap()).unwrap()
}

/// The student edition and the solutions, as web pages.
pub fn editions(files: &[(&str, &str)]) -> [String; 2] {
    let inputs = inputs(files);
    let report = build(&inputs, &Options::default()).unwrap();
    let handout = Handout::new(&report.document, &report.files, &inputs, None).unwrap();
    [Audience::Student, Audience::Solutions].map(|audience| handout.html(audience))
}

#[track_caller]
pub fn assert_has(printed: &str, parts: &[&str]) {
    for part in parts {
        assert!(printed.contains(part), "no `{part}` in:\n{printed}");
    }
}
