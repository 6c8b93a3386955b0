//! Formulas as one graph of operations, in which equal work is one node.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::operation::{Binary, Operation, Unary};
use super::range::Interval;
use super::shape::Shape;

/// Constants of these magnitudes are used as they are, and not through their logarithms. The ends are round numbers:
/// a product of ten such constants is still within the range of `f64`.
const MODERATE_MAGNITUDES: Range<f64> = 1e-30..1e30;

/// A value in a [`Graph`]. Its arguments always come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(super) usize);

/// All that a graph knows of one node.
pub(in crate::formula) struct NodeRecord {
    pub operation: Operation,
    pub arguments: Vec<Node>,
    pub shape: Shape,
    /// A constant keeps its operation beside its value, so that `log(2^5000)` can still be taken.
    pub value: Option<Arc<[f64]>>,
    pub range: Interval,
    /// Whether the value may overflow or underflow where its logarithm does not.
    pub may_overflow: bool,
    /// log |value| and the sign of the value, once they have been asked for.
    pub signed_log: Option<(Node, Node)>,
    /// The longest path down to an input or a literal.
    pub depth: usize,
    fingerprint: u128,
}

/// Nodes in the order in which they were made. Asking twice for one operation on the same arguments gives one node.
#[derive(Default)]
pub struct Graph {
    pub(in crate::formula) records: Vec<NodeRecord>,
    by_operation: HashMap<(Operation, Vec<Node>, Shape), Node>,
    pub(in crate::formula) input_count: usize,
    /// The numbers held by all nodes together.
    pub(in crate::formula) number_count: usize,
}

/// A hash wide enough to stand for its subject. It is compared, never stored or shown.
fn fingerprint(subject: &(impl Hash + ?Sized)) -> u128 {
    let half = |salt: u8| {
        let mut hasher = DefaultHasher::new();
        (salt, subject).hash(&mut hasher);
        u128::from(hasher.finish())
    };
    half(0) << 64 | half(1)
}

impl Graph {
    pub(in crate::formula) fn record(&self, node: Node) -> &NodeRecord {
        &self.records[node.0]
    }

    pub fn shape(&self, node: Node) -> Shape {
        self.record(node).shape
    }

    pub(in crate::formula) fn range(&self, node: Node) -> Interval {
        self.record(node).range
    }

    /// The shape that `nodes` broadcast to.
    pub(in crate::formula) fn common_shape(&self, nodes: &[Node]) -> Shape {
        nodes.iter().map(|&node| self.shape(node)).find(|&shape| shape != Shape::Scalar).unwrap_or(Shape::Scalar)
    }

    /// The operation and arguments of a node, for matching.
    pub(in crate::formula) fn parts(&self, node: Node) -> (Operation, &[Node]) {
        (self.record(node).operation, &self.record(node).arguments)
    }

    /// The node's numbers, if no input affects them.
    pub fn value(&self, node: Node) -> Option<&Arc<[f64]>> {
        self.record(node).value.as_ref()
    }

    /// The node's number, if it is one constant.
    pub fn scalar(&self, node: Node) -> Option<f64> {
        self.value(node).filter(|_| self.shape(node) == Shape::Scalar).map(|values| values[0])
    }

    /// Equal for nodes, in any graphs, that compute the same thing in the same way.
    pub fn fingerprint(&self, nodes: &[Node]) -> u128 {
        fingerprint(&nodes.iter().map(|&node| self.record(node).fingerprint).collect::<Vec<_>>())
    }

    /// New inputs, which the caller promises to keep from `low` to `high`.
    pub fn input(&mut self, shape: Shape, low: f64, high: f64) -> Node {
        let first = self.input_count;
        self.input_count += shape.count();
        self.input_at(first, shape, Interval { low, high })
    }

    pub(super) fn input_at(&mut self, first: usize, shape: Shape, range: Interval) -> Node {
        let node = self.intern(Operation::Input(first), &[], shape, None);
        self.records[node.0].range = range;
        node
    }

    pub fn number(&mut self, value: f64) -> Node {
        self.literal(Arc::new([value]), Shape::Scalar)
    }

    pub fn literal(&mut self, values: Arc<[f64]>, shape: Shape) -> Node {
        let bits: Vec<u64> = values.iter().map(|value| value.to_bits()).collect();
        self.intern(Operation::Literal(fingerprint(&bits)), &[], shape, Some(values))
    }

