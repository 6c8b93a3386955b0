//! The long-run behaviour of one sampler, whatever the kind and number of its variables.

use std::sync::Arc;

use super::burn_in::{self, BurnInCurve};
use super::integer::FiniteChain;
use super::marginal::Marginal;
use super::mesh::Mesh;
use super::operator::{Observable, Operator};
use super::probe::Probe;
use super::table::Table;
use super::target::Target;
use super::{Estimate, balance, continuous, integer, reach};
use crate::error::Known;
use crate::math;
use crate::model::{Model, Rule, Univariate};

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
    /// A coarse mesh and a fine one, and the target's table if it has one.
    Meshes([Mesh; 2], Option<Arc<Table>>),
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
    /// A chain on whole numbers may return to a state only at multiples of this many steps. Otherwise it is 1.
    pub period: usize,
    pub(super) solved: Known<(Operator, Discretisation)>,
}

impl Kernel {
    pub fn new(model: &Model, target: &Target, precision: Precision) -> Self {
        let solved = match target.marginals.as_deref() {
            Ok([marginal]) if marginal.is_integer() => integer::solve(model, marginal),
            Ok([marginal]) => continuous::solve(model, marginal, target.table.as_ref(), precision),
            Err(reason) if model.dimension() == 1 => Err(reason.clone()),
            _ => Err("long-run values are worked out only for chains in one variable".into()),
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
            period: 1,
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
        let which = match model.moves.len() {
            1 => String::new(),
            _ => format!(" for {}", model.target.coordinates[model.moves[update].coordinates()[0]].name),
        };
        match model.moves[update].rule() {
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
        // Estimates of the size stop at this bound too, since a chain that alternates has no other.
        Ok(self.operator()?.effective_size(length)?.min(length as f64 * math::log10(length as f64).max(1.0)))
    }

    /// The same for the empirical CDF, which can be far less: a chain that jumps from x to near -x has a
    /// good mean long before it has a good shape.
    pub fn cdf_effective_size(&self, length: usize) -> Known<f64> {
        Ok(self.operator()?.cdf_effective_size(length))
    }

    /// The steps that the chain needs to cross all of its law but the far tails.
    pub fn crossing_time(&self) -> Known<f64> {
        Ok(self.operator()?.crossing_time())
    }

    /// The distance from the long-run law after each number of steps from the starts of `model`.
    pub fn burn_in(&self, model: &Model) -> Known<BurnInCurve> {
        let law = self.law.clone()?;
        if self.period > 1 {
            return Err(format!("the chain has period {}, so it never forgets its start", self.period));
        }
        match &self.solved.as_ref()?.1 {
            Discretisation::States(chain) => chain.burn_in(model),
            Discretisation::Meshes(meshes, table) => {
                burn_in::continuous(&mut Probe::new(model, table.as_deref()), meshes, &law, self.crossing_time()?)
            }
        }
    }

    /// A start of `model`, in one variable, from which no move can ever be accepted.
    pub fn dead_start(model: &Model) -> Option<f64> {
        let mut probe = Probe::new(model, None);
        let starts = (0..model.starts.len()).filter(|_| model.dimension() == 1);
        let fixed: Vec<f64> = starts
            .filter_map(|start| match probe.start(start) {
                Ok(Univariate::Choice(points)) if points.len() == 1 => Some(points[0].0),
                _ => None,
            })
            .collect();
        fixed.into_iter().find(|&x| reach::is_dead_end(&mut probe, x) == Ok(true))
    }

    /// Fills in the times and the first autocorrelation from a fine operator and a cruder one.
    /// Two operators can agree by chance, so `roughness` is a relative error that is allowed for in any case.
    pub(super) fn measure(&mut self, fine: &Operator, cruder: Option<&Operator>, roughness: f64) {
        const WORST_SHARE: f64 = 0.1;
        let times = fine.times();
        let time = |observable: Observable| {
            let time = times[observable as usize].clone()?;
            let gap = cruder.map_or(Ok(0.0), |cruder| {
                Ok::<_, String>((fine.plain_time(observable)? - cruder.plain_time(observable)?).abs())
            })?;
            let time = time.widened(gap + roughness * (1.0 + time.value));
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
            let estimate = Estimate::sharp(value)
                .against(cruder.map_or(Ok(value), first)?)
                .widened((left_out + roughness) * (1.0 - value));
            if left_out < 0.01 {
                Ok(estimate)
            } else {
                Err("the autocorrelation depends on tails too heavy to follow".into())
            }
        });
    }
}
