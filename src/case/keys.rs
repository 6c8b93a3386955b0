//! The keys of each table in a case file, and what an author who wrote another may have meant.

use crate::error;

pub const TOP: &[&str] = &["title", "order", "seed", "data", "constants", "target", "define", "figures", "run"];
pub const TARGET: &[&str] = &["density", "log_density", "support", "integer", "size"];
pub const DATA: &[&str] = &["file", "decimal"];
pub const AXIS: &[&str] = &["range", "bins", "label"];
pub const RUN: &[&str] = &[
    "name",
    "proposal",
    "acceptance",
    "update",
    "start",
    "steps",
    "burn_in",
    "thin",
    "chains",
    "stream",
    "sweep",
    "report",
    "expect",
];

/// Each table's keys, and where they go.
pub const TABLES: [(&[&str], &str); 5] = [
    (TOP, "at the top of the file, above every [heading]"),
    (TARGET, "under [target]"),
    (DATA, "under `data`, as in `data = { file = \"y.csv\", decimal = \",\" }`"),
    (RUN, "under [[run]]"),
    (AXIS, "under [figures], as in `x = { bins = 40 }`"),
];

/// Keys, and what other samplers call them.
const SYNONYMS: [(&str, &[&str]); 9] = [
    ("file", &["path", "name", "filename"]),
    ("decimal", &["dec"]),
    ("steps", &["n", "iter", "iterations", "n_iter", "niter", "samples", "n_samples", "draws", "length"]),
    ("start", &["x0", "init", "initial", "initial_value"]),
    ("burn_in", &["warmup", "warm_up", "burn", "tune"]),
    ("thin", &["thinning"]),
    ("density", &["pdf", "formula", "posterior"]),
    ("support", &["variables", "domain", "bounds", "range"]),
    ("constants", &["parameters", "params"]),
];

/// The one of `keys` that `given` stands for.
pub fn meant<'a>(given: &str, keys: &[&'a str]) -> Option<&'a str> {
    let is_synonym = |key: &&str| SYNONYMS.iter().any(|(own, others)| own == key && others.contains(&given));
    let misspelt = || error::nearest(given, keys.iter().copied()).filter(|_| home(given).is_none());
    keys.iter().copied().find(is_synonym).or_else(misspelt)
}

/// Where a key of some table goes.
pub fn home(key: &str) -> Option<&'static str> {
    TABLES.iter().find(|table| table.0.contains(&key)).map(|table| table.1)
}