    /// The node for an operation, with no simplification but the folding of constants.
    pub(in crate::formula) fn node(&mut self, operation: Operation, arguments: &[Node], shape: Shape) -> Node {
        self.intern(operation, arguments, shape, None)
    }

    /// The same value, with a leading minus written as a factor of -1. Otherwise `a - node` would be simplified to a
    /// sum with the negation's argument, and would not use `node` itself.
    pub fn with_sign_as_factor(&mut self, node: Node) -> Node {
        let (Operation::Unary(Unary::Negate), &[inner]) = self.parts(node) else { return node };
        let minus_one = self.number(-1.0);
        self.node(Operation::Binary(Binary::Multiply), &[inner, minus_one], self.shape(node))
    }

    /// The node for this operation, which is added if it is new. `given` is a literal's value.
    fn intern(&mut self, operation: Operation, arguments: &[Node], shape: Shape, given: Option<Arc<[f64]>>) -> Node {
        let key = (operation, arguments.to_vec(), shape);
        if let Some(&node) = self.by_operation.get(&key) {
            return node;
        }
        let value = given.or_else(|| self.fold(operation, arguments, shape));
        let argument_ranges: Vec<Interval> = arguments.iter().map(|&argument| self.range(argument)).collect();
        let range = value.as_deref().map_or_else(|| Interval::of_result(operation, &argument_ranges), Interval::around);
        let node = Node(self.records.len());
        self.number_count += shape.count();
        self.records.push(NodeRecord {
            operation,
            arguments: arguments.to_vec(),
            shape,
            range,
            may_overflow: self.may_overflow(operation, arguments, value.as_deref()),
            signed_log: None,
            depth: arguments.iter().map(|&argument| self.record(argument).depth + 1).max().unwrap_or(0),
            fingerprint: fingerprint(&(operation, shape, self.fingerprint(arguments))),
            value,
        });
        self.by_operation.insert(key, node);
        node
    }

    /// Whether a new node is an exponential, a power or a product over an array, or arithmetic on one.
    /// A constant of moderate size is exempt, unless it is 1: `logistic(40)` rounds to 1, but its logarithm is not 0.
    fn may_overflow(&self, operation: Operation, arguments: &[Node], value: Option<&[f64]>) -> bool {
        use {Binary::*, Operation as O, Unary::*};
        let is_moderate = |value: &f64| MODERATE_MAGNITUDES.contains(&value.abs()) && *value != 1.0;
        if value.is_some_and(|values| values.iter().all(is_moderate)) {
            return false;
        }
        match operation {
            O::Unary(Exp | Expm1 | Logistic) | O::Binary(Power) | O::Product => true,
            O::Unary(Negate | Square | Sqrt | Abs)
            | O::Binary(Add | Subtract | Multiply | MultiplyOrZero | Divide | Min | Max)
            | O::If
            | O::Sum
            | O::Gather
            | O::Concatenate => arguments.iter().any(|&argument| self.record(argument).may_overflow),
            _ => false,
        }
    }

    /// The value of an operation whose arguments are all constant.
    fn fold(&self, operation: Operation, arguments: &[Node], shape: Shape) -> Option<Arc<[f64]>> {
        let values: Vec<&[f64]> =
            arguments.iter().map(|&node| self.value(node).map(|value| &**value)).collect::<Option<_>>()?;
        (!values.is_empty()).then(|| {
            let mut out = vec![0.0; shape.count()];
            operation.run(&mut out, values.len(), |index| values[index]);
            out.into()
        })
    }

    /// The nodes that `roots` need, in order, without looking inside those where `stop` holds.
    pub(in crate::formula) fn needed_by(&self, roots: &[Node], mut stop: impl FnMut(Node) -> bool) -> Vec<Node> {
        let mut seen = BTreeSet::new();
        let mut waiting = roots.to_vec();
        while let Some(node) = waiting.pop() {
            if seen.insert(node) && !stop(node) {
                waiting.extend(&self.record(node).arguments);
            }
        }
        seen.into_iter().collect()
    }

    /// The constants that `root` is computed from, at most `most` of each array.
    pub fn constants_in(&self, root: Node, most: usize) -> Vec<f64> {
        let nodes = self.needed_by(&[root], |node| self.value(node).is_some());
        let arrays = nodes.iter().filter_map(|&node| self.value(node));
        arrays.flat_map(|values| values.iter().step_by(values.len().div_ceil(most)).copied()).collect()
    }
}
