//! The files that `init` and `new` start a user with. Neither overwrites anything.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::load::require_project;
use super::output::{create_parent, require_clear_way};
use super::workflow::workflow;
use super::{failed, load};
use crate::case::check_case_name;
use crate::error::{Error, Result, all};
use crate::files::composed;
use crate::words::title_from_name;

macro_rules! embed {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("../../", $path)))),*] };
}

const CHAPTERS: &[(&str, &str)] = &embed![
    "cases/bimodal.toml",
    "cases/step_size.toml",
    "cases/asymmetric.toml",
    "templates/bimodal.md",
    "templates/step_size.md",
    "templates/asymmetric.md",
];

/// Starts a project with the three chapters. A repository may have Git settings or a workflow already: those are
/// kept, and returned with the text that they would have had.
pub fn init(project: &Path) -> Result<Vec<(&'static str, String)>> {
    init_with_source(project, None)
}

/// As [`init`], with a workflow that installs mhreport from the Git repository at `source`.
pub fn init_with_source(project: &Path, source: Option<&str>) -> Result<Vec<(&'static str, String)>> {
    let workflow = workflow(source)?;
    let settings = [
        (".gitattributes", include_str!("scaffold/gitattributes").into()),
        (".gitignore", include_str!("scaffold/gitignore").into()),
        (".github/workflows/check.yml", workflow),
    ];
    let (kept, settings): (Vec<_>, Vec<_>) = settings.into_iter().partition(|(path, _)| is_taken(project, path));
    let settings = settings.iter().map(|(path, text)| (*path, text.as_str()));
    create(project, &CHAPTERS.iter().copied().chain(settings).collect::<Vec<_>>())
        .map_err(|error| error.hint("name a new folder, or add a case to this one with `mhreport new NAME`"))?;
    Ok(kept)
}

/// Adds a commented case to a project, and returns its path there.
pub fn new_case(project: &Path, name: &str) -> Result<String> {
    require_project(project)?;
    let name = &composed(name);
    check_case_name(name)?;
    let path = format!("cases/{name}.toml");
    if let Some(other) = load(project)?.files.keys().find(|other| other.to_lowercase() == path.to_lowercase()) {
        return Err(
            Error::new(format!("`{}` exists already", project.join(other).display())).hint("choose another name")
        );
    }
    let title = title_from_name(name);
    create(
        project,
        &[(&path, &include_str!("scaffold/case.toml").replace("@NAME@", name).replace("@TITLE@", &title))],
    )?;
    Ok(path)
}

fn is_taken(project: &Path, path: &str) -> bool {
    project.join(path).symlink_metadata().is_ok()
}

/// Creates all the files, or none if any exists.
fn create(project: &Path, files: &[(&str, &str)]) -> Result<()> {
    all(files.iter().map(|(path, _)| match is_taken(project, path) {
        true => Err(Error::new(format!("`{}` exists already", project.join(path).display()))),
        false => require_clear_way(project, path),
    }))?;
    files.iter().try_for_each(|(path, text)| {
        let file = project.join(path);
        create_parent(&file)
            .and_then(|()| File::create_new(&file)?.write_all(text.replace("\r\n", "\n").as_bytes()))
            .map_err(failed("create", &file))
    })
}
