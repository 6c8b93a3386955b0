//! The runs and quantities that a table or a figure asks for by name.

use indexmap::IndexSet;

use super::case::Analysis;
use super::run::RunAnalysis;
use crate::error::{self, Result};
use crate::formula::ElementName;

/// At least one run, each with at least one quantity, in the order in which they were named.
pub struct Choice<'a> {
    pub runs: Vec<ChosenRun<'a>>,
}

pub struct ChosenRun<'a> {
    pub analysis: &'a RunAnalysis,
    /// Its position among the case's runs, and so among their results.
    pub position: usize,
    /// Positions among its quantities.
    pub quantities: Vec<usize>,
}

impl<'a> Choice<'a> {
    /// A sweep's name stands for its runs, and an array's for its elements. No names means all.
    pub fn new(analysis: &'a Analysis, runs: &[String], variables: &[String]) -> Result<Self> {
        let choose = |position: usize| {
            let run = &analysis.runs[position];
            let quantities = match variables {
                [] => (0..run.quantities.len()).collect(),
                names => error::all(names.iter().map(|name| quantities_named(run, name)))?.concat(),
            };
            Ok(ChosenRun { analysis: run, position, quantities })
        };
        Ok(Self { runs: analysis.run_positions(runs)?.into_iter().map(choose).collect::<Result<_>>()? })
    }

    /// The runs, each once.
    pub fn distinct_runs(&self) -> Vec<&'a RunAnalysis> {
        let mut seen = IndexSet::new();
        self.runs.iter().filter(|run| seen.insert(run.position)).map(|run| run.analysis).collect()
    }

    /// The names of the chosen quantities that all of the runs have, each once.
    pub fn shared_quantities(&self) -> Vec<&'a str> {
        let names = |run: &ChosenRun<'a>| -> IndexSet<&'a str> {
            run.quantities.iter().map(|&position| run.analysis.quantities[position].name.as_str()).collect()
        };
        Vec::from_iter(self.runs.iter().map(names).reduce(|shared, names| &shared & &names).unwrap_or_default())
    }
}

/// The positions of the quantity with this name, or of the array's elements.
fn quantities_named(run: &RunAnalysis, name: &str) -> Result<Vec<usize>> {
    let is_element =
        |&at: &usize| ElementName::parse(&run.quantities[at].name).is_some_and(|element| element.array == name);
    match Vec::from_iter((0..run.quantities.len()).filter(is_element)) {
        elements if elements.is_empty() => Ok(vec![run.quantity_position(name)?]),
        elements => Ok(elements),
    }
}
