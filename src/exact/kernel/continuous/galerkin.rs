//! The transition kernel of one continuous variable as matrices, by Galerkin's method.
//!
//! A function of the state is approximated by a sum of hat functions, one for each node of the mesh. The kernel P is
//! then known by its integrals against each pair u, v of them, under the trial law w:
//!
//! - M(u, v) = ∫ w u v
//! - A(u, v) = ∫ w u (v - P v) = ∬ F(x, y) u(x) (v(x) - v(y)), with the flow F(x, y) = w(x) q(y | x) α(x, y).
//!
//! A is computed in an equal form, with the excess flow E = max(0, F(x, y) - F(y, x)), which is zero in detailed
//! balance:
//!
//! A(u, v) = ½∬ F (u(x) - u(y)) (v(x) - v(y)) + ½∬ E (u(x) + u(y)) (v(x) - v(y)).
//!
//! Taking the differences first keeps A's digits when the step is far shorter than a cell. The integral over x has two
//! Gauss points in each cell, and `candidates` does the one over y. The same pass sums ∬ F, the acceptance rate.

use nalgebra::DMatrix;

use super::candidates::{self, Candidate};
use super::mesh::Mesh;
use super::reweight::Weight;
use crate::error::OrReason;
use crate::exact::kernel::balance::imbalance;
use crate::exact::kernel::evaluator::Evaluator;
use crate::exact::target::Marginal;
use crate::math::{exp, expm1, square};

/// Two-point Gauss-Legendre on [0, 1]; each point has weight ½.
const GAUSS: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];

pub struct GalerkinSystem {
    pub mesh: Mesh,
    /// A, which stands for the identity minus the kernel.
    pub stiffness: DMatrix<f64>,
    /// M.
    pub mass: DMatrix<f64>,
    /// For each hat function u, ∬ u F: the accepted moves that leave its states.
    pub accepted: Vec<f64>,
    /// Whether the trial law is in detailed balance.
    pub is_balanced: bool,
    /// The share of states and of proposals that the quadrature miscounts.
    pub quadrature_error: f64,
}

impl GalerkinSystem {
    /// `weight` gives the trial law's density w up to a constant, and `law` is that density normalised.
    pub fn assemble(mut evaluator: Evaluator, mesh: Mesh, weight: &Weight, law: &Marginal) -> OrReason<Self> {
        let size = mesh.nodes.len();
        let (mut stiffness, mut mass) = (DMatrix::zeros(size, size), DMatrix::zeros(size, size));
        let mut accepted = vec![0.0; size];
        let (mut is_balanced, mut quadrature_error) = (true, 0.0);
        let needs_excess = !evaluator.update.is_always_right();
        let mut counted = vec![0.0; mesh.cells.len()];
        for ((index, cell), place) in mesh.cells.iter().enumerate().flat_map(|cell| GAUSS.map(|place| (cell, place))) {
            let x = cell.low + (cell.high - cell.low) * place;
            let log_density = evaluator.set_state(x)?;
            if log_density == f64::NEG_INFINITY {
                continue;
            }
            let log_trial_density = weight.apply(x, log_density);
            // The probability under w that this Gauss point stands for.
            let share = exp(log_trial_density - law.log_normaliser) * (cell.high - cell.low) / 2.0;
            counted[index] += share;
            let hats_at_x = cell.hats(x);
            let mut moved = 0.0;
            let error = candidates::visit(
                &mut evaluator,
                &mesh,
                |Candidate { to, quadrature_weight, cell: cell_of_y, log_density, flows }| {
                    // q(y | x) α(x, y) dy. Summed over the candidates, it is the chance of accepting a move from x.
                    let chance = quadrature_weight * exp(flows.forward.log_density());
                    moved += chance;
                    let hats_at_y = cell_of_y.hats(to);
                    let gap = if needs_excess {
                        imbalance(&flows, log_trial_density, weight.apply(to, log_density), x)
                    } else {
                        0.0
                    };
                    is_balanced &= gap == 0.0;
                    let half_flow = share * chance / 2.0;
                    // The gap is log F(y, x) - log F(x, y), so F(x, y) - F(y, x) = -F(x, y) (exp(gap) - 1).
                    let half_excess = if gap < 0.0 { -half_flow * expm1(gap) } else { 0.0 };
                    // Each node with u(x) - u(y) and u(x) + u(y). A node of both cells must appear once.
                    let mut terms = [
                        (cell.node, hats_at_x[0], hats_at_x[0]),
                        (cell.node + 1, hats_at_x[1], hats_at_x[1]),
                        (0, 0.0, 0.0),
                        (0, 0.0, 0.0),
                    ];
                    let mut count = 2;
                    for (node, hat) in [(cell_of_y.node, hats_at_y[0]), (cell_of_y.node + 1, hats_at_y[1])] {
                        if let Some(term) = terms[..2].get_mut(node.wrapping_sub(cell.node)) {
                            (term.1, term.2) = (term.1 - hat, term.2 + hat);
                        } else {
                            terms[count] = (node, -hat, hat);
                            count += 1;
                        }
                    }
                    let entries = stiffness.as_mut_slice();
                    for &(row, difference, sum) in &terms[..count] {
                        let factor = half_flow * difference + half_excess * sum;
                        for &(column, other, _) in &terms[..count] {
                            entries[column * size + row] += factor * other;
                        }
                    }
                },
            )?;
            quadrature_error += share * error;
            for (row, hat) in (cell.node..).zip(hats_at_x) {
                accepted[row] += share * hat * moved;
                (cell.node..).zip(hats_at_x).for_each(|(column, other)| mass[(row, column)] += share * hat * other);
            }
        }
        // A cell's Gauss points can only miss its mass if the density has detail finer than the mesh.
        let misses =
            mesh.cells.iter().zip(counted).map(|(cell, counted)| counted - (law.cdf(cell.high) - law.cdf(cell.low)));
        quadrature_error += misses.map(square).sum::<f64>().sqrt();
        if !stiffness.iter().all(|entry: &f64| entry.is_finite()) {
            return Err("the integrals over the chain's moves are not finite".into());
        }
        Ok(Self { mesh, stiffness, mass, accepted, is_balanced, quadrature_error })
    }

