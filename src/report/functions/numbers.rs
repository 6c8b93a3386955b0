//! The functions that give numbers, for a template to compute with.

use serde::Deserialize;
use tera::Kwargs;

use super::scope::{Scope, quantity_position};
use crate::analysis::{Quantity, RunAnalysis};
use crate::error::{Error, Result};
use crate::exact::Marginal;
use crate::formula::{Compiler, Shape};
use crate::math::exp;
use crate::model::Move;
use crate::report::arguments::{parse_formula, read_arguments};
use crate::report::context::to_tera;

pub fn value(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs => formula: String, run: Option<String>);
    let definitions = scope.analysis.case.definitions_of(&scope.run(run)?.run);
    Ok(match Compiler::new(&definitions, Vec::new()).constant(&parse_formula(&formula)?)? {
        (values, Shape::Scalar) if !values[0].is_finite() => values[0].into(),
        (values, Shape::Scalar) => to_tera(values[0]),
        (values, _) => to_tera(&*values),
    })
}

pub fn pdf(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    of_law(scope, kwargs, |law, x| Ok(law.pdf(x)))
}

pub fn cdf(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    of_law(scope, kwargs, |law, x| Ok(law.cdf(if law.is_integer() { x.floor() } else { x })))
}

pub fn quantile(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    let outside = || Error::new("a quantile's probability `x` must lie between 0 and 1");
    of_law(scope, kwargs, |law, p| (0.0 < p && p < 1.0).then(|| law.quantile(p)).ok_or_else(outside))
}

/// A function of the target's marginal, or with `law="exact"` of the chain's long-run law. It is none if that is unknown.
fn of_law(scope: &Scope, kwargs: &Kwargs, function: impl Fn(&Marginal, f64) -> Result<f64>) -> Result<tera::Value> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum WhichLaw {
        Target,
        Exact,
    }
    read_arguments!(kwargs => x: f64, run: Option<String>, variable: Option<String>, law: Option<WhichLaw>);
    let run = scope.run(run)?;
    let position = quantity_position(run, variable)?;
    let law = match law {
        Some(WhichLaw::Exact) => run.exact_law(position),
        Some(WhichLaw::Target) | None => run.quantities[position].target.as_deref().ok(),
    };
    Ok(to_tera(law.map(|law| function(law, x)).transpose()?))
}

pub fn ecdf(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs => x: f64, run: Option<String>, variable: Option<String>);
    let sorted = &quantity(scope.run(run)?, variable)?.summary.sorted;
    Ok(to_tera(sorted.partition_point(|&draw| draw <= x) as f64 / sorted.len() as f64))
}

/// A run's acceptance probability for one move, before its cap at 1.
pub fn ratio(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`from` and `to` must each be a number or a list of numbers")]
    enum Coordinates {
        One(f64),
        Several(Vec<f64>),
    }
    read_arguments!(kwargs => from: Coordinates, to: Coordinates, run: Option<String>);
    let model = &scope.run(run)?.run.model;
    let [from, to] = [from, to].map(|point| match point {
        Coordinates::One(x) => vec![x],
        Coordinates::Several(coordinates) => coordinates,
    });
    if from.len() != model.dimension() || to.len() != model.dimension() {
        return Err(Error::new(format!(
            "`from` and `to` each need one number for each of the {} variables",
            model.dimension()
        )));
    }
    let covers =
        |update: &&Move| (0..from.len()).all(|index| from[index] == to[index] || update.coordinates().contains(&index));
    let update = model
        .moves
        .iter()
        .filter(covers)
        .find_map(Move::metropolis_hastings)
        .ok_or_else(|| Error::new("this run changes only one variable in a move"))?;
    let mut position = model.position();
    let Ok(log_density) = model.target.log_density_at_start(&mut position, &from) else {
        return Ok(tera::Value::none());
    };
    position.set_state(&from, log_density);
    Ok(exp(update.decide_on(&model.target, &mut position, &to, 0.5)?.log_ratio).into())
}

pub fn same_draws(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs => runs: Vec<String>);
    let same = |a: &RunAnalysis, b: &RunAnalysis| {
        a.variables().iter().map(|x| &x.states).eq(b.variables().iter().map(|x| &x.states))
    };
    Ok(scope.analysis.select(&runs)?.array_windows().all(|[a, b]| same(a, b)).into())
}

/// One state of one chain, both counted from 1.
pub fn state(scope: &Scope, kwargs: &Kwargs) -> Result<tera::Value> {
    read_arguments!(kwargs => iteration: usize, chain: Option<usize>, run: Option<String>, variable: Option<String>);
    let (run, chain) = (scope.run(run)?, chain.unwrap_or(1));
    let states = quantity(run, variable)?.states.get(chain.wrapping_sub(1));
    let state = states.and_then(|states| states.get(iteration.wrapping_sub(1)));
    let missing = || {
        Error::new(format!("the run `{}` has no state {iteration} in chain {chain}", run.run.name))
            .hint("both are counted from 1")
    };
    Ok(to_tera(state.ok_or_else(missing)?))
}

fn quantity(run: &RunAnalysis, name: Option<String>) -> Result<&Quantity> {
    Ok(&run.quantities[quantity_position(run, name)?])
}
