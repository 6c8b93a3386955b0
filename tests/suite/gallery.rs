//! The gallery against values worked out apart from mhreport: closed forms, the authors' printed figures, and SciPy
//! by `tests/reference/values.py`.

use std::sync::LazyLock;

use mhreport::build::{Options, Report, build};
use mhreport::files::Files;
use mhreport::project;
use serde_json::Value;

use crate::support::repository;

static REPORT: LazyLock<Report> = LazyLock::new(|| {
    build(&project::load(&repository().join("examples/gallery")).unwrap(), &Options::default()).unwrap()
});
static GALLERY: LazyLock<&Files> = LazyLock::new(|| &REPORT.files);

fn results(case: &str) -> Value {
    serde_json::from_slice(&GALLERY[&format!("{case}/results.json")]).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[test]
fn every_run_has_the_verdict_that_it_expects() {
    assert_eq!(GALLERY.keys().filter(|path| path.ends_with("results.json")).count(), 15);
    assert_eq!(REPORT.unexpected_verdicts(), [""; 0]);
}

#[test]
fn only_the_runs_that_show_poor_mixing_are_unconverged() {
    let mut unconverged = Vec::new();
    for case in GALLERY.keys().filter_map(|path| path.strip_suffix("/results.json")) {
        for run in results(case)["runs"].as_array().unwrap().iter().filter(|run| run["verdict"] == "not_converged") {
            unconverged.push(format!("{case} {}", run["name"].as_str().unwrap()));
        }
    }
    assert_eq!(
        unconverged,
        ["cauchy_tails light", "one_step walk_1", "one_step walk_3", "student_steps walk_1", "uniform_walk walk_1"]
    );
}

#[test]
fn acceptance_rates_are_the_known_ones() {
    let rates: [(&str, &[f64]); 11] = [
        ("beta_from_uniform", &[0.455_265]),
        ("uniform_walk", &[0.980_057, 0.804_583, 0.159_577]),
        ("rayleigh", &[0.594_932]),
        ("student_steps", &[0.985_044, 0.854_060, 0.538_319, 0.098_077]),
        ("four_starts", &[0.936_549]),
        ("normal_mean", &[0.356_175]),
        ("one_step", &[0.996_676, 0.685_530, 0.009_575]),
        ("islands", &[46.0 / 55.0]),
        ("redrawn_proposal", &[0.805_968, 0.809_106]),
        ("forgotten_jacobian", &[0.556_742, 0.623_082]),
        ("langevin", &[0.745_848]),
    ];
    for (case, rates) in rates {
        for (index, rate) in rates.iter().enumerate() {
            let run = &results(case)["runs"][index];
            assert!((number(&run["exact"]["acceptance_rate"]) - rate).abs() < 1e-4, "{case} {index}");
            let errors = (number(&run["acceptance_rate"]) - rate) / number(&run["mcse_acceptance_rate"]);
            // This chain is still on its way in from a far start, so its rate is not yet the long-run one.
            let is_in_transit = case == "student_steps" && run["name"] == "walk_1";
            assert!(errors.abs() < 4.0 || is_in_transit, "{case} {index}: {errors}");
        }
    }
}

#[test]
fn means_and_sds_are_the_known_ones() {
    for (case, index, section, variable, key, known) in [
        ("rayleigh", 0, "exact", "x", "mean", 5.013_257),
        ("normal_mean", 0, "exact", "theta", "mean", 10.027_45),
        ("normal_mean", 0, "exact", "theta", "sd", 0.196_078_4_f64.sqrt()),
        ("islands", 0, "exact", "k", "mean", 7.0),
        ("redrawn_proposal", 0, "exact", "x", "mean", 2.0),
        ("redrawn_proposal", 1, "exact", "x", "mean", 2.138_178),
        ("forgotten_jacobian", 0, "exact", "x", "mean", 3.0),
        ("forgotten_jacobian", 1, "exact", "x", "mean", 2.0),
        ("bioassay", 0, "target", "a", "mean", 0.969),
        ("bioassay", 0, "target", "b", "mean", 10.590_79),
        ("bioassay", 0, "target", "a", "sd", 0.903_95),
        ("bioassay", 0, "target", "b", "sd", 4.642_86),
    ] {
        let run = &results(case)["runs"][index];
        let (law, draws) = (&run[section]["variables"][variable], &run["variables"][variable]);
        assert!((number(&law[key]) - known).abs() < 1e-4 * number(&law["sd"]), "{case} {variable} {key}");
        assert!(
            (number(&draws[key]) - known).abs() < 4.0 * number(&draws[format!("mcse_{key}")]),
            "{case} {variable} {key}"
        );
    }
}

#[test]
fn a_cauchy_has_no_mean_and_says_why() {
    let run = &results("cauchy_tails")["runs"][1];
    for key in ["mean", "sd"] {
        assert!(run["target"]["variables"]["x"][key].is_null());
        assert!(run["notes"][format!("target.variables.x.{key}")].as_str().unwrap().contains("too heavy"));
    }
}

#[test]
fn gibbs_accepts_every_move_and_finds_the_correlation() {
    let gibbs = &results("correlated_normal")["runs"][2];
    assert_eq!(gibbs["acceptance_rate"], 1.0);
    assert!((number(&gibbs["target"]["correlation"]) - 0.8).abs() < 1e-4);
    // A correlation's standard error is (1 - ρ²) / √ESS.
    let error = 0.36 / number(&gibbs["variables"]["x"]["ess_bulk"]).sqrt();
    assert!((number(&gibbs["correlations"]["x"]["y"]) - 0.8).abs() < 4.0 * error);
}

#[test]
fn ten_dimensions_are_best_crossed_near_the_step_that_theory_gives() {
    let results = results("optimal_scaling");
    let best =
        results["runs"].as_array().unwrap().iter().find(|run| run["name"] == results["sweeps"][0]["best_run"]).unwrap();
    assert_eq!(best["parameters"]["sigma"], 0.75);
    assert!((number(&best["acceptance_rate"]) - 0.26).abs() < 0.015);
}

#[test]
fn the_printed_ratios_and_the_promised_figures_are_there() {
    let report = String::from_utf8_lossy(&GALLERY["report.md"]);
    assert!(
        report.contains("0.82402") && report.contains("1.305179") && report.contains("| step | state | candidate |")
    );
    assert!(GALLERY.contains_key("four_starts/rhat.png") && GALLERY.contains_key("correlated_normal/path_gibbs.svg"));
    assert!(GALLERY.iter().all(|(path, bytes)| !path.ends_with(".svg") || bytes.len() <= 200_000));
}
