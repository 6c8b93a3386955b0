//! A distribution's log density and log CDF, as nodes.

use super::compiler::Compiler;
use super::law::Law;
use super::scope::Scope;
use crate::distribution::{Domain, Family};
use crate::error::{Error, Result, Source};
use crate::formula::graph::{Binary, Node, Operation, Shape, Unary};
use crate::formula::syntax::Formula;
use crate::math::LOG_SQRT_TWO_PI;

/// Parses a formula that is written in this crate, such as a density in the table of distributions.
fn parse_built_in(text: &str) -> Formula {
    Formula::parse(text, &Source::new("the table of distributions", text).place(0..text.len()))
        .expect("the table is tested")
}

impl Compiler<'_> {
    /// Lowers a formula that is written in this crate, with these meanings for its names.
    pub(super) fn lower_built_in(&mut self, text: &str, names: &[(&str, Node)]) -> Result<Node> {
        let mut scope = Scope::default();
        names.iter().for_each(|&(name, node)| scope.bind(name, node));
        // The user's formula is the place to point at, not the table.
        self.value(&parse_built_in(text), &mut scope).map_err(|error| Error::new(error.summary()))
    }

    /// log P(low ≤ X ≤ high).
    pub(super) fn log_mass(&mut self, family: Family, [a, b, c]: [Node; 3], low: Node, high: Node) -> Node {
        self.graph.elementwise(Operation::LogMass(family), &[a, b, c, low, high])
    }

    /// The log density of `law` at `x`: element by element, or for `mvnormal` of each whole vector.
    pub fn log_density(&mut self, law: &Law, x: Node) -> Result<Node> {
        match *law {
            Law::Family { family, parameters, bounds } => {
                self.broadcast(&[law.arguments(), vec![x]].concat())?;
                let entry = family.entry();
                let mut names: Vec<_> =
                    entry.parameters.iter().map(|parameter| parameter.name).zip(parameters).collect();
                names.push(("x", x));
                let mut log = self.lower_built_in(entry.log_density, &names)?;
                for (parameter, node) in entry.parameters.iter().zip(parameters) {
                    log = self.graph.guarded(log, node, parameter.domain);
                }
                let Some([low, high]) = bounds else { return Ok(log) };
                let mass = self.log_mass(family, parameters, low, high);
                let names = [("x", x), ("low", low), ("high", high), ("whole", log), ("mass", mass)];
                self.lower_built_in("if(x >= low and x <= high, whole - mass, -inf)", &names)
            }
            Law::Choice { values, weights } => self.log_weight_share(values, weights, Binary::Equal, x),
            Law::MvNormal { mean, factor } => {
                let size = self.graph.shape(mean).count();
                match self.graph.shape(x) {
                    Shape::Vector(length) if length == size => {}
                    Shape::Matrix(rows, columns) if columns == size => {
                        let logs = (0..rows).map(|row| {
                            let point = self.graph.row(x, row, size);
                            self.log_density(law, point)
                        });
                        let logs = logs.collect::<Result<Vec<_>>>()?;
                        return Ok(self.graph.concatenate(&logs, Shape::Vector(rows)));
                    }
                    shape => {
                        return Err(Error::new(format!(
                            "this `mvnormal` is over {size} numbers, but the point is {shape}"
                        )));
                    }
                }
                // With the covariance L Lᵀ and z = L⁻¹(x - mean), this is -z·z / 2 - Σ log Lᵢᵢ - n log √(2π).
                // It is even in x - mean, so the two nodes are subtracted in the order in which they were made. A
                // random walk's q(new | old) and q(old | new) are then one node, and cancel.
                let gap = self.graph.binary(Binary::Subtract, x.max(mean), x.min(mean));
                let whitened = self.graph.node(Operation::Solve, &[factor, gap], Shape::Vector(size));
                let diagonal = self.graph.pick(factor, (0..size).map(|index| index * (size + 1)));
                let constant = self.graph.number(size as f64 * LOG_SQRT_TWO_PI);
                let names = [("z", whitened), ("diagonal", diagonal), ("constant", constant)];
                self.lower_built_in("-0.5 * sum(z^2) - (sum(log(diagonal)) + constant)", &names)
            }
        }
    }

    /// log P(X ≤ x).
    pub(super) fn log_cdf(&mut self, law: &Law, x: Node) -> Result<Node> {
        match *law {
            Law::Family { family, parameters, bounds } => {
                self.broadcast(&[law.arguments(), vec![x]].concat())?;
                let Some([low, high]) = bounds else {
                    let low = self.graph.number(f64::NEG_INFINITY);
                    return Ok(self.log_mass(family, parameters, low, x));
                };
                let reach = self.graph.binary(Binary::Min, x, high);
                let [part, whole] = [reach, high].map(|end| self.log_mass(family, parameters, low, end));
                Ok(self.graph.binary(Binary::Subtract, part, whole))
            }
            Law::Choice { values, weights } => self.log_weight_share(values, weights, Binary::AtMost, x),
            Law::MvNormal { .. } => Err(Error::new("`cdf` takes a distribution of one number, not `mvnormal`")),
        }
    }

    /// The log of the share of a choice's weight on the values that stand in `relation` to `x`.
    fn log_weight_share(&mut self, values: Node, weights: Node, relation: Binary, x: Node) -> Result<Node> {
        let shape = self.graph.shape(values);
        let count = self.graph.shape(weights).count();
        let found = if (shape, self.graph.shape(x)) == (Shape::Vector(count), Shape::Scalar) {
            let holds = self.graph.binary(relation, values, x);
            self.lower_built_in("sum(weights * holds)", &[("weights", weights), ("holds", holds)])?
        } else {
            let mut terms = Vec::new();
            for row in 0..count {
                let value = match shape {
                    Shape::Matrix(_, columns) => self.graph.row(values, row, columns),
                    _ => self.graph.element(values, row),
                };
                let (holds, weight) = (self.combine(relation, value, x)?, self.graph.element(weights, row));
                terms.push(self.graph.binary(Binary::Multiply, weight, holds));
            }
            self.graph.total(&terms)
        };
        let least = self.graph.reduce(Operation::Least, weights);
        let total = self.graph.reduce(Operation::Sum, weights);
        let share = self.graph.binary(Binary::Divide, found, total);
        let log = self.graph.unary(Unary::Log, share);
        Ok(self.graph.guarded(log, least, Domain::NonNegative))
    }
}
