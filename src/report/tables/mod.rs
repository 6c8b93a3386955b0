//! The kinds of table that templates can ask for.

mod labels;
mod layout;
mod settings;
mod steps;
mod summary;

use serde::Deserialize;
use serde_json::Value;

pub use labels::{code, verdicts};
pub use summary::summary;

use super::for_students::{Answers, by_edition, without_answers};
use super::functions::Scope;
use super::lookup::{Cell, at, cell};
use crate::analysis::RunAnalysis;
use crate::error::{self, Error, Result};
use crate::formula::Definition;
use crate::math::square;
use crate::numerals::{count, padded, significant, to_place};
use labels::{RunColumn, verdict};
use layout::Table;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    kind: String,
    run: Option<String>,
    runs: Option<Vec<String>>,
    variable: Option<String>,
    variables: Option<Vec<String>>,
    first: Option<usize>,
    #[serde(default)]
    answers: Answers,
}

/// A run, and one of its quantities.
#[derive(Clone, Copy)]
struct Row<'a> {
    analysis: &'a RunAnalysis,
    record: &'a Value,
    variable: &'a str,
}

struct Chosen<'a> {
    scope: &'a Scope,
    /// One for each run, with the first of its chosen quantities.
    runs: Vec<Row<'a>>,
    /// One for each chosen quantity of each run.
    quantities: Vec<Row<'a>>,
    names_variables: bool,
    names: RunColumn<'a>,
    first: Option<usize>,
}

struct Kind {
    name: &'static str,
    write: fn(&Chosen) -> Result<String>,
    /// Its arguments besides `answers`.
    takes: &'static [&'static str],
}

const OF_VARIABLES: &[&str] = &["run", "variable"];

const KINDS: [Kind; 9] = [
    Kind { name: "data", write: data, takes: &[] },
    Kind { name: "settings", write: settings::settings, takes: &["run"] },
    Kind { name: "results", write: results, takes: OF_VARIABLES },
    Kind { name: "comparison", write: comparison, takes: OF_VARIABLES },
    Kind { name: "variables", write: variables, takes: OF_VARIABLES },
    Kind { name: "diagnostics", write: diagnostics, takes: OF_VARIABLES },
    Kind { name: "efficiency", write: efficiency, takes: OF_VARIABLES },
    Kind { name: "correlations", write: correlations, takes: OF_VARIABLES },
    Kind { name: "steps", write: steps::steps, takes: &["run", "first"] },
];

pub fn table(scope: &Scope, request: Request) -> Result<String> {
    let unknown = || {
        Error::new(format!("there is no kind of table called `{}`", request.kind))
            .suggest(&request.kind, KINDS.map(|kind| kind.name))
    };
    let kind = KINDS.iter().find(|kind| kind.name == request.kind).ok_or_else(unknown)?;
    let both = |one: Option<String>, more: Option<Vec<String>>| -> Vec<String> {
        one.into_iter().chain(more.into_iter().flatten()).collect()
    };
    let (runs, variables) = (both(request.run, request.runs), both(request.variable, request.variables));
    let given = [("run", !runs.is_empty()), ("variable", !variables.is_empty()), ("first", request.first.is_some())];
    if let Some((name, _)) = given.iter().find(|(name, is_given)| *is_given && !kind.takes.contains(name)) {
        return Err(Error::new(format!("a table of kind `{}` has no use for `{name}`", kind.name)).hint("leave it out"));
    }
    let runs = scope.analysis.select(&runs)?;
    let write = |records: Vec<&Value>| (kind.write)(&Chosen::new(scope, &runs, records, &variables, request.first)?);
    let whole = write(runs.iter().map(|run| scope.record(run)).collect())?;
    if request.answers == Answers::Both {
        return Ok(whole);
    }
    let records: Vec<Value> = runs.iter().map(|run| without_answers(scope.record(run))).collect();
    Ok(by_edition(&write(records.iter().collect())?, &whole))
}

impl Row<'_> {
    fn simulated(&self, key: &str) -> Cell {
        cell(self.record, &["variables", self.variable, key])
    }

    /// `section` is `exact` or `target`.
    fn computed(&self, section: &str, key: &str) -> Cell {
        cell(self.record, &[section, "variables", self.variable, key])
    }

    /// The estimate of `iat`, from the standard error that rests on it.
    fn autocorrelation_time(&self) -> Cell {
        let draws = &self.record["variables"][self.variable];
        match draws["standard_error"].as_f64().zip(draws["sd"].as_f64()) {
            Some((error, sd)) => padded(self.analysis.draw_count() as f64 * square(error / sd), 3).into(),
            None => self.simulated("standard_error"),
        }
    }

    /// The estimate of `iat_bulk`.
    fn draws_per_effective_draw(&self) -> Cell {
        match self.record["variables"][self.variable]["ess_bulk"].as_f64() {
            Some(size) => padded(self.analysis.draw_count() as f64 / size, 3).into(),
            None => self.simulated("ess_bulk"),
        }
    }
}

