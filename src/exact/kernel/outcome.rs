//! What a solver hands back.

use std::sync::Arc;

use super::autocorrelation::Operator;
use super::long_run::LongRun;
use super::mixing::Mixing;
use crate::exact::Estimate;
use crate::exact::target::Marginal;

/// `D` is the solver's own discretisation of the chain, on which burn-in can be followed later.
pub enum Outcome<D> {
    Solved(Box<Solution<D>>),
    /// Something is known of where the chain ends up, but there are no values, for this reason.
    Unsolved {
        long_run: LongRun,
        reason: String,
    },
}

pub struct Solution<D> {
    pub long_run: LongRun,
    pub acceptance_rate: Estimate,
    pub law: Arc<Marginal>,
    pub tv_to_target: Estimate,
    pub mixing: Mixing,
    pub period: usize,
    pub operator: Operator,
    pub discretisation: D,
}

impl<D> Outcome<D> {
    /// For a chain that can never go from the first point to the second.
    pub fn barrier(from: f64, to: f64) -> Self {
        let reason = "the chain cannot reach all of the support, so its long run depends on its start".into();
        Self::Unsolved { long_run: LongRun::Barrier(from, to), reason }
    }
}
