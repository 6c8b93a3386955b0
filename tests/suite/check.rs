//! `mhreport check` finds and explains differences, and leaves the output alone.

use std::fs;

use mhreport::internals::analysis::Analysis;
use mhreport::internals::analysis::results::{CaseResults, Uncertainty};
use serde_json::Value;

use crate::support::{
    SMALL_CASE, assert_has, assert_same_files, built_project, put, read_case, repository, run, snapshot,
};

#[test]
fn changed_missing_and_stale_files_are_listed_and_left_alone() {
    let project = built_project();
    let (project, output) = (project.path(), project.path().join("output"));
    put(&output, ".DS_Store", "");
    assert_has(&run(project, "check", 0), &["up to date"]);

    put(&output, "report.md", &fs::read_to_string(output.join("report.md")).unwrap().replace("A bell", "A ball"));
    put(&output, "bell/old.png", "");
    fs::remove_file(output.join("bell/results.json")).unwrap();
    let before = snapshot(project);
    let printed = run(project, "check", 1);
    assert_has(&printed, &["changed  report.md", "A ball", "A bell", "missing  bell/results.json"]);
    assert_has(&printed, &["stale    bell/old.png", "move it away"]);
    assert!(printed.ends_with("run: mhreport build\n"), "{printed}");
    assert_same_files(&before, &snapshot(project));
}

#[test]
fn a_new_seed_reads_differently_from_a_new_sampler() {
    let project = built_project();
    let project = project.path();
    let reseeded = run(project, "check --seed 7", 1);
    assert_has(&reseeded, &["seed: 1 → 7", "within Monte Carlo error", "variables.x.mean: ", "standard errors"]);
    assert!(!reseeded.contains("real change"), "{reseeded}");

    put(project, "cases/bell.toml", &SMALL_CASE.replace("2.5", "1.5"));
    let cause = "moved\n      proposal: normal(x, sd = 2.5) → normal(x, sd = 1.5)";
    assert_has(&run(project, "check", 1), &[cause, "acceptance_rate: ", "1 run of bell: a real change"]);

    put(project, "cases/bell.toml", &SMALL_CASE.replace("20_000", "10_000"));
    assert_has(&run(project, "check", 1), &["steps: 20000 → 10000", "1 run of bell: within Monte Carlo error, though"]);
}

#[test]
fn the_last_line_is_the_command_that_accepts_the_change() {
    let project = built_project();
    let printed = run(project.path(), "check --against elsewhere --seed 3", 1);
    assert!(!project.path().join("elsewhere").exists());
    run(project.path(), printed.rsplit_once("run: mhreport").unwrap().1, 0);
    run(project.path(), "check --against elsewhere --seed 3", 0);
    run(project.path(), "check", 0);
}

#[test]
fn an_unexpected_verdict_fails_even_after_a_build() {
    let project = built_project();
    let project = project.path();
    let biased = SMALL_CASE.replace("normal(x,", "normal(x + 1,");
    put(project, "cases/bell.toml", &format!("{biased}acceptance = \"metropolis\"\nexpect = \"on_target\"\n"));
    assert_has(&run(project, "check", 1), &["verdict: on_target → wrong_law"]);
    assert_has(&run(project, "build", 0), &["warning: run `walk` of `bell` expects `on_target`"]);
    assert_has(&run(project, "check", 1), &["expects `on_target` but is `wrong_law`"]);
}

#[test]
fn the_diff_page_sets_old_figures_beside_new_and_keeps_text_as_text() {
    let project = built_project();
    let project = project.path();
    put(project, "output/report.md", "<script>alert(1)</script>\n");
    let printed = run(project, "check --seed 7 --diff diff", 1);
    let page = fs::read_to_string(project.join("diff/index.html")).unwrap();
    let figures = printed.matches("pixels differ").count();
    assert!(figures > 0, "{printed}");
    assert_eq!(page.matches("data:image/png").count(), 2 * figures);
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}

#[test]
fn the_diff_page_is_never_written_into_the_output_or_the_inputs() {
    let project = built_project();
    let before = snapshot(project.path());
    for folder in ["output", "output/diff", "new/../output/diff", "cases/diff", "."] {
        run(project.path(), &format!("check --diff {folder}"), 2);
    }
    assert_same_files(&before, &snapshot(project.path()));
}

#[test]
fn changed_line_ends_are_named_as_such() {
    let project = built_project();
    let report = fs::read_to_string(project.path().join("output/report.md")).unwrap();
    put(project.path(), "output/report.md", &report.replace('\n', "\r\n"));
    assert_has(&run(project.path(), "check", 1), &["only the line ends differ"]);
}

