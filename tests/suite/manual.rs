//! The manual's pages on cases and formulas: their examples build, and they leave nothing out.

use mhreport::build::{Options, build};
use mhreport::files::{Files, Inputs};
use mhreport::internals::case::keys;
use mhreport::internals::distribution::FAMILIES;

use crate::support::repository;

fn page(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap().replace("\r\n", "\n")
}

fn examples<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn every_example_builds_and_its_samplers_are_right_unless_it_says_otherwise() {
    for path in ["README.md", "docs/cases.md", "docs/formulas.md"] {
        let page = page(path);
        let cases = examples(&page, "toml");
        assert!(!cases.is_empty(), "{path}");
        for case in cases {
            let data = examples(&page, "csv").into_iter().map(|data| ("cases/doses.csv", data));
            let files = data.chain([("cases/example.toml", case)]).map(|(path, text)| (path.into(), text.into()));
            let report = build(&Inputs { files: files.collect::<Files>() }, &Options::default()).unwrap();
            let results: serde_json::Value = serde_json::from_slice(&report.files["example/results.json"]).unwrap();
            for run in results["runs"].as_array().unwrap() {
                assert_eq!(run["verdict"] == "wrong_law", case.contains("wrong_law"), "{case}");
            }
        }
    }
}

#[test]
fn every_key_has_a_row() {
    let page = page("docs/cases.md");
    let first_cells: Vec<&str> = page.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next()).collect();
    for key in keys::TABLES.iter().flat_map(|table| table.0) {
        assert!(first_cells.iter().any(|cell| cell.contains(&format!("`{key}`"))), "{key}");
    }
}

#[test]
fn every_function_distribution_and_parameter_has_a_row() {
    let page = page("docs/formulas.md");
    let row = |name: &str| page.lines().find(|line| line.starts_with("| `") && line.contains(&format!("`{name}(")));
    for name in mhreport::internals::formula::callable_names() {
        assert!(row(name).is_some(), "{name}");
    }
    for (entry, parameter) in FAMILIES.iter().flat_map(|entry| entry.parameters.iter().map(move |each| (entry, each))) {
        let mut names = [parameter.name].into_iter().chain(parameter.alternative.map(|alternative| alternative.0));
        assert!(names.all(|name| row(entry.name).unwrap().contains(name)), "{} of {}", parameter.name, entry.name);
    }
}
