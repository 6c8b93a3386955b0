//! Reads a project's inputs into memory, and nothing from outside the project.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{failed, is_clutter, key};
use crate::error::{Error, Faults, Result};
use crate::files::Inputs;

/// The file and the folders of a project that a build reads.
pub const INPUT_ROOTS: [&str; 3] = ["mhreport.toml", "cases", "templates"];

const LARGEST_FILE: u64 = 1 << 30;

/// Loads the project in a folder, leaving out hidden files and editors' backups.
pub fn load(project: &Path) -> Result<Inputs> {
    require_project(project)?;
    let boundary = project.canonicalize().map_err(failed("read", project))?;
    let mut inputs = Inputs::default();
    let mut faults = Faults::default();
    faults.keep(check_settings_name(project));
    for root in INPUT_ROOTS.map(|root| project.join(root)).into_iter().filter(|root| root.symlink_metadata().is_ok()) {
        let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name();
        let mut entries = walk.into_iter().filter_entry(|entry| !is_clutter(entry.path()));
        while let Some(entry) = entries.next() {
            match entry {
                // Emacs locks a file with a hidden link that leads nowhere.
                Err(error) if error.path().is_some_and(is_clutter) => {}
                Err(ref error)
                    if let Some(link) = error.path().filter(|path| !path.exists())
                        && let Ok(target) = link.read_link() =>
                {
                    let error =
                        failed("read", link)(format!("it is a link to `{}`, which is not there", target.display()));
                    faults.push(error.hint("delete the link, or put the file itself in its place"));
                }
                Err(error) => faults.push(failed("read", &root)(error)),
                Ok(entry) => match read(&entry, &boundary) {
                    Ok(Some(bytes)) => {
                        if inputs.files.insert(key(project, entry.path())?, bytes).is_some() {
                            let cause = "another file has the same name, with its accents stored in another way";
                            faults.push(failed("read", entry.path())(cause).hint("delete or rename one of them"));
                        }
                    }
                    Ok(None) => {}
                    Err(error) => {
                        faults.push(error);
                        if entry.file_type().is_dir() {
                            entries.skip_current_dir();
                        }
                    }
                },
            }
        }
    }
    faults.finish().map(|()| inputs)
}

/// Refuses settings that a build would pass over, as when an editor adds `.txt` to their name.
fn check_settings_name(project: &Path) -> Result<()> {
    let settings = INPUT_ROOTS[0];
    let mut paths = fs::read_dir(project).map_err(failed("read", project))?.flatten().map(|entry| entry.path());
    let is_like = |path: &PathBuf| {
        !is_clutter(path)
            && path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with(settings))
    };
    match paths.find(is_like).filter(|_| !project.join(settings).exists()) {
        Some(path) => {
            Err(Error::new(format!("{} would be left out", path.display())).hint(format!("rename it `{settings}`")))
        }
        None => Ok(()),
    }
}

pub(super) fn require_project(project: &Path) -> Result<()> {
    if project.join("cases").is_dir() || project.join("cases").is_symlink() {
        return Ok(());
    }
    let place = if project == Path::new(".") { "this folder".into() } else { format!("`{}`", project.display()) };
    let lack = if project.exists() { "has no `cases` folder" } else { "does not exist" };
    Err(Error::new(format!("there is no project here: {place} {lack}"))
        .hint("start one with `mhreport init my-course`, then run `mhreport build my-course`"))
}

/// An ordinary file's contents. A link may lead only to a part of the project that is not hidden, as `.git` is.
fn read(entry: &DirEntry, boundary: &Path) -> Result<Option<Vec<u8>>> {
    let path = entry.path();
    if path.is_symlink() {
        let target = path.canonicalize().map_err(failed("follow", path))?;
        if !target.strip_prefix(boundary).is_ok_and(|inside| !inside.ancestors().any(is_clutter)) {
            let error = failed("read", path)("it is a link to something hidden or outside the project");
            return Err(error.hint("copy the file into the project"));
        }
    }
    if !entry.file_type().is_file() {
        return Ok(None);
    }
    if entry.metadata().map_err(failed("read", path))?.len() > LARGEST_FILE {
        return Err(failed("read", path)("it is larger than the limit of 1 GiB"));
    }
    fs::read(path).map(Some).map_err(failed("read", path))
}
