//! Lowers `[a, b]` and `x[i]`.

use super::compiler::Compiler;
use crate::error::{Error, Result};
use crate::formula::graph::{Binary, Node, Operation, Shape};

impl Compiler<'_> {
    pub(super) fn array(&mut self, items: &[Node]) -> Result<Node> {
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

    pub(super) fn index(&mut self, array: Node, positions: Node) -> Result<Node> {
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
