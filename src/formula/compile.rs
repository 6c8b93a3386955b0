//! Resolves a formula's names and shapes, and adds it to a graph.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::graph::{Graph, Node, Shape};
use super::operation::{Binary, Operation, Unary};
use super::parser::MOST_NESTING;
use super::tree::{Formula, Kind, Tree};
use crate::error::{Error, Result};

/// The most numbers that all the steps of a case's formulas may hold together.
const MOST_NUMBERS: usize = 500_000_000;
const MOST_NODES: usize = 2_000_000;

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
pub fn names_reached<'a>(
    mut waiting: Vec<&'a Formula>,
    definitions: &'a Definitions,
) -> std::collections::HashSet<&'a str> {
    let mut seen = std::collections::HashSet::new();
    while let Some(formula) = waiting.pop() {
        for used in formula.names().into_iter().filter(|used| seen.insert(*used)) {
            if let Some(Definition::Constant(inner) | Definition::Derived(inner)) = definitions.get(used) {
                waiting.push(inner);
            }
        }
    }
    seen
}

/// Whether the language itself gives `name` a meaning as a value or an operator.
pub fn is_reserved(name: &str) -> bool {
    matches!(name, "pi" | "inf" | "and" | "or")
}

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
}

pub struct Compiler<'a> {
    pub graph: Graph,
    pub(super) definitions: &'a Definitions,
    /// The target's variables, for hints where they are out of scope.
    pub(super) variables: Vec<String>,
    constants: HashMap<&'a str, Node>,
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

    /// Whether the limit on work is passed, so that every further formula would fail.
    pub fn is_exhausted(&self) -> bool {
        self.graph.size > MOST_NUMBERS || self.graph.entries.len().max(self.parts_read) > MOST_NODES
    }

    /// Runs `work` one level down, within the limits, and places its errors at `tree`.
    pub(super) fn nested<T>(
        &mut self,
        formula: &Formula,
        tree: &Tree,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth > 4 * MOST_NESTING {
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

    fn lower_kind(&mut self, formula: &Formula, tree: &Tree, scope: &mut Scope) -> Result<Node> {
        match &tree.kind {
            Kind::Number(value) => Ok(self.graph.number(*value)),
            Kind::Name(name) => self.resolve(name, scope),
            Kind::Negate(inner) => {
                let inner = self.lower(formula, inner, scope)?;
                let node = self.graph.unary(Unary::Negate, inner);
                Ok(self.logarithm_if(self.logarithms.contains(&inner), node))
            }
            Kind::Power(base, exponent) => {
                let (base, exponent) = (self.lower(formula, base, scope)?, self.lower(formula, exponent, scope)?);
                self.combine(Binary::Power, base, exponent)
            }
            Kind::Chain(_, first, rest) => {
                let mut node = self.lower(formula, first, scope)?;
                for (operator, operand) in rest {
                    let next = self.lower(formula, operand, scope)?;
                    node = self.combine(*operator, node, next)?;
                }
                Ok(node)
            }
            Kind::Call(name, arguments) => self.call(formula, tree, name, arguments, scope),
            Kind::Array(items) => {
                let items: Vec<Node> =
                    items.iter().map(|item| self.lower(formula, item, scope)).collect::<Result<_>>()?;
                self.array(&items)
            }
            Kind::Index(array, indices) => {
                let mut node = self.lower(formula, array, scope)?;
                for index in indices {
                    let positions = self.lower(formula, index, scope)?;
                    node = self.index(node, positions).map_err(|error| error.at(&formula.place_of(index.span)))?;
                }
                Ok(node)
            }
        }
    }

    pub(super) fn logarithm_if(&mut self, is_logarithm: bool, node: Node) -> Node {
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

    pub(super) fn combine(&mut self, operator: Binary, a: Node, b: Node) -> Result<Node> {
        self.broadcast(&[a, b])?;
        let (log_a, log_b) = (self.logarithms.contains(&a), self.logarithms.contains(&b));
        let node = match operator {
            Binary::Multiply if log_b => self.graph.binary(Binary::Weigh, a, b),
            Binary::Multiply if log_a => self.graph.binary(Binary::Weigh, b, a),
            Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast => self.graph.compare(operator, a, b),
            _ => self.graph.binary(operator, a, b),
        };
        let is_arithmetic = matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide);
        Ok(self.logarithm_if(is_arithmetic && (log_a || log_b), node))
    }

    fn resolve(&mut self, name: &str, scope: &mut Scope) -> Result<Node> {
        if let Some(&node) = scope.names.get(name).or_else(|| self.constants.get(name)) {
            return Ok(node);
        }
        let Some((name, definition)) = self.definitions.get_key_value(name) else {
            return match name {
                "pi" | "π" => Ok(self.graph.number(std::f64::consts::PI)),
                "inf" => Ok(self.graph.number(f64::INFINITY)),
                _ => Err(self.unknown_name(name, scope)),
            };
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

    /// Does `work` on the definition of `name`, unless that would go round in a circle.
    pub(super) fn expand<T>(&mut self, name: &'a str, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Some(first) = self.expanding.iter().position(|&outer| outer == name) {
            // Told from one member, a circle is one fault wherever it is entered.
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

    fn array(&mut self, items: &[Node]) -> Result<Node> {
        let Some(first) = items.first().map(|&item| self.graph.shape(item)) else {
            return Err(Error::new("an array needs at least one element"));
        };
        if let Some(other) = items.iter().map(|&item| self.graph.shape(item)).find(|&shape| shape != first) {
            return Err(Error::new(format!(
                "the elements of an array must be alike, but here are {first} and {other}"
            )));
        }
        match first {
            Shape::Scalar => Ok(self.graph.concatenate(items, Shape::Vector(items.len()))),
            Shape::Vector(columns) => Ok(self.graph.concatenate(items, Shape::Matrix(items.len(), columns))),
            Shape::Matrix(..) => Err(Error::new("arrays have at most two dimensions")),
        }
    }

    fn index(&mut self, array: Node, positions: Node) -> Result<Node> {
        let (length, columns) = match self.graph.shape(array) {
            Shape::Scalar => {
                return Err(Error::new("one number has no elements to choose from")
                    .hint("a variable becomes an array through `size` under [target]"));
            }
            Shape::Vector(length) => (length, None),
            Shape::Matrix(rows, columns) => (rows, Some(columns)),
        };
        let is_position = |value: f64| value >= 1.0 && value <= length as f64 && value.fract() == 0.0;
        if let Some(bad) =
            self.graph.value(positions).and_then(|values| values.iter().find(|&&value| !is_position(value)))
        {
            return Err(
                Error::new(format!("there is no element {bad}")).hint(format!("the elements count from 1 to {length}"))
            );
        }
        match (columns, self.graph.shape(positions), self.graph.scalar(positions)) {
            (None, _, Some(position)) => Ok(self.graph.element(array, position as usize - 1)),
            (None, shape, None) => Ok(self.graph.node(Operation::Gather, &[array, positions], shape)),
            (Some(columns), Shape::Scalar, _) => {
                let row = Shape::Vector(columns);
                let row_end = self.graph.with_number(Binary::Multiply, positions, columns as f64);
                let from_end = self.graph.literal((0..columns).rev().map(|back| back as f64).collect(), row);
                let positions = self.graph.binary(Binary::Subtract, row_end, from_end);
                Ok(self.graph.node(Operation::Gather, &[array, positions], row))
            }
            (Some(_), ..) => Err(Error::new("a matrix's rows are chosen one at a time")),
        }
    }
}
