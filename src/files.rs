//! Files in memory: what a build reads and what it makes.

use std::collections::BTreeMap;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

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
        check_whole(&source).map(|()| Some(source))
    }

    /// A file to be published as it is, except that a text gets LF line ends; `None` if the project has no such file.
    pub(crate) fn attachment(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(bytes) = self.files.get(path) else { return Ok(None) };
        if !is_text(bytes) {
            return Ok(Some(bytes.clone()));
        }
        check_whole(&Source::new(path, String::from_utf8_lossy(bytes)))?;
        Ok(Some(bytes.iter().copied().filter(|&byte| byte != b'\r').collect()))
    }
}

/// A name with each accent joined to its letter. macOS may store them apart, and both spellings look alike.
pub(crate) fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// Whether Git may change a file's line ends, and each carriage return in it is a part of one.
fn is_text(bytes: &[u8]) -> bool {
    let is_plain = |(at, &byte): (usize, &u8)| match byte {
        b'\r' => bytes.get(at + 1) == Some(&b'\n'),
        _ => byte >= b' ' || b"\t\n\x0c\x1b".contains(&byte),
    };
    !bytes.starts_with(b"%PDF") && bytes.iter().enumerate().all(is_plain)
}

/// Refuses what Git leaves in place of a file's real contents.
fn check_whole(source: &Arc<Source>) -> Result<()> {
    let text = &source.text;
    if text.starts_with("version https://git-lfs.github.com/spec/") {
        let error = Error::new("this is a Git LFS pointer, and not the file itself");
        return Err(error
            .hint("run `git lfs pull`; in a workflow, give the checkout `lfs: true`")
            .at(&source.place(0..7)));
    }
    let markers = ["<<<<<<<", ">>>>>>>"].into_iter().filter(|marker| text.contains(marker));
    let is_marker = |&(at, marker): &(usize, &str)| {
        let ends_word = text[at + marker.len()..].chars().next().is_none_or(char::is_whitespace);
        ends_word && (at == 0 || text[..at].ends_with('\n'))
    };
    match markers.flat_map(|marker| text.match_indices(marker)).find(is_marker) {
        Some((at, marker)) => Err(Error::new("this file has the markers of an unfinished merge")
            .hint("keep one version, and delete the markers; if you mean to show one, indent it")
            .at(&source.place(at..at + marker.len()))),
        None => Ok(()),
    }
}

/// The media type of an image that a handout can show.
pub(crate) fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |part: &[u8]| bytes.windows(part.len()).position(|window| window.eq_ignore_ascii_case(part));
    Some(match bytes {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, ..] => "image/jpeg",
        [b'G', b'I', b'F', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        // A web page that was saved in an image's place may have icons in it.
        _ if has(b"<svg").is_some_and(|svg| has(b"<html").is_none_or(|html| svg < html)) => "image/svg+xml",
        _ => return None,
    })
}
