//! The answers from one mesh, and how well they agree with those from another.

use std::sync::Arc;

use super::galerkin::GalerkinSystem;
use super::mesh::FEWEST_CELLS;
use super::trial_law::{NO_LAW, TrialLaw};
use crate::error::OrReason;
use crate::exact::kernel::autocorrelation::{self, CachedTimes, Observable, Operator};
use crate::exact::target::Marginal;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// Meshes are refined until two agree this well: in probabilities and in moments over the sd, and in time.
const AGREEMENT: f64 = 2e-4;
const TIME_AGREEMENT: f64 = 0.02;
/// Results that two meshes give further apart than this are withheld.
pub const WORST_AGREEMENT: f64 = 0.01;
/// The first two meshes must agree more closely in the acceptance rate. This is just under the half unit in the fourth
/// decimal, 5 × 10⁻⁵.
const FIRST_AGREEMENT: f64 = AGREEMENT / 4.5;
/// Normal scores are capped here, at a tail mass of 6 × 10⁻¹⁶, since a node on an edge has no finite score.
const LARGEST_SCORE: f64 = 8.0;
/// The scatter measures the coarser mesh's errors. An error that goes as the square of a cell's width is a quarter of
/// that on the finer.
const SCATTER_DIVISOR: f64 = 4.0;

/// The answers from one mesh.
pub struct MeshSolution {
    pub system: GalerkinSystem,
    pub operator: Operator,
    pub law: Arc<Marginal>,
    pub acceptance_rate: f64,
    pub distance: f64,
}

impl MeshSolution {
    pub fn new(trial: &TrialLaw, system: GalerkinSystem, target: &Arc<Marginal>) -> OrReason<Self> {
        let trial_is_target = Arc::ptr_eq(&trial.law, target);
        let (law_over_trial, law) = if trial_is_target {
            (vec![1.0; system.mesh.nodes.len()], Arc::clone(target))
        } else {
            let ratio = autocorrelation::stationary_ratio(&system.stiffness, &system.node_masses()).ok_or(NO_LAW)?;
            let law = trial.law_of(&trial.weight, &system, Some(&ratio))?;
            (ratio, law)
        };
        let acceptance_rate = system.acceptance_rate(&law_over_trial);
        let operator = Operator {
            stiffness: system.stiffness.clone(),
            mass: system.mass.clone(),
            ratio: law_over_trial,
            values: system.mesh.nodes.clone(),
            scores: system
                .mesh
                .nodes
                .iter()
                .map(|&x| law.normal_score(x).clamp(-LARGEST_SCORE, LARGEST_SCORE))
                .collect(),
            is_cut_off: [true; 2],
            cache: CachedTimes::default(),
        };
        Ok(Self {
            system,
            operator,
            distance: if trial_is_target { 0.0 } else { law.total_variation(target) },
            law,
            acceptance_rate,
        })
    }

    /// The law's mass beyond the ends of the mesh.
    pub fn left_out(&self) -> f64 {
        let nodes = &self.system.mesh.nodes;
        self.law.cdf(nodes[0]) + self.law.split(nodes[nodes.len() - 1]).1
    }

    /// The largest gap from another solution, in probabilities and in moments over the sd. The moments' gap is capped,
    /// so that it can call for a finer mesh but never has the other values withheld.
    pub fn largest_gap(&self, other: &Self) -> f64 {
        let moments = match (&self.law.mean, &other.law.mean, &self.law.sd, &other.law.sd) {
            (Ok(mean), Ok(other_mean), Ok(sd), Ok(other_sd)) => {
                (mean.value - other_mean.value).abs().max((sd.value - other_sd.value).abs()) / sd.value
            }
            _ => 0.0,
        };
        (self.acceptance_rate - other.acceptance_rate)
            .abs()
            .max((self.distance - other.distance).abs())
            .max(moments.min(WORST_AGREEMENT / 2.0))
    }

    /// How far off the acceptance rate may be, judging by a coarser solution.
    pub fn acceptance_error(&self, coarser: &Self) -> f64 {
        (self.acceptance_rate - coarser.acceptance_rate).abs()
            + self.system.acceptance_scatter(&coarser.system) / SCATTER_DIVISOR
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        let times = [self, other].map(|solution| solution.operator.truncated_time(Observable::Score));
        let times_agree =
            if let [Ok(own), Ok(other)] = times { (own - other).abs() < TIME_AGREEMENT * own } else { true };
        // A fourth decimal in the acceptance rate is worth one refinement.
        let is_first_pair = other.system.mesh.cells.len() < 3 * FEWEST_CELLS / 2;
        let wanted = if is_first_pair { FIRST_AGREEMENT } else { AGREEMENT };
        times_agree
            && self.acceptance_error(other) < wanted
            && self.largest_gap(other) + self.system.quadrature_error < AGREEMENT
    }
}
