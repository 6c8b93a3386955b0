//! The results of one run.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::reading::{Footnotes, NamedReadings, Reading, ReadingKind, Visit, name_readings};
use super::variable::{Descriptives, DrawResults, ExactVariable};
use crate::case::Verdict;

/// The path of the note on an automatic burn-in.
const BURN_IN: &str = "burn_in";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunResults {
    pub name: String,
    /// The name of the sweep that it is a part of. The file has this under the sweep.
    #[serde(skip)]
    pub sweep: Option<String>,
    #[serde(flatten)]
    pub settings: RunSettings,
    /// Why an automatic burn-in is not the exact one.
    #[serde(skip)]
    pub burn_in_note: Option<String>,
    pub draws: usize,
    /// `None` in the student edition.
    #[serde(with = "verdict_name")]
    pub verdict: Option<Verdict>,
    pub verdict_reason: String,
    #[serde(with = "verdict_name", skip_serializing_if = "Option::is_none")]
    pub expect: Option<Verdict>,
    pub acceptance_rate: Reading,
    pub mcse_acceptance_rate: Reading,
    /// The variables, then the reported quantities.
    pub variables: IndexMap<String, DrawResults>,
    /// For each quantity, its correlation with each later one.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub correlations: IndexMap<String, IndexMap<String, Reading>>,
    pub target: TargetResults,
    pub exact: ExactResults,
    #[serde(flatten)]
    pub(super) footnotes: Footnotes,
}

name_readings!(RunResults: acceptance_rate, mcse_acceptance_rate);

/// What a run repeats of its case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunSettings {
    /// The swept constant, if there is one, and its value if that is finite.
    pub parameters: IndexMap<String, Option<f64>>,
    pub proposal: Option<ProposalText>,
    pub acceptance: String,
    pub update: String,
    pub steps: usize,
    pub chains: usize,
    pub burn_in: usize,
    pub thin: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ProposalText {
    Whole(String),
    ByVariable(IndexMap<String, String>),
}

/// A run's place in its sweep.
#[derive(Clone, Copy)]
pub struct SweptValue<'a> {
    pub sweep: &'a str,
    pub constant: &'a str,
    pub value: f64,
}

/// The target, by quadrature.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetResults {
    pub variables: IndexMap<String, Descriptives>,
    /// Given only for a target in two variables.
    #[serde(skip_serializing_if = "Reading::is_absent")]
    pub correlation: Reading,
    pub log_normaliser: Reading,
}

name_readings!(TargetResults: correlation, log_normaliser);

/// The chain's long run, from its kernel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExactResults {
    pub acceptance_rate: Reading,
    pub tv_to_target: Reading,
    pub burn_in: Reading,
    pub ess_bulk: Reading,
    pub variables: IndexMap<String, ExactVariable>,
}

name_readings!(ExactResults: acceptance_rate, tv_to_target, burn_in, ess_bulk);

impl RunResults {
    /// Where a run's verdict is in the file.
    pub const VERDICT_PATH: &str = "verdict";

    /// As much of a stored run as can be read. A field that is missing or damaged is left empty.
    pub fn from_json(json: &Value) -> Self {
        let is_readable = |(name, field): &(&String, &Value)| Self::deserialize(json!({ *name: field })).is_ok();
        let readable = json.as_object().into_iter().flatten().filter(is_readable);
        let readable: Value = readable.map(|(name, field)| (name, field.clone())).collect();
        Self::deserialize(readable).unwrap_or_default().with_footnotes_restored()
    }

