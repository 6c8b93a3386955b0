//! Builds nodes, leaving out work that cannot change a result. Callers have checked the shapes.

use std::collections::HashMap;

use super::nodes::{Graph, Node};
use super::operation::{Binary, Operation, Unary};
use super::shape::Shape;
use crate::distribution::Domain;

/// Whether |x| is a power of two: a normal number with no bit set after those of its sign and exponent.
fn is_power_of_two(x: f64) -> bool {
    const SIGN_AND_EXPONENT_BITS: u32 = 12;
    x.is_normal() && x.to_bits() << SIGN_AND_EXPONENT_BITS == 0
}

impl Graph {
    /// Whether the node is exactly this number. A constant that merely rounds to it is not.
    fn is_exactly(&self, node: Node, number: f64) -> bool {
        self.scalar(node) == Some(number) && !self.record(node).may_overflow
    }

    /// The node for a function of `x`, or a simpler node with the same meaning.
    pub fn unary(&mut self, unary: Unary, x: Node) -> Node {
        use {Operation as O, Unary::*};
        let x = match (unary, self.parts(x)) {
            (Negate, (O::Unary(Negate), &[inner])) => return inner,
            (Negate, (O::Binary(Binary::Divide), &[a, b])) if self.scalar(a).is_some() && self.value(b).is_none() => {
                let negated = self.unary(Negate, a);
                return self.binary(Binary::Divide, negated, b);
            }
            (Abs, _) if self.range(x).low >= 0.0 => return x,
            (Square | Abs, (O::Unary(Negate), &[inner])) => return self.unary(unary, inner),
            // One order for both signs, so that a symmetric proposal's two densities are one node.
            (Square | Abs, (O::Binary(Binary::Subtract), &[a, b])) if self.value(b).is_none() && a < b => {
                self.binary(Binary::Subtract, b, a)
            }
            _ => x,
        };
        self.node(O::Unary(unary), &[x], self.shape(x))
    }

    /// The node for an operation on `a` and `b`, or a simpler node with the same meaning. The first rule to fit wins.
    pub fn binary(&mut self, binary: Binary, a: Node, b: Node) -> Node {
        use {Binary::*, Operation as O};
        let (left, right) = (self.range(a), self.range(b));
        let shape = self.common_shape(&[a, b]);
        let never_zero = left.low > 0.0 || left.high < 0.0;
        match (binary, self.parts(a), self.parts(b)) {
            (Add | Subtract, ..) if self.is_exactly(b, 0.0) => a,
            (Multiply | Divide | MultiplyOrZero | Power, ..) if self.is_exactly(b, 1.0) => a,
            (Add, ..) if self.is_exactly(a, 0.0) => b,
            (Multiply | MultiplyOrZero, ..) if self.is_exactly(a, 1.0) => b,
            (Subtract, ..) if self.is_exactly(a, 0.0) => self.unary(Unary::Negate, b),
            (Multiply | MultiplyOrZero, ..) if self.is_exactly(a, -1.0) => self.unary(Unary::Negate, b),
            (MultiplyOrZero, ..) if never_zero => self.binary(Multiply, a, b),
            (MultiplyOrZero, ..) if self.is_exactly(a, 0.0) && shape == Shape::Scalar => a,
            (Multiply, ..) if a == b => self.unary(Unary::Square, a),
            (Add, _, (O::Unary(Unary::Negate), &[inner])) => self.binary(Subtract, a, inner),
            (Add, (O::Unary(Unary::Negate), &[inner]), _) => self.binary(Subtract, b, inner),
            (Subtract, _, (O::Unary(Unary::Negate), &[inner])) => self.binary(Add, a, inner),
            (Subtract, _, (O::Unary(Unary::Logistic), &[z])) if self.is_exactly(a, 1.0) => {
                let negated = self.unary(Unary::Negate, z);
                self.unary(Unary::Logistic, negated)
            }
            // A ratio of densities may be moderate where both underflow.
            (Multiply | Divide, (O::Unary(Unary::Exp), &[above]), (O::Unary(Unary::Exp), &[below])) => {
                let exponent = self.binary(if binary == Multiply { Add } else { Subtract }, above, below);
                self.unary(Unary::Exp, exponent)
            }
            (Divide, (O::Unary(Unary::Exp), &[z]), _) if self.exponent_in_one_plus_exp(b) == Some(z) => {
                self.unary(Unary::Logistic, z)
            }
            (Divide, ..)
                if self.is_exactly(a, 1.0)
                    && let Some(exponent) = self.exponent_in_one_plus_exp(b) =>
            {
                let negated = self.unary(Unary::Negate, exponent);
                self.unary(Unary::Logistic, negated)
            }
            (Multiply | Divide, (O::Unary(Unary::Negate), &[inner]), _) if self.scalar(b).is_some() => {
                let negated = self.unary(Unary::Negate, b);
                self.binary(binary, inner, negated)
            }
            // Only a power of two has an exact reciprocal.
            (Divide, ..) if self.scalar(b).is_some_and(is_power_of_two) && !self.record(b).may_overflow => {
                let reciprocal = self.number(1.0 / right.low);
                self.binary(Multiply, a, reciprocal)
            }
            (Power, ..) if self.is_exactly(b, 2.0) => self.unary(Unary::Square, a),
            (Power, ..) if self.is_exactly(b, 0.5) => self.unary(Unary::Sqrt, a),
            (Power, ..) if [3.0, 4.0].iter().any(|&small| self.is_exactly(b, small)) => {
                let square = self.unary(Unary::Square, a);
                self.binary(Multiply, square, if right.low == 3.0 { a } else { square })
            }
            (Power, ..) if [-1.0, -2.0].iter().any(|&small| self.is_exactly(b, small)) => {
                let (one, opposite) = (self.number(1.0), self.number(-right.low));
                let power = self.binary(Power, a, opposite);
                self.binary(Divide, one, power)
            }
            // aᵇ = exp(b log a), and log a is folded once. Whole numbers are left alone, so that 2^3 stays exactly 8.
            (Power, ..) if self.value(b).is_none() && self.is_fractional_data(a) => {
                let log = self.log(a);
                let exponent = self.binary(MultiplyOrZero, b, log);
                self.unary(Unary::Exp, exponent)
            }
            (AtLeast, ..) if left.low >= right.high && self.is_never_nan(a) && self.is_never_nan(b) => self.ones(shape),
            (AtMost, ..) if left.high <= right.low && self.is_never_nan(a) && self.is_never_nan(b) => self.ones(shape),
            _ => self.node(O::Binary(binary), &[a, b], shape),
        }
    }

