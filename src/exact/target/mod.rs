//! The target's own law, by numerical integration of its density p in one or two variables.
//!
//! For one continuous variable the files follow each other in this order:
//!
//! 1. `integrand` holds log p, the effort to spend on it, and the ways to fail.
//! 2. `search` finds where the mass lies, helped by the places that `anchors` takes from the case.
//! 3. `adaptive` covers that range with intervals, on each of which (a `panel`) p is a `chebyshev` polynomial.
//! 4. `tail` continues p beyond the panels as a power law.
//! 5. `marginal` adds up the masses into a normalised law, with its CDF, quantiles and moments.
//!
//! `lattice` takes the place of step 3 for whole numbers, and `line` chooses between the two. `plane` nests one such
//! integral in another for two variables. `solve` is the way in: it builds the [`TargetLaw`], with an `interpolant` that
//! stands in for a costly log p when the kernel is solved.

mod adaptive;
mod anchors;
mod chebyshev;
mod integrand;
mod interpolant;
mod lattice;
pub(super) mod line;
mod marginal;
mod panel;
mod plane;
mod search;
mod solve;
mod tail;

pub use marginal::Marginal;
pub use solve::TargetLaw;
pub(super) use {integrand::Effort, interpolant::Interpolant, panel::Panel, tail::Tail};
