//! A reading as a reader sees it: with the digits that its kind and its error deserve.

use crate::analysis::results::{Caveat, Reading, ReadingKind, Uncertainty};
use crate::document::escape;
use crate::numerals::{count_within_error, magnitude, padded, rounded, to_place, with_own_digits, within_error};

pub const UNAVAILABLE: &str = "not available";

/// Markdown for a value, and what a reader must be told about it or its absence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Printed {
    pub text: Option<String>,
    pub note: Option<String>,
}

impl From<String> for Printed {
    fn from(text: String) -> Self {
        Self { text: Some(text), note: None }
    }
}

impl Printed {
    /// As words in a sentence.
    pub fn in_prose(&self) -> String {
        match (&self.text, &self.note) {
            (Some(text), _) => text.clone(),
            (None, Some(note)) => format!("{UNAVAILABLE} ({})", escape(note)),
            (None, None) => UNAVAILABLE.into(),
        }
    }
}

/// An exact value to the digits that hold, an estimate with its standard error, or the reason for having neither.
pub fn printed(reading: &Reading) -> Printed {
    let Some(value) = reading.number() else {
        return Printed { text: None, note: reading.reason().map(String::from) };
    };
    match (reading.error, &reading.caveat) {
        (Some(Uncertainty::Numerical(error)), _) if error.is_finite() => exact(value, error, reading.kind).into(),
        (_, Some(Caveat::NoStandardError(reason))) => Printed {
            text: Some(without_error(value, reading.kind)),
            note: Some(format!("no standard error can be given: {reason}")),
        },
        (Some(Uncertainty::MonteCarlo(error)), caveat) if error > 0.0 => {
            let doubt = "the run has not converged, so the true error may be much larger";
            let note = (*caveat == Some(Caveat::NotConverged)).then(|| doubt.into());
            Printed { text: Some(with_standard_error(value, error)), note }
        }
        _ => without_error(value, reading.kind).into(),
    }
}

/// The power of ten of the last of so many significant digits.
fn place_of(value: f64, digits: i32) -> i32 {
    magnitude(value) + 1 - digits
}

fn exact(value: f64, error: f64, kind: ReadingKind) -> String {
    /// A value has two digits that are more than rounding noise if its error is under this share of it.
    const TWO_DIGITS: f64 = 0.01;
    // The power of ten of the last digit that is worth a reader's time.
    let finest = match kind {
        ReadingKind::Count => return count_within_error(value, error),
        ReadingKind::Location { is_whole: true, .. } => return within_error(value, error, 0),
        ReadingKind::Location { scale: Some(scale), .. } => place_of(scale, 4),
        ReadingKind::AutocorrelationTime | ReadingKind::SweptConstant => place_of(value, 3),
        ReadingKind::Fraction => place_of(value, 2).min(-4),
        _ => place_of(value, 4),
    };
    // A small end of a wide law keeps two digits of its own.
    within_error(value, error, if error < TWO_DIGITS * value.abs() { finest.min(place_of(value, 2)) } else { finest })
}

/// Both are written down to the error's second digit.
fn with_standard_error(value: f64, error: f64) -> String {
    let place = place_of(rounded(error, 2), 2);
    format!("{}\u{a0}±\u{a0}{}", to_place(value, place), to_place(error, place))
}

fn without_error(value: f64, kind: ReadingKind) -> String {
    match kind {
        ReadingKind::Rhat => to_place(value, -3),
        ReadingKind::Count => to_place(value, 0),
        ReadingKind::KsDistance => padded(value, 2),
        ReadingKind::Location { is_whole: true, .. } if value.fract() == 0.0 => to_place(value, 0),
        ReadingKind::Location { scale: Some(scale), .. } => with_own_digits(value, place_of(scale, 3)),
        _ => padded(value, 3),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_follow_the_kind() {
        let location = |scale| ReadingKind::Location { scale: Some(scale), is_whole: false };
        for (value, kind, text) in [
            (1.004_041, ReadingKind::Rhat, "1.004"),
            (1_405.338, ReadingKind::Count, "1,405"),
            (0.033_963, ReadingKind::KsDistance, "0.034"),
            (0.773_959_6, location(0.077), "0.7740"),
            (3.3e-52, location(1e-16), "3.3×10⁻⁵²"),
        ] {
            assert_eq!(printed(&Reading { kind, ..value.into() }).in_prose(), text);
        }
    }

    #[test]
    fn an_estimate_has_its_error_or_the_reason_for_having_none() {
        let mut mean = Reading { error: Some(Uncertainty::MonteCarlo(0.00543)), ..1.59312.into() };
        assert_eq!(printed(&mean).in_prose(), "1.5931\u{a0}±\u{a0}0.0054");
        mean.caveat = Some(Caveat::NoStandardError("heavy tails".into()));
        let note = Some("no standard error can be given: heavy tails".into());
        assert_eq!(printed(&mean), Printed { text: Some("1.59".into()), note });
    }
}
