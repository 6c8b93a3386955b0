//! x

use std::sync::Arc;

use super::galerkin::System;
use super::mesh::Ruler;
use super::reweight::Weight;
use crate::error::Known;
use crate::exact::kernel::evaluator::Probe;
use crate::exact::target::{Effort, Marginal, line};
use crate::math::ln;

pub const NO_LAW: &str = "no long-run law was found near the target, and there may be none";

/// A weight with its own law, and the ruler that lays meshes on that.
pub struct Basis<'a> {
    pub probe: Probe<'a>,
    pub weight: Weight,
    pub law: Arc<Marginal>,
    pub ruler: Ruler,
}

impl<'a> Basis<'a> {
    pub fn new(probe: Probe<'a>, weight: Weight, law: Arc<Marginal>) -> Self {
        Self { probe, weight, ruler: Ruler::new(&law), law }
    }

    pub fn assemble(&self, cells: usize) -> Known<System> {
        System::assemble(self.probe.clone(), self.ruler.mesh(cells)?, &self.weight, &self.law)
    }

    /// The law of `weight` times a function on the nodes of `system`.
    pub fn law_of(&self, weight: &Weight, system: &System, ratio: Option<&[f64]>) -> Known<Arc<Marginal>> {
        let (model, mut probe) = (self.probe.model, self.probe.clone());
        let mut log_density = |x: f64| {
            weight.apply(x, probe.log_density(x))
                + ratio.map_or(0.0, |ratio| ln(system.mesh.interpolate(ratio, x).max(0.0)))
        };
        let breaks: Vec<f64> = weight.knots().chain(system.mesh.nodes.iter().copied()).collect();
        let effort = Effort { per_decade: 2, tolerance: 1e-7, ..Effort::full(1) };
        let law =
            line::integrate(&model.target.coordinates[0], &mut log_density, &[self.law.quantile(0.5)], &breaks, effort);
        law.map(Arc::new).map_err(|_| NO_LAW.into())
    }
}
