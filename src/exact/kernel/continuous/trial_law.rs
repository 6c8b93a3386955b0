//! The law under which the kernel's integrals are taken, and on which its meshes are laid.
//!
//! For a sampler in detailed balance this is the target. For any other it is the latest guess at the chain's own law.

use std::sync::Arc;

use super::galerkin::GalerkinSystem;
use super::mesh::ArcLength;
use super::reweight::Weight;
use crate::error::OrReason;
use crate::exact::kernel::evaluator::Evaluator;
use crate::exact::target::{Effort, Marginal, line};
use crate::math::ln;

// Each value below is an allowance with no derivation, unless its comment gives one.

pub const NO_LAW: &str = "no long-run law was found near the target, and there may be none";
/// A guess lies near the one before it, so a sparse search finds its mass.
const PER_DECADE: i32 = 2;
/// The relative error of a panel of a guess, which is itself far less accurate.
const TOLERANCE: f64 = 1e-7;

/// A density known up to a constant (`weight`), the same normalised (`law`), and what lays meshes on it.
pub struct TrialLaw<'a> {
    pub evaluator: Evaluator<'a>,
    pub weight: Weight,
    pub law: Arc<Marginal>,
    pub arc_length: ArcLength,
}

impl<'a> TrialLaw<'a> {
    pub fn new(evaluator: Evaluator<'a>, weight: Weight, law: Arc<Marginal>) -> Self {
        Self { evaluator, weight, arc_length: ArcLength::new(&law), law }
    }

    pub fn assemble(&self, cells: usize) -> OrReason<GalerkinSystem> {
        GalerkinSystem::assemble(self.evaluator.clone(), self.arc_length.mesh(cells)?, &self.weight, &self.law)
    }

    /// The law of `weight` times a function on the nodes of `system`.
    pub fn law_of(&self, weight: &Weight, system: &GalerkinSystem, ratio: Option<&[f64]>) -> OrReason<Arc<Marginal>> {
        let (model, mut evaluator) = (self.evaluator.model, self.evaluator.clone());
        let mut log_density = |x: f64| {
            weight.apply(x, evaluator.log_density(x))
                + ratio.map_or(0.0, |ratio| ln(system.mesh.interpolate(ratio, x).max(0.0)))
        };
        let breaks: Vec<f64> = weight.knots().chain(system.mesh.nodes.iter().copied()).collect();
        let effort = Effort { per_decade: PER_DECADE, tolerance: TOLERANCE, ..Effort::full(1) };
        let law =
            line::integrate(&model.target.coordinates[0], &mut log_density, &[self.law.quantile(0.5)], &breaks, effort);
        law.map(Arc::new).map_err(|_| NO_LAW.into())
    }
}
