//! Which results moved, and whether Monte Carlo error accounts for it.

use indexmap::IndexMap;
use serde_json::Value;

use super::cause::Cause;
use super::{Passage, is_results};
use crate::case::record::Record;
use crate::files::Files;
use crate::math::square;

/// Two runs of one sampler differ by more standard errors than this once in 16,000 comparisons.
const MOST_BY_CHANCE: f64 = 4.0;

/// The fields of a run that repeat what its case says.
const SETTINGS: [&str; 8] = ["parameters", "proposal", "acceptance", "update", "steps", "chains", "burn_in", "thin"];

/// A JSON value's numbers and texts by their dotted paths.
type Leaves<'a> = IndexMap<String, &'a Value>;

/// What a difference says about its cause. The most telling sorts first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    Verdict,
    Setting,
    /// An estimate moved by this many standard errors of the difference.
    Estimate(f64),
    /// A value that no seed moves.
    Exact,
    Other,
}

/// A sentence for each run in a build whose verdict is not the one that it expects.
pub fn unexpected_verdicts(files: &Files) -> Vec<String> {
    let mut sentences = Vec::new();
    for (_, bytes) in files.iter().filter(|(path, _)| is_results(path)) {
        let results: Value = serde_json::from_slice(bytes).unwrap_or_default();
        for (name, run) in runs(&results) {
            if !run["expect"].is_null() && run["expect"] != run["verdict"] {
                let [case, expect, verdict, reason] =
                    [&results["case"], &run["expect"], &run["verdict"], &run["verdict_reason"]].map(show);
                sentences.push(format!("run `{name}` of `{case}` expects `{expect}` but is `{verdict}`: {reason}"));
            }
        }
    }
    sentences
}

/// Explains the difference between two versions of a `results.json`, with the records of their inputs if both have one.
pub fn explain(old: &str, new: &str, records: Option<(&Record, &Record)>) -> Vec<Passage> {
    let (Ok(old), Ok(new)) = (serde_json::from_str::<Value>(old), serde_json::from_str::<Value>(new)) else {
        return vec![Passage::remark("it cannot be read as JSON")];
    };
    let case = differences(&leaves(&old), &leaves(&new));
    let mut passages: Vec<Passage> = case.into_iter().map(|(_, line)| Passage::remark(line)).collect();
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
    let mut differences = differences(&leaves(old), &leaves(new));
    differences.sort_by(|(a, _), (b, _)| match (a, b) {
        (Evidence::Estimate(a), Evidence::Estimate(b)) => b.total_cmp(a),
        _ => a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal),
    });
    if differences.is_empty() {
        return None;
    }
    let evidence: Vec<Evidence> = differences.iter().map(|(evidence, _)| *evidence).collect();
    let reading = reading(&evidence, cause.as_ref(), new["verdict"] == "not_converged");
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
    Some(Passage { heading: format!("run `{name}`: {reading}"), lines, reading: Some(reading) })
}

/// What a run's differences amount to. Only a change to its inputs is blamed, and noise only where the seed changed.
fn reading(evidence: &[Evidence], cause: Option<&Cause>, is_unconverged: bool) -> String {
    let farthest = evidence.iter().find_map(|evidence| match evidence {
        Evidence::Estimate(errors) => Some(*errors),
        _ => None,
    });
    let exact_moved = evidence.contains(&Evidence::Exact);
    let (cause, changed) = match cause.map(|cause| (cause, cause.clause())) {
        Some((_, Some(changed))) if evidence.contains(&Evidence::Verdict) => {
            return format!("the verdict changed, since {changed}");
        }
        Some((cause, Some(changed))) => (cause, changed),
        unexplained => {
            let finding = match (evidence.contains(&Evidence::Verdict), exact_moved) {
                (true, _) => "the verdict changed",
                (_, true) => "exact values changed",
                _ => "the results changed",
            };
            return match unexplained {
                Some(_) => format!("{finding}, though no input did: another version wrote them, or they were edited"),
                None => {
                    format!("{finding}, and the stored output does not record its inputs, so the cause is not known")
                }
            };
        }
    };
    let is_seed_alone = cause.differences().next().is_none();
    match farthest {
        _ if exact_moved => format!("a real change, since {changed} and exact values moved"),
        None => format!("{changed}, and no estimate with a standard error moved"),
        _ if !cause.model.is_empty() => format!("a real change, since {changed}"),
        Some(..=MOST_BY_CHANCE) if is_seed_alone => "within Monte Carlo error, as after a new seed".into(),
        Some(..=MOST_BY_CHANCE) => format!("within Monte Carlo error, though {changed}"),
        Some(_) if is_seed_alone && is_unconverged => "far apart, as two seeds can be before a run converges".into(),
        Some(_) if is_seed_alone => "beyond Monte Carlo error, though only the seed changed".into(),
        Some(_) => format!("a real change, beyond Monte Carlo error, since {changed}"),
    }
}

