//! What a sampler does in the long run, from its transition kernel.
//!
//! From x, the chain moves to y with density q(y | x) α(x, y), and otherwise stays. For one variable that kernel is
//! turned into matrices, and every answer is read from them. For more, only detailed balance is tested.
//!
//! 1. `solve` is the way in. It builds the [`Kernel`] from the `outcome` of one of two solvers: `integer`, which goes
//!    state by state, or `continuous`, which lays a mesh. Both read p, q and α through the `evaluator`.
//! 2. A solver asks `reach` whether the chain can get everywhere, and `balance` whether it keeps the target in place.
//!    `long_run` names the answers.
//! 3. It hands its matrices to `autocorrelation`, which solves with them by way of `linear`. `mixing` adds the errors.
//! 4. On request, `burn_in` follows a finite `markov` chain from the run's starts.

mod autocorrelation;
mod balance;
mod burn_in;
mod continuous;
mod evaluator;
#[cfg(test)]
mod fixtures;
mod integer;
mod linear;
mod long_run;
mod markov;
mod mixing;
mod outcome;
mod reach;
mod solve;

pub use burn_in::{BURN_IN_DISTANCE, BurnInCurve};
pub use continuous::Precision;
pub use long_run::LongRun;
pub use solve::Kernel;
