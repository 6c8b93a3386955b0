//! One number of the results: a value with its error and kind, or the reason why it is not known.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::OrReason;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// A finite number or a reason. It is `None` where neither is given, as for an answer in the student edition.
    pub value: Option<OrReason<f64>>,
    pub error: Option<Uncertainty>,
    pub kind: ReadingKind,
    pub caveat: Option<Caveat>,
}

/// How far off a value may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Uncertainty {
    /// The error of the numerical method behind an exact value. No seed moves such a value.
    Numerical(f64),
    /// The standard error of an estimate from the draws.
    MonteCarlo(f64),
}

/// What a number measures, which decides the digits that a reader is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ReadingKind {
    #[default]
    General,
    /// A mean or a quantile.
    Location {
        /// The distance on which it matters, if the law or the draws that it describes have a width.
        scale: Option<f64>,
        /// Whether it is a quantile of a variable that takes whole numbers.
        is_whole: bool,
    },
    /// A number of steps or draws, effective ones included.
    Count,
    /// A probability or a correlation, which is at most 1 in size.
    Fraction,
    AutocorrelationTime,
    /// A value of a swept constant.
    SweptConstant,
    Rhat,
    KsDistance,
}

/// Why an estimate's standard error is not to be taken as it stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// It has none, for this reason.
    NoStandardError(String),
    NotConverged,
}

/// Readings with the names that they have in `results.json`, and in a template's `of="…"`.
pub type NamedReadings<'a> = Vec<(&'a str, &'a Reading)>;

/// Is shown each reading in the order of the file, with its dotted path from the top of its run or sweep.
pub(super) type Visit<'a> = &'a mut dyn FnMut(String, &mut Reading);

/// Lists a struct's own readings under the names of their fields, so that a name and its field cannot part.
macro_rules! name_readings {
    ($type:ty: $($field:ident),*) => {
        impl $type {
            pub(super) fn own_readings(&self) -> $crate::analysis::results::reading::NamedReadings<'_> {
                vec![$((stringify!($field), &self.$field)),*]
            }

            /// `prefix` is the struct's own path and a dot.
            pub(super) fn visit_own(&mut self, prefix: &str, visit: $crate::analysis::results::reading::Visit) {
                $(visit(format!("{prefix}{}", stringify!($field)), &mut self.$field);)*
            }
        }
    };
}
pub(super) use name_readings;

impl Reading {
    pub fn count(count: usize) -> Self {
        Self { kind: ReadingKind::Count, ..Self::from(count as f64) }
    }

    pub fn number(&self) -> Option<f64> {
        self.value.as_ref()?.as_ref().ok().copied()
    }

    /// Whether it has neither a value nor a reason.
    pub fn is_absent(&self) -> bool {
        self.value.is_none()
    }

    /// Why it is not known.
    pub fn reason(&self) -> Option<&str> {
        self.value.as_ref()?.as_ref().err().map(String::as_str)
    }

    /// The same value, with nothing said of how far off it may be.
    pub fn without_error(&self) -> Self {
        Self { error: None, caveat: None, ..self.clone() }
    }

    /// Makes this an estimate with that standard error, if one is known.
    pub(super) fn set_standard_error(&mut self, standard_error: &Self, is_unconverged: bool) {
        self.error = standard_error.number().map(Uncertainty::MonteCarlo);
        self.caveat = is_unconverged.then_some(Caveat::NotConverged);
    }
}

impl From<f64> for Reading {
    fn from(value: f64) -> Self {
        Self { value: Some(Ok(value)), ..Self::default() }
    }
}

impl Serialize for Reading {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number().serialize(serializer)
    }
}

/// The value alone. Its run or sweep gives it back its error or its reason.
impl<'de> Deserialize<'de> for Reading {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<f64>::deserialize(deserializer)?.map(Self::from).unwrap_or_default())
    }
}

/// The errors and reasons of a run's or a sweep's readings, by path, as the file lists them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Footnotes {
    /// An error that is not finite is `None`.
    errors: IndexMap<String, Option<f64>>,
    pub notes: IndexMap<String, String>,
}

impl Footnotes {
    pub fn add(&mut self, path: String, reading: &Reading) {
        if let Some(Uncertainty::Numerical(error)) = reading.error {
            self.errors.insert(path.clone(), Some(error).filter(|error| error.is_finite()));
        }
        self.notes.extend(reading.reason().map(|reason| (path, reason.into())));
    }

    pub fn restore(&self, path: &str, reading: &mut Reading) {
        reading.error = self.errors.get(path).map(|error| Uncertainty::Numerical(error.unwrap_or(f64::INFINITY)));
        if reading.is_absent() {
            reading.value = self.notes.get(path).cloned().map(Err);
        }
    }
}
