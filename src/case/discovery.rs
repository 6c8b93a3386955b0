//! Which files are cases, and which were meant to be.

use unicode_normalization::char::is_combining_mark;

use crate::error::{Error, Faults, Result};
use crate::files::Inputs;

/// Folder names that Windows refuses.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

/// A case's name becomes a folder's and part of links, on every system.
pub fn check_case_name(name: &str) -> Result<()> {
    // File systems allow 255, and some of those go to an extension.
    const MOST_BYTES: usize = 240;
    let lower = name.to_lowercase();
    let is_port = lower.len() == 4
        && (lower.starts_with("com") || lower.starts_with("lpt"))
        && lower.ends_with(|last: char| last.is_ascii_digit());
    // Many scripts spell with marks on their letters, and some with the two joiners.
    let is_plain =
        |c: char| c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '_' | '-' | '\u{200c}' | '\u{200d}');
    let cause = if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) || name.len() > MOST_BYTES {
        format!(
            "a name starts with a letter or digit, has only these, `_` and `-`, and is at most {MOST_BYTES} bytes long"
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
    for (path, bytes) in &inputs.files {
        let Some(file) = path.strip_prefix("cases/") else { continue };
        let Some(name) = file.strip_suffix(".toml").filter(|name| !name.contains('/')) else {
            faults.keep(check_other_file(path, bytes));
            continue;
        };
        let checked = match names.iter().find(|other| other.to_lowercase() == name.to_lowercase()) {
            Some(other) => Err(Error::new(format!("the cases `{other}` and `{name}` differ only by letter case"))),
            None => check_case_name(name),
        };
        if faults.keep(checked.map_err(|error| error.context(path).hint("rename the file"))).is_some() {
            names.push(name.into());
        }
    }
    names
}

/// Refuses a file that has a case's ending or contents, but that no build would read as one.
fn check_other_file(path: &str, bytes: &[u8]) -> Result<()> {
    const LONGEST_CASE: usize = 1 << 20;
    let mut parts = path.rsplit('/').next().unwrap_or(path).split('.');
    let (stem, endings) = (parts.next().unwrap_or_default(), Vec::from_iter(parts.map(str::to_lowercase)));
    let has_ending = |names: &[&str]| endings.iter().any(|ending| names.contains(&ending.as_str()));
    // Notes may quote a case.
    let holds_case = bytes.len() <= LONGEST_CASE
        && !has_ending(&["md", "rmd", "qmd", "html"])
        && bytes.split(|&byte| byte == b'\n').any(|line| line.trim_ascii() == b"[[run]]");
    if path.contains("/_") || !(has_ending(&["toml"]) || holds_case) {
        return Ok(());
    }
    let error =
        Error::new(format!("{path} would be left out: a case is a file `cases/NAME.toml`, in no further folder"));
    Err(error
        .hint(format!("move it to `cases/{stem}.toml`, or to leave it out, into a folder whose name starts with `_`")))
}
