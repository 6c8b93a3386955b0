//! Tells the program which commit it is built from, so that `init` can have a course's CI install the same one.

use std::path::Path;
use std::process::Command;

/// All that decides what the program does.
const SOURCES: [&str; 6] = ["src", "cases", "templates", "build.rs", "Cargo.toml", "Cargo.lock"];

fn main() {
    SOURCES.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    if let Some(commit) = packaged_commit().or_else(checked_out_commit) {
        println!("cargo::rustc-env=MHREPORT_COMMIT={commit}");
    }
}

/// Cargo notes it in a crate that it packs.
fn packaged_commit() -> Option<String> {
    let note = std::fs::read_to_string(".cargo_vcs_info.json").ok().filter(|note| !note.contains("\"dirty\": true"))?;
    Some(note.split_once("\"sha1\"")?.1.split('"').nth(1)?.to_owned())
}

/// No commit describes sources that have been edited.
fn checked_out_commit() -> Option<String> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
    };
    let is_clean =
        Path::new(".git").exists() && git(&[&["status", "--porcelain", "--"], &SOURCES[..]].concat())?.is_empty();
    is_clean.then(|| git(&["rev-parse", "HEAD"]))?
}
