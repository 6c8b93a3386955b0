//! The report as a tree, read once from the templates' markdown and written in every format.

pub(crate) mod content;
mod drawn;
mod edition;
mod escape;
mod github_math;
mod markdown;
mod origin;
mod own_files;
mod parse;
mod settings;
mod slug;
mod tex;
pub(crate) mod tree;

#[cfg(test)]
pub(crate) mod tests;

pub use content::Body;
pub(crate) use content::{Chapter, Document};
pub(crate) use drawn::{DrawnFigure, Provenance};
pub use edition::Audience;
pub(crate) use edition::Edition;
pub use escape::escape;
pub(crate) use markdown::code_block;
pub use origin::Rendered;
pub(crate) use own_files::not_an_image;
pub use parse::{Mode, modes};
pub use settings::{Paper, Settings};
pub use slug::anchor;
pub(crate) use tex::{is_known_command, tokens as tex_tokens};
