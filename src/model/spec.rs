//! A model as its author wrote it: formulas, not yet compiled.

use indexmap::IndexMap;

use crate::error::Place;
use crate::formula::Formula;

#[derive(Clone, Debug)]
pub struct VariableSpec {
    pub name: String,
    pub low: Formula,
    pub high: Formula,
    pub integer: bool,
    pub size: Option<Formula>,
}

#[derive(Clone, Debug)]
pub struct TargetSpec {
    pub formula: Formula,
    /// Whether the formula is the log density.
    pub is_log: bool,
    pub variables: Vec<VariableSpec>,
}

impl TargetSpec {
    /// The density, and each variable's ends and size.
    pub fn formulas(&self) -> Vec<&Formula> {
        let shapes = self
            .variables
            .iter()
            .flat_map(|variable| [&variable.low, &variable.high].into_iter().chain(&variable.size));
        shapes.chain([&self.formula]).collect()
    }
}

/// A proposal or a start.
#[derive(Clone, Debug)]
pub enum PerVariable {
    /// One formula for the whole state.
    Whole(Formula),
    /// Formulas by the names of their variables.
    Each(IndexMap<String, Formula>, Place),
}

impl PerVariable {
    pub fn place(&self) -> &Place {
        match self {
            Self::Whole(formula) => &formula.place,
            Self::Each(_, place) => place,
        }
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Whole(formula) => vec![formula],
            Self::Each(formulas, _) => formulas.values().collect(),
        }
    }
}

/// How a candidate's probability of acceptance is found.
#[derive(Clone, Debug)]
pub enum Rule {
    Hastings,
    Metropolis,
    Formula(Formula),
}

#[derive(Clone, Debug)]
pub struct SamplerSpec {
    pub proposal: PerVariable,
    pub rule: Rule,
    /// Whether a step updates the coordinates one at a time.
    pub one_at_a_time: bool,
    pub starts: Vec<PerVariable>,
    /// Names of quantities to summarise.
    pub report: Vec<Formula>,
}

impl Rule {
    /// The rules that a case can ask for by name.
    pub const NAMED: [Self; 2] = [Self::Hastings, Self::Metropolis];

    /// As a case file has it.
    pub fn text(&self) -> &str {
        match self {
            Self::Hastings => "hastings",
            Self::Metropolis => "metropolis",
            Self::Formula(formula) => &formula.text,
        }
    }
}

impl SamplerSpec {
    /// The proposal, the rule, the starts and the reported quantities.
    pub fn formulas(&self) -> Vec<&Formula> {
        let rule = if let Rule::Formula(formula) = &self.rule { Some(formula) } else { None };
        self.starts
            .iter()
            .chain([&self.proposal])
            .flat_map(PerVariable::formulas)
            .chain(&self.report)
            .chain(rule)
            .collect()
    }

    /// The value of `update` in a case file.
    pub fn update_name(&self) -> &'static str {
        if self.one_at_a_time { "each" } else { "joint" }
    }
}