    /// Whether the node is a constant array of positive numbers, not all of them whole.
    fn is_fractional_data(&self, node: Node) -> bool {
        let has_fractions = self.value(node).is_some_and(|values| values.iter().any(|value| value.fract() != 0.0));
        has_fractions && self.shape(node) != Shape::Scalar && self.range(node).low > 0.0
    }

    /// The z in a node that is 1 + eᶻ.
    fn exponent_in_one_plus_exp(&self, node: Node) -> Option<Node> {
        let (Operation::Binary(Binary::Add), &[a, b]) = self.parts(node) else { return None };
        [(a, b), (b, a)].into_iter().find_map(|(one, power)| match self.parts(power) {
            (Operation::Unary(Unary::Exp), &[z]) if self.is_exactly(one, 1.0) => Some(z),
            _ => None,
        })
    }

    /// Whether the node is an input or a constant, so that it cannot be NaN within a bounded range.
    fn is_never_nan(&self, node: Node) -> bool {
        matches!(self.parts(node).0, Operation::Input(_)) || self.scalar(node).is_some_and(|value| !value.is_nan())
    }

    fn ones(&mut self, shape: Shape) -> Node {
        self.literal(vec![1.0; shape.count()].into(), shape)
    }

    /// `x` combined with a plain number.
    pub fn with_number(&mut self, binary: Binary, x: Node, number: f64) -> Node {
        let number = self.number(number);
        self.binary(binary, x, number)
    }

    /// `if(test, yes, no)`, element by element.
    pub fn select(&mut self, test: Node, yes: Node, no: Node) -> Node {
        let shape = self.common_shape(&[test, yes, no]);
        let range = self.range(test);
        let constant = self.value(test).is_some();
        if constant && range.low > 0.0 && self.shape(yes) == shape {
            yes
        } else if constant && (range.low, range.high) == (0.0, 0.0) && self.shape(no) == shape {
            no
        } else {
            self.node(Operation::If, &[test, yes, no], shape)
        }
    }

