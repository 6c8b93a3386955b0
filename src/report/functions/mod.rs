//! The functions that a chapter's template can call.

mod arguments;
mod list;
mod numbers;
mod register;
mod scope;
mod text;

pub use arguments::{HINT, arguments, parse};
pub use list::FUNCTIONS;
pub use register::register;
pub use scope::Scope;
