//! The three chapters say only what their results bear out, whatever the seed or the settings.

use mhreport::build::{Options, build};
use mhreport::project;

use crate::support::repository;

/// One chapter's text on one line, after replacing some of its case file.
fn chapter(case: &str, seed: u64, edits: &[(&str, &str)]) -> String {
    let mut inputs = project::load(repository()).unwrap();
    let file = inputs.files.get_mut(&format!("cases/{case}.toml")).unwrap();
    for (from, to) in edits {
        let text = String::from_utf8(file.clone()).unwrap();
        assert!(text.contains(from), "{from}");
        *file = text.replace(from, to).into_bytes();
    }
    let options = Options { seed: Some(seed), cases: &[case.into()], ..Options::default() };
    let report = build(&inputs, &options).unwrap().files.remove("report.md").unwrap();
    String::from_utf8(report).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_bimodal_chains_are_called_identical_only_when_they_are() {
    let text = chapter("bimodal", 7, &[]);
    assert!(
        text.contains("**identical, state for state**")
            && text.contains("| infinitely many perfect draws | 0 | 0.0442 |")
    );
    assert!(!text.contains("not available"));
    assert!(chapter("bimodal", 7, &[("stream = \"shared\"", "")]).contains("**not** identical"));
}

#[test]
fn a_stuck_bimodal_chain_is_not_praised() {
    let text = chapter("bimodal", 1, &[("sigma = 10", "sigma = 0.1")]);
    assert!(text.contains("this run cannot be trusted") && !text.contains("Its histogram follows the target"));
}

#[test]
fn the_step_size_chapter_follows_its_sweep() {
    let text = chapter("step_size", 7, &[]);
    assert!(text.contains("yet it only crawls") && text.contains("the standard deviation is 0.4633"));
    assert!(!text.contains("not available"));
    let edits =
        [("0.01, 0.03, 0.1, 0.3, 1, 3, 10", "0.3, 0.5"), ("theta^-5", "theta^-7"), ("\"uniform(0, 1)\"", "0.6")];
    let text = chapter("step_size", 1, &edits);
    assert!(text.contains("step sizes 0.3 and 0.5.") && text.contains("in the central 95%"));
    assert!(!text.contains("crawls") && !text.contains("gamma") && !text.contains("fifth"));
}

#[test]
fn the_asymmetric_chapter_follows_its_constants_and_rules() {
    let text = chapter("asymmetric", 7, &[]);
    assert!(text.contains("integral, 1.2533,") && text.contains("0.40905") && !text.contains("not available"));
    let text = chapter("asymmetric", 1, &[("sigma = 1", "sigma = 2")]);
    assert!(text.contains("integral, 10.027,") && !text.contains("0.40905"));
    let text = chapter("asymmetric", 1, &[("exponential(mean = x)", "normal(x, sd = 1)")]);
    assert!(
        !text.contains("It is not symmetric")
            && !text.contains("The wrong chain passes")
            && !text.contains("no accident")
    );
}

#[test]
fn the_chapters_build_from_the_shortest_runs() {
    for (case, steps) in [("bimodal", "10_000"), ("step_size", "50_000"), ("asymmetric", "100_000")] {
        assert!(chapter(case, 1, &[(steps, "12")]).contains("**not converged**"), "{case}");
    }
}
