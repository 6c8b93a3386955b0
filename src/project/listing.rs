//! The record of what was written to a folder: its mark of ownership, and `SHA256SUMS`.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::files::Files;
use crate::words::hexadecimal;

pub(super) const LISTING: &str = "SHA256SUMS";

/// What a folder is for. Each kind has its own mark, so that one command cannot clear away another's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Report,
    Handouts,
    Diff,
}

impl Kind {
    /// The name of the empty file that marks the folder, and is locked while it is in use.
    pub(super) fn mark(self) -> &'static str {
        match self {
            Self::Report => ".mhreport",
            Self::Handouts => ".mhreport-handouts",
            Self::Diff => ".mhreport-diff",
        }
    }
}

/// `files` as they stand in a folder: with its mark and `SHA256SUMS`.
pub fn with_listing(mut files: Files, kind: Kind) -> Result<Files> {
    check_names(&files)?;
    files.insert(kind.mark().into(), Vec::new());
    let listing: String = files.iter().map(|(path, bytes)| format!("{}  {path}\n", checksum(bytes))).collect();
    files.insert(LISTING.into(), listing.into_bytes());
    Ok(files)
}

/// The files among a folder's contents that stand as its `SHA256SUMS` lists them. A build deletes no others.
pub fn deletable(contents: &Files) -> BTreeSet<String> {
    let listed = contents.get(LISTING).map(|listing| entries(listing)).unwrap_or_default();
    let intact = |(path, sum): &(String, String)| contents.get(path).is_some_and(|bytes| checksum(bytes) == *sum);
    listed.into_iter().filter(intact).map(|(path, _)| path).collect()
}

pub(super) fn checksum(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

/// A listing's paths and checksums, without any path that a build could not have written.
pub(super) fn entries(listing: &[u8]) -> Vec<(String, String)> {
    let text = String::from_utf8_lossy(listing);
    let lines = text.lines().filter_map(|line| line.split_once("  "));
    lines.filter(|(_, path)| is_plain(path)).map(|(sum, path)| (path.into(), sum.into())).collect()
}

/// Whether a path stays inside its folder on every system, and keeps clear of the record.
fn is_plain(path: &str) -> bool {
    let plain = |part: &str| !part.is_empty() && !part.starts_with('.');
    path.split('/').all(plain)
        && !path.contains(|c: char| c.is_control() || c == '\\' || c == ':')
        && !path.split('/').next().is_some_and(|first| first.eq_ignore_ascii_case(LISTING))
}

fn check_names(files: &Files) -> Result<()> {
    let refuse = |path: &str, cause: &str| {
        Err(Error::new(format!("cannot write `{}`: {cause}", path.escape_debug())).hint("rename its case or figure"))
    };
    let mut lower_case = BTreeMap::new();
    for path in files.keys() {
        if !is_plain(path) {
            return refuse(path, "that is not a plain name inside the folder");
        }
        // macOS and Windows take names that differ only by letter case for one name.
        let mut folders = path.match_indices('/').map(|(end, _)| path[..end].to_lowercase());
        let clash = folders.find_map(|folder| lower_case.get(&folder).copied());
        if let Some(other) = clash.or(lower_case.insert(path.to_lowercase(), path)) {
            return refuse(path, &format!("its name clashes with `{other}`"));
        }
    }
    Ok(())
}
