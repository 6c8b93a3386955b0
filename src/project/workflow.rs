//! The workflow that `init` gives a course. It installs from Git alone: anyone could register a name in a registry.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::{Error, Result};

/// The commit that this program was built from, if its sources were those of one.
pub const COMMIT: Option<&str> = option_env!("MHREPORT_COMMIT");

/// The workflow's text, with the place to install from left empty if there is no `source`.
pub fn workflow(source: Option<&str>) -> Result<String> {
    Ok(include_str!("scaffold/check.yml")
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
        .replace("@COMMIT@", COMMIT.unwrap_or_default())
        .replace("@RUST@", env!("CARGO_PKG_RUST_VERSION"))
        .replace("@SOURCE@", &source.map(address).transpose()?.unwrap_or_default()))
}

/// A repository's address as Cargo takes it, with nothing in it that YAML or GitHub would interpret.
fn address(source: &str) -> Result<String> {
    const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');
    const IN_URL: &AsciiSet = &IN_PATH.remove(b'%').remove(b'@').remove(b'~').remove(b'+').remove(b'[').remove(b']');
    let refusal = |cause: &str| Error::new(format!("`--source` {cause}"));
    match source.split_once("://") {
        Some((scheme, rest))
            if let Some((user, _)) = rest.split('/').next().and_then(|host| host.split_once('@'))
                && (scheme != "ssh" || user.contains(':')) =>
        {
            Err(refusal("has a user's name or password, which would be committed").hint("leave out the part up to `@`"))
        }
        Some(("https" | "http" | "ssh" | "git" | "file", rest)) if !rest.is_empty() => {
            Ok(utf8_percent_encode(source, IN_URL).to_string())
        }
        _ if Path::new(source).is_dir() => {
            let path = std::path::absolute(source).map_err(super::failed("find", Path::new(source)))?;
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            Ok(format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), IN_PATH)))
        }
        _ => Err(refusal(&format!("is `{}`, which is not a repository's address", source.escape_debug()))
            .hint("write it in full, as in `https://HOST/OWNER/mhreport`")),
    }
}
