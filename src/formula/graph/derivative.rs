//! Derivatives of a graph as more graph, by reverse-mode automatic differentiation.
//!
//! The adjoint of a node v is ∂result/∂v. The result's is 1. From the result backwards, each node y adds
//! adjoint(y) · ∂y/∂a to the adjoint of each of its arguments a, and the gradient is the variable's adjoint.

use std::collections::{HashMap, HashSet};

use super::nodes::{Graph, Node};
use super::operation::{Binary, Operation, Unary};
use super::shape::Shape;
use crate::error::{Error, Result};

impl Graph {
    /// The derivative of the number `result` with respect to each element of the input `variable`.
    pub(in crate::formula) fn gradient(&mut self, result: Node, variable: Node) -> Result<Node> {
        let Operation::Input(first) = self.parts(variable).0 else {
            return Err(Error::new("`grad` takes a variable of the target"));
        };
        let shape = self.shape(variable);
        let nodes = self.needed_by(&[result], |node| self.value(node).is_some());
        let mut varying = HashSet::new();
        for &node in &nodes {
            let varies = match self.parts(node) {
                (Operation::Input(start), _) => {
                    start < first + shape.count() && first < start + self.shape(node).count()
                }
                (_, arguments) => arguments.iter().any(|argument| varying.contains(argument)),
            };
            if varies {
                varying.insert(node);
            }
        }
        let mut adjoints = HashMap::from([(result, self.number(1.0))]);
        let mut terms = Vec::new();
        for &node in nodes.iter().rev().filter(|node| varying.contains(node)) {
            let Some(&adjoint) = adjoints.get(&node) else { continue };
            if let Operation::Input(start) = self.parts(node).0 {
                // The node is the variable, one element of it, or the array that it belongs to.
                terms.push(match (self.shape(node), shape) {
                    _ if node == variable => adjoint,
                    (_, Shape::Scalar) => self.element(adjoint, first - start),
                    _ => {
                        let position = self.number((start - first + 1) as f64);
                        self.node(Operation::Scatter, &[adjoint, position], shape)
                    }
                });
            }
            for (which, argument) in self.parts(node).1.to_vec().into_iter().enumerate() {
                if varying.contains(&argument)
                    && let Some(passed) = self.pass_back(node, which, adjoint)?
                {
                    let total =
                        adjoints.get(&argument).map_or(passed, |&before| self.binary(Binary::Add, before, passed));
                    adjoints.insert(argument, total);
                }
            }
        }
        let total = self.total(&terms);
        Ok(self.repeat_to(total, shape))
    }

    /// What `node`, with this `adjoint`, adds to the adjoint of its argument number `which`. An adjoint that
    /// is one number stands for the same number in every element.
    fn pass_back(&mut self, node: Node, which: usize, adjoint: Node) -> Result<Option<Node>> {
        use Operation as O;
        let (operation, arguments) = self.parts(node);
        let arguments = arguments.to_vec();
        let (argument, shape) = (arguments[which], self.shape(node));
        let argument_shape = self.shape(argument);
        let partial = match operation {
            O::Unary(unary) => self.unary_derivative(unary, argument, node),
            O::Binary(binary) => self.binary_derivative(binary, which, [arguments[0], arguments[1]], node),
            O::If if which == 0 => None,
            O::If => {
                Some(self.with_number(if which == 1 { Binary::Unequal } else { Binary::Equal }, arguments[0], 0.0))
            }
            O::LogMass(_) => Some(self.central_difference(operation, &arguments, which)),
            O::Sum => return Ok(Some(adjoint)),
            O::Product => Some(self.binary(Binary::Divide, node, argument)),
            O::Least | O::Greatest => {
                let is_extreme = self.binary(Binary::Equal, node, argument);
                let ties = self.reduce(O::Sum, is_extreme);
                Some(self.binary(Binary::Divide, is_extreme, ties))
            }
            O::LogSumExp => Some(self.exp_of_difference(argument, node)),
            O::Cumsum => {
                let whole = self.repeat_to(adjoint, shape);
                let (total, so_far) = (self.reduce(O::Sum, whole), self.node(O::Cumsum, &[whole], shape));
                let later = self.binary(Binary::Subtract, total, so_far);
                return Ok(Some(self.binary(Binary::Add, later, whole)));
            }
            O::Concatenate => {
                let start: usize = arguments[..which].iter().map(|&part| self.shape(part).count()).sum();
                return Ok(Some(if argument_shape == Shape::Scalar || self.shape(adjoint) == Shape::Scalar {
                    self.element(adjoint, start)
                } else {
                    self.pick(adjoint, start..start + argument_shape.count())
                }));
            }
            O::Gather if which == 1 => None,
            O::Gather => return Ok(Some(self.node(O::Scatter, &[adjoint, arguments[1]], argument_shape))),
            O::Solve if which == 1 => {
                let whole = self.repeat_to(adjoint, shape);
                return Ok(Some(self.node(O::SolveTransposed, &[arguments[0], whole], shape)));
            }
            O::Solve | O::SolveTransposed | O::Cholesky | O::Scatter | O::Input(_) | O::Literal(_) => {
                return Err(Error::new("`grad` cannot differentiate a covariance matrix that depends on the variable"));
            }
        };
        let Some(partial) = partial else { return Ok(None) };
        // What was not chosen counts for nothing, even where a derivative above or below it is infinite or NaN.
        let chooses = matches!(operation, O::If | O::Least | O::Greatest | O::Binary(Binary::Min | Binary::Max));
        let (weight, term) = if chooses { (partial, adjoint) } else { (adjoint, partial) };
        let passed = self.binary(Binary::MultiplyOrZero, weight, term);
        Ok(Some(if argument_shape == Shape::Scalar {
            let whole = self.repeat_to(passed, shape);
            self.reduce(O::Sum, whole)
        } else {
            passed
        }))
    }

