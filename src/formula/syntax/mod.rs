//! Takes the text of a formula, and gives a [`Formula`]: a tree whose parts know where they were written.
//!
//! The lexer splits the text into tokens, and the parser builds the tree. This stage also owns the spelling of the
//! names that the language provides. It does not look up a case's names, and knows nothing of shapes or values.

mod acceptance_name;
mod advice;
mod callable;
mod element_name;
mod lexer;
mod name;
mod parser;
mod tree;

pub use acceptance_name::AcceptanceName;
pub use advice::{DECIMAL_POINT_HINT, foreign_function};
pub use callable::{Function, LawName, callable_names};
pub use element_name::ElementName;
pub use name::{built_in_constant, is_name, is_reserved};
pub use parser::MOST_NESTING;
pub use tree::{Argument, Formula, Operator, Precedence, Tree, TreeKind};
