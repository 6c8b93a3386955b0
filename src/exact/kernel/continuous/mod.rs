//! The kernel of one continuous variable, by the finite-element method.
//!
//! The acceptance rate is ∬ π(x) q(y | x) α(x, y) dy dx, where π is the chain's long-run law. It is found in this order:
//!
//! 1. `trial_law` holds the current guess at π, which is at first the target.
//! 2. `mesh` covers that law with cells, and `barrier` checks that the chain can reach them all.
//! 3. `galerkin` integrates over the states x, and calls `candidates` for the integral over y from each.
//! 4. If detailed balance fails, `wrong_law` improves the guess, by way of `reweight`, and step 3 is done again.
//! 5. `mesh_solution` reads the answers off one mesh.
//! 6. `solve`, which drives these steps, doubles the cells until two meshes agree or it can afford no more, and gives
//!    each value its error. It withholds values that are still far apart.
//!
//! `burn_in` follows the chain from its starts on a `node_chain`, a finite chain over the mesh's nodes.

mod barrier;
mod burn_in;
mod candidates;
mod galerkin;
mod mesh;
mod mesh_solution;
mod node_chain;
mod reweight;
mod solve;
mod trial_law;
mod wrong_law;

pub(super) use burn_in::Meshes;
pub use solve::Precision;
pub(super) use solve::solve;
