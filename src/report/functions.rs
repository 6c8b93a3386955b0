//! The functions that a chapter's template can call.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tera::{Kwargs, State, Tera};

use super::context::{items, with_whole_numbers};
use super::figures::Drawings;
use super::for_students::by_edition;
use super::lookup::{at, cell};
use super::template::Budget;
use super::{tables, typeset};
use crate::analysis::{Analysis, Quantity, RunAnalysis};
use crate::document::code_block;
use crate::error::{Error, Result, Source, nearest};
use crate::exact::Marginal;
use crate::formula::{Compiler, Formula, Shape};
use crate::math::exp;
use crate::model::Move;

/// Parts a message from its hint while both pass through tera as one string.
pub const HINT: &str = "; ";

const CHOICES: [&str; 4] = ["run", "runs", "variable", "variables"];

/// What one chapter's functions work on.
pub struct Scope {
    pub analysis: Arc<Analysis>,
    pub results: Value,
    pub drawings: Mutex<Drawings>,
}

type Function = fn(&Scope, &Kwargs) -> Result<tera::Value>;

pub const FUNCTIONS: [(&str, Function); 17] = [
    ("figure", |scope, kwargs| {
        let mut drawings = scope.drawings.lock().unwrap_or_else(PoisonError::into_inner);
        drawings.add(arguments(kwargs)?, &scope.analysis).map(markdown)
    }),
    ("table", |scope, kwargs| tables::table(scope, arguments(kwargs)?).map(markdown)),
    ("verdicts", verdicts),
    ("simulated", |scope, kwargs| statistic(scope, kwargs, &[])),
    ("exact", |scope, kwargs| statistic(scope, kwargs, &["exact"])),
    ("target", |scope, kwargs| statistic(scope, kwargs, &["target"])),
    ("best", best),
    ("formula", formula),
    ("case_file", case_file),
    ("value", value),
    ("pdf", |scope, kwargs| of_law(scope, kwargs, |law, x| Ok(law.pdf(x)))),
    ("cdf", |scope, kwargs| of_law(scope, kwargs, |law, x| Ok(law.cdf(if law.is_integer() { x.floor() } else { x })))),
    ("quantile", |scope, kwargs| {
        let outside = || Error::new("a quantile's probability `x` must lie between 0 and 1");
        of_law(scope, kwargs, |law, p| (0.0 < p && p < 1.0).then(|| law.quantile(p)).ok_or_else(outside))
    }),
    ("ecdf", ecdf),
    ("ratio", ratio),
    ("same_draws", same_draws),
    ("state", state),
];

pub fn register(tera: &mut Tera, scope: &Arc<Scope>, budget: &Arc<Budget>) {
    for (name, function) in FUNCTIONS {
        let (scope, budget) = (Arc::clone(scope), Arc::clone(budget));
        // These look a number up, and the others compile or lay out.
        let work = if matches!(name, "pdf" | "cdf" | "quantile" | "ecdf" | "state") { 300 } else { 3_000 };
        tera.register_function(name, move |kwargs: Kwargs, _: &State| {
            budget.spend(work)?;
            function(&scope, &kwargs).map_err(|error| tera::Error::message(error.summary()))
        });
    }
}

pub fn arguments<T: DeserializeOwned>(kwargs: &Kwargs) -> Result<T> {
    let argument = |(key, value): (&tera::value::Key, &tera::Value)| match serde_json::to_value(value) {
        // Left out, these choose everything or the first, which is not what a filter that matched nothing asks for.
        Ok(json) if CHOICES.contains(&key.to_string().as_str()) && (value.is_none() || json == json!([])) => {
            let error = Error::new(format!("`{key}` is {}", if value.is_none() { "none" } else { "empty" }));
            Err(error.hint("put the call in an `{% if %}`, or leave the argument out for its default"))
        }
        Ok(json) if !value.is_undefined() => Ok((key.to_string(), with_whole_numbers(json))),
        _ => Err(Error::new(format!("the value given for `{key}` is not defined"))),
    };
    parse(kwargs.iter().map(argument).collect::<Result<Value>>()?, &[])
}

