//! The state that lowering keeps, and the limits that make it end on any input.

use std::collections::{HashMap, HashSet};

use super::definitions::{Definition, Definitions};
use crate::error::{Error, Result};
use crate::formula::graph::{Graph, Node};
use crate::formula::syntax::{Formula, MOST_NESTING, Tree};

/// The most numbers that all the steps of a case's formulas may hold together.
const MOST_NUMBERS: usize = 500_000_000;
/// The most nodes in a graph, and the most parts of formulas read. Both limits are round numbers, which stop a case
/// whose definitions multiply before it exhausts memory or time.
const MOST_NODES: usize = 2_000_000;
/// Bounds the stack. It is more than one formula may nest, since definitions nest inside the formulas that use them.
const MOST_DEPTH: usize = 4 * MOST_NESTING;

/// Lowers the formulas of one case into one graph.
pub struct Compiler<'a> {
    pub graph: Graph,
    pub(super) definitions: &'a Definitions,
    /// The target's variables, for hints where they are out of scope.
    pub(super) variables: Vec<String>,
    /// The constants and columns lowered so far, which mean the same in every scope.
    pub(super) constants: HashMap<&'a str, Node>,
    /// The definitions being expanded, outermost first.
    pub(super) expanding: Vec<&'a str>,
    depth: usize,
    /// The parts of formulas read so far. A distribution under [define] is read again at each use.
    parts_read: usize,
    /// Nodes that the author wrote as logarithms, to which 0 · log 0 = 0 applies.
    pub(super) logarithms: HashSet<Node>,
}

impl<'a> Compiler<'a> {
    pub fn new(definitions: &'a Definitions, variables: Vec<String>) -> Self {
        Self {
            graph: Graph::default(),
            definitions,
            variables,
            constants: HashMap::new(),
            expanding: Vec::new(),
            depth: 0,
            parts_read: 0,
            logarithms: HashSet::new(),
        }
    }

    /// Whether the limit on work is passed, so that every further formula would fail.
    pub fn is_exhausted(&self) -> bool {
        self.graph.number_count > MOST_NUMBERS || self.graph.records.len().max(self.parts_read) > MOST_NODES
    }

    /// Runs `work` one level down, within the limits, and places its errors at `tree`.
    pub(super) fn nested<T>(
        &mut self,
        formula: &Formula,
        tree: &Tree,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth > MOST_DEPTH {
            return Err(formula.fault(tree.span, "this formula and the definitions that it uses nest too deeply"));
        } else if self.is_exhausted() {
            let [steps, numbers] = [MOST_NODES, MOST_NUMBERS].map(crate::numerals::count);
            let message = format!("the case's formulas take over {steps} steps or {numbers} numbers to work out");
            return Err(formula.fault(tree.span, message));
        }
        self.parts_read += 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result.map_err(|error| error.at(&formula.place_of(tree.span)))
    }

    /// Does `work` on the definition of `name`, unless that would go round in a circle.
    pub(super) fn expand<T>(&mut self, name: &'a str, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Some(first) = self.expanding.iter().position(|&outer| outer == name) {
            // Start from the member defined first, so that a circle gives the same error wherever it is entered.
            let mut circle = self.expanding[first..].to_vec();
            let head = (0..circle.len()).min_by_key(|&index| self.definitions.get_index_of(circle[index])).unwrap_or(0);
            circle.rotate_left(head);
            let error =
                Error::new(format!("`{0}` is defined in terms of itself: {1} → {0}", circle[0], circle.join(" → ")));
            return Err(match &self.definitions[circle[0]] {
                Definition::Constant(formula) | Definition::Derived(formula) => error.at(&formula.place),
                Definition::Column(_) => error,
            });
        }
        self.expanding.push(name);
        let result = work(self);
        self.expanding.pop();
        result
    }
}
