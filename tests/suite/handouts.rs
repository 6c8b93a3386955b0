//! `mhreport handout`.

use std::path::Path;

use mhreport::handout::MAKES_PDF;
use tempfile::TempDir;

use crate::support::{expect_status, mhreport, put, run, snapshot};

const CASE: &str = r#"
title = "A <b>bell</b> & $5 | *co*"
[target]
density = "exp(-x^2 / 2)"
support = { x = [-inf, inf] }
[[run]]
name = "walk"
proposal = "normal(x, sd = 2)"
start = 0
steps = 500
"#;

const TEMPLATE: &str = "::: exercise\nWhich bird?\n:::\n\n::: solution\nThe albatross.\n:::\n";

/// Two small cases, `bell` and `other`; the first has an exercise and its solution.
pub fn lab_project() -> TempDir {
    let project = TempDir::new().unwrap();
    put(project.path(), "cases/bell.toml", CASE);
    put(project.path(), "cases/other.toml", CASE);
    put(project.path(), "templates/bell.md", TEMPLATE);
    project
}

fn fingerprint(project: &Path, arguments: &str) -> String {
    run(project, &format!("handout --case bell {arguments}"), 0).split_once("fingerprint ").unwrap().1[..8].to_owned()
}

#[test]
fn both_editions_are_written_and_earlier_sheets_stay() {
    let project = lab_project();
    let code = fingerprint(project.path(), "");
    assert_eq!(run(project.path(), "handout", 0).contains("--features pdf"), !MAKES_PDF);
    let files = snapshot(&project.path().join("handouts"));
    for (edition, has_answer) in [("student", false), ("solutions", true)] {
        for stem in ["bell", "report"] {
            let html = String::from_utf8_lossy(&files[&format!("{edition}/{stem}.html")]);
            assert!(html.contains("Which bird?") && html.contains("A &lt;b&gt;bell&lt;/b&gt; &amp; $5 | *co*"));
            assert_eq!(html.contains("albatross"), has_answer);
            assert_eq!(html.contains(&code), stem == "bell");
            assert_eq!(files.contains_key(&format!("{edition}/{stem}.pdf")), MAKES_PDF);
        }
    }
}

#[test]
fn handouts_are_the_same_bytes_on_any_number_of_threads() {
    let written = ["1", "3"].map(|threads| {
        let project = lab_project();
        expect_status(0, mhreport(project.path(), "handout").env("RAYON_NUM_THREADS", threads));
        snapshot(&project.path().join("handouts"))
    });
    assert!(written[0] == written[1]);
}

#[test]
fn the_fingerprint_follows_only_what_the_sheet_is_made_from() {
    let project = lab_project();
    let code = |arguments| fingerprint(project.path(), arguments);
    let monday = code("");
    put(project.path(), "cases/other.toml", &CASE.replace("500", "600"));
    put(project.path(), "templates/bell.md", &TEMPLATE.replace('\n', "\r\n"));
    assert_eq!(code(""), monday);
    assert_ne!(code("--seed 7"), monday);
    put(project.path(), "cases/bell.toml", &CASE.replace("500", "600"));
    assert_ne!(code(""), monday);
}

#[test]
fn bad_tex_is_refused_and_nothing_is_written() {
    let project = lab_project();
    put(project.path(), "templates/bell.md", "Fine.\n\nSo $\\fraq{1}{2}$.\n");
    let error = run(project.path(), "handout", 2);
    assert!(error.contains("templates/bell.md:3") && error.contains(r"`\fraq{1}{2}`"), "{error}");
    assert!(!project.path().join("handouts").exists());
}

#[test]
fn course_settings_own_front_matter_and_images_reach_every_format() {
    let project = lab_project();
    let project = project.path();
    put(project, "mhreport.toml", "title = 'Lab 3'\ncourse = 'STAT 540'\npaper = 'letter'");
    put(project, "templates/_front.md", "Bring a pencil.\n\n![A crest](crest.svg)\n");
    put(project, "templates/crest.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>"#);
    run(project, "build", 0);
    run(project, "handout", 0);
    let files = snapshot(project);
    assert_eq!(files["output/_files/templates/crest.svg"], files["templates/crest.svg"]);
    let holds = |path: &str, parts: &[&str]| {
        let text = String::from_utf8_lossy(&files[path]);
        parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in {path}"));
    };
    holds("output/report.md", &["# Lab 3", "STAT 540", "Bring a pencil.", "![A crest](_files/templates/crest.svg)"]);
    holds("handouts/student/report.html", &["STAT 540", "Bring a pencil.", "size: letter", r#"alt="A crest""#]);
    if MAKES_PDF {
        holds("handouts/student/report.pdf", &["(Lab 3)", "0 0 612 792", "(A crest)", "/Outlines"]);
    }
}

#[cfg(feature = "pdf")]
#[test]
fn the_three_chapters_and_the_gallery_are_typeset_with_no_missing_character() {
    for project in [".", "examples/gallery"] {
        let out = TempDir::new().unwrap();
        let mut command = mhreport(&crate::support::repository().join(project), "handout --out");
        let printed = expect_status(0, command.arg(out.path()));
        assert!(printed.contains("report.pdf") && !printed.contains("warning"), "{printed}");
    }
}

#[test]
fn each_selection_of_cases_has_its_own_name() {
    let project = lab_project();
    put(project.path(), "cases/third.toml", CASE);
    run(project.path(), "handout --case other --case bell", 0);
    run(project.path(), "handout --case bell --case third", 0);
    let pages = snapshot(&project.path().join("handouts/student")).into_keys().filter(|path| path.ends_with(".html"));
    assert_eq!(Vec::from_iter(pages), ["bell+other.html", "bell+third.html"]);
}

#[cfg(feature = "pdf")]
#[test]
fn a_file_stays_only_while_a_sheet_of_its_edition_links_to_it() {
    let project = lab_project();
    let project = project.path();
    let link = "[code](<the answer.R>)";
    put(project, "templates/the answer.R", "0.44");
    let has_file = |edition: &str| project.join(format!("handouts/{edition}/_files/templates/the answer.R")).exists();
    let write = |case: &str, template: &str| {
        put(project, &format!("templates/{case}.md"), template);
        run(project, &format!("handout --case {case}"), 0);
    };
    write("bell", link);
    write("other", link);
    write("bell", &format!("::: solution\n{link}\n:::"));
    assert!(has_file("student"));
    write("other", "");
    assert!(!has_file("student") && has_file("solutions"));
}
