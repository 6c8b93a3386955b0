//! The way in: chooses a solver for the sampler, and answers questions from its solution.

use std::sync::Arc;

use super::autocorrelation::Operator;
use super::burn_in::BurnInCurve;
use super::continuous::{self, Meshes, Precision};
use super::evaluator::Evaluator;
use super::integer::{self, FiniteChain};
use super::long_run::LongRun;
use super::outcome::Outcome;
use super::reach;
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::exact::target::{Marginal, TargetLaw};
use crate::math;
use crate::model::{Model, Univariate};

/// What burn-in is followed on.
#[derive(Clone, Debug)]
enum Discretisation {
    Meshes(Meshes),
    States(FiniteChain),
}

/// The long-run behaviour of one sampler.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub long_run: LongRun,
    pub acceptance_rate: OrReason<Estimate>,
    /// The long-run law of a chain in one variable.
    pub law: OrReason<Arc<Marginal>>,
    pub tv_to_target: OrReason<Estimate>,
    /// The integrated autocorrelation time of the normal score.
    pub iat_bulk: OrReason<Estimate>,
    /// The same of the variable itself, which sets the standard error of its mean.
    pub iat: OrReason<Estimate>,
    /// The variable's autocorrelation at lag 1.
    pub autocorrelation_1: OrReason<Estimate>,
    /// A chain on whole numbers may return to a state only at multiples of this many steps. Otherwise it is 1.
    pub period: usize,
    solved: OrReason<(Operator, Discretisation)>,
}

impl Kernel {
    pub fn new(model: &Model, target: &TargetLaw, precision: Precision) -> Self {
        let kernel = match target.marginals.as_deref() {
            Ok([marginal]) if marginal.is_integer() => {
                integer::solve(model, marginal).map(|outcome| Self::from_outcome(outcome, Discretisation::States))
            }
            Ok([marginal]) => continuous::solve(model, marginal, target.interpolant.as_ref(), precision)
                .map(|outcome| Self::from_outcome(outcome, Discretisation::Meshes)),
            Err(reason) if model.dimension() == 1 => Err(reason.clone()),
            _ => Err("long-run values are worked out only for chains in one variable".into()),
        };
        kernel.unwrap_or_else(|reason| Self::unsolved(LongRun::from_balance_test(model), &reason))
    }

    fn from_outcome<D>(outcome: Outcome<D>, discretisation: fn(D) -> Discretisation) -> Self {
        match outcome {
            Outcome::Unsolved { long_run, reason } => Self::unsolved(long_run, &reason),
            Outcome::Solved(solution) => Self {
                long_run: solution.long_run,
                acceptance_rate: Ok(solution.acceptance_rate),
                law: Ok(solution.law),
                tv_to_target: Ok(solution.tv_to_target),
                iat_bulk: solution.mixing.iat_bulk,
                iat: solution.mixing.iat,
                autocorrelation_1: solution.mixing.autocorrelation_1,
                period: solution.period,
                solved: Ok((solution.operator, discretisation(solution.discretisation))),
            },
        }
    }

    fn unsolved(long_run: LongRun, reason: &str) -> Self {
        let unknown = || Err(reason.to_string());
        Self {
            long_run,
            acceptance_rate: unknown(),
            law: Err(reason.into()),
            tv_to_target: unknown(),
            iat_bulk: unknown(),
            iat: unknown(),
            autocorrelation_1: unknown(),
            period: 1,
            solved: Err(reason.into()),
        }
    }

    fn operator(&self) -> OrReason<&Operator> {
        self.solved.as_ref().map(|solved| &solved.0).map_err(String::clone)
    }

    /// The variable's autocorrelations at lags 0 to `lags`.
    pub fn autocorrelations(&self, lags: usize) -> OrReason<Vec<f64>> {
        self.autocorrelation_1.clone()?;
        self.operator()?.autocorrelations(lags)
    }

    /// The bulk effective sample size to expect from one chain of `length` states in its long-run law.
    pub fn effective_size(&self, length: usize) -> OrReason<f64> {
        // Estimates of the size stop at this bound too, since a chain that alternates has no other.
        Ok(self.operator()?.effective_size(length)?.min(length as f64 * math::log10(length as f64).max(1.0)))
    }

    /// The same for the empirical CDF, which can be far less: a chain that jumps from x to near -x has a
    /// good mean long before it has a good shape.
    pub fn cdf_effective_size(&self, length: usize) -> OrReason<f64> {
        Ok(self.operator()?.cdf_effective_size(length))
    }

    /// The steps that the chain needs to cross all of its law but the far tails.
    pub fn crossing_time(&self) -> OrReason<f64> {
        Ok(self.operator()?.crossing_time())
    }

    /// The distance from the long-run law after each number of steps from the starts of `model`.
    pub fn burn_in(&self, model: &Model) -> OrReason<BurnInCurve> {
        let law = self.law.clone()?;
        if self.period > 1 {
            return Err(format!("the chain has period {}, so it never forgets its start", self.period));
        }
        match &self.solved.as_ref()?.1 {
            Discretisation::States(chain) => chain.burn_in(model),
            Discretisation::Meshes(meshes) => meshes.burn_in(model, &law, self.crossing_time()?),
        }
    }

    /// A start of `model`, in one variable, from which no move can ever be accepted.
    pub fn dead_start(model: &Model) -> Option<f64> {
        let mut evaluator = Evaluator::new(model, None).ok()?;
        let starts = (0..model.starts.len()).filter(|_| model.dimension() == 1);
        let fixed: Vec<f64> = starts
            .filter_map(|start| match evaluator.start(start) {
                Ok(Univariate::Choice(points)) if points.len() == 1 => Some(points[0].0),
                _ => None,
            })
            .collect();
        fixed.into_iter().find(|&x| reach::is_dead_end(&mut evaluator, x) == Ok(true))
    }
}
