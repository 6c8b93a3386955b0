//! Writes files to a folder that mhreport owns: whole files only, one writer at a time, and nothing outside it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::listing::{Kind, LISTING, checksum, entries, with_listing};
use super::{failed, is_clutter, key, sheets};
use crate::error::{Result, all};
use crate::files::{Files, composed};

/// Where new contents wait until all are complete.
const STAGING: &str = ".mhreport-staging";

/// How many files a write touched, not counting the folder's mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    pub changed: usize,
    pub unchanged: usize,
    pub deleted: usize,
}

/// Makes `folder` hold `files` and their `SHA256SUMS`, and deletes what it wrote there before and no longer makes.
/// The folder must be new, empty or marked as one of this `kind`.
pub fn write(folder: &Path, kind: Kind, files: Files) -> Result<Written> {
    let files = with_listing(files, kind)?;
    let _lock = claim(folder, kind)?;
    replace(folder, kind, files)
}

/// As [`write()`], but keeps the sheets of earlier writes, and the files that they link to.
pub fn add(folder: &Path, kind: Kind, mut files: Files) -> Result<Written> {
    let _lock = claim(folder, kind)?;
    let is_rewritten = |path: &str| contents_of(folder, path).as_ref() != files.get(path);
    files.extend(sheets::kept(earlier_files(folder, &files), &files, is_rewritten));
    replace(folder, kind, with_listing(files, kind)?)
}

/// What a folder holds, less clutter; nothing if it does not exist. It waits for any writer, and follows no link.
pub fn read(folder: &Path, kind: Kind) -> Result<Files> {
    require_real_folder(folder)?;
    let mut files = Files::new();
    if !folder.exists() {
        return Ok(files);
    }
    let mark = folder.join(kind.mark());
    let lock = is_ordinary(&mark).then(|| File::open(&mark).and_then(|file| file.lock_shared().map(|()| file)));
    let _lock = lock.transpose().map_err(failed("lock", &mark))?;
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| entry.path() == mark || !is_clutter(entry.path())) {
        let entry = entry.map_err(failed("read", folder))?;
        let bytes = match entry.file_type() {
            kind if kind.is_dir() => continue,
            kind if kind.is_file() => fs::read(entry.path()).map_err(failed("read", entry.path()))?,
            _ => b"(a link or a special file)\n".to_vec(),
        };
        files.insert(key(folder, entry.path())?, bytes);
    }
    Ok(files)
}

/// Marks the folder and locks it, for as long as the returned file is open.
fn claim(folder: &Path, kind: Kind) -> Result<File> {
    require_real_folder(folder)?;
    fs::create_dir_all(folder).map_err(failed("create", folder))?;
    require_own(folder, kind)?;
    let mark = folder.join(kind.mark());
    let file = File::options().write(true).create(true).truncate(false).open(&mark).map_err(failed("write", &mark))?;
    file.lock().map_err(failed("lock", &mark))?;
    Ok(file)
}

/// The error that a write of `files` would meet before it changed anything.
pub(crate) fn check_writable(folder: &Path, kind: Kind, files: &Files) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    require_own(folder, kind)?;
    require_replaceable(folder, files, &earlier_files(folder, files))
}

fn require_own(folder: &Path, kind: Kind) -> Result<()> {
    let mark = folder.join(kind.mark());
    let mut contents = fs::read_dir(folder).map_err(failed("read", folder))?.flatten();
    let in_use = contents.any(|entry| entry.file_name() != ".DS_Store" && entry.file_name() != ".gitkeep");
    // A copy may have lost the hidden mark and still list it.
    let listed_mark = format!("  {}", kind.mark());
    let lists_mark =
        |listing: Vec<u8>| String::from_utf8_lossy(&listing).lines().any(|line| line.ends_with(&listed_mark));
    if in_use && !is_ordinary(&mark) && !contents_of(folder, LISTING).is_some_and(lists_mark) {
        let error = failed("write to", folder)("it holds files that this command did not write");
        return Err(error.hint("name a new or empty folder, or move those files away"));
    }
    if mark.symlink_metadata().is_ok_and(|metadata| !metadata.is_file() || metadata.len() > 0) {
        return Err(failed("lock", &mark)("it is not an empty file").hint("delete it"));
    }
    Ok(())
}

/// Refuses to replace what no write left. A `stale` file may answer to a new file's name on macOS or Windows.
fn require_replaceable(folder: &Path, files: &Files, stale: &Files) -> Result<()> {
    let listed: BTreeSet<String> = listed(folder).map(|(path, _)| path).collect();
    let is_foreign = |(path, bytes): &(&String, &Vec<u8>)| {
        if *path == LISTING || listed.contains(*path) || folder.join(path).symlink_metadata().is_err() {
            return false;
        }
        let is_stale =
            |found: &Vec<u8>| stale.iter().any(|(other, bytes)| bytes == found && folded(other) == folded(path));
        !contents_of(folder, path).is_some_and(|found| found == **bytes || is_stale(&found))
    };
    all(files.iter().filter(is_foreign).map(|(path, _)| {
        require_clear_way(folder, path)?;
        let error = failed("replace", &folder.join(path))("mhreport has no record of writing it");
        Err::<(), _>(error.hint("move it away, or delete it"))
    }))
    .map(drop)
}

