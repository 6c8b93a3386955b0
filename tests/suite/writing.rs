//! Writing to a folder loses nothing and stays inside it; loading reads only the project.

use std::fs;
use std::path::Path;

use mhreport::files::Files;
use mhreport::project::{self, Kind, Written};
use tempfile::tempdir;

use crate::support::{put, snapshot};

/// The checksum of an empty file.
const EMPTY: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

fn files(contents: &[(&str, &str)]) -> Files {
    contents.iter().map(|&(path, text)| (path.into(), text.into())).collect()
}

fn write(folder: &Path, contents: &[(&str, &str)]) -> mhreport::error::Result<Written> {
    project::write(folder, Kind::Report, files(contents))
}

fn names(folder: &Path) -> Vec<String> {
    snapshot(folder).into_keys().collect()
}

#[test]
fn the_listing_is_in_sha256sums_format() {
    let folder = tempdir().unwrap();
    write(folder.path(), &[("a/b.txt", "abc")]).unwrap();
    let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(snapshot(folder.path())["SHA256SUMS"], format!("{EMPTY}  .mhreport\n{abc}  a/b.txt\n").as_bytes());
}

#[test]
fn only_listed_and_unedited_files_are_deleted_and_unchanged_ones_are_not_rewritten() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    write(folder, &[("same", "1"), ("gone/a", "2"), ("edited", "3")]).unwrap();
    put(folder, "edited", "my changes");
    put(folder, "notes", "mine");
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    fs::File::options().write(true).open(folder.join("same")).unwrap().set_modified(long_ago).unwrap();

    assert_eq!(write(folder, &[("same", "1")]), Ok(Written { changed: 1, unchanged: 1, deleted: 1 }));
    assert_eq!(names(folder), [".mhreport", "SHA256SUMS", "edited", "notes", "same"]);
    assert!(!folder.join("gone").exists());
    assert_eq!(folder.join("same").metadata().unwrap().modified().unwrap(), long_ago);
}

#[test]
fn adding_keeps_and_lists_earlier_files() {
    let folder = tempdir().unwrap();
    for name in ["week1", "week2"] {
        project::add(folder.path(), Kind::Handouts, files(&[(name, "sheet")])).unwrap();
    }
    assert_eq!(Vec::from_iter(project::deletable(&snapshot(folder.path()))), ["week1", "week2"]);
}

#[test]
fn a_file_that_no_write_left_is_not_replaced() {
    for write in [project::write, project::add] {
        let folder = tempdir().unwrap();
        write(folder.path(), Kind::Handouts, files(&[("a", "1")])).unwrap();
        put(folder.path(), "student/b.pdf", "mine");
        let before = snapshot(folder.path());
        let error = write(folder.path(), Kind::Handouts, files(&[("a", "2"), ("student/b.pdf", "3")])).unwrap_err();
        assert!(error.summary().contains("b.pdf`: mhreport has no record"), "{error}");
        assert_eq!(snapshot(folder.path()), before);
        write(folder.path(), Kind::Handouts, files(&[("student/b.pdf", "mine")])).unwrap();
    }
}

#[test]
fn a_folder_that_belongs_to_something_else_is_refused() {
    let (downloads, handouts) = (tempdir().unwrap(), tempdir().unwrap());
    put(downloads.path(), "image.iso", "");
    put(downloads.path(), "SHA256SUMS", &format!("{EMPTY}  image.iso\n"));
    project::write(handouts.path(), Kind::Handouts, files(&[("sheet", "1")])).unwrap();
    for folder in [downloads.path(), handouts.path()] {
        let before = snapshot(folder);
        assert!(write(folder, &[("a", "1")]).unwrap_err().summary().contains("did not write"));
        assert_eq!(snapshot(folder), before);
    }
}

#[test]
fn names_that_leave_the_folder_or_clash_are_refused() {
    let parent = tempdir().unwrap();
    let absolute = parent.path().join("absolute");
    for path in ["../x", "a/../../x", absolute.to_str().unwrap(), "a\\..\\x", "a\nb", "SHA256SUMS/x", "ok/x", "OK"] {
        assert!(write(&parent.path().join("out"), &[("ok", ""), (path, "")]).is_err(), "{path}");
    }
    assert_eq!(names(parent.path()), [""; 0]);
}

#[test]
fn a_tampered_listing_deletes_nothing_outside() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("out");
    write(&folder, &[]).unwrap();
    put(parent.path(), "thesis", "");
    put(&folder, "SHA256SUMS", &format!("{EMPTY}  ../thesis\n{EMPTY}  {}\n", parent.path().join("thesis").display()));
    write(&folder, &[]).unwrap();
    assert_eq!(names(parent.path()), ["out/.mhreport", "out/SHA256SUMS", "thesis"]);
}

#[test]
fn the_next_write_clears_up_after_one_that_was_cut_short() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    write(folder, &[("a", "1")]).unwrap();
    put(folder, "moved", "");
    put(folder, ".mhreport-staging/waiting", "half");
    put(folder, ".mhreport-staging/SHA256SUMS", &format!("{EMPTY}  moved\n{EMPTY}  waiting\n"));
    write(folder, &[("a", "1")]).unwrap();
    assert_eq!(names(folder), [".mhreport", "SHA256SUMS", "a"]);
}

