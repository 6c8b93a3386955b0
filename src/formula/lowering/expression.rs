//! Lowers numbers, names and operators, and hands calls and arrays on.

use std::sync::Arc;

use super::compiler::Compiler;
use super::definitions::Definition;
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::formula::graph::{Binary, Node, Shape, Unary};
use crate::formula::syntax::{Formula, Operator, Tree, TreeKind, built_in_constant};

impl Compiler<'_> {
    /// The node for a formula of any shape.
    pub fn value(&mut self, formula: &Formula, scope: &mut Scope) -> Result<Node> {
        self.lower(formula, &formula.tree, scope).map_err(|error| self.with_unknown_names(error, formula, scope))
    }

    /// A formula that must give one number.
    pub fn scalar(&mut self, formula: &Formula, scope: &mut Scope, hint: &str) -> Result<Node> {
        let node = self.value(formula, scope)?;
        match self.graph.shape(node) {
            Shape::Scalar => Ok(node),
            shape => {
                Err(Error::new(format!("this formula gives {shape}, not one number")).at(&formula.place).hint(hint))
            }
        }
    }

    /// The numbers of a formula of constants.
    pub fn constant(&mut self, formula: &Formula) -> Result<(Arc<[f64]>, Shape)> {
        let node = self.value(formula, &mut Scope::default())?;
        let values = self.graph.value(node).expect("a scope without inputs has only constants");
        if values.iter().any(|value| value.is_nan()) {
            return Err(Error::new("this formula's value is not a number").at(&formula.place));
        }
        Ok((Arc::clone(values), self.graph.shape(node)))
    }

    pub(super) fn lower(&mut self, formula: &Formula, tree: &Tree, scope: &mut Scope) -> Result<Node> {
        self.nested(formula, tree, |compiler| compiler.lower_kind(formula, tree, scope))
    }

    fn lower_kind(&mut self, formula: &Formula, tree: &Tree, scope: &mut Scope) -> Result<Node> {
        match &tree.kind {
            TreeKind::Number(value) => Ok(self.graph.number(*value)),
            TreeKind::Name(name) => self.resolve(name, scope),
            TreeKind::Negate(inner) => {
                let inner = self.lower(formula, inner, scope)?;
                let node = self.graph.unary(Unary::Negate, inner);
                Ok(self.mark_logarithm_if(self.logarithms.contains(&inner), node))
            }
            TreeKind::Power(base, exponent) => {
                let (base, exponent) = (self.lower(formula, base, scope)?, self.lower(formula, exponent, scope)?);
                self.combine(Binary::Power, base, exponent)
            }
            TreeKind::Chain(_, first, rest) => {
                let mut node = self.lower(formula, first, scope)?;
                for (operator, operand) in rest {
                    let next = self.lower(formula, operand, scope)?;
                    node = self.combine(operation_of(*operator), node, next)?;
                }
                Ok(node)
            }
            TreeKind::Call(name, arguments) => self.call(formula, tree, name, arguments, scope),
            TreeKind::Array(items) => {
                let items: Vec<Node> =
                    items.iter().map(|item| self.lower(formula, item, scope)).collect::<Result<_>>()?;
                self.array(&items)
            }
            TreeKind::Index(array, indices) => {
                let mut node = self.lower(formula, array, scope)?;
                for index in indices {
                    let positions = self.lower(formula, index, scope)?;
                    node = self.index(node, positions).map_err(|error| error.at(&formula.place_of(index.span)))?;
                }
                Ok(node)
            }
        }
    }

    /// Returns `node`, and remembers it as a logarithm if it is one.
    pub(super) fn mark_logarithm_if(&mut self, is_logarithm: bool, node: Node) -> Node {
        if is_logarithm {
            self.logarithms.insert(node);
        }
        node
    }

    /// Checks that `nodes` can be worked on element by element.
    pub(super) fn broadcast(&self, nodes: &[Node]) -> Result<Shape> {
        let shape = self.graph.common_shape(nodes);
        match nodes.iter().map(|&node| self.graph.shape(node)).find(|&other| other != shape && other != Shape::Scalar) {
            Some(other) => Err(Error::new(format!("{shape} and {other} cannot be combined element by element"))),
            None => Ok(shape),
        }
    }

    /// An operation on two nodes whose shapes are yet to be checked. A product with a logarithm takes 0 · log 0 as 0.
    pub(super) fn combine(&mut self, operator: Binary, a: Node, b: Node) -> Result<Node> {
        self.broadcast(&[a, b])?;
        let (log_a, log_b) = (self.logarithms.contains(&a), self.logarithms.contains(&b));
        let node = match operator {
            Binary::Multiply if log_b => self.graph.binary(Binary::MultiplyOrZero, a, b),
            Binary::Multiply if log_a => self.graph.binary(Binary::MultiplyOrZero, b, a),
            Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast => self.graph.compare(operator, a, b),
            _ => self.graph.binary(operator, a, b),
        };
        let is_arithmetic = matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide);
        Ok(self.mark_logarithm_if(is_arithmetic && (log_a || log_b), node))
    }

    fn resolve(&mut self, name: &str, scope: &mut Scope) -> Result<Node> {
        if let Some(&node) = scope.names.get(name).or_else(|| self.constants.get(name)) {
            return Ok(node);
        }
        let Some((name, definition)) = self.definitions.get_key_value(name) else {
            let value = built_in_constant(name).ok_or_else(|| self.unknown_name(name, scope))?;
            return Ok(self.graph.number(value));
        };
        let node = match definition {
            Definition::Column(column) => {
                let values = column.clone()?;
                let shape = Shape::Vector(values.len());
                self.graph.literal(values, shape)
            }
            Definition::Constant(formula) => {
                self.expand(name, |compiler| compiler.value(formula, &mut Scope::default()))?
            }
            Definition::Derived(formula) => {
                let node = self.expand(name, |compiler| compiler.value(formula, scope))?;
                scope.bind(name, node);
                return Ok(node);
            }
        };
        self.constants.insert(name, node);
        Ok(node)
    }
}

/// The operation that an operator stands for.
fn operation_of(operator: Operator) -> Binary {
    match operator {
        Operator::Or => Binary::Or,
        Operator::And => Binary::And,
        Operator::Less => Binary::Less,
        Operator::AtMost => Binary::AtMost,
        Operator::Greater => Binary::Greater,
        Operator::AtLeast => Binary::AtLeast,
        Operator::Equal => Binary::Equal,
        Operator::Unequal => Binary::Unequal,
        Operator::Add => Binary::Add,
        Operator::Subtract => Binary::Subtract,
        Operator::Multiply => Binary::Multiply,
        Operator::Divide => Binary::Divide,
        Operator::Remainder => Binary::Remainder,
    }
}
