//! Files in memory: what a build reads and what it makes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{Error, Result, Source};

/// Contents by path. Paths are relative and use `/` on every system.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A project's `mhreport.toml` and everything under its `cases/` and `templates/`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    pub files: Files,
}

impl Inputs {
    /// A file as text with LF line ends, or `None` if the project has no such file.
    pub fn source(&self, path: &str) -> Result<Option<Arc<Source>>> {
        let Some(bytes) = self.files.get(path) else { return Ok(None) };
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Source::new(path, text.replace("\r\n", "\n").replace('\r', "\n"));
        if malformed {
            let start = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let error = Error::new("this file is not UTF-8 text").hint("save it with the encoding UTF-8");
            return Err(error.at(&source.place(start..start + 1)));
        }
        Ok(Some(source))
    }
}