    fn exp_of_difference(&mut self, a: Node, b: Node) -> Node {
        let difference = self.binary(Binary::Subtract, a, b);
        self.unary(Unary::Exp, difference)
    }

    fn reciprocal(&mut self, x: Node) -> Node {
        self.with_number(Binary::Power, x, -1.0)
    }

    /// f′(x), where `y` = f(x); `None` where it is zero.
    fn unary_derivative(&mut self, unary: Unary, x: Node, y: Node) -> Option<Node> {
        use {Binary::*, Unary::*};
        let one = self.number(1.0);
        let mut one_and_square = |binary: Binary, x: Node| {
            let square = self.unary(Square, x);
            self.binary(binary, one, square)
        };
        Some(match unary {
            Tan => one_and_square(Add, y),
            Tanh => one_and_square(Subtract, y),
            Atan => {
                let below = one_and_square(Add, x);
                self.reciprocal(below)
            }
            Negate => self.number(-1.0),
            Square => self.with_number(Multiply, x, 2.0),
            Exp => y,
            Expm1 => self.unary(Exp, x),
            Log => self.reciprocal(x),
            Log1p => {
                let below = self.binary(Add, one, x);
                self.reciprocal(below)
            }
            Sqrt => {
                let below = self.with_number(Multiply, y, 2.0);
                self.reciprocal(below)
            }
            Abs => self.unary(Sign, x),
            Sin => self.unary(Cos, x),
            Cos => {
                let sine = self.unary(Sin, x);
                self.unary(Negate, sine)
            }
            Lgamma => self.unary(Digamma, x),
            Digamma => self.central_difference(Operation::Unary(Digamma), &[x], 0),
            Logistic => {
                let rest = self.binary(Subtract, one, y);
                self.binary(Multiply, y, rest)
            }
            Log1pExpNegAbs => {
                let (magnitude, sign) = (self.unary(Abs, x), self.unary(Sign, x));
                let [below, opposite_sign] = [magnitude, sign].map(|node| self.unary(Negate, node));
                let share = self.unary(Logistic, below);
                self.binary(Multiply, opposite_sign, share)
            }
            Floor | Sign | IsNormal | Guard(_) => return None,
        })
    }

    /// The derivative of `y` = f(a, b) by its argument number `which`; `None` where it is zero.
    fn binary_derivative(&mut self, binary: Binary, which: usize, [a, b]: [Node; 2], y: Node) -> Option<Node> {
        use Binary::*;
        let (own, other) = if which == 0 { (a, b) } else { (b, a) };
        Some(match (binary, which) {
            (Add, _) | (Subtract | Remainder, 0) => self.number(1.0),
            (Subtract, _) => self.number(-1.0),
            (Multiply | MultiplyOrZero, _) => other,
            (Divide, 0) => self.reciprocal(b),
            (Divide, _) => {
                let ratio = self.binary(Divide, y, b);
                self.unary(Unary::Negate, ratio)
            }
            (Remainder, _) => {
                let removed = self.binary(Subtract, y, a);
                self.binary(Divide, removed, b)
            }
            (Power, 0) => {
                let lowered = self.with_number(Subtract, b, 1.0);
                let power = self.binary(Power, a, lowered);
                self.binary(MultiplyOrZero, b, power)
            }
            (Power, _) => {
                let log = self.log(a);
                self.binary(MultiplyOrZero, y, log)
            }
            (Min | Max, 0) => self.binary(Equal, y, a),
            (Min | Max, _) => self.binary(Unequal, y, a),
            (LogAddExp, _) => self.exp_of_difference(own, y),
            (LogDiffExp, _) => {
                let (share, difference) = (self.exp_of_difference(own, y), self.binary(Subtract, own, other));
                let sign = self.unary(Unary::Sign, difference);
                self.binary(Multiply, sign, share)
            }
            (Less | AtMost | Greater | AtLeast | Equal | Unequal | And | Or, _) => return None,
        })
    }

    /// f′(x) ≈ (f(x + h) - f(x - h)) / 2h in the argument number `which`, for operations with no derivative of their
    /// own, such as CDFs. A proposal only needs the same function in both directions, so the error cannot bias a chain.
    fn central_difference(&mut self, operation: Operation, arguments: &[Node], which: usize) -> Node {
        /// h / |x|. The formula errs by the order of h² and rounding by ε / h; this is a round number near ∛ε, where
        /// the two are alike.
        const RELATIVE_STEP: f64 = 1e-6;
        /// Stands in for a smaller |x|, so that h is not 0 at x = 0. It is a round number, not a derived one.
        const LEAST_SCALE: f64 = 1e-3;
        let magnitude = self.unary(Unary::Abs, arguments[which]);
        let scale = self.with_number(Binary::Max, magnitude, LEAST_SCALE);
        let step = self.with_number(Binary::Multiply, scale, RELATIVE_STEP);
        let [above, below] = [Binary::Add, Binary::Subtract].map(|binary| {
            let mut moved = arguments.to_vec();
            moved[which] = self.binary(binary, arguments[which], step);
            self.elementwise(operation, &moved)
        });
        let (rise, run) = (self.binary(Binary::Subtract, above, below), self.with_number(Binary::Multiply, step, 2.0));
        self.binary(Binary::Divide, rise, run)
    }
}
