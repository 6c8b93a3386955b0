//! Takes a parsed formula or a name, and gives its TeX.
//!
//! It prints the tree and not the graph, so the reader sees what the author wrote and none of the simplifications.
//! [`Symbols`] sets single names, with Greek letters and subscripts, in TeX or in plain text.

mod printer;
mod symbol;

pub use symbol::Symbols;