/// Reads arguments, and words serde's complaints for a template's author. The function also takes `others`.
pub fn parse<T: DeserializeOwned>(arguments: Value, others: &[&str]) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| {
        let message = error
            .to_string()
            .replace(" field ", " argument ")
            .replace("usize", "a whole number")
            .replace("f64", "a number");
        let mut quoted = message.split('`').skip(1).step_by(2);
        match quoted
            .next()
            .filter(|_| message.starts_with("unknown"))
            .map(|name| (name, nearest(name, quoted.chain(others.iter().copied()))))
        {
            Some((name, Some(meant))) => {
                Error::new(format!("unknown argument `{name}`")).hint(format!("did you mean `{meant}`?"))
            }
            _ => Error::new(&message),
        }
    })
}

/// Declares a function's arguments and reads them into variables of the same names.
macro_rules! arguments {
    ($kwargs:ident => $($name:ident: $type:ty),*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Arguments { $($name: $type),* }
        let Arguments { $($name),* } = arguments($kwargs)?;
    };
}

fn markdown(text: String) -> tera::Value {
    tera::Value::safe_string(&text)
}

fn plain(value: Value) -> tera::Value {
    tera::Value::from_serializable(&with_whole_numbers(value))
}

impl Scope {
    /// The run named, or the first.
    fn run(&self, name: Option<String>) -> Result<&RunAnalysis> {
        name.map_or(Ok(&self.analysis.runs[0]), |name| self.analysis.run(&name))
    }

    /// A run's part of the results.
    pub fn record(&self, run: &RunAnalysis) -> &Value {
        items(&self.results["runs"]).iter().find(|record| record["name"] == run.run.name).unwrap_or(&Value::Null)
    }
}

/// The quantity named, or the first.
fn quantity(run: &RunAnalysis, name: Option<String>) -> Result<&Quantity> {
    Ok(&run.quantities[name.map_or(Ok(0), |name| run.quantity_position(&name))?])
}

fn verdicts(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs => run: Option<String>, runs: Option<Vec<String>>);
    let names: Vec<String> = run.into_iter().chain(runs.into_iter().flatten()).collect();
    let records: Vec<&Value> = scope.analysis.select(&names)?.into_iter().map(|run| scope.record(run)).collect();
    Ok(markdown(tables::verdicts(&records, &scope.analysis.case.symbols)))
}

/// A number of a run or of one of its variables, from `section` of its results.
fn statistic(scope: &Scope, kwargs: &Kwargs, section: &[&str]) -> Result<tera::Value> {
    arguments!(kwargs => of: String, run: Option<String>, variable: Option<String>);
    let run = scope.run(run)?;
    let of_variable = [section, &["variables", &quantity(run, variable)?.name]].concat();
    written(scope.record(run), &[section, &of_variable, &[&of_variable[..], &["quantiles"]].concat()], &of)
}

fn best(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs => of: String, sweep: String);
    let sweeps = items(&scope.results["sweeps"]);
    let unknown = || {
        Error::new(format!("the case has no sweep `{sweep}`"))
            .suggest(&sweep, scope.analysis.case.sweeps.iter().map(|sweep| &sweep.name))
    };
    written(sweeps.iter().find(|record| record["name"] == sweep).ok_or_else(unknown)?, &[&["best"]], &of)
}

/// The number called `key` in the first of `parents` that has one.
fn written(record: &Value, parents: &[&[&str]], key: &str) -> Result<tera::Value> {
    let numbers = |parent: &[&str]| {
        let fields = at(record, parent).as_object().into_iter().flatten();
        fields
            .filter(|(_, field)| field.is_number() || field.is_null())
            .map(|(key, _)| key.as_str())
            .collect::<Vec<_>>()
    };
    match parents.iter().find(|parent| numbers(parent).contains(&key)) {
        Some(parent) => Ok(markdown(cell(record, &[parent, &[key][..]].concat()).in_prose())),
        None => Err(Error::new(format!("there is no result `{key}` here"))
            .suggest(key, parents.iter().flat_map(|parent| numbers(parent)))),
    }
}

fn parse_formula(text: &str) -> Result<Formula> {
    Formula::parse(text, &Source::new("", text).place(0..text.len()))
}

fn formula(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs => of: Option<String>, text: Option<String>, run: Option<String>);
    match (of, text) {
        (Some(part), None) => typeset::part(&scope.analysis.case, &scope.run(run)?.run, &part).map(markdown),
        (None, Some(_)) if run.is_some() => {
            Err(Error::new("`formula(text=…)` has no use for `run`").hint("leave it out"))
        }
        (None, Some(text)) => Ok(markdown(typeset::tex(&scope.analysis.case, &parse_formula(&text)?))),
        _ => Err(Error::new("`formula` takes either `of` or `text`").hint("write `formula(of=\"target\")`")),
    }
}