/// The same for names that some file system takes for one.
fn folded(path: &str) -> String {
    composed(path).to_lowercase()
}

fn replace(folder: &Path, kind: Kind, mut files: Files) -> Result<Written> {
    files.remove(kind.mark());
    let stale = earlier_files(folder, &files);
    require_replaceable(folder, &files, &stale)?;
    // Where letter case is ignored, deleting a stale `A.png` also deletes an unchanged `a.png`.
    let doomed: BTreeSet<String> = stale.keys().map(|path| folded(path)).collect();
    let mut changed = Vec::new();
    for (path, bytes) in &files {
        require_clear_way(folder, path)?;
        if doomed.contains(&folded(path)) || contents_of(folder, path).as_ref() != Some(bytes) {
            changed.push((path.as_str(), bytes.as_slice()));
        }
    }
    changed.sort_by_key(|&(path, _)| path == LISTING);

    let staging = folder.join(STAGING);
    if staging.symlink_metadata().is_ok() {
        fs::remove_dir_all(&staging).map_err(failed("delete", &staging))?;
    }
    if !(changed.is_empty() && stale.is_empty()) {
        if let Err(error) = stage(&staging, &changed) {
            // The space is given back if it can be; the failure to report is the first.
            _ = fs::remove_dir_all(&staging);
            return Err(error);
        }
        stale.keys().try_for_each(|path| delete(folder, path))?;
        for (path, _) in &changed {
            let target = folder.join(path);
            create_parent(&target)
                .and_then(|()| fs::rename(staging.join(path), &target))
                .map_err(failed("write", &target))?;
        }
        fs::remove_dir_all(&staging).map_err(failed("delete", &staging))?;
    }
    Ok(Written { changed: changed.len(), unchanged: files.len() - changed.len(), deleted: stale.len() })
}

fn stage(staging: &Path, files: &[(&str, &[u8])]) -> Result<()> {
    fs::create_dir(staging).map_err(failed("write", staging))?;
    files.iter().try_for_each(|(path, bytes)| {
        let staged = staging.join(path);
        create_parent(&staged).and_then(|()| fs::write(&staged, bytes)).map_err(failed("write", &staged))
    })
}

pub(super) fn create_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Deletes a file, and the folders that this leaves empty.
fn delete(folder: &Path, path: &str) -> Result<()> {
    let file = folder.join(path);
    fs::remove_file(&file).map_err(failed("delete", &file))?;
    _ = folders_above(path).rev().try_for_each(|above| fs::remove_dir(folder.join(above)));
    Ok(())
}

/// The paths and checksums of what earlier writes left. The listing is moved into place last, so one that is still
/// staged names the files of a write that was cut short.
fn listed(folder: &Path) -> impl Iterator<Item = (String, String)> {
    let listings = [LISTING.into(), format!("{STAGING}/{LISTING}")].map(|path: String| contents_of(folder, &path));
    listings.into_iter().flatten().flat_map(|listing| entries(&listing))
}

/// The files that earlier writes left, other than `files`, and that nobody has edited since.
fn earlier_files(folder: &Path, files: &Files) -> Files {
    let intact = |(path, sum): (String, String)| {
        contents_of(folder, &path).filter(|bytes| checksum(bytes) == sum).map(|bytes| (path, bytes))
    };
    listed(folder).filter(|(path, _)| !files.contains_key(path)).filter_map(intact).collect()
}

/// The contents of an ordinary file that is reached through no link.
fn contents_of(folder: &Path, path: &str) -> Option<Vec<u8>> {
    let file = folder.join(path);
    (require_clear_way(folder, path).is_ok() && is_ordinary(&file)).then(|| fs::read(file).ok())?
}

/// Refuses a path that leads through a link or a file, or that ends at a folder.
pub(super) fn require_clear_way(folder: &Path, path: &str) -> Result<()> {
    folders_above(path).try_for_each(|above| require_real_folder(&folder.join(above)))?;
    let file = folder.join(path);
    if file.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return Err(failed("write", &file)("a folder has that name").hint("move it away"));
    }
    Ok(())
}

fn require_real_folder(folder: &Path) -> Result<()> {
    // With a final slash, the system would answer for the folder that a link leads to.
    match PathBuf::from_iter(folder.components()).symlink_metadata() {
        Ok(metadata) if metadata.is_symlink() => {
            Err(failed("use", folder)("it is a link").hint("delete the link, or name the folder that it leads to"))
        }
        Ok(metadata) if !metadata.is_dir() => Err(failed("use", folder)("it is not a folder")),
        _ => Ok(()),
    }
}

fn folders_above(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

fn is_ordinary(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
}
