//! The names that a case defines, and what can be told of them without a graph.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::Result;
use crate::formula::syntax::{Formula, TreeKind};

/// What a name of the case stands for.
#[derive(Clone, Debug)]
pub enum Definition {
    Constant(Formula),
    /// A column of data, or why it cannot be used.
    Column(Result<Arc<[f64]>>),
    /// A formula that takes its meaning from the place where it is used.
    Derived(Formula),
}

pub type Definitions = IndexMap<String, Definition>;

/// The names in these formulas, and in the definitions that they lead to.
pub fn names_reached<'a>(mut waiting: Vec<&'a Formula>, definitions: &'a Definitions) -> HashSet<&'a str> {
    let mut seen = HashSet::new();
    while let Some(formula) = waiting.pop() {
        for used in formula.names().into_iter().filter(|used| seen.insert(*used)) {
            if let Some(Definition::Constant(inner) | Definition::Derived(inner)) = definitions.get(used) {
                waiting.push(inner);
            }
        }
    }
    seen
}

impl Formula {
    /// Whether the formula is a call to a distribution, or leads to one through names under `[define]`.
    pub fn denotes_law(&self, definitions: &Definitions) -> bool {
        let definition = |formula: &&Self| match &formula.tree.kind {
            TreeKind::Name(name) if let Some(Definition::Derived(named)) = definitions.get(name) => Some(named),
            _ => None,
        };
        // A longer chain of names goes round in a ring.
        std::iter::successors(Some(self), definition).take(definitions.len() + 1).any(Self::is_law_call)
    }
}
