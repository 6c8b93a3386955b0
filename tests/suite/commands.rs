//! `build`, `draws`, `init` and `new`, as a user runs them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use tempfile::tempdir;

use crate::support::{SMALL_CASE, assert_same_files, built_project, expect_status, mhreport, put, run, snapshot};

#[test]
fn with_no_project_it_says_what_to_do() {
    let folder = tempdir().unwrap();
    for arguments in ["", "check", "build nowhere", "draws a b", "new coin"] {
        assert!(run(folder.path(), arguments, 2).contains("mhreport init"), "{arguments}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_failed_or_misdirected_build_changes_nothing() {
    let project = built_project();
    let project = project.path();
    put(project, "thesis/report.md", "mine");
    let before = snapshot(project);
    for folder in [".", "thesis", "thesis/report.md", "cases", "templates/new"] {
        run(project, &format!("build --seed 2 --out {folder}"), 2);
    }
    put(project, "cases/broken.toml", &SMALL_CASE.replace("exp(", "exq("));
    assert!(run(project, "build --seed 2", 2).contains("cases/broken.toml:4:"));
    fs::remove_file(project.join("cases/broken.toml")).unwrap();
    assert_same_files(&before, &snapshot(project));
}

#[test]
fn a_renamed_case_leaves_nothing_behind() {
    let project = built_project();
    let project = project.path();
    assert!(run(project, "", 0).contains("0 files written"));
    fs::rename(project.join("cases/bell.toml"), project.join("cases/curve.toml")).unwrap();
    run(project, "", 0);
    assert!(!project.join("output/bell").exists());
    run(project, "check", 0);
}

#[test]
fn cases_and_templates_read_nothing_outside_the_project() {
    let folder = tempdir().unwrap();
    let project = folder.path().join("project");
    put(folder.path(), "private.csv", "x\nconfidential\n");
    for (data, template) in [
        ("data = '../../private.csv'".into(), ""),
        (format!("data = '{}'", folder.path().join("private.csv").display()), ""),
        (String::new(), "{% include \"../../private.csv\" %}"),
        (String::new(), "![a picture](../../private.csv)"),
        (String::new(), "{{ get_env(name=\"PRIVATE\") }}"),
    ] {
        put(&project, "cases/bell.toml", &format!("{data}\n{SMALL_CASE}"));
        put(&project, "templates/bell.md", template);
        let printed = expect_status(2, mhreport(&project, "build").env("PRIVATE", "confidential"));
        assert!(!printed.contains("confidential"), "{printed}");
    }
}

#[test]
fn draws_prints_every_state_and_follows_the_seed() {
    let project = tempdir().unwrap();
    put(project.path(), "cases/bell.toml", SMALL_CASE);
    let printed = run(project.path(), "draws bell walk", 0);
    assert!(printed.starts_with(".chain,.iteration,x,accepted\n1,1,0"), "{}", &printed[..100]);
    assert_eq!(printed.lines().count(), 20_001);
    assert!(printed == run(project.path(), "--seed 1 draws bell walk", 0));
    assert!(printed != run(project.path(), "draws bell walk --seed 2", 0));
    assert!(run(project.path(), "draws bell wakl", 2).contains("`walk`"));
}

#[test]
fn draws_ends_quietly_when_its_reader_stops() {
    let project = tempdir().unwrap();
    put(project.path(), "cases/bell.toml", &SMALL_CASE.replace("20_000", "1_000_000"));
    let mut command = mhreport(project.path(), "draws bell walk");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
}

#[test]
fn init_overwrites_nothing() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    put(folder, ".gitignore", "mine\n");
    assert!(run(folder, "init .", 0).contains("Kept your .gitignore"));
    let files = snapshot(folder);
    assert_eq!(files[".gitignore"], b"mine\n");
    let pin = format!("MHREPORT_VERSION: \"{}\"", env!("CARGO_PKG_VERSION"));
    assert!(String::from_utf8_lossy(&files[".github/workflows/check.yml"]).contains(&pin));

    put(folder, "cases/bimodal.toml", "edited");
    fs::remove_file(folder.join("cases/step_size.toml")).unwrap();
    let before = snapshot(folder);
    assert!(run(folder, "init .", 2).contains("exists already"));
    assert_same_files(&before, &snapshot(folder));
}

#[test]
fn a_new_case_builds_as_it_is_and_replaces_no_other() {
    let project = tempdir().unwrap();
    let project = project.path();
    fs::create_dir(project.join("cases")).unwrap();
    run(project, "new waiting_time", 0);
    run(project, "build", 0);
    let before = snapshot(project);
    let results: serde_json::Value = serde_json::from_slice(&before["output/waiting_time/results.json"]).unwrap();
    assert_eq!([&results["runs"][0]["verdict"], &results["runs"][1]["verdict"]], ["on_target"; 2]);
    for name in ["waiting_time", "Waiting_Time", "report", "../outside", "_partial", "a\"b"] {
        run(project, &format!("new {name}"), 2);
    }
    assert_same_files(&before, &snapshot(project));
}

#[test]
fn the_workflow_installs_from_the_given_repository_and_never_by_name_alone() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let workflow =
        |project: &str| fs::read_to_string(folder.join(project).join(".github/workflows/check.yml")).unwrap();
    assert!(!run(folder, "init a --source https://example.org/${{x}}\"", 0).contains("Left to set"));
    assert!(workflow("a").contains("MHREPORT_SOURCE: \"https://example.org/%24%7B%7Bx%7D%7D%22\""));
    assert!(run(folder, "init b", 0).contains("Left to set: MHREPORT_SOURCE"));
    assert!(workflow("b").lines().filter(|line| line.contains("cargo install")).all(|line| line.contains("--git")));
    assert!(fs::read_to_string(folder.join("b/.gitattributes")).unwrap().contains("eol=lf"));
    for source in ["https://me:secret@example.org/a", "mhreport", "git@example.org:a/b"] {
        assert!(!run(folder, &format!("init c --source {source}"), 2).contains("secret"));
    }
    assert!(!folder.join("c").exists());
}

#[test]
fn a_variable_named_accepted_keeps_its_own_column() {
    let project = tempdir().unwrap();
    let case = SMALL_CASE.replace("x^", "accepted^").replace("x =", "accepted =").replace("(x,", "(accepted,");
    put(project.path(), "cases/bell.toml", &case);
    assert!(run(project.path(), "draws bell walk", 0).starts_with(".chain,.iteration,accepted,.accepted\n"));
}
