//! The long-run behaviour of one sampler, whatever the kind and number of its variables.

use std::sync::Arc;

use super::burn_in::{self, BurnInCurve};
use super::integer::FiniteChain;
use super::marginal::Marginal;
use super::mesh::Mesh;
use super::operator::{Observable, Operator};
use super::target::Target;
use super::{Estimate, balance, continuous, integer, moves};
use crate::error::Known;
use crate::model::{Machine, Model, Rule};

/// Where a chain ends up.
#[derive(Clone, Debug, PartialEq)]
pub enum LongRun {
    /// It converges to the target.
    Target,
    /// Every update is in detailed balance, but whether the chain can reach everywhere is not known.
    Balanced,
    /// It converges to another law, or to none. The reason is a clause.
    Wrong(String),
    /// It cannot go from the first point to the second.
    Barrier(f64, f64),
    /// An acceptance formula breaks detailed balance, which alone does not prove a wrong law.
    Unbalanced(String),
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Refined until the values hold, with error estimates.
    Checked,
    /// One mesh of this many cells and no error estimates, for points on a curve.
    Sketch(usize),
}

/// What burn-in and the autocorrelations are computed from.
#[derive(Clone, Debug)]
pub(super) enum Discretisation {
    /// A coarse mesh and a fine one.
    Meshes([Mesh; 2]),
    States(FiniteChain),
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub long_run: LongRun,
    pub acceptance_rate: Known<Estimate>,
    /// The long-run law of a chain in one variable.
    pub law: Known<Arc<Marginal>>,
    pub tv_to_target: Known<Estimate>,
    /// The integrated autocorrelation time of the normal score.
    pub iat_bulk: Known<Estimate>,
    /// The same of the variable itself, which sets the standard error of its mean.
    pub iat: Known<Estimate>,
    /// The variable's autocorrelation at lag 1.
    pub autocorrelation_1: Known<Estimate>,
    pub(super) solved: Known<(Operator, Discretisation)>,
}

impl Kernel {
    pub fn new(model: &Model, target: &Target, precision: Precision) -> Self {
        let solved = match target.marginals.as_deref() {
            Ok([marginal]) if marginal.is_integer() => integer::solve(model, marginal),
            Ok([marginal]) => continuous::solve(model, marginal, precision),
            Err(reason) if model.dimension() == 1 => Err(reason.clone()),
            _ => Err("the kernel is solved only for one variable".into()),
        };
        solved.unwrap_or_else(|reason| Self::unsolved(Self::judge_balance(model), &reason))
    }

    pub(super) fn unsolved(long_run: LongRun, reason: &str) -> Self {
        let unknown = || Err(reason.to_string());
        Self {
            long_run,
            acceptance_rate: unknown(),
            law: Err(reason.into()),
            tv_to_target: unknown(),
            iat_bulk: unknown(),
            iat: unknown(),
            autocorrelation_1: unknown(),
            solved: Err(reason.into()),
        }
    }

    pub(super) fn with_barrier(from: f64, to: f64) -> Self {
        Self::unsolved(
            LongRun::Barrier(from, to),
            "the chain cannot reach all of the support, so its long run depends on its start",
        )
    }

    fn judge_balance(model: &Model) -> LongRun {
        match balance::first_unbalanced_update(model) {
            Ok(None) => LongRun::Balanced,
            Ok(Some(update)) => Self::unbalanced(model, update),
            Err(_) => LongRun::Unknown("its formulas fail at points where the chain may go".into()),
        }
    }

    /// What follows when `update` breaks detailed balance and no law has been computed.
    pub(super) fn unbalanced(model: &Model, update: usize) -> LongRun {
        let which = match model.updates.len() {
            1 => String::new(),
            _ => format!(" for {}", model.coordinates[model.updates[update].coordinates.start].name),
        };
        match model.rule {
            Rule::Metropolis => LongRun::Wrong(format!(
                "the proposal{which} is not symmetric, so the Metropolis rule breaks detailed balance"
            )),
            _ => LongRun::Unbalanced(format!(
                "the acceptance formula breaks detailed balance{which}, which often but not always means a wrong law"
            )),
        }
    }

    fn operator(&self) -> Known<&Operator> {
        self.solved.as_ref().map(|solved| &solved.0).map_err(String::clone)
    }

    /// The variable's autocorrelations at lags 0 to `lags`.
    pub fn autocorrelations(&self, lags: usize) -> Known<Vec<f64>> {
        self.autocorrelation_1.clone()?;
        self.operator()?.autocorrelations(lags)
    }

