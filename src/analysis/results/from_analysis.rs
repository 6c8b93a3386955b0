//! An analysis → its results, rounded as they are stored.

use indexmap::IndexMap;

use super::case::CaseResults;
use super::reading::{Footnotes, Reading, Uncertainty};
use super::run::{ExactResults, ProposalText, RunResults, RunSettings, TargetResults};
use super::sweep::{BestResults, SweepResults};
use super::variable::{Descriptives, DrawResults, ExactVariable, QUANTILES};
use crate::analysis::run::{Quantity, RunAnalysis};
use crate::analysis::sweep::{Best, SweepAnalysis};
use crate::case::Case;
use crate::diagnostics::quantile;
use crate::error::OrReason;
use crate::exact::{Estimate, Marginal};
use crate::formula::{Compiler, Definition, Shape};
use crate::model::PerVariable;
use crate::numerals::{magnitude, rounded};

/// The significant digits of a stored value.
const DIGITS: i32 = 7;
/// With these a location has 17 digits, which is all that an `f64` has.
const MOST_EXTRA_DIGITS: i32 = 10;
/// The significant digits of an error, and of a value that has no error estimate to say how many of its own hold.
const ROUGH_DIGITS: i32 = 2;
/// A relative rounding error in an integral is an absolute one in its logarithm, even where that is 0.
const LEAST_LOG_ERROR: f64 = 1e-12;

impl CaseResults {
    pub(in crate::analysis) fn new(case: &Case, runs: &[RunAnalysis], sweeps: &[SweepAnalysis]) -> Self {
        let results = Self {
            case: case.name.clone(),
            title: case.title.clone(),
            seed: case.seed,
            data: case.data.clone(),
            constants: constants(case),
            runs: runs.iter().map(run).collect(),
            sweeps: sweeps.iter().map(|one| sweep(one, case)).collect(),
        };
        results.with_runs_in_sweeps()
    }
}

/// The constants that are single numbers, and the same in every run that does not sweep them.
fn constants(case: &Case) -> IndexMap<String, Option<f64>> {
    let mut compiler = Compiler::new(&case.definitions, Vec::new());
    let number = |(name, definition): (&String, &Definition)| match definition {
        Definition::Constant(formula) => match compiler.constant(formula).ok()? {
            (values, Shape::Scalar) => Some((name.clone(), finite(values[0]))),
            _ => None,
        },
        _ => None,
    };
    case.definitions.iter().filter_map(number).collect()
}

fn run(analysis: &RunAnalysis) -> RunResults {
    let draws = |(position, quantity): (usize, &Quantity)| {
        (quantity.name.clone(), draws(quantity, analysis.standard_error(position)))
    };
    let results = RunResults {
        name: analysis.run.name.clone(),
        sweep: None,
        settings: settings(analysis),
        burn_in_note: analysis.burn_in_note.clone(),
        draws: analysis.draw_count(),
        verdict: Some(analysis.verdict),
        verdict_reason: analysis.verdict_reason.clone(),
        expect: analysis.run.expect,
        acceptance_rate: number(Ok(analysis.acceptance_rate)),
        mcse_acceptance_rate: number(analysis.mcse_acceptance_rate.clone()),
        variables: analysis.quantities.iter().enumerate().map(draws).collect(),
        correlations: correlations(analysis),
        target: target(analysis),
        exact: long_run(analysis),
        footnotes: Footnotes::default(),
    };
    results.with_footnotes_listed()
}

fn settings(RunAnalysis { run, burn_in, .. }: &RunAnalysis) -> RunSettings {
    let proposal = match &run.sampler.proposal {
        PerVariable::Whole(formula) => ProposalText::Whole(formula.text.clone()),
        PerVariable::Each(formulas, _) => ProposalText::ByVariable(
            formulas.iter().map(|(name, formula)| (name.clone(), formula.text.clone())).collect(),
        ),
    };
    RunSettings {
        parameters: run.parameter.iter().map(|(name, value)| (name.clone(), finite(*value))).collect(),
        proposal: Some(proposal),
        acceptance: run.sampler.rule.text().into(),
        update: run.sampler.update_name().into(),
        steps: run.steps,
        chains: run.chains,
        burn_in: *burn_in,
        thin: run.thin,
    }
}

fn draws(Quantity { integer, summary, ks, .. }: &Quantity, standard_error: OrReason<f64>) -> DrawResults {
    let spread = Some(quantile(&summary.sorted, 0.75) - quantile(&summary.sorted, 0.25));
    let at = |probability: f64| location(Ok(quantile(&summary.sorted, probability)), spread);
    DrawResults {
        integer: *integer,
        descriptives: Descriptives {
            mean: location(Ok(summary.mean), spread),
            sd: number(summary.sd.clone()),
            median: at(0.5),
            quantiles: quantiles(at),
        },
        ks: number(ks.clone()),
        rhat: number(summary.rhat.clone()),
        ess_bulk: number(summary.ess_bulk.clone()),
        ess_tail: number(summary.ess_tail.clone()),
        mcse_mean: number(summary.mcse_mean.clone()),
        mcse_sd: number(summary.mcse_sd.clone()),
        mcse_median: number(summary.mcse_median.clone()),
        standard_error: number(standard_error),
    }
}