    /// Each hat function's share of the trial law.
    pub fn node_masses(&self) -> Vec<f64> {
        self.mass.row_iter().map(|row| row.iter().sum()).collect()
    }

    /// The root sum of squares, over the nodes of a `coarser` mesh, of the gap between the two meshes in that node's
    /// surplus: its accepted moves less its mass times the mean rate, under the trial law. The two meshes' rates can
    /// agree by chance, but their surpluses cannot all do so.
    pub fn acceptance_scatter(&self, coarser: &Self) -> f64 {
        let surplus = |system: &Self| -> Vec<f64> {
            let rate = system.acceptance_rate(&vec![1.0; system.accepted.len()]);
            system.accepted.iter().zip(system.node_masses()).map(|(accepted, mass)| accepted - rate * mass).collect()
        };
        let (own, mut gaps) = (surplus(self), surplus(coarser));
        for cells in self.mesh.stretches() {
            let last = &cells[cells.len() - 1];
            for (cell, node) in cells.iter().map(|cell| (cell, cell.node)).chain([(last, last.node + 1)]) {
                let coarse_cell = coarser.mesh.cell_at(cell.low.midpoint(cell.high));
                let hats = coarse_cell.hats(self.mesh.nodes[node].clamp(coarse_cell.low, coarse_cell.high));
                (coarse_cell.node..).zip(hats).for_each(|(coarse_node, hat)| gaps[coarse_node] -= hat * own[node]);
            }
        }
        gaps.iter().map(|gap| gap * gap).sum::<f64>().sqrt()
    }

    /// The long-run acceptance rate, ∬ h F / ∫ h w, where h is the chain's law over the trial law.
    pub fn acceptance_rate(&self, law_over_trial: &[f64]) -> f64 {
        let weighted = |values: &[f64]| values.iter().zip(law_over_trial).map(|(value, h)| value * h).sum::<f64>();
        weighted(&self.accepted) / weighted(&self.node_masses())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::continuous::mesh::ArcLength;
    use crate::exact::kernel::fixtures::on_standard_normal;

    fn assemble(proposal: &str) -> GalerkinSystem {
        let (model, law) = on_standard_normal(proposal, "hastings");
        let mesh = ArcLength::new(&law).mesh(96).unwrap();
        GalerkinSystem::assemble(Evaluator::new(&model, None).unwrap(), mesh, &Weight::default(), &law).unwrap()
    }

    #[test]
    fn a_normal_walk_has_its_acceptance_rate() {
        // The rate is (2 / π) arctan(2 / sd).
        let system = assemble("normal(x, sd = 2)");
        let rate = system.acceptance_rate(&vec![1.0; system.mesh.nodes.len()]);
        assert!(system.is_balanced && (rate - 0.5).abs() < 5e-5, "{rate}");
    }

    #[test]
    fn an_autoregression_has_its_variance_and_its_mean_squared_jump() {
        let system = assemble("normal(0.6 * x, sd = 0.8)");
        let x = nalgebra::DVector::from_column_slice(&system.mesh.nodes);
        // M(x, x) = E x² = 1, and A(x, x) = E x (x - 0.6 x) = 0.4.
        assert!((x.dot(&(&system.mass * &x)) - 1.0).abs() < 1e-5);
        assert!((x.dot(&(&system.stiffness * &x)) - 0.4).abs() < 1e-5);
    }
}
