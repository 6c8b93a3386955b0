//! The exact answers for a case's runs. Each distinct target and kernel is solved once.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::chains::Sample;
use super::run::RunAnalysis;
use super::sweep::SweepAnalysis;
use crate::case::Case;
use crate::error::{self, OrReason, Result};
use crate::exact::{BurnInCurve, Kernel, Precision, TargetLaw};
use crate::model::Model;

/// What one run is compared with.
pub struct Reference {
    pub target: Arc<TargetLaw>,
    pub kernel: Arc<Kernel>,
    pub burn_in_curve: OrReason<BurnInCurve>,
}

pub struct References {
    pub runs: Vec<Reference>,
    pub sweeps: Vec<SweepAnalysis>,
}

/// For each run, `solve` of the positions of all the runs that share its `key`.
fn shared<T: Send + Sync>(case: &Case, key: fn(&Model) -> &str, solve: impl Fn(&[usize]) -> T + Sync) -> Vec<Arc<T>> {
    let mut groups: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (position, run) in case.runs.iter().enumerate() {
        groups.entry(key(&run.model)).or_default().push(position);
    }
    let solved: Vec<Arc<T>> = Vec::from_iter(groups.values()).par_iter().map(|group| Arc::new(solve(group))).collect();
    case.runs.iter().filter_map(|run| groups.get_index_of(key(&run.model))).map(|group| solved[group].clone()).collect()
}

/// Each run's target.
pub fn targets(case: &Case) -> Result<Vec<Arc<TargetLaw>>> {
    let solve = |group: &[usize]| {
        let models: Vec<&Model> = group.iter().map(|&position| &*case.runs[position].model).collect();
        TargetLaw::new(&models).map(Arc::new)
    };
    error::all(shared(case, |model| &model.target.key, solve).into_iter().map(Arc::unwrap_or_clone))
}

impl References {
    pub fn new(case: &Case, targets: Vec<Arc<TargetLaw>>) -> Self {
        let solve = |group: &[usize]| Kernel::new(&case.runs[group[0]].model, &targets[group[0]], Precision::Checked);
        let kernels = shared(case, |model| &model.kernel_key, solve);
        let (sweeps, curves) = rayon::join(
            || case.sweeps.par_iter().map(|sweep| SweepAnalysis::new(case, sweep, &targets, &kernels)).collect(),
            || {
                (&case.runs, &kernels)
                    .into_par_iter()
                    .map(|(run, kernel)| kernel.burn_in(&run.model))
                    .collect::<Vec<_>>()
            },
        );
        let runs = targets.into_iter().zip(kernels).zip(curves);
        let runs = runs.map(|((target, kernel), burn_in_curve)| Reference { target, kernel, burn_in_curve }).collect();
        Self { runs, sweeps }
    }

    /// Those that an analysis was made with.
    pub fn of(runs: &[RunAnalysis], sweeps: &[SweepAnalysis]) -> Self {
        let reference = |run: &RunAnalysis| Reference {
            target: run.target.clone(),
            kernel: run.kernel.clone(),
            burn_in_curve: run.burn_in_curve.clone(),
        };
        Self { runs: runs.iter().map(reference).collect(), sweeps: sweeps.to_vec() }
    }

    /// Drops all that was worked out from a target in which some chain found mass that quadrature missed.
    pub fn withdraw_if_missed(&mut self, case: &Case, samples: &[Sample]) {
        // Each chain that is checked costs up to a thousand evaluations of the target.
        const MOST_CHAINS: usize = 16;
        let missed = (&case.runs, samples, &self.runs).into_par_iter().filter(|(run, sample, reference)| {
            (0..run.chains.min(MOST_CHAINS)).any(|chain| {
                let variables = &sample.states[..run.model.dimension()];
                reference.target.misses(&run.model, &Vec::from_iter(variables.iter().map(|states| &states[chain][..])))
            })
        });
        let missed: Vec<&str> = missed.map(|(run, ..)| run.model.target.key.as_str()).collect();
        if !missed.is_empty() {
            let targets = case.runs.iter().zip(&self.runs).map(|(run, reference)| {
                if missed.contains(&run.model.target.key.as_str()) {
                    Arc::new(TargetLaw::unknown(
                        "the draws found a part of the target that quadrature missed",
                        &run.model,
                    ))
                } else {
                    reference.target.clone()
                }
            });
            *self = Self::new(case, targets.collect());
        }
    }
}
