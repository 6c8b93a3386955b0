//! A project in format 1, with its output and handouts as version 0.1.0 wrote them, still opens whole.

use std::fs;

use mhreport::handout::MAKES_PDF;
use tempfile::TempDir;

use crate::support::{repository, run, snapshot};

fn stored_project() -> TempDir {
    let project = TempDir::new().unwrap();
    for (path, bytes) in snapshot(&repository().join("tests/fixtures/format1")) {
        let file = project.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }
    project
}

#[test]
fn it_builds_the_same_chapter_and_numbers() {
    let project = stored_project();
    let before = snapshot(project.path());
    run(project.path(), "build", 0);
    run(project.path(), "check", 0);
    let after = snapshot(project.path());
    for (path, bytes) in before.iter().filter(|(path, _)| *path != "output/SHA256SUMS") {
        assert!(after[path] == *bytes, "{path}");
    }
}

#[test]
fn check_claims_no_cause_that_the_stored_output_does_not_record() {
    let project = stored_project();
    let printed = run(project.path(), "check --seed 2", 1);
    assert!(printed.contains("seed: 1 → 2") && printed.contains("the cause is not known"), "{printed}");
}

#[test]
fn its_handouts_stay_beside_new_ones_and_can_be_replaced() {
    let project = stored_project();
    let handouts = || snapshot(&project.path().join("handouts"));
    let before = handouts();
    run(project.path(), "handout", 0);
    let after = handouts();
    assert!(before.iter().all(|(path, bytes)| path == "SHA256SUMS" || after[path] == *bytes));

    let template = project.path().join("templates/mass.md");
    fs::write(&template, fs::read_to_string(&template).unwrap().replace("[this program](walk.R)", "nothing")).unwrap();
    run(project.path(), "handout --case mass", 0);
    run(project.path(), "handout", 0);
    assert!(!handouts().contains_key("student/_files/templates/walk.R"));
    assert_eq!(handouts().contains_key("student/_files/cases/masses.csv"), MAKES_PDF);
    assert_eq!(handouts().contains_key("student/mass.pdf"), MAKES_PDF);
}
