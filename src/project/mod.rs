//! All file I/O: loading a project's inputs, and writing outputs so that nothing is lost.

mod listing;
mod load;
mod output;
mod scaffold;
mod sheets;
mod workflow;

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

pub use listing::{Kind, deletable, with_listing};
pub use load::{INPUT_ROOTS, load};
pub(crate) use output::check_writable;
pub use output::{Written, add, read, write};
pub use scaffold::{init, init_with_source, new_case};
pub(crate) use workflow::COMMIT;

use crate::error::{Error, Result};
use crate::files::composed;

/// Makes the error for an action on a path that failed.
fn failed<E: Display>(action: &str, path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| Error::new(format!("cannot {action} `{}`: {cause}", path.display()))
}

/// Whether a file is hidden, or one that an editor or the system leaves behind.
fn is_clutter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".", "#", "~$"].iter().any(|start| name.starts_with(start))
        || ["~", ".bak", ".orig", ".rej", ".swp", ".tmp"].iter().any(|end| name.ends_with(end))
        || ["thumbs.db", "desktop.ini"].contains(&name.as_str())
}

/// The key in [`Files`](crate::files::Files) of a path under `folder`.
fn key(folder: &Path, path: &Path) -> Result<String> {
    let parts: Option<Vec<&str>> = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_str()).collect();
    parts.map(|parts| composed(&parts.join("/"))).ok_or_else(|| failed("use", path)("its name is not Unicode"))
}

/// Whether `path` is `folder` or lies in it, once links are followed. Neither has to exist yet.
pub fn lies_in(path: &Path, folder: &Path) -> Result<bool> {
    Ok(resolve(path)?.starts_with(resolve(folder)?))
}

fn resolve(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).map_err(failed("find", path))?.components() {
        match part {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(part),
        }
        if matches!(part, Component::Normal(_)) && resolved.exists() {
            resolved = resolved.canonicalize().map_err(failed("find", path))?;
        }
    }
    Ok(resolved)
}