#[test]
fn a_write_that_fails_part_way_changes_nothing() {
    let folder = tempdir().unwrap();
    write(folder.path(), &[("a", "1"), ("b", "2")]).unwrap();
    let before = snapshot(folder.path());
    assert!(write(folder.path(), &[("a", "new"), (&"z".repeat(300), "too long a name")]).is_err());
    assert_eq!(snapshot(folder.path()), before);
}

#[test]
fn writers_and_readers_at_once_do_not_mix() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("out");
    let version =
        |n: u8| -> Files { (0..20).map(|file| (format!("{}/{file}", file % (n + 1)), vec![n; 100])).collect() };
    let whole: Vec<Files> = (0..4).map(|n| project::with_listing(version(n), Kind::Report).unwrap()).collect();
    std::thread::scope(|scope| {
        for n in 0..4 {
            let (folder, whole) = (&folder, &whole);
            scope.spawn(move || {
                for _ in 0..5 {
                    project::write(folder, Kind::Report, version(n)).unwrap();
                    assert!(whole.contains(&project::read(folder, Kind::Report).unwrap()));
                }
            });
        }
    });
}

#[test]
fn misnamed_settings_are_refused() {
    let project = tempdir().unwrap();
    put(project.path(), "cases/a.toml", "");
    put(project.path(), "mhreport.toml.txt", "");
    assert!(project::load(project.path()).unwrap_err().summary().contains("rename it `mhreport.toml`"));
}

#[test]
fn loading_skips_clutter_and_everything_outside_the_inputs() {
    let project = tempdir().unwrap();
    let wanted = ["cases/a.toml", "cases/data/a.csv", "mhreport.toml", "templates/_report.md"];
    let unwanted = ["cases/.a.toml", "cases/a.toml~", "cases/#a.toml#", "cases/.old/a.toml", "cases/a.bak", "notes.md"];
    wanted.iter().chain(&unwanted).for_each(|path| put(project.path(), path, ""));
    assert_eq!(Vec::from_iter(project::load(project.path()).unwrap().files.into_keys()), wanted);
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn no_link_leads_a_write_or_a_deletion_outside() {
        for (link, target, is_refused) in [
            ("out/case", "../outside", true),
            ("out/.mhreport", "../outside/new", true),
            ("out/report", "../outside/kept", true),
            ("out/SHA256SUMS", "../outside/kept", false),
            ("out/.mhreport-staging", "../outside", false),
            ("out/old", "../outside", false),
        ] {
            let parent = tempdir().unwrap();
            let (parent, folder) = (parent.path(), parent.path().join("out"));
            put(parent, "outside/kept", "");
            put(&folder, ".mhreport", "");
            put(&folder, "SHA256SUMS", &format!("{EMPTY}  .mhreport\n{EMPTY}  old/kept\n"));
            _ = fs::remove_file(parent.join(link));
            symlink(target, parent.join(link)).unwrap();
            assert_eq!(write(&folder, &[("case/kept", "new"), ("report", "new")]).is_err(), is_refused, "{link}");
            assert_eq!(snapshot(&parent.join("outside")), files(&[("kept", "")]), "{link}");
        }
    }

    #[test]
    fn a_folder_that_is_a_link_is_refused() {
        let (project, outside) = (tempdir().unwrap(), tempdir().unwrap());
        symlink(outside.path(), project.path().join("output")).unwrap();
        for name in ["output", "output/", "output/."] {
            assert!(write(&project.path().join(name), &[("a", "")]).is_err(), "{name}");
        }
        assert_eq!(names(outside.path()), [""; 0]);
    }

    #[test]
    fn a_link_to_nothing_is_called_so() {
        let project = tempdir().unwrap();
        put(project.path(), "cases/a.toml", "");
        symlink("../gone.csv", project.path().join("cases/a.csv")).unwrap();
        let error = project::load(project.path()).unwrap_err().summary();
        assert!(
            error.contains("a.csv`: it is a link to `../gone.csv`, which is not there; delete the link"),
            "{error}"
        );
    }

    #[test]
    fn inputs_may_link_only_to_the_visible_project() {
        for (link, target, is_read) in [
            ("cases/a.csv", "../data/a.csv", true),
            ("cases/a.csv", "../../outside/a.csv", false),
            ("cases/a.csv", "../.git/config", false),
            ("cases/more", "../../outside", false),
            ("cases/loop", ".", false),
            ("templates", "../outside", false),
            ("mhreport.toml", "../outside/a.csv", false),
        ] {
            let parent = tempdir().unwrap();
            let project = parent.path().join("project");
            for path in ["outside/a.csv", "project/data/a.csv", "project/.git/config", "project/cases/a.toml"] {
                put(parent.path(), path, "");
            }
            symlink("nowhere", project.join("cases/.#a.toml")).unwrap();
            symlink(target, project.join(link)).unwrap();
            assert_eq!(project::load(&project).map(|inputs| inputs.files.len()).ok(), is_read.then_some(2), "{link}");
        }
    }
}
