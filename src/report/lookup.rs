//! A number in the results, written with the digits that it deserves.

use serde_json::Value;

use crate::numerals::{held, held_count, magnitude, padded, rounded, to_place, with_own_digits};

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
        let finest = match finest_place(key, value, spread) {
            _ if is_quantile_of_integers(record, path) => 0,
            // A small end of a wide law keeps two digits of its own, if they are more than rounding noise.
            place if error < 0.01 * value.abs() => place.min(magnitude(value) - 1),
            place => place,
        };
        return if *key == "burn_in" { held_count(value, error) } else { held(value, error, finest) }.into();
    }
    let plain = match *key {
        "rhat" => to_place(value, -3),
        "ess_bulk" | "ess_tail" | "burn_in" | "draws" | "steps" => to_place(value, 0),
        _ if value.fract() == 0.0 && is_quantile_of_integers(record, path) => to_place(value, 0),
        "ks" => padded(value, 2),
        _ => spread.map_or_else(|| padded(value, 3), |spread| with_own_digits(value, magnitude(spread) - 2)),
    };
    let missing_error = note(&[parent, &["standard_error"]].concat()).filter(|_| matches!(*key, "mean" | "sd"));
    match (missing_error, at(record, parent)[format!("mcse_{key}")].as_f64()) {
        (Some(reason), _) => {
            Cell { text: Some(plain), note: Some(format!("no standard error can be given: {reason}")) }
        }
        (None, Some(error)) if error > 0.0 => {
            let place = magnitude(rounded(error, 2)) - 1;
            let doubt = "the run has not converged, so the true error may be much larger";
            let note = (record["verdict"] == "not_converged").then(|| doubt.into());
            Cell { text: Some(format!("{}\u{a0}±\u{a0}{}", to_place(value, place), to_place(error, place))), note }
        }
        _ => Cell { text: Some(plain), note: note(path) },
    }
}

fn is_quantile_of_integers(record: &Value, path: &[&str]) -> bool {
    matches!(path, [.., name, "median"] | [.., name, "quantiles", _] if record["variables"][*name]["integer"] == true)
}

/// For a location, the width of the law or the draws that it describes.
fn spread(record: &Value, path: &[&str]) -> Option<f64> {
    let ([variable @ .., "mean" | "median"] | [variable @ .., "quantiles", _]) = path else { return None };
    let quantile = |percent: &str| at(record, variable)["quantiles"][percent].as_f64();
    let width = [["25", "75"], ["2.5", "97.5"]]
        .into_iter()
        .find_map(|[low, high]| Some(quantile(high)? - quantile(low)?).filter(|width| *width > 0.0))?;
    // A value far outside a narrow middle has no use for that middle's digits.
    let distance = (at(record, path).as_f64()? - at(record, variable)["median"].as_f64()?).abs();
    Some(width.max(distance / 10.0))
}

/// The power of ten of the last digit that is worth a reader's time.
fn finest_place(key: &str, value: f64, spread: Option<f64>) -> i32 {
    match (key, spread) {
        (_, Some(spread)) => magnitude(spread) - 3,

        ("iat" | "iat_bulk" | "value", _) => magnitude(value) - 2,
        ("acceptance_rate" | "tv_to_target" | "autocorrelation_1" | "correlation", _) => (magnitude(value) - 1).min(-4),
        _ => magnitude(value) - 3,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_far_from_a_narrow_middle_has_few_digits() {
        let quantiles = json!({ "2.5": 3.3e-52, "25": 1e-20, "75": 1e-16, "97.5": 0.773_959_6 });
        let run = json!({ "variables": { "x": { "median": 1e-18, "quantiles": quantiles } } });
        let ends = ["2.5", "97.5"].map(|end| cell(&run, &["variables", "x", "quantiles", end]).in_prose());
        assert_eq!(ends, ["3.3×10⁻⁵²", "0.7740"]);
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
