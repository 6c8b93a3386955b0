//! A case file's text → a validated case, with a compiled model for each run.

pub mod data;
mod discovery;
pub mod keys;
mod names;
mod read;
pub mod record;
mod run;
mod student_text;
mod toml_value;

use std::sync::Arc;

use indexmap::IndexMap;

pub use discovery::{case_names, check_case_name};

use crate::error::{Error, Place, Result, Source};
use crate::formula::{Definition, Definitions, ElementName, Formula, Symbols};
use crate::math::Stream;
use crate::model::{Model, SamplerSpec, TargetSpec};

/// The most bars in a histogram.
pub const MOST_BINS: usize = 1_000;

/// The judgement on one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No run length would help.
    WrongLaw,
    /// These draws are too few, too sticky or miss part of the target.
    NotConverged,
    /// Nothing is visibly wrong, but there is no exact reference.
    Unchecked,
    OnTarget,
}

impl Verdict {
    pub const ALL: [Self; 4] = [Self::WrongLaw, Self::NotConverged, Self::Unchecked, Self::OnTarget];

    /// Its name in case files and results.
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongLaw => "wrong_law",
            Self::NotConverged => "not_converged",
            Self::Unchecked => "unchecked",
            Self::OnTarget => "on_target",
        }
    }
}

/// How figures show one variable, where the author chose.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub range: Option<[f64; 2]>,
    pub bins: Option<usize>,
    pub label: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BurnIn {
    States(usize),
    Auto,
}

/// One sampler, or one value of a sweep.
#[derive(Clone, Debug)]
pub struct Run {
    pub name: String,
    pub sampler: Arc<SamplerSpec>,
    pub model: Arc<Model>,
    /// States in each chain, the start included.
    pub steps: usize,
    pub burn_in: BurnIn,
    pub thin: usize,
    pub chains: usize,
    pub stream: String,
    /// The swept constant and its value.
    pub parameter: Option<(String, f64)>,
    pub expect: Option<Verdict>,
    pub place: Place,
}

impl Run {
    /// How many steps take a few milliseconds, after which progress is worth reporting.
    pub fn steps_between_reports(&self) -> usize {
        (2_000_000 / (self.model.target.cost() * self.model.moves.len()).max(1)).max(1)
    }
}

/// Runs that differ in one constant.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub name: String,
    pub constant: String,
    pub values: Vec<f64>,
    /// Its runs' positions in [`Case::runs`].
    pub runs: std::ops::Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub title: String,
    pub order: Option<f64>,
    pub seed: u64,
    pub source: Arc<Source>,
    /// The data file's path in the project.
    pub data: Option<String>,
    pub definitions: Definitions,
    pub target: TargetSpec,
    /// By the name of a variable, an element or a reported quantity.
    pub axes: IndexMap<String, Axis>,
    pub symbols: Symbols,
    /// Never empty.
    pub runs: Vec<Run>,
    pub sweeps: Vec<Sweep>,
}

impl Case {
    /// The random numbers of one chain, counted from 0.
    pub fn stream(&self, run: &Run, chain: usize) -> Stream {
        Stream::new(self.seed, &self.name, &run.stream, chain)
    }

    /// Where the run with this name is in [`Self::runs`].
    pub fn run_position(&self, name: &str) -> Result<usize> {
        self.runs.iter().position(|run| run.name == name).ok_or_else(|| {
            let error = Error::new(format!("the case `{}` has no run `{name}`", self.name));
            match self.sweeps.iter().find(|sweep| sweep.name == name) {
                Some(sweep) => {
                    error.hint(format!("it is a sweep, whose runs are `{name}_1` to `{name}_{}`", sweep.values.len()))
                }
                None => error.suggest(name, self.runs.iter().map(|run| &run.name)),
            }
        })
    }

    /// The settings for a variable; an element such as `x[2]` falls back on its array's.
    pub fn axis(&self, name: &str) -> Axis {
        let of_array = || {
            let ElementName { array, index } = ElementName::parse(name)?;
            let axis = self.axes.get(array)?;
            Some(Axis { label: axis.label.as_ref().map(|label| format!("{label} [{index}]")), ..axis.clone() })
        };
        self.axes.get(name).cloned().or_else(of_array).unwrap_or_default()
    }

    /// The names as `run` sees them, its swept constant included.
    pub fn definitions_of(&self, run: &Run) -> Definitions {
        match &run.parameter {
            Some((constant, value)) => with_constant(&self.definitions, constant, *value, &run.place),
            None => self.definitions.clone(),
        }
    }

    /// The model of `sweep` at any value of its constant.
    pub fn model_at(&self, sweep: &Sweep, value: f64) -> Result<Model> {
        let run = &self.runs[sweep.runs.start];
        Model::compile(
            &with_constant(&self.definitions, &sweep.constant, value, &run.place),
            &self.target,
            &run.sampler,
        )
    }
}

fn with_constant(definitions: &Definitions, name: &str, value: f64, place: &Place) -> Definitions {
    let mut definitions = definitions.clone();
    definitions.insert(name.into(), Definition::Constant(Formula::number(value, place)));
    definitions
}