    /// `result`, made NaN wherever `x` leaves `domain`.
    pub(in crate::formula) fn guarded(&mut self, result: Node, x: Node, domain: Domain) -> Node {
        let range = self.range(x);
        let safe = match (self.value(x), domain) {
            (Some(values), _) if !self.record(x).may_overflow => values.iter().all(|&value| domain.contains(value)),
            (_, Domain::Real) => true,
            (_, Domain::Positive | Domain::NonNegative) => range.low >= 0.0,
            (_, Domain::Probability) => range.low >= 0.0 && range.high <= 1.0,
            (_, Domain::Count) => false,
        };
        if safe {
            return result;
        }
        let guard = self.unary(Unary::Guard(domain), x);
        self.binary(Binary::Add, result, guard)
    }

    /// A sum, product or extreme of all of `x`.
    pub(in crate::formula) fn reduce(&mut self, operation: Operation, x: Node) -> Node {
        if self.shape(x) == Shape::Scalar { x } else { self.node(operation, &[x], Shape::Scalar) }
    }

    /// The sum of `terms`, which is 0 if there are none.
    pub fn total(&mut self, terms: &[Node]) -> Node {
        let zero = self.number(0.0);
        terms.iter().fold(zero, |total, &term| self.binary(Binary::Add, total, term))
    }

    /// The numbers of `parts`, one after another.
    pub fn concatenate(&mut self, parts: &[Node], shape: Shape) -> Node {
        self.node(Operation::Concatenate, parts, shape)
    }

    /// `x` repeated to fill `shape`, if it is one number.
    pub(in crate::formula) fn repeat_to(&mut self, x: Node, shape: Shape) -> Node {
        if self.shape(x) == shape {
            return x;
        }
        let ones = self.ones(shape);
        self.binary(Binary::Multiply, ones, x)
    }

    /// The elements of `x` at these offsets.
    pub(in crate::formula) fn pick(&mut self, x: Node, offsets: impl Iterator<Item = usize>) -> Node {
        let positions: Vec<f64> = offsets.map(|offset| (offset + 1) as f64).collect();
        let shape = Shape::Vector(positions.len());
        let positions = self.literal(positions.into(), shape);
        self.node(Operation::Gather, &[x, positions], shape)
    }

    /// A row, counted from 0, of a matrix with this many columns.
    pub(in crate::formula) fn row(&mut self, matrix: Node, row: usize, columns: usize) -> Node {
        self.pick(matrix, row * columns..(row + 1) * columns)
    }

    /// One element of `x`, computed without the others where possible. A scalar is its own element.
    pub fn element(&mut self, x: Node, offset: usize) -> Node {
        let splits = |graph: &Self, node: Node| {
            graph.shape(node) != Shape::Scalar && graph.parts(node).0.is_elementwise() && graph.value(node).is_none()
        };
        let mut elements = HashMap::new();
        for node in self.needed_by(&[x], |node| !splits(self, node)) {
            let (operation, arguments) = self.parts(node);
            let element = match operation {
                _ if self.shape(node) == Shape::Scalar => node,
                _ if splits(self, node) => {
                    let arguments: Vec<Node> = arguments.iter().map(|argument| elements[argument]).collect();
                    self.elementwise(operation, &arguments)
                }
                Operation::Input(first) => self.input_at(first + offset, Shape::Scalar, self.range(node)),
                Operation::Concatenate
                    if matches!(self.shape(node), Shape::Vector(_))
                        && arguments.len() == self.shape(node).count()
                        && self.shape(arguments[offset]) == Shape::Scalar =>
                {
                    arguments[offset]
                }
                _ => {
                    let position = self.number((offset + 1) as f64);
                    self.node(Operation::Gather, &[node, position], Shape::Scalar)
                }
            };
            elements.insert(node, element);
        }
        elements[&x]
    }

    pub(in crate::formula) fn elementwise(&mut self, operation: Operation, arguments: &[Node]) -> Node {
        match (operation, arguments) {
            (Operation::Unary(unary), &[x]) => self.unary(unary, x),
            (Operation::Binary(binary), &[a, b]) => self.binary(binary, a, b),
            (Operation::If, &[test, yes, no]) => self.select(test, yes, no),
            _ => self.node(operation, arguments, self.common_shape(arguments)),
        }
    }
}