fn correlations(analysis: &RunAnalysis) -> IndexMap<String, IndexMap<String, Reading>> {
    let names = || analysis.quantities.iter().map(|quantity| quantity.name.clone());
    let with_later = |(position, row): (usize, &Vec<OrReason<f64>>)| -> IndexMap<String, Reading> {
        names().zip(row).skip(position + 1).map(|(name, correlation)| (name, number(correlation.clone()))).collect()
    };
    names().zip(analysis.correlations.iter().enumerate().map(with_later)).filter(|(_, row)| !row.is_empty()).collect()
}

fn target(analysis: &RunAnalysis) -> TargetResults {
    let variables = analysis.variables();
    // Every marginal has the normaliser of the whole target.
    let log_normaliser = variables[0]
        .target
        .clone()
        .map(|law| Estimate::up_to_rounding(law.log_normaliser).widened(law.error + LEAST_LOG_ERROR));
    TargetResults {
        variables: variables.iter().map(|variable| (variable.name.clone(), law(variable.target.as_deref()))).collect(),
        correlation: analysis.target.correlation.clone().map(exact).unwrap_or_default(),
        log_normaliser: exact(log_normaliser),
    }
}

fn long_run(analysis: &RunAnalysis) -> ExactResults {
    let kernel = &analysis.kernel;
    // A kernel in several variables has only its reasons to give, and they hold for each variable.
    let variable = ExactVariable {
        descriptives: law(kernel.law.as_deref()),
        iat_bulk: exact(kernel.iat_bulk.clone()),
        iat: exact(kernel.iat.clone()),
        autocorrelation_1: exact(kernel.autocorrelation_1.clone()),
    };
    ExactResults {
        acceptance_rate: exact(kernel.acceptance_rate.clone()),
        tv_to_target: exact(kernel.tv_to_target.clone()),
        burn_in: exact(analysis.burn_in_curve.as_ref().map_err(String::clone).and_then(|curve| curve.steps.clone())),
        ess_bulk: number(analysis.exact_effective_size().map(|size| rounded(size, ROUGH_DIGITS))),
        variables: analysis.variables().iter().map(|one| (one.name.clone(), variable.clone())).collect(),
    }
}

fn law(law: Result<&Marginal, &String>) -> Descriptives {
    match law {
        Ok(law) => {
            let spread = Some(law.interquartile_range());
            let at = |probability: f64| exact_location(Ok(law.quantile_estimate(probability)), spread);
            let mean = exact_location(law.mean.clone(), spread);
            Descriptives { mean, sd: exact(law.sd.clone()), median: at(0.5), quantiles: quantiles(at) }
        }
        Err(reason) => {
            let unknown = || number(Err(reason.clone()));
            Descriptives { mean: unknown(), sd: unknown(), median: unknown(), quantiles: IndexMap::new() }
        }
    }
}

fn quantiles(at_probability: impl Fn(f64) -> Reading) -> IndexMap<String, Reading> {
    QUANTILES.into_iter().map(|percent| (percent.to_string(), at_probability(percent / 100.0))).collect()
}

fn sweep(SweepAnalysis { sweep, best, best_run, .. }: &SweepAnalysis, case: &Case) -> SweepResults {
    let name = |position: usize| case.runs[position].name.clone();
    let of_best = |field: fn(Best) -> Estimate| exact(best.clone().map(field));
    let results = SweepResults {
        name: sweep.name.clone(),
        constant: sweep.constant.clone(),
        values: sweep.values.iter().copied().map(finite).collect(),
        runs: sweep.runs.clone().map(name).collect(),
        best_run: best_run.clone().ok().map(name),
        best: BestResults {
            value: of_best(|best| best.value),
            acceptance_rate: of_best(|best| best.acceptance_rate),
            iat_bulk: of_best(|best| best.iat_bulk),
        },
        footnotes: Footnotes::default(),
    };
    results.with_footnotes_listed(best_run.clone().err())
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

fn number(value: OrReason<f64>) -> Reading {
    location(value, None)
}

/// `spread` is the scale on which a location matters: one that dwarfs it gets more digits.
fn location(value: OrReason<f64>, spread: Option<f64>) -> Reading {
    let round = |value: f64| {
        let extra = spread.filter(|&spread| spread > 0.0).map_or(0, |spread| magnitude(value) - magnitude(spread) - 1);
        rounded(value, DIGITS + extra.clamp(0, MOST_EXTRA_DIGITS))
    };
    let value = value.and_then(|value| finite(value).map(round).ok_or_else(|| "it is not a finite number".into()));
    Reading { value: Some(value), ..Reading::default() }
}

fn exact(estimate: OrReason<Estimate>) -> Reading {
    exact_location(estimate, None)
}

fn exact_location(estimate: OrReason<Estimate>, spread: Option<f64>) -> Reading {
    let error = estimate.as_ref().ok().map(|estimate| Uncertainty::Numerical(rounded(estimate.error, ROUGH_DIGITS)));
    // A value smaller than its error, such as a symmetric law's mean, cannot be told from zero.
    let value = estimate.map(|Estimate { value, error }| if value.abs() < error { 0.0 } else { value });
    Reading { error, ..location(value, spread) }
}
