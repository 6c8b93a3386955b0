//! Takes a parsed formula and the meanings of its names, and gives a node of a graph or a [`Law`].
//!
//! The [`Compiler`] walks the tree. It looks each name up in the [`Scope`] and then in the case's [`Definitions`],
//! checks shapes and arguments, and places any error in the author's text. A call to a distribution becomes a [`Law`],
//! whose density and CDF are nodes in their turn.

mod array;
mod compiler;
mod definitions;
mod expression;
mod function_call;
mod law;
mod law_call;
mod law_density;
mod scope;
mod unknown_names;

pub use compiler::Compiler;
pub use definitions::{Definition, Definitions, names_reached};
pub use law::Law;
pub use scope::Scope;
