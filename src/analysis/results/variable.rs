//! The results of one variable: under its draws, under the target, and under the chain's long-run law.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::reading::{Caveat, NamedReadings, Reading, ReadingKind, Visit, name_readings};

/// In per cent.
pub const QUANTILES: [f64; 6] = [2.5, 5.0, 25.0, 75.0, 95.0, 97.5];
const CENTRAL_HALF: [f64; 2] = [25.0, 75.0];
const CENTRAL_95: [f64; 2] = [2.5, 97.5];

/// The descriptive statistics of a law or of some draws.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Descriptives {
    pub mean: Reading,
    pub sd: Reading,
    pub median: Reading,
    /// By each of [`QUANTILES`] as text. Empty if the law is not known.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub quantiles: IndexMap<String, Reading>,
}

name_readings!(Descriptives: mean, sd, median);

/// What the draws of a variable or a reported quantity show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DrawResults {
    pub integer: bool,
    #[serde(flatten)]
    pub descriptives: Descriptives,
    pub ks: Reading,
    pub rhat: Reading,
    pub ess_bulk: Reading,
    pub ess_tail: Reading,
    pub mcse_mean: Reading,
    pub mcse_sd: Reading,
    pub mcse_median: Reading,
    /// `mcse_mean`, where the exact analysis bears it out.
    pub standard_error: Reading,
}

name_readings!(DrawResults: ks, rhat, ess_bulk, ess_tail, mcse_mean, mcse_sd, mcse_median, standard_error);

/// A variable in the chain's long run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExactVariable {
    #[serde(flatten)]
    pub descriptives: Descriptives,
    pub iat_bulk: Reading,
    pub iat: Reading,
    pub autocorrelation_1: Reading,
}

name_readings!(ExactVariable: iat_bulk, iat, autocorrelation_1);

impl Descriptives {
    /// The ends of the interval that holds the central 95%.
    pub fn central_95(&self) -> [Option<&Reading>; 2] {
        CENTRAL_95.map(|percent| self.quantile(percent))
    }

    fn quantile(&self, percent: f64) -> Option<&Reading> {
        self.quantiles.get(&percent.to_string())
    }

    /// These readings, with `others` of the same variable before the quantiles.
    pub(super) fn readings_with<'a>(&'a self, others: NamedReadings<'a>) -> NamedReadings<'a> {
        let quantiles = self.quantiles.iter().map(|(percent, reading)| (percent.as_str(), reading));
        self.own_readings().into_iter().chain(others).chain(quantiles).collect()
    }

    pub(super) fn visit(&mut self, prefix: &str, visit: Visit) {
        self.visit_own(prefix, visit);
        for (percent, reading) in &mut self.quantiles {
            visit(format!("{prefix}quantiles.{percent}"), reading);
        }
    }

    /// The interquartile range, or a wider one where the central half is a single value.
    fn width(&self) -> Option<f64> {
        let at = |percent: f64| self.quantile(percent)?.number();
        [CENTRAL_HALF, CENTRAL_95]
            .into_iter()
            .find_map(|[low, high]| Some(at(high)? - at(low)?).filter(|&width| width > 0.0))
    }

    pub(super) fn classify(&mut self, integer: bool) {
        let middle = self.width().zip(self.median.number());
        let locate = |reading: &mut Reading, is_whole: bool| {
            // A value far outside a narrow middle has no use for that middle's digits, so its scale is at most one
            // digit finer than its distance from the median.
            let scale = middle.zip(reading.number()).map(|((width, median), x)| width.max((x - median).abs() / 10.0));
            reading.kind = ReadingKind::Location { scale, is_whole };
        };
        locate(&mut self.mean, false);
        locate(&mut self.median, integer);
        self.quantiles.values_mut().for_each(|quantile| locate(quantile, integer));
    }
}

impl DrawResults {
    pub(super) fn classify(&mut self, is_unconverged: bool) {
        self.descriptives.classify(self.integer);
        self.ks.kind = ReadingKind::KsDistance;
        self.rhat.kind = ReadingKind::Rhat;
        self.ess_bulk.kind = ReadingKind::Count;
        self.ess_tail.kind = ReadingKind::Count;

        let Descriptives { mean, sd, median, .. } = &mut self.descriptives;
        mean.set_standard_error(&self.mcse_mean, is_unconverged);
        sd.set_standard_error(&self.mcse_sd, is_unconverged);
        median.set_standard_error(&self.mcse_median, is_unconverged);
        // A median has a standard error even where the tails are too heavy for the moments to have one.
        if let Some(reason) = self.standard_error.reason() {
            mean.caveat = Some(Caveat::NoStandardError(reason.into()));
            sd.caveat = mean.caveat.clone();
        }
    }

    /// Only what the draws alone show. Standard errors go too, since the exact analysis decides which may be given.
    pub(super) fn without_answers(&self) -> Self {
        let Descriptives { mean, sd, median, quantiles } = &self.descriptives;
        let [mean, sd, median] = [mean, sd, median].map(Reading::without_error);
        Self {
            integer: self.integer,
            descriptives: Descriptives { mean, sd, median, quantiles: quantiles.clone() },
            rhat: self.rhat.clone(),
            ess_bulk: self.ess_bulk.clone(),
            ess_tail: self.ess_tail.clone(),
            ..Self::default()
        }
    }
}

impl ExactVariable {
    pub(super) fn classify(&mut self, integer: bool) {
        self.descriptives.classify(integer);
        self.iat_bulk.kind = ReadingKind::AutocorrelationTime;
        self.iat.kind = ReadingKind::AutocorrelationTime;
        self.autocorrelation_1.kind = ReadingKind::Fraction;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_far_from_a_narrow_middle_is_on_a_scale_of_its_own() {
        let quantiles = [("2.5", -40.0), ("25", 1.0), ("75", 1.5), ("97.5", 2.0)];
        let quantiles = quantiles.map(|(percent, value)| (percent.into(), value.into())).into();
        let mut draws = Descriptives { median: 1.25.into(), quantiles, ..Descriptives::default() };
        draws.classify(false);
        let expected = [4.125, 0.5].map(|scale| ReadingKind::Location { scale: Some(scale), is_whole: false });
        assert_eq!(draws.central_95().map(|end| end.unwrap().kind), expected);
    }
}
