//! Takes a sum apart, and finds the inputs that each part reads.

use std::collections::BTreeMap;

use super::nodes::{Graph, Node};
use super::operation::{Binary, Operation, Unary};

impl Graph {
    /// The nodes tᵢ and constant weights wᵢ for which `sum` is Σ wᵢ tᵢ. A sum over an array stays one term.
    pub fn terms(&self, sum: Node) -> Vec<(Node, f64)> {
        let (mut waiting, mut terms) = (BTreeMap::from([(sum, 1.0)]), Vec::new());
        // Latest first, so that a node has its whole weight before it is taken apart.
        while let Some((node, weight)) = waiting.pop_last() {
            let parts = match self.parts(node) {
                _ if self.value(node).is_some() => Vec::new(),
                (Operation::Binary(Binary::Add), &[a, b]) => vec![(a, 1.0), (b, 1.0)],
                (Operation::Binary(Binary::Subtract), &[a, b]) => vec![(a, 1.0), (b, -1.0)],
                (Operation::Unary(Unary::Negate), &[a]) => vec![(a, -1.0)],
                (Operation::Binary(Binary::Multiply), &[a, b]) if let Some(by) = self.scalar(b) => vec![(a, by)],
                (Operation::Binary(Binary::Multiply), &[a, b]) if let Some(by) = self.scalar(a) => vec![(b, by)],
                _ => Vec::new(),
            };
            if parts.is_empty() {
                terms.push((node, weight));
            }
            for (part, factor) in parts {
                *waiting.entry(part).or_default() += weight * factor;
            }
        }
        terms.reverse();
        terms
    }

    /// The numbers of the inputs that a node depends on, in order.
    pub fn inputs_of(&self, root: Node) -> Vec<usize> {
        let inputs =
            self.needed_by(&[root], |_| false).into_iter().flat_map(|node| match self.record(node).operation {
                Operation::Input(first) => first..first + self.shape(node).count(),
                _ => 0..0,
            });
        let mut inputs: Vec<usize> = inputs.collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}
