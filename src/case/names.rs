//! Which names cases, runs and quantities may have, and that no two things share one.

use std::collections::HashMap;

use crate::error::{Error, Faults, Place, Result};
use crate::files::Inputs;
use crate::formula;

/// Folder names that Windows refuses.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

/// A case's name becomes a folder's and part of links, on every system.
pub fn check_case_name(name: &str) -> Result<()> {
    const LONGEST: usize = 100;
    let lower = name.to_lowercase();
    let is_port = lower.len() == 4
        && (lower.starts_with("com") || lower.starts_with("lpt"))
        && lower.ends_with(|last: char| last.is_ascii_digit());
    let is_plain =
        |character: char| character.is_alphanumeric() || matches!(character, '_' | '-' | '\u{300}'..='\u{36f}');
    let cause = if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) || name.len() > LONGEST {
        format!(
            "a name starts with a letter or digit, has only these, `_` and `-`, and is at most {LONGEST} bytes long"
        )
    } else if lower == "report" || lower == "sha256sums" {
        "the output has a file of that name".into()
    } else if is_port || DEVICES.contains(&lower.as_str()) {
        "Windows reserves that name".into()
    } else {
        return Ok(());
    };
    Err(Error::new(format!("`{name}` cannot be the name of a case: {cause}")))
}

/// The names of the files `cases/NAME.toml` that can be cases. The others are added to `faults`.
pub fn case_names(inputs: &Inputs, faults: &mut Faults) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for path in inputs.files.keys() {
        let Some((name, extension)) = path.strip_prefix("cases/").and_then(|file| file.rsplit_once('.')) else {
            continue;
        };
        if name.contains('/') || !extension.eq_ignore_ascii_case("toml") {
            continue;
        }
        let checked = match names.iter().find(|other| other.to_lowercase() == name.to_lowercase()) {
            _ if extension != "toml" => Err(Error::new("a case file's name ends in `.toml`, in lower case")),
            Some(other) => Err(Error::new(format!("the cases `{other}` and `{name}` differ only by letter case"))),
            None => check_case_name(name),
        };
        if faults.keep(checked.map_err(|error| error.context(path).hint("rename the file"))).is_some() {
            names.push(name.into());
        }
    }
    names
}

/// The names that formulas can use, each with what it is.
#[derive(Default)]
pub struct Namespace(HashMap<String, &'static str>);

impl Namespace {
    pub fn kind(&self, name: &str) -> Option<&'static str> {
        self.0.get(name).copied()
    }

    pub fn declare(&mut self, name: &str, kind: &'static str, place: &Place) -> Result<()> {
        let is_acceptance_name = name
            .strip_suffix("_new")
            .or(name.strip_suffix("_old"))
            .is_some_and(|stem| matches!(stem, "p" | "x") || self.kind(stem) == Some(VARIABLE));
        let error = if !formula::is_name(name) {
            Error::new(format!("`{name}` cannot be used in a formula"))
                .hint("a name starts with a letter, and has only letters, digits and `_`")
        } else if formula::is_reserved(name) || is_acceptance_name || matches!(name, "q_forward" | "q_back") {
            Error::new(format!("`{name}` already has a meaning in formulas")).hint("choose another name")
        } else if let Some(other) = self.0.insert(name.into(), kind) {
            Error::new(format!("`{name}` is the name of both {other} and {kind}")).hint("rename one of them")
        } else {
            return Ok(());
        };
        Err(error.at(place))
    }
}

pub const VARIABLE: &str = "a variable";
pub const CONSTANT: &str = "a constant";
pub const COLUMN: &str = "a column of the data";
pub const DERIVED: &str = "a formula under [define]";
