//! Finds the files that differ, and has each explained in the way that suits it.

use std::collections::BTreeSet;

use super::change::{Change, is_results};
use super::passage::Passage;
use super::{numbers, picture, prose};
use crate::case::record::Record;
use crate::files::Files;

/// The files that differ: results first, since they explain the rest, then prose, then the others.
pub fn compare<'a>(old: &'a Files, new: &'a Files) -> Vec<Change<'a>> {
    let paths: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let mut changes = Vec::new();
    for path in paths {
        let records = || [old, new].map(|files| record_beside(path, files));
        let (old, new) = (old.get(path).map(Vec::as_slice), new.get(path).map(Vec::as_slice));
        if old != new {
            let explanation = old.zip(new).map(|(old, new)| explain(path, old, new, records)).unwrap_or_default();
            changes.push(Change { path, old, new, explanation });
        }
    }
    changes.sort_by_key(|change| (!is_results(change.path), !change.path.ends_with(".md")));
    changes
}

/// What the `results.json` at `path` was made from, if the build recorded that.
fn record_beside(path: &str, files: &Files) -> Option<Record> {
    serde_json::from_slice(files.get(&format!("{}inputs.json", path.strip_suffix("results.json")?))?).ok()
}

fn explain(path: &str, old: &[u8], new: &[u8], records: impl Fn() -> [Option<Record>; 2]) -> Vec<Passage> {
    if path.ends_with(".png") {
        return vec![picture::explain(old, new)];
    }
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    if old.replace("\r\n", "\n") == new {
        vec![Passage::remark("only the line ends differ; `output/** -text` in .gitattributes stops Git changing them")]
    } else if is_results(path) {
        let [old_record, new_record] = records();
        numbers::explain(&old, &new, old_record.as_ref().zip(new_record.as_ref()))
    } else if path.ends_with(".md") || path.ends_with("/inputs.json") {
        vec![prose::explain(&old, &new)]
    } else {
        Vec::new()
    }
}
