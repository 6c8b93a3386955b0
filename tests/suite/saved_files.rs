//! Case and data files as people save them give the clean files' draws.

use crate::support::{put, read_case, run, steps_of};

const CASE: &str = r#"data = "data.csv"
[constants]
prior_mean = -1.0
[target]
log_density = "-sum((body_mass - x)^2) / 2 - (x - prior_mean)^2 / 1e-1"
support = { x = [-inf, inf] }
[[run]]
name = "walk"
proposal = "normal(x, sd = 1)"
start = -2.0
steps = 100
"#;
const DATA: &str = "body_mass,note\n-1.5,a\n2.25,b\n";

fn draws(case: &str, data: &str) -> Vec<Vec<f64>> {
    steps_of(&read_case(case, data).unwrap(), "walk").unwrap()
}

#[test]
fn a_case_file_may_be_typed_or_pasted_in_many_ways() {
    for case in [
        format!("\u{feff}{CASE}"),
        CASE.replace('\n', "\r\n"),
        CASE.replace("100", "1e2"),
        CASE.replace(".0", ""),
        CASE.replace('-', "−"),
        CASE.replace('-', "–"),
        CASE.replace(" / ", "\u{a0}/\u{200b}"),
        CASE.replace('"', "'").replace('^', "**"),
        CASE.replace("data.csv", "./data.csv"),
        CASE.replace("\"data.csv\"", "{ file = 'data.csv', decimal = '.' }"),
    ] {
        assert_eq!(draws(&case, DATA), draws(CASE, DATA), "{case}");
    }
}

#[test]
fn a_data_file_may_come_from_a_spreadsheet_or_from_r() {
    for data in [
        "\u{feff}body mass;note\r\n-1,5;a\r\n2,25;b\r\n;\r\n",
        "\"\",\"body.mass\",\"note\"\n\"1\",-1.5,\"a\"\n\"2\",2.25,NA\n",
        "body_mass\tnote\r−1.5\ta\r2.25\t\r",
    ] {
        assert_eq!(draws(CASE, data), draws(CASE, DATA), "{data}");
    }
}

#[test]
fn backup_and_hidden_files_are_no_cases() {
    let project = tempfile::tempdir().unwrap();
    put(project.path(), "cases/mass.toml", CASE);
    put(project.path(), "cases/data.csv", DATA);
    let clean = run(project.path(), "draws mass walk", 0);
    for name in
        ["mass.toml~", "mass.toml.bak", ".mass.toml.swp", "._mass.toml", "#mass.toml#", ".#mass.toml", ".DS_Store"]
    {
        put(project.path(), &format!("cases/{name}"), "\0not a case");
    }
    assert_eq!(run(project.path(), "draws mass walk", 0), clean);
}
