//! The runs and quantities of one table, with their results, and the columns that several kinds of table start with.

use super::labels::RunColumn;
use super::layout::MarkdownTable;
use crate::analysis::results::{Descriptives, DrawResults, ExactVariable, RunResults};
use crate::analysis::{Analysis, Choice, RunAnalysis};
use crate::error::{Error, Result};
use crate::report::lookup::printed;

/// A run, and one of its quantities.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub analysis: &'a RunAnalysis,
    /// Without the answers, in the student edition.
    pub results: &'a RunResults,
    /// The quantity's position among the run's.
    pub position: usize,
}

pub struct Chosen<'a> {
    pub analysis: &'a Analysis,
    /// One for each run, with the first of its chosen quantities.
    pub runs: Vec<Row<'a>>,
    /// One for each chosen quantity of each run.
    pub quantities: Vec<Row<'a>>,
    pub run_column: RunColumn<'a>,
    /// The argument `first`.
    pub first_steps: Option<usize>,
    /// Whether the template names the variables, and does not leave them to the kind of table.
    names_variables: bool,
}

impl<'a> Row<'a> {
    pub fn variable(&self) -> &'a str {
        &self.analysis.quantities[self.position].name
    }

    pub fn draws(&self) -> &'a DrawResults {
        &self.results.variables[self.position]
    }

    /// `None` for a reported quantity, and in the student edition.
    pub fn exact(&self) -> Option<&'a ExactVariable> {
        self.results.exact.variables.get(self.variable())
    }

    /// `None` for a reported quantity, and in the student edition.
    pub fn target(&self) -> Option<&'a Descriptives> {
        self.results.target.variables.get(self.variable())
    }
}

impl<'a> Chosen<'a> {
    /// `results` has an entry for each run of the choice.
    pub fn new(
        analysis: &'a Analysis,
        choice: &Choice<'a>,
        results: &[&'a RunResults],
        names_variables: bool,
        first_steps: Option<usize>,
    ) -> Self {
        let (mut runs, mut quantities) = (Vec::new(), Vec::new());
        for (run, &results) in choice.runs.iter().zip(results) {
            let row = |&position: &usize| Row { analysis: run.analysis, results, position };
            runs.push(row(&run.quantities[0]));
            quantities.extend(run.quantities.iter().map(row));
        }
        let run_column = RunColumn::new(results, &analysis.case.symbols);
        Self { analysis, runs, quantities, run_column, first_steps, names_variables }
    }

    pub fn symbol(&self, variable: &str) -> String {
        format!("${}$", self.analysis.case.symbols.tex(variable))
    }

    /// The lines of a table that shows each run's first variable, unless others are named.
    pub fn leading(&self) -> &[Row<'a>] {
        if self.names_variables { &self.quantities } else { &self.runs }
    }

    /// A column's heading, with the variable that it is about if the lines do not say and there are others.
    pub fn about_variable(&self, heading: &str) -> String {
        let has_others = self.runs.iter().any(|row| row.analysis.quantities.len() > 1);
        match self.leading().len() == self.runs.len() && has_others {
            true => format!("{heading} of {}", self.symbol(self.runs[0].variable())),
            false => heading.into(),
        }
    }

    /// The first columns of a table with a line for each quantity: those that tell its lines apart.
    pub fn by_quantity(&self) -> MarkdownTable<'_, Row<'a>> {
        let mut table = MarkdownTable::new(&self.quantities);
        if self.runs.len() > 1 {
            table = table.groups(&self.run_column.heading, |row| self.run_column.cell(row.results));
        }
        let has_one_quantity = self.runs.iter().all(|row| row.analysis.quantities.len() == 1);
        if self.runs.len() > 1 && has_one_quantity {
            table
        } else {
            table.words("variable", |row| self.symbol(row.variable()))
        }
    }

    /// The first columns of a table of the leading lines: the run and its acceptance rate.
    pub fn with_acceptance(&self) -> MarkdownTable<'_, Row<'a>> {
        let rows = self.leading();
        let table = MarkdownTable::new(rows)
            .groups(&self.run_column.heading, |row| self.run_column.cell(row.results))
            .numbers("acceptance rate", |row| self.once_a_run(row, printed(&row.results.acceptance_rate)))
            .beside("exact", |row| self.once_a_run(row, printed(&row.results.exact.acceptance_rate)));
        if rows.len() > self.runs.len() { table.words("variable", |row| self.symbol(row.variable())) } else { table }
    }

    /// What holds for a whole run stands on its first line only.
    pub fn once_a_run<T: Default>(&self, row: &Row, value: T) -> T {
        if row.variable() == self.runs[0].variable() || !self.names_variables { value } else { T::default() }
    }

    pub fn only_run(&self) -> Result<Row<'a>> {
        match self.runs[..] {
            [row] => Ok(row),
            _ => Err(Error::new("this kind of table shows one run").hint("name it with `run=\"…\"`")),
        }
    }
}
