//! All that is known about one run: its draws, their statistics, and the exact answers that they are compared with.

use std::sync::Arc;

use crate::case::{Run, Verdict};
use crate::diagnostics::Summary;
use crate::error::{Error, OrReason, Result};
use crate::exact::{BurnInCurve, Kernel, LongRun, Marginal, TargetLaw};

pub struct RunAnalysis {
    pub run: Run,
    /// The states at the start of each chain that no statistic uses.
    pub burn_in: usize,
    /// Why an automatic burn-in is not the exact one.
    pub burn_in_note: Option<String>,
    pub acceptance_rate: f64,
    pub mcse_acceptance_rate: OrReason<f64>,
    /// The model's coordinates, then its reported quantities.
    pub quantities: Vec<Quantity>,
    /// A square table over the first few quantities; empty if there is only one.
    pub correlations: Vec<Vec<OrReason<f64>>>,
    pub target: Arc<TargetLaw>,
    pub kernel: Arc<Kernel>,
    pub burn_in_curve: OrReason<BurnInCurve>,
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
    pub target: OrReason<Arc<Marginal>>,
    pub ks: OrReason<f64>,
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

    /// The kernel, if its law and autocorrelations are those of the quantity at `position`. A kernel is solved only
    /// for a chain in one variable, so they belong to the first quantity and to no other.
    pub fn kernel_of(&self, position: usize) -> Option<&Kernel> {
        (position == 0).then_some(&self.kernel)
    }

    /// A quantity's law in the chain's long run, if that has been worked out.
    pub fn exact_law(&self, position: usize) -> Option<&Marginal> {
        self.kernel_of(position)?.law.as_deref().ok()
    }

    /// The same, only if it is not the target.
    pub fn wrong_law(&self, position: usize) -> Option<&Marginal> {
        self.exact_law(position).filter(|_| has_wrong_law(&self.kernel))
    }

    /// The law that a quantity's draws should follow: the chain's own if that is known, or else the target.
    pub fn expected_law(&self, position: usize) -> Option<&Marginal> {
        self.exact_law(position).or(self.quantities[position].target.as_deref().ok())
    }

    /// The states after burn-in, over all chains.
    pub fn draw_count(&self) -> usize {
        (self.run.steps - self.burn_in) * self.run.chains
    }

    /// The bulk effective sample size that the kernel predicts for this run's draws.
    pub fn exact_effective_size(&self) -> OrReason<f64> {
        Ok(self.run.chains as f64 * self.kernel.effective_size(self.run.steps - self.burn_in)?)
    }

    /// The estimated standard error of a quantity's mean, unless the exact analysis shows that it has none.
    pub fn standard_error(&self, position: usize) -> OrReason<f64> {
        let quantity = &self.quantities[position];
        if self.run.model.dimension() == 1 && self.verdict == Verdict::WrongLaw {
            // With no long-run law there is nothing for the mean to estimate.
            self.kernel.law.as_ref()?;
        }
        if let Some(law) = self.expected_law(position) {
            law.sd.clone()?;
        }
        if let Some(kernel) = self.kernel_of(position).filter(|kernel| kernel.acceptance_rate.is_ok()) {
            kernel.iat.clone()?;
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

/// Whether the chain is known to converge to a law other than the target, or to none.
pub fn has_wrong_law(kernel: &Kernel) -> bool {
    matches!(kernel.long_run, LongRun::Wrong(_))
}
