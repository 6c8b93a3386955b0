//! Each verdict, and the sentence that goes with it.

use mhreport::internals::analysis::Analysis;
use mhreport::internals::case::Verdict::{self, NotConverged, OnTarget, Unchecked, WrongLaw};

use crate::exact::{BELL, LINE, POSITIVE, Sketch, in_plane, on_integers, read, sampler};

#[track_caller]
fn assert_verdict(sketch: Sketch, verdict: Verdict, words: &str) {
    let run = sketch.analysis().runs.remove(0);
    assert_eq!(run.verdict, verdict, "{}", run.verdict_reason);
    assert!(run.verdict_reason.contains(words), "{}", run.verdict_reason);
}

#[test]
fn the_seed_does_not_move_a_clear_verdict() {
    let first = Analysis::new(read("step_size", include_str!("../../cases/step_size.toml")), &|_| {}).unwrap();
    for seed in 2..6 {
        let analysis = first.reseeded(seed).unwrap();
        let verdicts: Vec<Verdict> =
            analysis.select(&["sweep".into()]).unwrap().iter().map(|run| run.verdict).collect();
        assert_eq!(verdicts, [NotConverged, NotConverged, OnTarget, OnTarget, OnTarget, OnTarget, OnTarget]);
    }
}

#[test]
fn reseeding_gives_what_a_fresh_analysis_does() {
    let sketch = sampler(BELL, LINE, "normal(x, sd = 2)").steps(2_000);
    let mut case = sketch.case();
    case.seed = 7;
    let fresh = Analysis::new(case, &|_| {}).unwrap().results.to_json();
    assert_eq!(sketch.analysis().reseeded(7).unwrap().results.to_json(), fresh);
    assert_ne!(sketch.analysis().results.to_json()["runs"], fresh["runs"]);
}

#[test]
fn in_one_variable() {
    let walk = |density| sampler(density, LINE, "normal(x, sd = 2)");
    assert_verdict(walk(BELL), OnTarget, "converges to the target");
    assert_verdict(walk(BELL).steps(300), NotConverged, "expected ESS");
    assert_verdict(walk(BELL).start("3000"), NotConverged, "Kolmogorov-Smirnov");
    assert_verdict(walk("exp(-x^2 / 2) + exp(-(x - 100)^2 / 2)"), NotConverged, "expected ESS");
    assert_verdict(walk("exp(-x^2 / 2) + 1e-4 * exp(-(x - 100)^2 / 2)"), NotConverged, "to cross the target");
    assert_verdict(sampler("1 / (1 + x^2)", LINE, "normal(0, sd = 1)"), NotConverged, "expected ESS");
    assert_verdict(sampler(BELL, LINE, "normal(-x, sd = 0.02)"), NotConverged, "For the shape");
    assert_verdict(walk(BELL).rule("(p_new / p_old)^2"), WrongLaw, "total-variation distance 0.166");
    assert_verdict(sampler(BELL, LINE, "normal(x + 1e-6, sd = 2)").rule("metropolis"), WrongLaw, "distance at most");
    assert_verdict(walk(BELL).rule("1"), WrongLaw, "no other long-run law");
    assert_verdict(sampler(BELL, LINE, "uniform(-1, 1)"), WrongLaw, "can never go from");
    assert_verdict(sampler(BELL, LINE, "uniform(-10, 10)").start("11"), WrongLaw, "No move from the start x = 11");
    assert_verdict(on_integers("1", "[0, 1]", "choice([1 - x])"), OnTarget, "period 2");
    assert_verdict(on_integers("x == 1", "[0, 5]", "choice([x - 1, x + 1])"), NotConverged, "draws of x have no");
}

#[test]
fn in_two_variables() {
    let walk = |density| in_plane(density, [LINE; 2], ["normal(a, sd = 1.7)", "normal(b, sd = 1.7)"]);
    let bell = walk("exp(-(a^2 + b^2) / 2)");
    assert_verdict(bell.clone(), OnTarget, "both marginals");
    assert_verdict(bell.clone().steps(500), NotConverged, "bulk ESS");
    assert_verdict(bell.rule("(p_new / p_old)^4"), WrongLaw, "breaks detailed balance");
    let small_mode = walk("exp(-(a^2 + b^2) / 2) + 0.03 * exp(-((a - 30)^2 + b^2) / 2)");
    assert_verdict(small_mode, NotConverged, "miss the part of the target at a = 29.");
    let proposals = ["choice([a - 2, a + 2])", "normal(b, sd = 2)"];
    let odd_only = in_plane("pdf(binomial(100, 0.5), a) * exp(-b^2 / 2)", ["[0, 100]", LINE], proposals);
    let odd_only = odd_only.with("integer = ['a']").start("{ a = 51, b = 0 }").steps(60_000);
    assert_verdict(odd_only, NotConverged, "miss the part");
}

#[test]
fn in_ten_variables() {
    let gammas =
        sampler("prod(x^2 * exp(-x))", POSITIVE, "lognormal(log(x), 0.45)").with("size = { x = 10 }").start("3");
    assert_verdict(gammas.clone(), Unchecked, "in detailed balance");
    assert_verdict(
        gammas.clone().rule("p_new * q_back / (p_new * q_back + p_old * q_forward)"),
        Unchecked,
        "in detailed balance",
    );
    // Two spellings of one kernel, which leaves out the Hastings correction that this proposal needs.
    for rule in ["metropolis", "p_new / p_old"] {
        let run = gammas.clone().rule(rule).analysis().runs.remove(0);
        let reason = &run.verdict_reason;
        assert!(matches!(run.verdict, WrongLaw | Unchecked), "{rule}: {reason}");
        assert!(reason.contains("not symmetric") || reason.contains("breaks detailed balance"), "{rule}: {reason}");
    }
    assert_verdict(gammas.steps(1_000), NotConverged, "bulk ESS");
}
