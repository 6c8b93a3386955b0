//! A distribution whose arguments are formulas.

use crate::distribution::{Domain, Family, Parameter};
use crate::formula::graph::{Graph, Node, Operation, Shape};

/// A distribution over nodes of a graph, or over the slots that hold them.
#[derive(Clone, Debug, PartialEq)]
pub enum Law<T = Node> {
    /// Parameters that the family lacks repeat its first.
    Family { family: Family, parameters: [T; 3], bounds: Option<[T; 2]> },
    /// The weights need not sum to 1. For an array variable the values are a matrix, a row for each.
    Choice { values: T, weights: T },
    /// `factor` is the covariance's lower Cholesky factor, stored by columns.
    MvNormal { mean: T, factor: T },
}

impl<T: Copy> Law<T> {
    pub fn map<U>(&self, mut convert: impl FnMut(T) -> U) -> Law<U> {
        match *self {
            Self::Family { family, parameters, bounds } => Law::Family {
                family,
                parameters: parameters.map(&mut convert),
                bounds: bounds.map(|pair| pair.map(convert)),
            },
            Self::Choice { values, weights } => Law::Choice { values: convert(values), weights: convert(weights) },
            Self::MvNormal { mean, factor } => Law::MvNormal { mean: convert(mean), factor: convert(factor) },
        }
    }

    pub fn arguments(&self) -> Vec<T> {
        let mut arguments = Vec::new();
        self.map(|argument| arguments.push(argument));
        arguments
    }

    pub fn is_discrete(&self) -> bool {
        match self {
            Self::Family { family, .. } => family.is_integer(),
            Self::Choice { .. } => true,
            Self::MvNormal { .. } => false,
        }
    }
}

impl Law {
    /// The shape of one draw.
    pub fn shape(&self, graph: &Graph) -> Shape {
        match *self {
            Self::Family { .. } => graph.common_shape(&self.arguments()),
            Self::Choice { values, .. } => match graph.shape(values) {
                Shape::Matrix(_, columns) => Shape::Vector(columns),
                _ => Shape::Scalar,
            },
            Self::MvNormal { mean, .. } => graph.shape(mean),
        }
    }

    /// Whether each parameter is a constant, which was checked, or a variable where any number will do.
    pub fn is_always_valid(&self, graph: &Graph) -> bool {
        let Self::Family { family, parameters, .. } = *self else { return false };
        let is_free = |parameter: &Parameter| parameter.domain == Domain::Real && family != Family::Uniform;
        family.entry().parameters.iter().zip(parameters).all(|(parameter, node)| match graph.scalar(node) {
            Some(value) => parameter.domain.contains(value),
            None => is_free(parameter) && matches!(graph.parts(node).0, Operation::Input(_)),
        })
    }

    /// The law of one element of a draw whose elements are independent.
    pub fn element(&self, graph: &mut Graph, offset: usize) -> Self {
        match (self, self.shape(graph)) {
            (&Self::Choice { values, weights }, Shape::Vector(columns)) => {
                let offsets = (offset..graph.shape(values).count()).step_by(columns);
                Self::Choice { values: graph.pick(values, offsets), weights }
            }
            (Self::Family { .. }, _) => self.map(|node| graph.element(node, offset)),
            _ => self.clone(),
        }
    }
}