impl<'a> Chosen<'a> {
    /// `records` has the results of each of `runs`. No `variables` means all.
    fn new(
        scope: &'a Scope,
        runs: &[&'a RunAnalysis],
        records: Vec<&'a Value>,
        variables: &[String],
        first: Option<usize>,
    ) -> Result<Self> {
        let names = RunColumn::new(records.iter().copied(), &scope.analysis.case.symbols);
        let names_variables = !variables.is_empty();
        let mut chosen = Self { scope, runs: Vec::new(), quantities: Vec::new(), names_variables, names, first };
        for (&analysis, record) in runs.iter().zip(records) {
            let positions = match variables {
                [] => (0..analysis.quantities.len()).collect(),
                names => error::all(names.iter().map(|name| analysis.quantity_positions(name)))?.concat(),
            };
            let row = |&position: &usize| Row { analysis, record, variable: &analysis.quantities[position].name };
            chosen.runs.push(row(&positions[0]));
            chosen.quantities.extend(positions.iter().map(row));
        }
        Ok(chosen)
    }

    fn symbol(&self, variable: &str) -> String {
        format!("${}$", self.scope.analysis.case.symbols.tex(variable))
    }

    /// The lines of a table that shows each run's first variable, unless others are named.
    fn leading(&self) -> &[Row<'a>] {
        if self.names_variables { &self.quantities } else { &self.runs }
    }

    /// A column's heading, with the variable that it is about if the lines do not say and there are others.
    fn about_variable(&self, heading: &str) -> String {
        let has_others = self.runs.iter().any(|row| row.analysis.quantities.len() > 1);
        match self.leading().len() == self.runs.len() && has_others {
            true => format!("{heading} of {}", self.symbol(self.runs[0].variable)),
            false => heading.into(),
        }
    }

    /// The first columns of a table with a line for each quantity: those that tell its lines apart.
    fn by_quantity(&self) -> Table<'_, Row<'_>> {
        let table = Table::new(&self.quantities);
        let table = if self.runs.len() > 1 {
            table.groups(&self.names.heading, |row| self.names.cell(row.record))
        } else {
            table
        };
        let has_one_quantity = self.runs.iter().all(|row| row.analysis.quantities.len() == 1);
        if self.runs.len() > 1 && has_one_quantity {
            table
        } else {
            table.words("variable", |row| self.symbol(row.variable))
        }
    }

    fn with_acceptance(&self) -> Table<'_, Row<'_>> {
        let rows = self.leading();
        let table = Table::new(rows)
            .groups(&self.names.heading, |row| self.names.cell(row.record))
            .numbers("acceptance rate", |row| self.once_a_run(row, cell(row.record, &["acceptance_rate"])))
            .beside("exact", |row| self.once_a_run(row, cell(row.record, &["exact", "acceptance_rate"])));
        if rows.len() > self.runs.len() { table.words("variable", |row| self.symbol(row.variable)) } else { table }
    }

    /// What holds for a whole run stands on its first line only.
    fn once_a_run<T: Default>(&self, row: &Row, value: T) -> T {
        if row.variable == self.runs[0].variable || !self.names_variables { value } else { T::default() }
    }

    fn only_run(&self) -> Result<Row<'_>> {
        match self.runs[..] {
            [row] => Ok(row),
            _ => Err(Error::new("this kind of table shows one run").hint("name it with `run=\"…\"`")),
        }
    }
}

fn data(chosen: &Chosen) -> Result<String> {
    const MOST_ROWS: usize = 12;
    const MOST_COLUMNS: usize = 8;
    let columns = chosen.scope.analysis.case.definitions.iter().filter_map(|(name, definition)| match definition {
        Definition::Column(Ok(values)) => Some((name, values)),
        _ => None,
    });
    let columns: Vec<_> = columns.collect();
    let Some((_, first)) = columns.first() else { return Ok(String::new()) };
    let rows = Vec::from_iter(0..first.len().min(MOST_ROWS));
    let table = columns.iter().take(MOST_COLUMNS).fold(Table::new(&rows), |table, (name, values)| {
        table.numbers(&code(name), |&row| {
            values.get(row).map(|&value| significant(value, 10).into()).unwrap_or_default()
        })
    });
    let whole =
        format!("That is the start of {} rows and {} columns of numbers.\n\n", count(first.len()), columns.len());
    Ok(table.markdown() + if first.len() > MOST_ROWS || columns.len() > MOST_COLUMNS { &whole } else { "" })
}

fn results(chosen: &Chosen) -> Result<String> {
    let is_solved = chosen.runs.iter().any(|row| row.analysis.kernel.law.is_ok());
    let section = if is_solved { "exact" } else { "target" };
    let mean = match chosen.leading().len() == chosen.runs.len() {
        true => format!("mean of {}", chosen.symbol(chosen.runs[0].variable)),
        false => "mean".into(),
    };
    let table = chosen
        .with_acceptance()
        .numbers(&mean, |row| row.simulated("mean"))
        .beside(section, |row| row.computed(section, "mean"))
        .numbers(&chosen.about_variable("bulk ESS"), |row| row.simulated("ess_bulk"));
    Ok(table.words("verdict", |row| chosen.once_a_run(row, verdict(row.record))).markdown())
}