fn differences(old: &Leaves, new: &Leaves) -> Vec<(Evidence, String)> {
    let paths = new.keys().chain(old.keys().filter(|path| !new.contains_key(*path)));
    let describe = |path: &String| {
        let evidence = evidence(path, old, new);
        let remark = match evidence {
            Evidence::Estimate(errors) => format!("  ({errors:.1} standard errors)"),
            _ => String::new(),
        };
        let [from, to] = [old, new].map(|leaves| leaves.get(path).map_or("(absent)".into(), |value| show(value)));
        (evidence, format!("{path}: {from} → {to}{remark}"))
    };
    paths.filter(|path| old.get(*path) != new.get(*path)).map(describe).collect()
}

fn evidence(path: &str, old: &Leaves, new: &Leaves) -> Evidence {
    let both = |path: &str| Some((old.get(path)?.as_f64()?, new.get(path)?.as_f64()?));
    if path == "verdict" {
        return Evidence::Verdict;
    }
    let section = path.split('.').next().unwrap_or(path);
    if SETTINGS.contains(&section) {
        return Evidence::Setting;
    }
    let Some((from, to)) = both(path) else { return Evidence::Other };
    // The expected effective sample size follows the number of draws, with the same sampler.
    if matches!(section, "exact" | "target") && path != "exact.ess_bulk" {
        return Evidence::Exact;
    }
    // The standard error of `variables.x.mean` is `variables.x.mcse_mean`.
    let (parent, name) = path.split_at(path.rfind('.').map_or(0, |dot| dot + 1));
    match both(&format!("{parent}mcse_{name}")).map(|(old, new)| (square(old) + square(new)).sqrt()) {
        Some(error) if error > 0.0 => Evidence::Estimate((to - from).abs() / error),
        _ => Evidence::Other,
    }
}

fn runs(results: &Value) -> IndexMap<String, &Value> {
    results["runs"].as_array().into_iter().flatten().map(|run| (show(&run["name"]), run)).collect()
}

/// The leaves of a run, or those of a case that lie outside its runs.
fn leaves(value: &Value) -> Leaves<'_> {
    fn gather<'a>(path: String, value: &'a Value, leaves: &mut Leaves<'a>) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(key, field)| gather(format!("{path}.{key}"), field, leaves))
            }
            Value::Array(items) => (1..).zip(items).for_each(|(n, item)| gather(format!("{path}[{n}]"), item, leaves)),
            _ => _ = leaves.insert(path, value),
        }
    }
    let mut leaves = Leaves::new();
    for (key, field) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != "runs") {
        gather(key.clone(), field, &mut leaves);
    }
    leaves
}

fn show(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn results(mean: f64, exact: f64, verdict: &str) -> String {
        let variables = json!({ "x": { "mean": mean, "mcse_mean": 0.1 } });
        let run = json!({ "name": "walk", "variables": variables, "exact": { "mean": exact }, "verdict": verdict });
        json!({ "runs": [run] }).to_string()
    }

    fn record(seed: u64) -> Record {
        let run = json!({ "sampler": {}, "sample": {}, "uses": [] });
        serde_json::from_value(json!({ "seed": seed, "target": {}, "names": {}, "runs": { "walk": run } })).unwrap()
    }

    #[test]
    fn a_move_is_read_by_its_size_in_standard_errors() {
        let old = results(1.0, 1.0, "on_target");
        for (new, reading, first_line) in [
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
            (results(1.0, 1.5, "on_target"), "exact values moved", "exact.mean: 1.0 → 1.5"),
            (results(2.0, 1.5, "wrong_law"), "verdict changed", "verdict: on_target → wrong_law"),
        ] {
            let [passage] = &explain(&old, &new, Some((&record(1), &record(2))))[..] else { panic!("one run changed") };
            assert!(passage.heading.contains(reading), "{}", passage.heading);
            assert_eq!(passage.lines[0], first_line);
        }
    }

    #[test]
    fn damaged_results_are_explained_too() {
        let new = results(1.0, 1.0, "on_target");
        assert_eq!(explain("<<<<<<< HEAD", &new, None)[0].heading, "it cannot be read as JSON");
        assert_eq!(explain("[1]", &new, None)[0].heading, "run `walk` is new");
        assert_eq!(explain(&new, r#"{ "runs": 3 }"#, None)[0].heading, "run `walk` is gone");
    }
}