    pub fn swept_value(&self) -> Option<SweptValue<'_>> {
        let (constant, value) = self.settings.parameters.first()?;
        Some(SweptValue { sweep: self.sweep.as_deref()?, constant, value: (*value)? })
    }

    /// The correlation of a quantity with one that comes after it.
    pub fn correlation(&self, earlier: &str, later: &str) -> Option<&Reading> {
        self.correlations.get(earlier)?.get(later)
    }

    /// The run's lengths, under the names that a template's `simulated(of="…")` has for them.
    pub fn lengths(&self) -> [(&'static str, Reading); 5] {
        let RunSettings { steps, chains, burn_in, thin, .. } = self.settings;
        [
            ("steps", Reading::count(steps)),
            ("chains", Reading::count(chains)),
            (BURN_IN, Reading::count(burn_in)),
            ("thin", Reading::count(thin)),
            ("draws", Reading::count(self.draws)),
        ]
    }

    /// What the draws show, of the whole run and of one quantity.
    pub fn simulated_readings(&self, quantity: &str) -> NamedReadings<'_> {
        let of_quantity = self.variables.get(quantity).map(|one| one.descriptives.readings_with(one.own_readings()));
        [self.own_readings(), of_quantity.unwrap_or_default()].concat()
    }

    /// The same of the chain's long run.
    pub fn exact_readings(&self, quantity: &str) -> NamedReadings<'_> {
        let of_quantity =
            self.exact.variables.get(quantity).map(|one| one.descriptives.readings_with(one.own_readings()));
        [self.exact.own_readings(), of_quantity.unwrap_or_default()].concat()
    }

    /// The same of the target.
    pub fn target_readings(&self, quantity: &str) -> NamedReadings<'_> {
        let of_target = self.target.own_readings().into_iter().filter(|(_, reading)| !reading.is_absent());
        let of_quantity = self.target.variables.get(quantity).map(|one| one.readings_with(Vec::new()));
        of_target.chain(of_quantity.unwrap_or_default()).collect()
    }

    /// Every reading, by its dotted path in the file.
    pub fn into_readings(mut self) -> IndexMap<String, Reading> {
        let mut readings = IndexMap::new();
        self.visit(&mut |path, reading| _ = readings.insert(path, std::mem::take(reading)));
        readings
    }

    /// The run for the student edition: its settings and what its draws alone show. A field that is not named here
    /// counts as an answer.
    pub fn without_answers(&self) -> Self {
        Self {
            name: self.name.clone(),
            sweep: self.sweep.clone(),
            settings: self.settings.clone(),
            draws: self.draws,
            acceptance_rate: self.acceptance_rate.without_error(),
            variables: self.variables.iter().map(|(name, draws)| (name.clone(), draws.without_answers())).collect(),
            correlations: self.correlations.clone(),
            ..Self::default()
        }
    }

    /// Completes a run whose readings have their errors and reasons.
    pub(super) fn with_footnotes_listed(mut self) -> Self {
        let mut footnotes = Footnotes::default();
        footnotes.notes.extend(self.burn_in_note.clone().map(|note| (BURN_IN.into(), note)));
        self.visit(&mut |path, reading| footnotes.add(path, reading));
        Self { footnotes, ..self }.classified()
    }

    /// Completes a run that was read from a file.
    pub(super) fn with_footnotes_restored(mut self) -> Self {
        let footnotes = std::mem::take(&mut self.footnotes);
        self.visit(&mut |path, reading| footnotes.restore(&path, reading));
        Self { burn_in_note: footnotes.notes.get(BURN_IN).cloned(), footnotes, ..self }.classified()
    }

    /// Gives each reading its kind, and each estimate its standard error. The file holds neither beside the value.
    fn classified(mut self) -> Self {
        let is_unconverged = self.verdict == Some(Verdict::NotConverged);
        self.acceptance_rate.kind = ReadingKind::Fraction;
        self.acceptance_rate.set_standard_error(&self.mcse_acceptance_rate, is_unconverged);
        self.variables.values_mut().for_each(|draws| draws.classify(is_unconverged));
        for correlation in self.correlations.values_mut().flat_map(IndexMap::values_mut) {
            correlation.kind = ReadingKind::Fraction;
        }

        let is_integer = |name: &str| self.variables.get(name).is_some_and(|draws| draws.integer);
        self.target.variables.iter_mut().for_each(|(name, law)| law.classify(is_integer(name)));
        self.target.correlation.kind = ReadingKind::Fraction;

        self.exact.acceptance_rate.kind = ReadingKind::Fraction;
        self.exact.tv_to_target.kind = ReadingKind::Fraction;
        self.exact.burn_in.kind = ReadingKind::Count;
        self.exact.ess_bulk.kind = ReadingKind::Count;
        self.exact.variables.iter_mut().for_each(|(name, law)| law.classify(is_integer(name)));
        self
    }

    fn visit(&mut self, visit: Visit) {
        self.visit_own("", visit);
        for (name, draws) in &mut self.variables {
            let prefix = format!("variables.{name}.");
            draws.descriptives.visit(&prefix, visit);
            draws.visit_own(&prefix, visit);
        }
        for (first, row) in &mut self.correlations {
            row.iter_mut().for_each(|(second, reading)| visit(format!("correlations.{first}.{second}"), reading));
        }
        for (name, law) in &mut self.target.variables {
            law.visit(&format!("target.variables.{name}."), visit);
        }
        self.target.visit_own("target.", visit);
        self.exact.visit_own("exact.", visit);
        for (name, law) in &mut self.exact.variables {
            let prefix = format!("exact.variables.{name}.");
            law.descriptives.visit(&prefix, visit);
            law.visit_own(&prefix, visit);
        }
    }
}

/// A verdict by its name. A name that this version does not know is read as none.
mod verdict_name {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::case::Verdict;

    pub fn serialize<S: Serializer>(verdict: &Option<Verdict>, serializer: S) -> Result<S::Ok, S::Error> {
        verdict.map(Verdict::name).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Verdict>, D::Error> {
        let name = Option::<String>::deserialize(deserializer)?;
        Ok(Verdict::ALL.into_iter().find(|verdict| name.as_deref() == Some(verdict.name())))
    }
}
