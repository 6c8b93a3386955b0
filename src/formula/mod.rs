//! The formula language: text → tree → graph → program, with derivatives and TeX.
//!
//! [`Formula`] is the parsed text. A [`Compiler`] resolves its names into a [`Graph`], which shares
//! repeated work and folds constants. A [`Program`] is the part of a graph that runs.

mod advice;
mod array_pass;
mod assembler;
mod compile;
mod derivative;
mod functions;
mod graph;
mod law;
mod lexer;
mod logarithm;
mod names;
mod operation;
mod parser;
mod program;
mod range;
mod simplify;
mod symbol;
mod terms;
#[cfg(test)]
pub(crate) mod tests;
mod tex;
mod tree;

pub use assembler::Assembler;
pub use compile::{Compiler, Definition, Definitions, Scope, is_reserved, names_reached};
pub use graph::{Graph, Node, Shape};
pub use law::Law;
pub use lexer::is_name;
pub use names::callable_names;
pub use operation::{Binary, Unary};
pub use program::{Program, Routine, Slot};
pub use symbol::Symbols;
pub use tree::Formula;