    /// The bulk effective sample size to expect from one chain of `length` states in its long-run law.
    pub fn effective_size(&self, length: usize) -> Known<f64> {
        self.operator()?.effective_size(length)
    }

    /// The steps that the chain needs to cross all of its law but the far tails.
    pub fn crossing_time(&self) -> Known<f64> {
        Ok(self.operator()?.crossing_time())
    }

    /// The distance from the long-run law after each number of steps from the starts of `model`.
    pub fn burn_in(&self, model: &Model) -> Known<BurnInCurve> {
        let law = self.law.clone()?;
        match &self.solved.as_ref()?.1 {
            Discretisation::States(chain) => chain.burn_in(model),
            Discretisation::Meshes([coarse, fine]) => {
                let mut curve = burn_in::continuous(model, fine, &law)?;
                let cruder = burn_in::continuous(model, coarse, &law).and_then(|curve| curve.steps);
                curve.steps = curve.steps.and_then(|steps| match cruder {
                    Ok(cruder) if (steps.value - cruder.value).abs() <= 0.5 * steps.value + 1.0 => {
                        Ok(steps.against(cruder.value))
                    }
                    _ => Err("the number of steps to forget the start did not settle as the mesh was refined".into()),
                });
                Ok(curve)
            }
        }
    }

    /// A start of `model`, in one variable, from which no move can ever be accepted.
    pub fn dead_start(model: &Model) -> Option<f64> {
        let mut machine = Machine::new(model);
        let starts = (0..model.start_count())
            .filter(|_| model.dimension() == 1)
            .filter_map(|start| burn_in::start_points(model, start).ok());
        starts.filter(|points| points.len() == 1).map(|points| points[0].0).find(|&x| {
            let Ok(proposal) = moves::stand_at(&mut machine, x).and_then(|_| moves::proposal(&machine)) else {
                return false;
            };
            let mut candidates: Vec<f64> = (1..64).map(|step| proposal.pick(f64::from(step) / 64.0)).collect();
            candidates.extend(
                [1e-12, 1e-6, 1e-3].iter().flat_map(|share| [proposal.pick(*share), proposal.pick(1.0 - share)]),
            );
            let flows: Vec<_> = candidates
                .into_iter()
                .filter(|&y| y != x)
                .filter_map(|y| moves::flows_to(&mut machine, y).ok().flatten())
                .collect();
            // Only the proposal's own support proves that no move exists.
            !flows.is_empty()
                && flows
                    .iter()
                    .all(|(_, flows)| flows.log_q_back == f64::NEG_INFINITY && flows.forward() == f64::NEG_INFINITY)
                && {
                    let near = [x - 1e-9 * x.abs().max(1.0), x + 1e-9 * x.abs().max(1.0)];
                    near.iter().all(|&y| {
                        moves::flows_to(&mut machine, y)
                            .ok()
                            .flatten()
                            .is_none_or(|(_, flows)| flows.forward() == f64::NEG_INFINITY)
                    })
                }
        })
    }

    /// Fills in the times and the first autocorrelation from a fine operator and a cruder one.
    pub(super) fn measure(&mut self, fine: &Operator, cruder: Option<&Operator>) {
        const WORST_SHARE: f64 = 0.1;
        let time = |observable: Observable| {
            let time = fine.time(observable)?;
            let gap = cruder.map_or(Ok(0.0), |cruder| {
                Ok::<_, String>((fine.plain_time(observable)? - cruder.plain_time(observable)?).abs())
            })?;
            let time = time.widened(gap);
            if time.error <= WORST_SHARE * time.value + 1e-9 {
                Ok(time)
            } else {
                Err("the autocorrelation time did not settle as the mesh was refined".into())
            }
        };
        let spread = self.law.clone().and_then(|law| law.sd.clone());
        self.iat_bulk = time(Observable::Score);
        self.iat = spread.clone().and_then(|_| time(Observable::Value));
        self.autocorrelation_1 = spread.and_then(|sd| {
            let first = |operator: &Operator| operator.autocorrelations(1).map(|correlations| correlations[1]);
            let value = first(fine)?;
            // The nodes leave out the far tails, and with them a share of the variance.
            let left_out = (1.0 - fine.variance() / (sd.value * sd.value)).abs();
            let estimate =
                Estimate::sharp(value).against(cruder.map_or(Ok(value), first)?).widened(left_out * (1.0 - value));
            if left_out < 0.01 {
                Ok(estimate)
            } else {
                Err("the autocorrelation depends on tails too heavy to follow".into())
            }
        });
    }
}
