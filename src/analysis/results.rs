//! An analysis as the content of `results.json`. `docs/results.md` describes every field.

use serde_json::{Map, Value, json};

use super::{Analysis, Quantity, RunAnalysis, SweepAnalysis};
use crate::diagnostics::quantile;
use crate::error::Known;
use crate::exact::{Estimate, Marginal};
use crate::formula::{Compiler, Definition, Shape};
use crate::model::PerVariable;
use crate::numerals::{magnitude, rounded};

/// In per cent.
pub const QUANTILES: [f64; 6] = [2.5, 5.0, 25.0, 75.0, 95.0, 97.5];
const DIGITS: i32 = 7;

impl Analysis {
    pub fn results(&self) -> Value {
        let case = &self.case;
        let runs: Vec<Value> = self.runs.iter().map(run).collect();
        let sweeps: Vec<Value> = self.sweeps.iter().map(|one| sweep(one, self)).collect();
        json!({
            "case": case.name, "title": case.title, "seed": case.seed, "data": case.data,
            "constants": self.constants(), "runs": runs, "sweeps": sweeps,
        })
    }

    /// The constants that are single numbers, and the same in every run that does not sweep them.
    fn constants(&self) -> Map<String, Value> {
        let mut compiler = Compiler::new(&self.case.definitions, Vec::new());
        let number = |(name, definition): (&String, &Definition)| match definition {
            Definition::Constant(formula) => match compiler.constant(formula).ok()? {
                (values, Shape::Scalar) => Some((name.clone(), json!(values[0]))),
                _ => None,
            },
            _ => None,
        };
        self.case.definitions.iter().filter_map(number).collect()
    }
}

/// A JSON object that is filled in by path, with the reason for each `null` and the error of each exact value.
#[derive(Default)]
struct Record {
    fields: Value,
    errors: Map<String, Value>,
    notes: Map<String, Value>,
}

impl Record {
    fn set(&mut self, path: &[&str], value: impl Into<Value>) {
        *path.iter().fold(&mut self.fields, |object, key| &mut object[*key]) = value.into();
    }

    /// `spread` is the scale on which a location matters: one that dwarfs it gets more digits.
    fn number(&mut self, path: &[&str], value: Known<f64>, spread: Option<f64>) {
        match value
            .and_then(|value| if value.is_finite() { Ok(value) } else { Err("it is not a finite number".into()) })
        {
            Ok(value) => {
                let extra =
                    spread.filter(|&spread| spread > 0.0).map_or(0, |spread| magnitude(value) - magnitude(spread) - 1);
                self.set(path, rounded(value, DIGITS + extra.clamp(0, 10)));
            }
            Err(reason) => {
                self.set(path, Value::Null);
                self.notes.insert(path.join("."), reason.into());
            }
        }
    }

    fn exact(&mut self, path: &[&str], estimate: Known<Estimate>, spread: Option<f64>) {
        if let Ok(estimate) = estimate {
            self.errors.insert(path.join("."), rounded(estimate.error, 2).into());
        }
        // A value smaller than its error, such as a symmetric law's mean, is rounding noise.
        let value = estimate.map(|Estimate { value, error }| if value.abs() < error { 0.0 } else { value });
        self.number(path, value, spread);
    }

    fn law(&mut self, section: &str, name: &str, law: Known<&Marginal>) {
        let spread = law.as_ref().ok().map(|law| law.interquartile_range());
        self.exact(&[section, "variables", name, "mean"], law.clone().and_then(|law| law.mean.clone()), spread);
        self.exact(&[section, "variables", name, "sd"], law.clone().and_then(|law| law.sd.clone()), None);
        self.exact(&[section, "variables", name, "median"], law.clone().map(|law| law.quantile_estimate(0.5)), spread);
        if let Ok(law) = law {
            for percent in QUANTILES {
                let path = [section, "variables", name, "quantiles", &percent.to_string()];
                self.exact(&path, Ok(law.quantile_estimate(percent / 100.0)), spread);
            }
        }
    }

    fn draws(&mut self, Quantity { name, integer, summary, ks, .. }: &Quantity) {
        self.set(&["variables", name, "integer"], *integer);
        let at = |probability: f64| Ok(quantile(&summary.sorted, probability));
        let spread = Some(quantile(&summary.sorted, 0.75) - quantile(&summary.sorted, 0.25));
        self.number(&["variables", name, "mean"], Ok(summary.mean), spread);
        self.number(&["variables", name, "sd"], summary.sd.clone(), None);
        self.number(&["variables", name, "median"], at(0.5), spread);
        for percent in QUANTILES {
            self.number(&["variables", name, "quantiles", &percent.to_string()], at(percent / 100.0), spread);
        }
        for (key, value) in [
            ("ks", ks),
            ("rhat", &summary.rhat),
            ("ess_bulk", &summary.ess_bulk),
            ("ess_tail", &summary.ess_tail),
            ("mcse_mean", &summary.mcse_mean),
            ("mcse_sd", &summary.mcse_sd),
            ("mcse_median", &summary.mcse_median),
        ] {
            self.number(&["variables", name, key], value.clone(), None);
        }
    }

