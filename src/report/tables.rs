//! The kinds of table that templates can ask for.

use serde::Deserialize;
use serde_json::Value;

use super::context::{items, text};
use super::functions::Scope;
use super::lookup::{Cell, at, cell};
use super::table::{Table, code};
use super::typeset;
use crate::analysis::{RunAnalysis, Step};
use crate::document::{anchor, escape};
use crate::error::{self, Error, Result};
use crate::formula::name_to_tex;
use crate::math::exp;
use crate::model::Rule;
use crate::numerals::{count, magnitude, significant, to_place};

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
    first: Option<usize>,
}

type Write = fn(&Chosen) -> Result<String>;

const KINDS: [(&str, Write); 8] = [
    ("settings", settings),
    ("results", results),
    ("comparison", comparison),
    ("variables", variables),
    ("diagnostics", diagnostics),
    ("efficiency", efficiency),
    ("correlations", correlations),
    ("steps", steps),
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
    let mut chosen = Chosen { scope, runs: Vec::new(), quantities: Vec::new(), first: request.first };
    for analysis in scope.analysis.select(&both(request.run, request.runs))? {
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

/// A run's name, or for a sweep's run its value.
pub fn label(record: &Value) -> String {
    match record["parameters"].as_object().and_then(|parameters| parameters.iter().next()) {
        Some((constant, value)) => {
            let value = typeset::number_to_tex(&significant(value.as_f64().unwrap_or(f64::NAN), 7));
            let sweep = text(&record["name"]).rsplit_once('_').map_or("", |(sweep, _)| sweep);
            format!("{}, ${} = {value}$", code(sweep), name_to_tex(constant))
        }
        None => code(text(&record["name"])),
    }
}

pub fn verdict(record: &Value) -> String {
    text(&record["verdict"]).replace('_', "\u{a0}")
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

    /// The estimate of `iat_bulk`.
    fn draws_per_effective_draw(&self) -> Cell {
        match self.record["variables"][self.variable]["ess_bulk"].as_f64() {
            Some(size) => {
                let time = self.analysis.draw_count() as f64 / size;
                to_place(time, magnitude(time) - 2).into()
            }
            None => self.simulated("ess_bulk"),
        }
    }
}

impl Chosen<'_> {
    /// The first columns of a table with a line for each quantity: those that tell its lines apart.
    fn by_quantity(&self) -> Table<'_, Row<'_>> {
        let table = Table::new(&self.quantities);
        let table = if self.runs.len() > 1 { table.groups("run", |row| label(row.record)) } else { table };
        if self.runs.len() > 1 && self.quantities.len() == self.runs.len() {
            table
        } else {
            table.words("variable", Row::symbol)
        }
    }

    fn with_acceptance(&self) -> Table<'_, Row<'_>> {
        Table::new(&self.runs)
            .words("run", |row| label(row.record))
            .numbers("acceptance rate", |row| cell(row.record, &["acceptance_rate"]))
            .numbers("exact", |row| cell(row.record, &["exact", "acceptance_rate"]))
    }

    fn only_run(&self) -> Result<Row<'_>> {
        match self.runs[..] {
            [row] => Ok(row),
            _ => Err(Error::new("this kind of table shows one run").hint("name it with `run=\"…\"`")),
        }
    }
}

