//! Two sets of outputs, and what changed between them in words.

mod cause;
mod change;
mod compare;
mod evidence;
mod leaves;
mod numbers;
mod page;
mod passage;
mod picture;
mod prose;

pub(crate) use change::counted;
pub use change::{Change, Status, summary};
pub use compare::compare;
pub use page::page;
