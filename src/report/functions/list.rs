//! Every function, by the name that a template calls it.

use tera::Kwargs;

use super::scope::Scope;
use super::{numbers, text};
use crate::error::Result;

type Function = fn(&Scope, &Kwargs) -> Result<tera::Value>;

pub const FUNCTIONS: [(&str, Function); 17] = [
    ("figure", text::figure),
    ("table", text::table),
    ("verdicts", text::verdicts),
    ("simulated", text::simulated),
    ("exact", text::exact),
    ("target", text::target),
    ("best", text::best),
    ("formula", text::formula),
    ("case_file", text::case_file),
    ("value", numbers::value),
    ("pdf", numbers::pdf),
    ("cdf", numbers::cdf),
    ("quantile", numbers::quantile),
    ("ecdf", numbers::ecdf),
    ("ratio", numbers::ratio),
    ("same_draws", numbers::same_draws),
    ("state", numbers::state),
];

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_function() {
        let manual = include_str!("../../../docs/templates.md");
        assert_eq!(
            super::FUNCTIONS.iter().find(|(name, _)| !manual.contains(&format!("`{name}("))).map(|one| one.0),
            None
        );
    }
}