fn settings(chosen: &Chosen) -> Result<String> {
    let case = &chosen.scope.analysis.case;
    // A sweep's runs share their settings, so one line stands for them all.
    let blocks: Vec<&[Row]> =
        chosen.runs.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.analysis.run.sampler, &b.analysis.run.sampler)).collect();
    let name = |rows: &&[Row]| match rows {
        [row] => label(row.record),
        _ => code(rows[0].analysis.run.name.rsplit_once('_').map_or("", |(sweep, _)| sweep)),
    };
    let lines = |parts: Vec<String>| parts.iter().map(|part| format!("${part}$")).collect::<Vec<_>>().join("<br>");
    let rule = |rows: &&[Row]| {
        let sampler = &rows[0].analysis.run.sampler;
        let rule = match sampler.rule {
            Rule::Hastings => "Hastings".into(),
            Rule::Metropolis => "Metropolis".into(),
            Rule::Formula(_) => format!("${}$", typeset::acceptance(case, &sampler.rule)),
        };
        rule + if sampler.one_at_a_time { ", one variable at a time" } else { "" }
    };
    let length = |rows: &&[Row]| match &rows[0].analysis.run {
        run if run.chains > 1 => format!("{}\u{a0}×\u{a0}{}", run.chains, count(run.steps)).into(),
        run => count(run.steps).into(),
    };
    let burn_in = |rows: &&[Row]| {
        let lengths = || rows.iter().map(|row| row.analysis.burn_in);
        let [least, most] = [lengths().min(), lengths().max()].map(|length| count(length.unwrap_or(0)));
        let note = rows.iter().find_map(|row| row.analysis.burn_in_note.clone().map(|note| (row, note)));
        let note =
            note.map(|(row, note)| if least == most { note } else { format!("in {}, {note}", row.analysis.run.name) });
        Cell { text: Some(if least == most { least } else { format!("{least} to {most}") }), note }
    };
    let table = Table::new(&blocks)
        .words("run", name)
        .words("proposal", |rows| lines(typeset::proposals(case, &rows[0].analysis.run)))
        .words("rule", rule)
        .words("start", |rows| lines(typeset::starts(case, &rows[0].analysis.run)))
        .numbers("states", length);
    let has_burn_in = chosen.runs.iter().any(|row| row.analysis.burn_in > 0);
    Ok(if has_burn_in { table.numbers("burn-in", burn_in) } else { table }.markdown())
}

fn results(chosen: &Chosen) -> Result<String> {
    let first = chosen.runs[0];
    let is_solved = chosen.runs.iter().any(|row| row.analysis.kernel.law.is_ok());
    let section = if is_solved { "exact" } else { "target" };
    let table = chosen
        .with_acceptance()
        .numbers(&format!("mean of {}", first.symbol()), |row| row.simulated("mean"))
        .numbers(section, |row| row.computed(section, "mean"))
        .numbers("bulk ESS", |row| row.simulated("ess_bulk"));
    Ok(table.words("verdict", |row| verdict(row.record)).markdown())
}

fn comparison(chosen: &Chosen) -> Result<String> {
    let mut lines: Vec<(String, String, [Cell; 3])> = Vec::new();
    for row in &chosen.runs {
        let mut add = |name: String, cells| lines.push((label(row.record), name, cells));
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
            "draws per effective draw".into(),
            [row.draws_per_effective_draw(), row.computed("exact", "iat_bulk"), Cell::default()],
        );
    }
    let table = Table::new(&lines);
    let table = if chosen.runs.len() > 1 { table.groups("run", |line| line.0.clone()) } else { table };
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
        .numbers("target", |row| row.computed("target", "mean"))
        .numbers("sd", |row| row.simulated("sd"))
        .numbers("target", |row| row.computed("target", "sd"));
    Ok(table.numbers("central 95% of draws", interval).markdown())
}

fn diagnostics(chosen: &Chosen) -> Result<String> {
    let table = chosen
        .by_quantity()
        .numbers("KS distance", |row| row.simulated("ks"))
        .numbers("R-hat", |row| row.simulated("rhat"))
        .numbers("bulk ESS", |row| row.simulated("ess_bulk"))
        .numbers("expected", |row| {
            let is_variable = row.variable == row.analysis.quantities[0].name;
            if is_variable { cell(row.record, &["exact", "ess_bulk"]) } else { Cell::default() }
        });
    Ok(table.numbers("tail ESS", |row| row.simulated("ess_tail")).markdown())
}