    fn finish(mut self) -> Value {
        self.fields["errors"] = self.errors.into();
        self.fields["notes"] = self.notes.into();
        self.fields
    }
}

fn run(analysis: &RunAnalysis) -> Value {
    let RunAnalysis { run, kernel, target, .. } = analysis;
    let parameters: Map<String, Value> =
        run.parameter.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let proposal = match &run.sampler.proposal {
        PerVariable::Whole(formula) => json!(formula.text),
        PerVariable::Each(formulas, _) => {
            formulas.iter().map(|(name, formula)| (name, formula.text.as_str())).collect()
        }
    };
    let fields = json!({
        "name": run.name, "parameters": parameters, "proposal": proposal, "acceptance": run.sampler.rule.text(),
        "update": run.sampler.update_name(),
        "steps": run.steps, "chains": run.chains,
        "burn_in": analysis.burn_in, "thin": run.thin, "draws": analysis.draw_count(),
        "verdict": analysis.verdict.name(), "verdict_reason": analysis.verdict_reason,
    });
    let mut record = Record { fields, ..Record::default() };
    if let Some(expected) = run.expect {
        record.set(&["expect"], expected.name());
    }
    record.notes.extend(analysis.burn_in_note.clone().map(|note| ("burn_in".into(), note.into())));
    record.number(&["acceptance_rate"], Ok(analysis.acceptance_rate), None);
    record.number(&["mcse_acceptance_rate"], analysis.mcse_acceptance_rate.clone(), None);
    for (position, quantity) in analysis.quantities.iter().enumerate() {
        record.draws(quantity);
        record.number(&["variables", &quantity.name, "standard_error"], analysis.standard_error(position), None);
    }
    for (first, row) in analysis.correlations.iter().enumerate() {
        for (second, correlation) in row.iter().enumerate().skip(first + 1) {
            let [first, second] = [first, second].map(|position| analysis.quantities[position].name.as_str());
            record.number(&["correlations", first, second], correlation.clone(), None);
        }
    }

    for variable in analysis.variables() {
        record.law("target", &variable.name, variable.target.as_deref().map_err(String::clone));
    }
    if let Some(correlation) = &target.correlation {
        record.exact(&["target", "correlation"], correlation.clone(), None);
    }
    let marginal = analysis.quantities[0].target.as_deref().map_err(String::clone);
    let log_normaliser = marginal.map(|law| Estimate::sharp(law.log_normaliser).widened(law.error + 1e-12));
    record.exact(&["target", "log_normaliser"], log_normaliser, None);

    record.exact(&["exact", "acceptance_rate"], kernel.acceptance_rate.clone(), None);
    record.exact(&["exact", "tv_to_target"], kernel.tv_to_target.clone(), None);
    record.exact(&["exact", "burn_in"], analysis.burn_in_curve.clone().and_then(|curve| curve.steps), None);
    // Rounded as a sketch, since it has no error estimate of its own.
    record.number(&["exact", "ess_bulk"], analysis.exact_effective_size().map(|size| rounded(size, 2)), None);
    for Quantity { name, .. } in analysis.variables() {
        record.law("exact", name, kernel.law.as_deref().map_err(String::clone));
        for (key, value) in
            [("iat_bulk", &kernel.iat_bulk), ("iat", &kernel.iat), ("autocorrelation_1", &kernel.autocorrelation_1)]
        {
            record.exact(&["exact", "variables", name, key], value.clone(), None);
        }
    }
    record.finish()
}

fn sweep(SweepAnalysis { sweep, best, best_run, .. }: &SweepAnalysis, analysis: &Analysis) -> Value {
    let name = |position: usize| analysis.runs[position].run.name.as_str();
    let runs: Vec<&str> = sweep.runs.clone().map(name).collect();
    let fields = json!({ "name": sweep.name, "constant": sweep.constant, "values": sweep.values, "runs": runs });
    let mut record = Record { fields, ..Record::default() };
    record.set(&["best_run"], best_run.clone().map(name).ok());
    record.notes.extend(best_run.clone().err().map(|reason| ("best_run".into(), reason.into())));
    record.exact(&["best", "value"], best.clone().map(|best| best.value), None);
    record.exact(&["best", "acceptance_rate"], best.clone().map(|best| best.acceptance_rate), None);
    record.exact(&["best", "iat_bulk"], best.clone().map(|best| best.iat_bulk), None);
    record.finish()
}
