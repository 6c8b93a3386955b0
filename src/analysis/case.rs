//! The analysis of a whole case: its chains are run while its exact answers are worked out.

use rayon::prelude::*;

use super::chains::{self, Advance, Step};
use super::reference::{self, References};
use super::results::CaseResults;
use super::run::RunAnalysis;
use super::statistics;
use super::sweep::SweepAnalysis;
use crate::case::{Case, Run};
use crate::error::{self, Result};

/// Everything that is known about one case.
pub struct Analysis {
    pub case: Case,
    /// In the order of the case's runs.
    pub runs: Vec<RunAnalysis>,
    pub sweeps: Vec<SweepAnalysis>,
    /// The numbers above, as they are stored and printed.
    pub results: CaseResults,
}

impl Analysis {
    pub fn new(case: Case, advance: Advance) -> Result<Self> {
        let targets = reference::targets(&case)?;
        Self::with_references(case, |case| References::new(case, targets), advance)
    }

    /// The analysis of the same case under another seed. The exact answers are not worked out again.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "for the tests"))]
    pub fn reseeded(&self, seed: u64) -> Result<Self> {
        Self::with_references(Case { seed, ..self.case.clone() }, |_| References::of(&self.runs, &self.sweeps), &|_| {})
    }

    fn with_references(case: Case, solve: impl FnOnce(&Case) -> References + Send, advance: Advance) -> Result<Self> {
        // How progress is reported: half for drawing the states, and half for their statistics.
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
        let results = CaseResults::new(&case, &runs, &sweeps);
        Ok(Self { case, runs, sweeps, results })
    }

    /// The run with this name. A sweep's runs are `NAME_1`, `NAME_2` and so on.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "for the tests"))]
    pub fn run(&self, name: &str) -> Result<&RunAnalysis> {
        self.case.run_position(name).map(|position| &self.runs[position])
    }

    /// The runs with these names, where a sweep's name stands for all of its runs. No names means every run.
    pub fn select(&self, names: &[String]) -> Result<Vec<&RunAnalysis>> {
        Ok(self.run_positions(names)?.into_iter().map(|position| &self.runs[position]).collect())
    }

    /// The positions of the same runs, among the case's and among their results.
    pub fn run_positions(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            return Ok((0..self.runs.len()).collect());
        }
        let named = |name: &String| match self.case.sweeps.iter().find(|sweep| sweep.name == *name) {
            Some(sweep) => Ok(sweep.runs.clone().collect()),
            None => self.case.run_position(name).map(|position| vec![position]),
        };
        Ok(error::all(names.iter().map(named))?.concat())
    }

    /// The updates that make the first `steps` steps of a chain, with the candidates that were rejected.
    pub fn first_steps(&self, run: &Run, chain: usize, steps: usize) -> Result<Vec<Step>> {
        chains::replay(&self.case, run, chain, steps.min(run.steps - 1))
    }
}
