//! The names that depend on where a formula stands.

use indexmap::IndexMap;

use crate::formula::graph::Node;
use crate::formula::syntax::AcceptanceName;

/// The names that have a meaning in one place, such as a proposal.
#[derive(Clone, Default)]
pub struct Scope {
    pub(super) names: IndexMap<String, Node>,
    /// What `grad` differentiates, where it may be used.
    pub log_density: Option<Node>,
}

impl Scope {
    pub fn bind(&mut self, name: impl Into<String>, node: Node) {
        self.names.insert(name.into(), node);
    }

    /// Whether this is the scope of an acceptance formula.
    pub(super) fn is_acceptance(&self) -> bool {
        self.names.contains_key(&AcceptanceName::TargetNew.to_string())
    }
}
