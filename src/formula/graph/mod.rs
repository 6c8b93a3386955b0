//! Takes operations on nodes, one at a time, and gives a [`Graph`] in which equal work is one node.
//!
//! `operation` says what each operation does to numbers. `nodes` stores the graph and folds constants, and `simplify`
//! is the way to add to it. `logarithm` and `derivative` extend a graph with a node's logarithm or gradient, and
//! `terms` takes a sum apart. Nothing here knows of names or text.

mod derivative;
mod logarithm;
mod nodes;
mod operation;
mod range;
mod shape;
mod simplify;
mod terms;

pub use nodes::{Graph, Node};
pub use operation::{Binary, Operation, Unary, select};
pub use shape::Shape;
