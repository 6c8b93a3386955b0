//! What a template asks for, and the checks that need no results.

use serde::Deserialize;

use crate::case::MOST_BINS;
use crate::error::{Error, Result};
use crate::numerals::count;

const MOST_LAGS: usize = 100_000;

/// The arguments of a template's `figure(...)`; `docs/figures.md` describes each.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub kind: String,
    /// One run, or a whole sweep.
    pub run: Option<String>,
    pub runs: Option<Vec<String>>,
    pub variable: Option<String>,
    pub variables: Option<Vec<String>>,
    /// The stretch of the variable's axis.
    pub range: Option<[f64; 2]>,
    pub bins: Option<usize>,
    /// The variable's name on its axis.
    pub label: Option<String>,
    /// Only the first so many steps.
    pub first: Option<usize>,
    /// Only the draws that the run's `thin` keeps.
    pub thinned: Option<bool>,
    pub lags: Option<usize>,
    /// Whether to leave out all that is worked out exactly, but for the target's own curve.
    #[serde(skip)]
    pub hides_answers: bool,
}

impl Request {
    /// Refuses impossible values, and arguments that this kind would ignore: it reads only those in `takes`.
    pub(super) fn check(&self, takes: &[&str]) -> Result<()> {
        let given = [
            ("variable", self.variable.is_some() || self.variables.is_some()),
            ("range", self.range.is_some()),
            ("bins", self.bins.is_some()),
            ("label", self.label.is_some()),
            ("first", self.first.is_some()),
            ("thinned", self.thinned.is_some()),
            ("lags", self.lags.is_some()),
        ];
        if let Some((name, _)) = given.iter().find(|(name, given)| *given && !takes.contains(name)) {
            let taken: Vec<String> = ["run"].iter().chain(takes).map(|name| format!("`{name}`")).collect();
            let error = Error::new(format!("a figure of kind `{}` has no use for `{name}`", self.kind));
            return Err(error.hint(format!("it takes {}", taken.join(", "))));
        }
        if let Some([low, high]) = self.range.filter(|[low, high]| !(low < high && (high - low).is_finite())) {
            let error = Error::new(format!("the range from {low} to {high} cannot be drawn"));
            return Err(error.hint("give two finite numbers, the lower first"));
        }
        for (name, value, most) in [("bins", self.bins, MOST_BINS), ("lags", self.lags, MOST_LAGS)] {
            if let Some(value) = value.filter(|value| !(1..=most).contains(value)) {
                return Err(Error::new(format!("`{name}` is {value}, but must be from 1 to {}", count(most))));
            }
        }
        match self.first {
            Some(first @ ..2) => Err(Error::new(format!("`first` is {first}, but must be at least 2"))),
            _ => Ok(()),
        }
    }

    /// The runs and sweeps named; none means all.
    pub(super) fn run_names(&self) -> Result<&[String]> {
        names("run", &self.run, &self.runs)
    }

    /// The variables named; none means all.
    pub(super) fn variable_names(&self) -> Result<&[String]> {
        names("variable", &self.variable, &self.variables)
    }
}

fn names<'a>(noun: &str, one: &'a Option<String>, several: &'a Option<Vec<String>>) -> Result<&'a [String]> {
    match (one, several) {
        (Some(_), Some(_)) => Err(Error::new(format!("a figure takes `{noun}` or `{noun}s`, not both"))),
        (_, Some(names)) if names.is_empty() => Err(Error::new(format!("`{noun}s` is empty"))),
        (_, Some(names)) => Ok(names),
        (one, None) => Ok(one.as_slice()),
    }
}
