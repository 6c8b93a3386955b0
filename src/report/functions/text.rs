//! The functions that give markdown or TeX.

use std::sync::PoisonError;

use tera::Kwargs;

use super::scope::{Scope, quantity_position};
use crate::analysis::results::{NamedReadings, RunResults};
use crate::document::code_block;
use crate::error::{Error, Result};
use crate::report::arguments::{arguments, parse_formula, read_arguments};
use crate::report::for_students::by_edition;
use crate::report::lookup::printed;
use crate::report::{tables, typeset};

fn markdown(text: String) -> tera::Value {
    tera::Value::safe_string(&text)
}

pub fn figure(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    let mut drawings = scope.drawings.lock().unwrap_or_else(PoisonError::into_inner);
    drawings.add(arguments(kwargs)?, &scope.analysis).map(markdown)
}

pub fn table(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    tables::table(&scope.analysis, arguments(kwargs)?).map(markdown)
}

pub fn verdicts(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs => run: Option<String>, runs: Option<Vec<String>>);
    let names: Vec<String> = run.into_iter().chain(runs.into_iter().flatten()).collect();
    let positions = scope.analysis.run_positions(&names)?;
    let runs: Vec<&RunResults> = positions.into_iter().map(|position| &scope.analysis.results.runs[position]).collect();
    Ok(markdown(tables::verdicts(&runs, &scope.analysis.case.symbols)))
}

pub fn simulated(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    let (name, run, quantity) = reading_asked_for(scope, kwargs)?;
    let lengths = run.lengths();
    let lengths = lengths.iter().map(|(name, reading)| (*name, reading));
    in_prose(&name, lengths.chain(run.simulated_readings(quantity)).collect())
}

pub fn exact(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    let (name, run, quantity) = reading_asked_for(scope, kwargs)?;
    in_prose(&name, run.exact_readings(quantity))
}

pub fn target(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    let (name, run, quantity) = reading_asked_for(scope, kwargs)?;
    in_prose(&name, run.target_readings(quantity))
}

pub fn best(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs => of: String, sweep: String);
    let sweeps = &scope.analysis.results.sweeps;
    let unknown =
        || Error::new(format!("the case has no sweep `{sweep}`")).suggest(&sweep, sweeps.iter().map(|one| &one.name));
    in_prose(&of, sweeps.iter().find(|one| one.name == sweep).ok_or_else(unknown)?.best_readings())
}

/// The name of a reading, its run, and the name of its quantity.
fn reading_asked_for<'a>(scope: &'a Scope, kwargs: &Kwargs) -> Result<(String, &'a RunResults, &'a str)> {
    read_arguments!(kwargs => of: String, run: Option<String>, variable: Option<String>);
    let position = scope.run_position(run)?;
    let run = &scope.analysis.runs[position];
    Ok((of, &scope.analysis.results.runs[position], &run.quantities[quantity_position(run, variable)?].name))
}

/// The reading with this name, as words in a sentence.
fn in_prose(name: &str, readings: NamedReadings) -> Result<tera::Value> {
    let unknown =
        || Error::new(format!("there is no result `{name}` here")).suggest(name, readings.iter().map(|(name, _)| name));
    let (_, reading) = readings.iter().find(|(other, _)| *other == name).ok_or_else(unknown)?;
    Ok(markdown(printed(reading).in_prose()))
}

pub fn formula(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs => of: Option<String>, text: Option<String>, run: Option<String>);
    match (of, text) {
        (Some(part), None) => typeset::part(&scope.analysis.case, &scope.run(run)?.run, &part).map(markdown),
        (None, Some(_)) if run.is_some() => {
            Err(Error::new("`formula(text=…)` has no use for `run`").hint("leave it out"))
        }
        (None, Some(text)) => Ok(markdown(typeset::tex(&scope.analysis.case, &parse_formula(&text)?))),
        _ => Err(Error::new("`formula` takes either `of` or `text`").hint("write `formula(of=\"target\")`")),
    }
}

pub fn case_file(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs =>);
    let case = &scope.analysis.case;
    let [students, solutions] =
        [&case.text_for_students(), &case.source.text].map(|text| code_block("toml", text.trim()));
    Ok(markdown(if students == solutions { format!("\n\n{solutions}\n\n") } else { by_edition(&students, &solutions) }))
}