#[test]
fn the_input_that_changed_is_named_and_the_seed_is_blamed_only_if_it_did() {
    let case = r#"data = "y.csv"
        constants = { rho = 0, unused = 1 }
        [target]
        log_density = "-(sum((x - mean(y))^2) - 2 * rho * x[1] * x[2]) / 2"
        support = { x = [-inf, inf] }
        size = { x = 3 }
        [[run]]
        name = "walk"
        proposal = "normal(x, sd = 1.4)"
        start = 0
        steps = 20_000
        burn_in = 100"#;
    let project = tempfile::tempdir().unwrap();
    let project = project.path();
    let check = |case: &str, data: &str, arguments: &str, status: i32| {
        put(project, "cases/a.toml", case);
        put(project, "cases/y.csv", data);
        run(project, arguments, status)
    };
    put(project, "templates/a.md", "");
    check(case, "y\n0.5\n", "build", 0);
    check(&case.replace("20_000", "2e4 # A note."), "y;z\r\n0,5;a\r\n", "check", 0);
    for (from, to, data, reading) in [
        ("rho = 0", "rho = 0.3", "y\n0.5\n", "a real change, since `rho` changed"),
        ("- 2 * rho", "- 0.1 * x[3] * x[2] - 2 * rho", "y\n0.5\n", "a real change, since `log_density` changed"),
        ("unused = 1", "unused = 2", "y\n0.501\n", "a real change, since `y` changed"),
        ("burn_in = 100", "burn_in = 200", "y\n0.5\n", "though `burn_in` changed"),
        ("start = 0", "start = 0\nstream = 'b'", "y\n0.5\n", "though `stream` changed"),
    ] {
        let printed = check(&case.replace(from, to), data, "check", 1);
        assert!(printed.contains(reading) && !printed.contains("seed"), "{printed}");
    }
    let both = check(&case.replace("rho = 0", "rho = 0.3"), "y\n0.5\n", "check --seed 2", 1);
    assert_has(&both, &["a real change, since `rho` and the seed changed", "rho: 0 → 0.3"]);
    let results = fs::read_to_string(project.join("output/a/results.json")).unwrap();
    put(project, "output/a/results.json", &results.replace("\"mean\": 0.", "\"mean\": 0.0"));
    assert_has(&check(case, "y\n0.5\n", "check", 1), &["though no input did"]);
}

#[test]
fn a_folder_that_is_no_build_is_refused_with_advice_that_works() {
    let project = built_project();
    put(project.path(), "thesis/one.tex", "");
    for folder in ["cases", "thesis", "."] {
        assert_has(&run(project.path(), &format!("check --against {folder}"), 2), &["cannot compare", "leave it out"]);
    }
}

#[test]
fn results_of_the_first_format_are_read_whole() {
    let text = fs::read_to_string(repository().join("tests/fixtures/format1/output/mass/results.json")).unwrap();
    let results = CaseResults::from_json(&serde_json::from_str(&text).unwrap()).unwrap();
    let run = &results.runs[0];
    assert_eq!(run.variables["mu"].descriptives.mean.error, Some(Uncertainty::MonteCarlo(0.028_626_67)));
    assert_eq!(run.exact.acceptance_rate.error, Some(Uncertainty::Numerical(2.4e-6)));
    assert_eq!(format!("{:#}\n", results.to_json()), text);
}

#[test]
fn stored_results_give_back_every_reading() {
    let heavy_tails = r#"
        target = { density = "1 / (1 + x^2)", support.x = [-inf, inf] }
        run = [{ name = "a_b", proposal = "normal(x, sd = h)", start = 0, steps = 200, burn_in = "auto", sweep.h = [1, 2] }]"#;
    let plane = r#"
        target = { log_density = "-sum(x^2)", support.x = [-inf, inf], size.x = 2 }
        run = [{ name = "walk", proposal = "normal(x, sd = 1)", start = 0, steps = 200, expect = "on_target" }]"#;
    for case in [heavy_tails, plane] {
        let results = Analysis::new(read_case(case, "").unwrap(), &|_| {}).unwrap().results;
        let json = results.to_json();
        assert_eq!(CaseResults::from_json(&json).unwrap(), results);

        // A reading's path leads to its value. The point in a quantile's name is no step of the path.
        for (path, reading) in results.runs[0].clone().into_readings().iter().filter(|(_, one)| !one.is_absent()) {
            let pointer = format!("/runs/0/{}", path.replace('.', "/").replace("2/5", "2.5").replace("97/5", "97.5"));
            assert_eq!(json.pointer(&pointer), Some(&Value::from(reading.number())), "{path}");
        }
    }
}
