//! Which results moved, and whether Monte Carlo error accounts for it.

use serde_json::Value;

use super::cause::Cause;
use super::evidence::{Evidence, RunVersions, conclusion};
use super::leaves::{ChangedLeaf, changed_leaves, runs};
use super::passage::Passage;
use crate::case::record::Record;

/// Explains the difference between two versions of a `results.json`, with the records of their inputs if both have one.
pub fn explain(old: &str, new: &str, records: Option<(&Record, &Record)>) -> Vec<Passage> {
    let (Ok(old), Ok(new)) = (serde_json::from_str::<Value>(old), serde_json::from_str::<Value>(new)) else {
        return vec![Passage::remark("it cannot be read as JSON")];
    };
    let mut passages = Vec::from_iter(changed_leaves(&old, &new).iter().map(|leaf| Passage::remark(leaf.line())));
    let (old_runs, new_runs) = (runs(&old), runs(&new));
    for name in old_runs.keys().filter(|name| !new_runs.contains_key(*name)) {
        passages.push(Passage::remark(format!("run `{name}` is gone")));
    }
    for (name, new_run) in new_runs {
        let cause = records.and_then(|(old, new)| Cause::new(&name, old, new));
        match old_runs.get(&name) {
            Some(old_run) => passages.extend(explain_run(&name, old_run, new_run, cause)),
            None => passages.push(Passage::remark(format!("run `{name}` is new"))),
        }
    }
    if passages.is_empty() {
        passages.push(Passage::remark("the values are the same; only their order or layout differs"));
    }
    passages
}

fn explain_run(name: &str, old: &Value, new: &Value, cause: Option<Cause>) -> Option<Passage> {
    let versions = RunVersions::new(old, new);
    let describe = |leaf: &ChangedLeaf| match versions.evidence(leaf) {
        evidence @ Evidence::Estimate(errors) => (evidence, format!("{}  ({errors:.1} standard errors)", leaf.line())),
        evidence => (evidence, leaf.line()),
    };
    let mut differences: Vec<(Evidence, String)> = changed_leaves(old, new).iter().map(describe).collect();
    differences.sort_by(|(a, _), (b, _)| match (a, b) {
        (Evidence::Estimate(a), Evidence::Estimate(b)) => b.total_cmp(a),
        _ => a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal),
    });
    if differences.is_empty() {
        return None;
    }
    let evidence: Vec<Evidence> = differences.iter().map(|(evidence, _)| *evidence).collect();
    let conclusion = conclusion(&evidence, cause.as_ref(), versions.is_unconverged);
    // The inputs come first, unless the verdict changed.
    let inputs = cause.iter().flat_map(Cause::differences);
    let mut lines: Vec<String> = inputs.map(|input| format!("{}: {}", input.name, input.values.join(" → "))).collect();
    for (evidence, line) in differences {
        match evidence {
            Evidence::Verdict => lines.insert(0, line),
            _ if lines.contains(&line) => {}
            _ => lines.push(line),
        }
    }
    Some(Passage { heading: format!("run `{name}`: {conclusion}"), lines, conclusion: Some(conclusion) })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn results(mean: f64, exact: f64, verdict: &str) -> String {
        let variables = json!({ "x": { "mean": mean, "mcse_mean": 0.1 } });
        let (exact, errors) = (json!({ "acceptance_rate": exact }), json!({ "exact.acceptance_rate": 1e-6 }));
        let run =
            json!({ "name": "walk", "variables": variables, "exact": exact, "errors": errors, "verdict": verdict });
        json!({ "runs": [run] }).to_string()
    }

    fn record(seed: u64) -> Record {
        let run = json!({ "sampler": {}, "sample": {}, "uses": [] });
        serde_json::from_value(json!({ "seed": seed, "target": {}, "names": {}, "runs": { "walk": run } })).unwrap()
    }

    #[test]
    fn a_move_is_read_by_its_size_in_standard_errors() {
        let old = results(1.0, 1.0, "on_target");
        for (new, conclusion, first_line) in [
            (
                results(1.2, 1.0, "on_target"),
                "within Monte Carlo",
                "variables.x.mean: 1.0 → 1.2  (1.4 standard errors)",
            ),
            (
                results(2.0, 1.0, "on_target"),
                "beyond Monte Carlo",
                "variables.x.mean: 1.0 → 2.0  (7.1 standard errors)",
            ),
            (results(1.0, 1.5, "on_target"), "exact values moved", "exact.acceptance_rate: 1.0 → 1.5"),
            (results(2.0, 1.5, "wrong_law"), "verdict changed", "verdict: on_target → wrong_law"),
        ] {
            let [passage] = &explain(&old, &new, Some((&record(1), &record(2))))[..] else { panic!("one run changed") };
            assert!(passage.heading.contains(conclusion), "{}", passage.heading);
            assert_eq!(passage.lines[0], first_line);
        }
    }

    #[test]
    fn a_damaged_field_leaves_the_others_their_standard_errors() {
        let old = results(1.0, 1.0, "on_target").replace(r#""name""#, r#""thin":"x","name""#);
        let lines = &explain(&old, &results(1.2, 1.0, "on_target"), None)[0].lines;
        assert_eq!(lines, &["thin: x → (absent)", "variables.x.mean: 1.0 → 1.2  (1.4 standard errors)"]);
    }

    #[test]
    fn damaged_results_are_explained_too() {
        let new = results(1.0, 1.0, "on_target");
        assert_eq!(explain("<<<<<<< HEAD", &new, None)[0].heading, "it cannot be read as JSON");
        assert_eq!(explain("[1]", &new, None)[0].heading, "run `walk` is new");
        assert_eq!(explain(&new, r#"{ "runs": 3 }"#, None)[0].heading, "run `walk` is gone");
    }
}
