//! A number in the results, written with the digits that it deserves.

use serde_json::Value;

use crate::numerals::{magnitude, number_within, significant, to_place};

pub const UNAVAILABLE: &str = "not available";

/// Markdown for a value, and what a reader must be told about it or its absence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub text: Option<String>,
    pub note: Option<String>,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text: Some(text), note: None }
    }
}

impl Cell {
    /// As words in a sentence.
    pub fn in_prose(&self) -> String {
        match (&self.text, &self.note) {
            (Some(text), _) => text.clone(),
            (None, Some(note)) => format!("{UNAVAILABLE} ({})", crate::document::escape(note)),
            (None, None) => UNAVAILABLE.into(),
        }
    }
}

pub fn at<'a>(record: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(record, |value, key| &value[*key])
}

/// The number at `path` in a run or a sweep: an exact one to the digits that hold, an estimate with its standard error.
pub fn cell(record: &Value, path: &[&str]) -> Cell {
    let note = |path: &[&str]| record["notes"][path.join(".")].as_str().map(String::from);
    let (Some(value), Some((key, parent))) = (at(record, path).as_f64(), path.split_last()) else {
        return Cell { text: None, note: note(path) };
    };
    let spread = spread(record, path);
    if let Some(error) = record["errors"][path.join(".")].as_f64() {
        return held(value, error, finest_place(key, value, spread)).into();
    }
    let plain = match *key {
        "rhat" => to_place(value, -3),
        "ess_bulk" | "ess_tail" | "burn_in" | "draws" | "steps" => to_place(value, 0),
        "ks" => to_place(value, magnitude(value) - 1),
        _ => spread.map_or_else(|| significant(value, 3), |spread| number_within(value, spread)),
    };
    let missing_error = note(&[parent, &["standard_error"]].concat()).filter(|_| matches!(*key, "mean" | "sd"));
    match (missing_error, at(record, parent)[format!("mcse_{key}")].as_f64()) {
        (Some(reason), _) => {
            Cell { text: Some(plain), note: Some(format!("no standard error can be given: {reason}")) }
        }
        (None, Some(error)) if error > 0.0 => {
            let place = magnitude(error) - 1;
            let doubt = "the run has not converged, so the true error may be much larger";
            let note = (record["verdict"] == "not_converged").then(|| doubt.into());
            Cell { text: Some(format!("{}\u{a0}±\u{a0}{}", to_place(value, place), to_place(error, place))), note }
        }
        _ => Cell { text: Some(plain), note: note(path) },
    }
}

/// For a location, the width of the law or the draws that it describes.
fn spread(record: &Value, path: &[&str]) -> Option<f64> {
    let ([variable @ .., "mean" | "median"] | [variable @ .., "quantiles", _]) = path else { return None };
    let quantile = |percent: &str| at(record, variable)["quantiles"][percent].as_f64();
    [["25", "75"], ["2.5", "97.5"]]
        .into_iter()
        .find_map(|[low, high]| Some(quantile(high)? - quantile(low)?).filter(|width| *width > 0.0))
}

/// The power of ten of the last digit that is worth a reader's time.
fn finest_place(key: &str, value: f64, spread: Option<f64>) -> i32 {
    match (key, spread) {
        (_, Some(spread)) => magnitude(spread) - 3,
        ("burn_in", _) => (magnitude(value) - 2).max(0),
        ("iat" | "iat_bulk" | "value", _) => magnitude(value) - 2,
        ("acceptance_rate" | "tv_to_target" | "autocorrelation_1" | "correlation", _) => (magnitude(value) - 1).min(-4),
        _ => magnitude(value) - 3,
    }
}

/// Rounds so that the error is at most half of the last digit.
fn held(value: f64, error: f64, finest: i32) -> String {
    let sure = if error > 0.0 { magnitude(2.0 * error) + 1 } else { finest };
    match value {
        0.0 if sure <= finest => "0".into(),
        _ if sure > magnitude(value) && sure > finest && value != 0.0 => format!("about {}", significant(value, 1)),
        _ => to_place(value, sure.max(finest)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_digits_that_hold_are_written() {
        assert_eq!(held(0.496_855, 1e-6, -4), "0.4969");
        assert_eq!(held(0.496_855, 3e-4, -4), "0.497");
        assert_eq!(held(0.496_855, 6e-4, -4), "0.50");
        assert_eq!(held(12_240.0, 30.0, 2), "12,200");
        assert_eq!(held(27.0, 9.0, 0), "about 30");
        assert_eq!(held(1_000_000.000_123, 1e-9, -6), "1,000,000.000123");
    }

    #[test]
    fn an_estimate_has_its_error_or_the_reason_for_having_none() {
        let mut run = json!({ "variables": { "x": { "mean": 1.59312, "mcse_mean": 0.00543 } }, "notes": {} });
        assert_eq!(cell(&run, &["variables", "x", "mean"]).in_prose(), "1.5931\u{a0}±\u{a0}0.0054");
        run["notes"]["variables.x.standard_error"] = "heavy tails".into();
        let note = Some("no standard error can be given: heavy tails".into());
        assert_eq!(cell(&run, &["variables", "x", "mean"]), Cell { text: Some("1.59".into()), note });
    }
}
