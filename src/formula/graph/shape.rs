//! Whether a value is a number, an array or a matrix.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(usize),
    /// Rows and columns, stored by rows.
    Matrix(usize, usize),
}

impl Shape {
    /// How many numbers it holds.
    pub fn count(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vector(length) => length,
            Self::Matrix(rows, columns) => rows * columns,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar => write!(formatter, "one number"),
            Self::Vector(length) => write!(formatter, "an array of {length}"),
            Self::Matrix(rows, columns) => write!(formatter, "a {rows} by {columns} matrix"),
        }
    }
}
