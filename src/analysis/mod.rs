//! A case → its chains, their statistics, the exact answers and a verdict on each run.

mod chains;
mod reference;
mod results;
mod statistics;
mod sweep;
mod verdict;

use std::sync::Arc;

use rayon::prelude::*;

pub use chains::{Step, sample};
pub use results::QUANTILES;
pub use sweep::{Best, CurvePoint, SweepAnalysis};

use crate::case::{Case, Run, Verdict};
use crate::diagnostics::Summary;
use crate::error::{self, Error, Known, Result};
use crate::exact::{BurnInCurve, Kernel, Marginal, Target};
use reference::References;

/// Told each further share of the work that is done. The shares add up to 1.
pub type Advance<'a> = &'a (dyn Fn(f64) + Sync);

/// Everything that is known about one case.
pub struct Analysis {
    pub case: Case,
    /// In the order of the case's runs.
    pub runs: Vec<RunAnalysis>,
    pub sweeps: Vec<SweepAnalysis>,
}

pub struct RunAnalysis {
    pub run: Run,
    /// The states at the start of each chain that no statistic uses.
    pub burn_in: usize,
    /// Why an automatic burn-in is not the exact one.
    pub burn_in_note: Option<String>,
    pub acceptance_rate: f64,
    pub mcse_acceptance_rate: Known<f64>,
    /// The model's coordinates, then its reported quantities.
    pub quantities: Vec<Quantity>,
    /// A square table over the first few quantities; empty if there is only one.
    pub correlations: Vec<Vec<Known<f64>>>,
    pub target: Arc<Target>,
    pub kernel: Arc<Kernel>,
    pub burn_in_curve: Known<BurnInCurve>,
    pub verdict: Verdict,
    /// One sentence.
    pub verdict_reason: String,
}

/// The draws of one variable or reported quantity.
pub struct Quantity {
    pub name: String,
    /// The name as plain text shows it.
    pub symbol: String,
    pub integer: bool,
    pub support: [f64; 2],
    /// Every state of each chain, burn-in included.
    pub states: Vec<Vec<f64>>,
    /// Of the states after burn-in.
    pub summary: Summary,
    /// Its law under the target.
    pub target: Known<Arc<Marginal>>,
    pub ks: Known<f64>,
}

impl Analysis {
    pub fn new(case: Case, advance: Advance) -> Result<Self> {
        let targets = reference::targets(&case)?;
        Self::with_references(case, |case| References::new(case, targets), advance)
    }

    /// The analysis of the same case under another seed. The exact answers are not worked out again.
    pub fn reseeded(&self, seed: u64) -> Result<Self> {
        Self::with_references(Case { seed, ..self.case.clone() }, |_| References::of(self), &|_| {})
    }

    fn with_references(case: Case, solve: impl FnOnce(&Case) -> References + Send, advance: Advance) -> Result<Self> {
        const SAMPLING_SHARE: f64 = 0.5;
        let size = |run: &Run| (run.steps * run.chains * run.model.dimension()) as f64;
        let total: f64 = case.runs.iter().map(size).sum();
        let sample = |run: &Run| chains::sample(&case, run, &|done| advance(done * SAMPLING_SHARE * size(run) / total));
        let (mut references, samples) =
            rayon::join(|| solve(&case), || case.runs.par_iter().map(sample).collect::<Vec<_>>());
        let samples = error::all(samples)?;
        references.withdraw_if_missed(&case, &samples);

        let References { runs: references, mut sweeps } = references;
        let runs = (&case.runs, samples, references).into_par_iter().map(|(run, sample, reference)| {
            let analysis = statistics::analyse(run, &case.symbols, sample, reference);
            advance((1.0 - SAMPLING_SHARE) * size(run) / total);
            analysis
        });
        let runs: Vec<RunAnalysis> = runs.collect();
        sweeps.iter_mut().for_each(|sweep| sweep.rank_runs(&runs));
        Ok(Self { case, runs, sweeps })
    }

    /// The run with this name. A sweep's runs are `NAME_1`, `NAME_2` and so on.
    pub fn run(&self, name: &str) -> Result<&RunAnalysis> {
        self.case.run_position(name).map(|position| &self.runs[position])
    }

    /// The runs with these names, where a sweep's name stands for all of its runs. No names means every run.
    pub fn select(&self, names: &[String]) -> Result<Vec<&RunAnalysis>> {
        let named = |name: &String| match self.case.sweeps.iter().find(|sweep| sweep.name == *name) {
            Some(sweep) => Ok(&self.runs[sweep.runs.clone()]),
            None => self.run(name).map(std::slice::from_ref),
        };
        let groups = if names.is_empty() { vec![&self.runs[..]] } else { error::all(names.iter().map(named))? };
        Ok(groups.into_iter().flatten().collect())
    }

    /// The updates that make the first `steps` steps of a chain, with the candidates that were rejected.
    pub fn first_steps(&self, run: &Run, chain: usize, steps: usize) -> Result<Vec<Step>> {
        chains::replay(&self.case, run, chain, steps.min(run.steps - 1))
    }
}

impl RunAnalysis {
    /// The quantities that are the model's coordinates.
    pub fn variables(&self) -> &[Quantity] {
        &self.quantities[..self.run.model.dimension()]
    }

    pub fn quantity_position(&self, name: &str) -> Result<usize> {
        let names = || self.quantities.iter().map(|quantity| &quantity.name);
        let unknown =
            || Error::new(format!("the run `{}` has no variable `{name}`", self.run.name)).suggest(name, names());
        names().position(|other| other == name).ok_or_else(unknown)
    }

    /// The positions of the quantity with this name, or of the array's elements.
    pub fn quantity_positions(&self, name: &str) -> Result<Vec<usize>> {
        let is_element = |&at: &usize| self.quantities[at].name.split_once('[').is_some_and(|(array, _)| array == name);
        match Vec::from_iter((0..self.quantities.len()).filter(is_element)) {
            elements if elements.is_empty() => Ok(vec![self.quantity_position(name)?]),
            elements => Ok(elements),
        }
    }

    /// The states after burn-in, over all chains.
    pub fn draw_count(&self) -> usize {
        (self.run.steps - self.burn_in) * self.run.chains
    }

    /// The bulk effective sample size that the kernel predicts for this run's draws.
    pub fn exact_effective_size(&self) -> Known<f64> {
        Ok(self.run.chains as f64 * self.kernel.effective_size(self.run.steps - self.burn_in)?)
    }

    /// The estimated standard error of a quantity's mean, unless the exact analysis shows that it has none.
    pub fn standard_error(&self, position: usize) -> Known<f64> {
        let quantity = &self.quantities[position];
        if self.run.model.dimension() == 1 && self.verdict == Verdict::WrongLaw {
            // With no long-run law there is nothing for the mean to estimate.
            self.kernel.law.as_ref()?;
        }
        let law = if position == 0 {
            self.kernel.law.as_ref().or(quantity.target.as_ref())
        } else {
            quantity.target.as_ref()
        };
        if let Ok(law) = law {
            law.sd.clone()?;
        }
        if position == 0 && self.kernel.acceptance_rate.is_ok() {
            self.kernel.iat.clone()?;
        }
        quantity.summary.mcse_mean.clone()
    }
}

impl Quantity {
    /// Each chain's states after `burn_in`.
    pub fn draws(&self, burn_in: usize) -> Vec<&[f64]> {
        self.states.iter().map(|states| &states[burn_in..]).collect()
    }
}
