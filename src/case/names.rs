//! Which names quantities may have, and that no two share one.

use std::collections::HashMap;

use crate::error::{Error, Place, Result};
use crate::formula::{self, AcceptanceName};

/// The names that formulas can use, each with what it is.
#[derive(Default)]
pub struct Namespace(HashMap<String, &'static str>);

impl Namespace {
    pub fn kind(&self, name: &str) -> Option<&'static str> {
        self.0.get(name).copied()
    }

    pub fn declare(&mut self, name: &str, kind: &'static str, place: &Place) -> Result<()> {
        let is_variable = |stem: &str| stem == AcceptanceName::ONLY_VARIABLE || self.kind(stem) == Some(VARIABLE);
        let is_acceptance_name =
            AcceptanceName::parse(name).is_some_and(|name| name.variable().is_none_or(is_variable));
        let error = if !formula::is_name(name) {
            Error::new(format!("`{name}` cannot be used in a formula"))
                .hint("a name starts with a letter, and has only letters, digits and `_`")
        } else if formula::is_reserved(name) || is_acceptance_name {
            Error::new(format!("`{name}` already has a meaning in formulas")).hint("choose another name")
        } else if let Some(other) = self.0.insert(name.into(), kind) {
            Error::new(format!("`{name}` is the name of both {other} and {kind}")).hint("rename one of them")
        } else {
            return Ok(());
        };
        Err(error.at(place))
    }
}

pub const VARIABLE: &str = "a variable";
pub const CONSTANT: &str = "a constant";
pub const COLUMN: &str = "a column of the data";
pub const DERIVED: &str = "a formula under [define]";
