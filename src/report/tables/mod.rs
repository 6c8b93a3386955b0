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

use super::functions::Scope;
use super::lookup::{Cell, at, cell};
use crate::analysis::RunAnalysis;
use crate::error::{self, Error, Result};
use crate::formula::{Definition, name_to_tex};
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
    names: RunColumn,
    first: Option<usize>,
}

type Write = fn(&Chosen) -> Result<String>;

const KINDS: [(&str, Write); 9] = [
    ("data", data),
    ("settings", settings::settings),
    ("results", results),
    ("comparison", comparison),
    ("variables", variables),
    ("diagnostics", diagnostics),
    ("efficiency", efficiency),
    ("correlations", correlations),
    ("steps", steps::steps),
];

pub fn table(scope: &Scope, request: Request) -> Result<String> {
    let unknown = || {
        Error::new(format!("there is no kind of table called `{}`", request.kind))
            .suggest(&request.kind, KINDS.map(|kind| kind.0))
    };
    let (_, write) = KINDS.iter().find(|kind| kind.0 == request.kind).ok_or_else(unknown)?;
    let both = |one: Option<String>, more: Option<Vec<String>>| -> Vec<String> {
        one.into_iter().chain(more.into_iter().flatten()).collect()
    };
    let names = both(request.variable, request.variables);
    let runs = scope.analysis.select(&both(request.run, request.runs))?;
    let column = RunColumn::new(runs.iter().map(|run| scope.record(run)));
    if request.first.is_some() && request.kind != "steps" {
        return Err(Error::new(format!("a table of kind `{}` has no use for `first`", request.kind)));
    }
    let mut chosen = Chosen { scope, runs: Vec::new(), quantities: Vec::new(), names: column, first: request.first };
    for analysis in runs {
        let positions = match &names[..] {
            [] => (0..analysis.quantities.len()).collect(),
            names => error::all(names.iter().map(|name| analysis.quantity_position(name)))?,
        };
        let record = scope.record(analysis);
        let row = |&position: &usize| Row { analysis, record, variable: &analysis.quantities[position].name };
        chosen.runs.push(row(&positions[0]));
        chosen.quantities.extend(positions.iter().map(row));
    }
    write(&chosen)
}

impl Row<'_> {
    fn symbol(&self) -> String {
        format!("${}$", name_to_tex(self.variable))
    }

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

impl Chosen<'_> {
    /// The first columns of a table with a line for each quantity: those that tell its lines apart.
    fn by_quantity(&self) -> Table<'_, Row<'_>> {
        let table = Table::new(&self.quantities);
        let table = if self.runs.len() > 1 {
            table.groups(&self.names.heading, |row| self.names.cell(row.record))
        } else {
            table
        };
        if self.runs.len() > 1 && self.quantities.len() == self.runs.len() {
            table
        } else {
            table.words("variable", Row::symbol)
        }
    }

    fn with_acceptance(&self) -> Table<'_, Row<'_>> {
        Table::new(&self.runs)
            .words(&self.names.heading, |row| self.names.cell(row.record))
            .numbers("acceptance rate", |row| cell(row.record, &["acceptance_rate"]))
            .beside("exact", |row| cell(row.record, &["exact", "acceptance_rate"]))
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
    let first = chosen.runs[0];
    let is_solved = chosen.runs.iter().any(|row| row.analysis.kernel.law.is_ok());
    let section = if is_solved { "exact" } else { "target" };
    let table = chosen
        .with_acceptance()
        .numbers(&format!("mean of {}", first.symbol()), |row| row.simulated("mean"))
        .beside(section, |row| row.computed(section, "mean"))
        .numbers("bulk ESS", |row| row.simulated("ess_bulk"));
    Ok(table.words("verdict", |row| verdict(row.record)).markdown())
}

fn comparison(chosen: &Chosen) -> Result<String> {
    let mut lines: Vec<(String, String, [Cell; 3])> = Vec::new();
    for row in &chosen.runs {
        let mut add = |name: String, cells| lines.push((chosen.names.cell(row.record), name, cells));
        let acceptance =
            [cell(row.record, &["acceptance_rate"]), cell(row.record, &["exact", "acceptance_rate"]), Cell::default()];
        add("acceptance rate".into(), acceptance);
        for (key, name) in [("mean", "mean"), ("sd", "standard deviation"), ("median", "median")] {
            add(
                format!("{name} of {}", row.symbol()),
                [row.simulated(key), row.computed("exact", key), row.computed("target", key)],
            );
        }
        add(
            format!("autocorrelation time of {}", row.symbol()),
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
        .numbers("autocorrelation time of ranks", Row::draws_per_effective_draw)
        .beside("exact", |row| row.computed("exact", "iat_bulk"));
    Ok(table.words("verdict", |row| verdict(row.record)).markdown())
}

fn correlations(chosen: &Chosen) -> Result<String> {
    const MOST_SHOWN: usize = 10;
    let record = chosen.only_run()?.record;
    let shown = &chosen.quantities[..chosen.quantities.len().min(MOST_SHOWN)];
    if shown.len() < 2 {
        return Err(Error::new("a table of correlations needs two variables or more"));
    }
    let mut table = Table::new(&shown[1..]).words("correlation", Row::symbol);
    for (position, column) in shown.iter().enumerate() {
        table = table.numbers(&column.symbol(), |row| {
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
            super::KINDS.iter().find(|(name, _)| !manual.contains(&format!("| `{name}` |"))).map(|one| one.0),
            None
        );
    }
}
