//! The functions that a chapter's template can call.

mod list;
mod numbers;
mod register;
mod scope;
mod text;

pub use list::FUNCTIONS;
pub use register::register;
pub use scope::Scope;