fn efficiency(chosen: &Chosen) -> Result<String> {
    let table = chosen
        .with_acceptance()
        .numbers("draws per effective draw", Row::draws_per_effective_draw)
        .numbers("exact", |row| row.computed("exact", "iat_bulk"));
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

fn steps(chosen: &Chosen) -> Result<String> {
    const MOST_LINES: usize = 1_000;
    const MOST_COORDINATES: usize = 4;
    let analysis = chosen.only_run()?.analysis;
    let (first, updates) = (chosen.first.unwrap_or(8), analysis.run.model.updates.len());
    if first == 0 || first.saturating_mul(updates) > MOST_LINES {
        return Err(Error::new(format!(
            "`first` is {first}, but a table of steps has 1 to {} lines",
            count(MOST_LINES)
        )));
    }
    let steps = chosen.scope.analysis.first_steps(&analysis.run, 0, first)?;
    let variables = analysis.variables();
    // Five digits of the chain's range let a reader reproduce the ratio.
    let place = |index: usize| match &variables[index].summary.sd {
        _ if variables[index].integer => 0,
        Ok(sd) if *sd > 0.0 => magnitude(*sd) - 4,
        _ => -4,
    };
    let point = |step: &Step, point: &[f64]| {
        let shown = if variables.len() > MOST_COORDINATES { step.coordinates.clone() } else { 0..variables.len() };
        let mut numbers: Vec<String> =
            shown.clone().take(MOST_COORDINATES).map(|index| to_place(point[index], place(index))).collect();
        numbers.extend((shown.len() > MOST_COORDINATES).then(|| "…".into()));
        Cell::from(if shown.len() > 1 { format!("({})", numbers.join(", ")) } else { numbers.concat() })
    };
    let updated = |step: &Step| {
        if updates > 1 { format!("${}$", name_to_tex(&variables[step.coordinates.start].name)) } else { String::new() }
    };
    let ratio = |step: &Step| match exp(step.decision.log_ratio) {
        ratio if (0.001..1_000.0).contains(&ratio) => to_place(ratio, magnitude(ratio) - 3),
        0.0 if step.decision.log_ratio.is_finite() => "almost 0".into(),
        ratio => significant(ratio, 3),
    };
    let table = Table::new(&steps)
        .groups("step", |step| step.number.to_string())
        .words("update", updated)
        .numbers("state", |step| point(step, &step.state))
        .numbers("candidate", |step| point(step, &step.candidate))
        .numbers("ratio", |step| ratio(step).into())
        .numbers("$u$", |step| to_place(step.decision.uniform, -4).into());
    Ok(table.words("decision", |step| if step.decision.accepted { "accept" } else { "reject" }.into()).markdown())
}

/// Every run of every chapter.
pub fn summary(results: &[Value]) -> String {
    let chapter = |(number, case): (usize, &Value)| {
        format!("[{number}](#{} \"{}\")", anchor(number, text(&case["title"])), escape(text(&case["case"])))
    };
    let rows = (1..).zip(results).flat_map(|case| items(&case.1["runs"]).iter().map(move |run| (chapter(case), run)));
    let rows: Vec<(String, &Value)> = rows.collect();
    let least_size = |run: &Value| {
        let size = |name: &&String| run["variables"][name]["ess_bulk"].as_f64().unwrap_or(0.0);
        let names = run["target"]["variables"].as_object().into_iter().flat_map(serde_json::Map::keys);
        names
            .min_by(|a, b| size(a).total_cmp(&size(b)))
            .map(|name| cell(run, &["variables", name, "ess_bulk"]))
            .unwrap_or_default()
    };
    Table::new(&rows)
        .groups("chapter", |row| row.0.clone())
        .words("run", |row| label(row.1))
        .numbers("draws", |row| cell(row.1, &["draws"]))
        .numbers("acceptance rate", |row| cell(row.1, &["acceptance_rate"]))
        .numbers("exact", |row| cell(row.1, &["exact", "acceptance_rate"]))
        .numbers("bulk ESS", |row| least_size(row.1))
        .words("verdict", |row| verdict(row.1))
        .markdown()
}