fn comparison(chosen: &Chosen) -> Result<String> {
    let mut lines: Vec<(String, String, [Cell; 3])> = Vec::new();
    for row in chosen.leading() {
        let mut add = |name: String, cells| lines.push((chosen.names.cell(row.record), name, cells));
        if chosen.once_a_run(row, true) {
            let [seen, exact] =
                [&["acceptance_rate"][..], &["exact", "acceptance_rate"]].map(|path| cell(row.record, path));
            add("acceptance rate".into(), [seen, exact, Cell::default()]);
        }
        let symbol = chosen.symbol(row.variable);
        for (key, name) in [("mean", "mean"), ("sd", "standard deviation"), ("median", "median")] {
            add(
                format!("{name} of {symbol}"),
                [row.simulated(key), row.computed("exact", key), row.computed("target", key)],
            );
        }
        add(
            format!("autocorrelation time of {symbol}"),
            [row.autocorrelation_time(), row.computed("exact", "iat"), Cell::default()],
        );
        add(
            "the same, on ranks".into(),
            [row.draws_per_effective_draw(), row.computed("exact", "iat_bulk"), Cell::default()],
        );
    }
    let table = Table::new(&lines);
    let table = if chosen.runs.len() > 1 { table.groups(&chosen.names.heading, |line| line.0.clone()) } else { table };
    let columns = ["simulated", "exact for this sampler", "target"].into_iter().enumerate();
    let table = table.words("quantity", |line| line.1.clone());
    Ok(columns.fold(table, |table, (index, heading)| table.numbers(heading, |line| line.2[index].clone())).markdown())
}

fn variables(chosen: &Chosen) -> Result<String> {
    let interval = |row: &Row| {
        let [low, high] =
            ["2.5", "97.5"].map(|percent| cell(row.record, &["variables", row.variable, "quantiles", percent]));
        Cell {
            text: low.text.zip(high.text).map(|(low, high)| format!("{low} to {high}")),
            note: low.note.or(high.note),
        }
    };
    let table = chosen
        .by_quantity()
        .numbers("mean", |row| row.simulated("mean"))
        .beside("target", |row| row.computed("target", "mean"))
        .numbers("sd", |row| row.simulated("sd"))
        .beside("target", |row| row.computed("target", "sd"));
    Ok(table.numbers("central 95% of draws", interval).markdown())
}

fn diagnostics(chosen: &Chosen) -> Result<String> {
    let table = chosen
        .by_quantity()
        .numbers("KS distance", |row| row.simulated("ks"))
        .numbers("R-hat", |row| row.simulated("rhat"))
        .numbers("bulk ESS", |row| row.simulated("ess_bulk"))
        .beside("expected", |row| {
            let is_variable = row.variable == row.analysis.quantities[0].name;
            if is_variable { cell(row.record, &["exact", "ess_bulk"]) } else { Cell::default() }
        });
    Ok(table.numbers("tail ESS", |row| row.simulated("ess_tail")).markdown())
}

fn efficiency(chosen: &Chosen) -> Result<String> {
    let table = chosen
        .with_acceptance()
        .numbers(&chosen.about_variable("autocorrelation time of ranks"), Row::draws_per_effective_draw)
        .beside("exact", |row| row.computed("exact", "iat_bulk"));
    Ok(table.words("verdict", |row| chosen.once_a_run(row, verdict(row.record))).markdown())
}

fn correlations(chosen: &Chosen) -> Result<String> {
    const MOST_SHOWN: usize = 10;
    let record = chosen.only_run()?.record;
    let shown = &chosen.quantities[..chosen.quantities.len().min(MOST_SHOWN)];
    if shown.len() < 2 {
        return Err(Error::new("a table of correlations needs two variables or more"));
    }
    let mut table = Table::new(&shown[1..]).words("correlation", |row| chosen.symbol(row.variable));
    for (position, column) in shown.iter().enumerate() {
        table = table.numbers(&chosen.symbol(column.variable), |row| {
            let paths =
                [["correlations", column.variable, row.variable], ["correlations", row.variable, column.variable]];
            let is_below = shown[position + 1..].iter().any(|later| later.variable == row.variable);
            match paths.iter().find_map(|path| at(record, path).as_f64()) {
                _ if !is_below => Cell::default(),
                Some(correlation) => to_place(correlation, -2).into(),
                None => cell(record, &paths[0]),
            }
        });
    }
    let rest = (chosen.quantities.len() > MOST_SHOWN)
        .then(|| format!("The table shows the first {MOST_SHOWN} variables.\n\n"));
    Ok(table.markdown() + &rest.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_kind() {
        let manual = include_str!("../../../docs/templates.md");
        assert_eq!(
            super::KINDS.iter().map(|kind| kind.name).find(|name| !manual.contains(&format!("| `{name}` |"))),
            None
        );
    }
}
