//! The names that a formula may call: functions and distributions.

use super::tree::{Formula, Tree, TreeKind};
use crate::distribution::{FAMILIES, Family};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Exp,
    Log1p,
    Expm1,
    Sqrt,
    Abs,
    Floor,
    Sin,
    Cos,
    Tan,
    Tanh,
    Atan,
    Lgamma,
    Logistic,
    Log,
    Logit,
    Min,
    Max,
    If,
    Sum,
    Prod,
    Mean,
    Length,
    Cumsum,
    Pdf,
    Logpdf,
    Cdf,
    Grad,
}

/// Each function with its name and its parameters, in the order of [`Function`].
const FUNCTIONS: [(Function, &str, &[&str]); 27] = [
    (Function::Exp, "exp", &["x"]),
    (Function::Log1p, "log1p", &["x"]),
    (Function::Expm1, "expm1", &["x"]),
    (Function::Sqrt, "sqrt", &["x"]),
    (Function::Abs, "abs", &["x"]),
    (Function::Floor, "floor", &["x"]),
    (Function::Sin, "sin", &["x"]),
    (Function::Cos, "cos", &["x"]),
    (Function::Tan, "tan", &["x"]),
    (Function::Tanh, "tanh", &["x"]),
    (Function::Atan, "atan", &["x"]),
    (Function::Lgamma, "lgamma", &["x"]),
    (Function::Logistic, "logistic", &["x"]),
    (Function::Log, "log", &["x"]),
    (Function::Logit, "logit", &["p"]),
    (Function::Min, "min", &["a", "b"]),
    (Function::Max, "max", &["a", "b"]),
    (Function::If, "if", &["test", "a", "b"]),
    (Function::Sum, "sum", &["x"]),
    (Function::Prod, "prod", &["x"]),
    (Function::Mean, "mean", &["x"]),
    (Function::Length, "length", &["x"]),
    (Function::Cumsum, "cumsum", &["x"]),
    (Function::Pdf, "pdf", &["distribution", "x"]),
    (Function::Logpdf, "logpdf", &["distribution", "x"]),
    (Function::Cdf, "cdf", &["distribution", "x"]),
    (Function::Grad, "grad", &["variable"]),
];

impl Function {
    pub fn parse(name: &str) -> Option<Self> {
        FUNCTIONS.iter().find(|(_, spelling, _)| *spelling == name).map(|&(function, ..)| function)
    }

    /// Whether the first argument is a distribution.
    pub fn takes_law(self) -> bool {
        matches!(self, Self::Pdf | Self::Logpdf | Self::Cdf)
    }

    /// The parameters, as an error message shows them. `min` and `max` also take one argument, or many.
    pub fn parameters(self) -> &'static [&'static str] {
        FUNCTIONS[self as usize].2
    }
}

/// A distribution that a formula may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LawName {
    Family(Family),
    Choice,
    Truncated,
    MvNormal,
}

impl LawName {
    fn spellings() -> impl Iterator<Item = (&'static str, Self)> {
        let families = FAMILIES.iter().map(|entry| (entry.name, Self::Family(entry.family)));
        families.chain([("choice", Self::Choice), ("truncated", Self::Truncated), ("mvnormal", Self::MvNormal)])
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::spellings().find(|&(spelling, _)| spelling == name).map(|(_, law)| law)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::spellings().map(|(spelling, _)| spelling)
    }
}

/// The functions and the distributions.
pub fn callable_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|&(_, name, _)| name).chain(LawName::names())
}

impl Formula {
    /// Whether the formula is a call to a distribution. [`Formula::denotes_law`] also knows one by its name.
    pub fn is_law_call(&self) -> bool {
        self.tree.is_law_call()
    }
}

impl Tree {
    pub fn is_law_call(&self) -> bool {
        matches!(&self.kind, TreeKind::Call(name, _) if LawName::parse(name).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_functions() {
        assert!(FUNCTIONS.iter().enumerate().all(|(index, &(function, ..))| function as usize == index));
    }
}