fn case_file(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs =>);
    let case = &scope.analysis.case;
    let [students, solutions] =
        [&case.text_for_students(), &case.source.text].map(|text| code_block("toml", text.trim()));
    Ok(markdown(if students == solutions { format!("\n\n{solutions}\n\n") } else { by_edition(&students, &solutions) }))
}

fn value(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs => formula: String, run: Option<String>);
    let definitions = scope.analysis.case.definitions_of(&scope.run(run)?.run);
    Ok(match Compiler::new(&definitions, Vec::new()).constant(&parse_formula(&formula)?)? {
        (values, Shape::Scalar) if !values[0].is_finite() => values[0].into(),
        (values, Shape::Scalar) => plain(json!(values[0])),
        (values, _) => plain(json!(*values)),
    })
}

/// A function of the target's marginal, or with `law="exact"` of the chain's long-run law. It is none if that is unknown.
fn of_law(scope: &Scope, kwargs: &Kwargs, function: impl Fn(&Marginal, f64) -> Result<f64>) -> Result<tera::Value> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Law {
        Target,
        Exact,
    }
    arguments!(kwargs => x: f64, run: Option<String>, variable: Option<String>, law: Option<Law>);
    let run = scope.run(run)?;
    let quantity = quantity(run, variable)?;
    let law = match law {
        Some(Law::Exact) => run.kernel.law.as_ref().ok().filter(|_| quantity.name == run.quantities[0].name),
        Some(Law::Target) | None => quantity.target.as_ref().ok(),
    };
    Ok(plain(json!(law.map(|law| function(law, x)).transpose()?)))
}

fn ecdf(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs => x: f64, run: Option<String>, variable: Option<String>);
    let sorted = &quantity(scope.run(run)?, variable)?.summary.sorted;
    Ok(plain(json!(sorted.partition_point(|&draw| draw <= x) as f64 / sorted.len() as f64)))
}

/// A run's acceptance probability for one move, before its cap at 1.
fn ratio(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`from` and `to` must each be a number or a list of numbers")]
    enum Point {
        One(f64),
        Several(Vec<f64>),
    }
    arguments!(kwargs => from: Point, to: Point, run: Option<String>);
    let model = &scope.run(run)?.run.model;
    let [from, to] = [from, to].map(|point| match point {
        Point::One(x) => vec![x],
        Point::Several(coordinates) => coordinates,
    });
    if from.len() != model.dimension() || to.len() != model.dimension() {
        return Err(Error::new(format!(
            "`from` and `to` each need one number for each of the {} variables",
            model.dimension()
        )));
    }
    let covers =
        |update: &&Move| (0..from.len()).all(|index| from[index] == to[index] || update.coordinates().contains(&index));
    let update =
        model.moves.iter().find(covers).ok_or_else(|| Error::new("this run changes only one variable in a move"))?;
    let mut position = model.position();
    let Ok(log_density) = model.target.log_density_at_start(&mut position, &from) else {
        return Ok(tera::Value::none());
    };
    position.set_state(&from, log_density);
    Ok(exp(update.decide(&model.target, &mut position, &to, 0.5)?.log_ratio).into())
}

fn same_draws(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs => runs: Vec<String>);
    let same = |a: &RunAnalysis, b: &RunAnalysis| {
        a.variables().iter().map(|x| &x.states).eq(b.variables().iter().map(|x| &x.states))
    };
    Ok(scope.analysis.select(&runs)?.array_windows().all(|[a, b]| same(a, b)).into())
}

/// One state of one chain, both counted from 1.
fn state(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    arguments!(kwargs => iteration: usize, chain: Option<usize>, run: Option<String>, variable: Option<String>);
    let (run, chain) = (scope.run(run)?, chain.unwrap_or(1));
    let states = quantity(run, variable)?.states.get(chain.wrapping_sub(1));
    let state = states.and_then(|states| states.get(iteration.wrapping_sub(1)));
    let missing = || {
        Error::new(format!("the run `{}` has no state {iteration} in chain {chain}", run.run.name))
            .hint("both are counted from 1")
    };
    Ok(plain(json!(state.ok_or_else(missing)?)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_function() {
        let manual = include_str!("../../docs/templates.md");
        assert_eq!(
            super::FUNCTIONS.iter().find(|(name, _)| !manual.contains(&format!("`{name}("))).map(|one| one.0),
            None
        );
    }
}
