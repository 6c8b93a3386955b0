//! The output depends on the inputs and on nothing else.

use tempfile::tempdir;

use crate::support::{SMALL_CASE, assert_same_files, expect_status, mhreport, put, repository, run, snapshot};

/// The published crate has no `output/`, so this runs from the repository only.
#[test]
fn a_new_project_builds_the_committed_output() {
    let folder = tempdir().unwrap();
    run(folder.path(), "init demo", 0);
    run(folder.path(), "build demo", 0);
    assert_same_files(&snapshot(&repository().join("output")), &snapshot(&folder.path().join("demo/output")));
}

#[test]
fn threads_folder_locale_time_zone_and_line_ends_change_nothing() {
    let folder = tempdir().unwrap();
    let (plain, awkward) = (folder.path().join("plain"), folder.path().join("Übung 1/é"));
    run(folder.path(), "init plain", 0);
    for (path, bytes) in snapshot(&plain) {
        put(&awkward, &path, &format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n")));
    }
    let [first, second] = [(&plain, "1", "C", "UTC"), (&awkward, "5", "tr_TR.UTF-8", "Pacific/Chatham")].map(
        |(project, threads, locale, zone)| {
            let environment = [("RAYON_NUM_THREADS", threads), ("LC_ALL", locale), ("TZ", zone)];
            expect_status(0, mhreport(project, "").envs(environment));
            let draws = expect_status(0, mhreport(project, "draws step_size main").envs(environment));
            let mut files = snapshot(&project.join("output"));
            files.insert("draws.csv".into(), draws.into());
            files
        },
    );
    assert_same_files(&first, &second);
}

#[test]
fn line_ends_in_linked_files_and_the_spelling_of_accents_change_nothing() {
    let case = format!("data = 'données.csv'\n{SMALL_CASE}");
    let template = "[Data](../cases/données.csv) ![A dot](é.svg) {% include '_é.md' %}";
    let svg = "<svg xmlns='http://www.w3.org/2000/svg'>\n</svg>\n";
    let [plain, awkward] = [("é", "\n"), ("e\u{301}", "\r\n")].map(|(accent, line_end)| {
        let project = tempdir().unwrap();
        for (path, text) in [
            ("cases/café.toml", &case[..]),
            ("cases/données.csv", "y\n1\n"),
            ("templates/café.md", template),
            ("templates/é.svg", svg),
            ("templates/_é.md", "a\n"),
        ] {
            put(project.path(), &path.replace('é', accent), &text.replace('\n', line_end));
        }
        run(project.path(), "build", 0);
        run(project.path(), &format!("handout --case caf{accent}"), 0);
        let mut files = snapshot(project.path());
        files.retain(|path, _| path.starts_with("output/") || path.starts_with("handouts/"));
        files
    });
    assert_same_files(&plain, &awkward);
}
