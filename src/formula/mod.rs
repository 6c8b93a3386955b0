//! The formula language. Each stage is a folder, and imports only from those above it.
//!
//! | stage | takes | gives |
//! | --- | --- | --- |
//! | `syntax` | text | a [`Formula`]: a tree whose parts know where they were written |
//! | `tex` | a formula or a name | TeX |
//! | `graph` | operations on nodes | a [`Graph`], simplified as it grows, with logarithms and derivatives |
//! | `lowering` | a formula and the meanings of its names | a [`Node`] of a graph, or a [`Law`] |
//! | `machine` | a graph, and the nodes that are wanted | [`Routine`]s that compute them |

mod graph;
mod lowering;
mod machine;
mod syntax;
#[cfg(test)]
pub(crate) mod tests;
mod tex;

pub use graph::{Binary, Graph, Node, Shape, Unary};
pub use lowering::{Compiler, Definition, Definitions, Law, Scope, names_reached};
pub use machine::{Assembler, Program, Routine, Slot};
#[cfg(feature = "internals")]
pub use syntax::callable_names;
pub use syntax::{AcceptanceName, ElementName, Formula, is_name, is_reserved};
pub use tex::Symbols;
