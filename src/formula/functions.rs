//! The functions that a formula may call.

use super::compile::{Compiler, Scope};
use super::graph::{Node, Shape};
use super::operation::{Binary, Operation, Unary};
use super::parser::{Argument, Formula, Tree};
use crate::error::{Error, Result};

const ELEMENTWISE: [(&str, Unary); 13] = [
    ("exp", Unary::Exp),
    ("log1p", Unary::Log1p),
    ("expm1", Unary::Expm1),
    ("sqrt", Unary::Sqrt),
    ("abs", Unary::Abs),
    ("floor", Unary::Floor),
    ("sin", Unary::Sin),
    ("cos", Unary::Cos),
    ("tan", Unary::Tan),
    ("tanh", Unary::Tanh),
    ("atan", Unary::Atan),
    ("lgamma", Unary::Lgamma),
    ("logistic", Unary::Logistic),
];

/// The other functions, with their arguments as an error message shows them.
const OTHERS: [(&str, &str); 14] = [
    ("log", "x"),
    ("logit", "p"),
    ("min", "a, b"),
    ("max", "a, b"),
    ("if", "test, a, b"),
    ("sum", "x"),
    ("prod", "x"),
    ("mean", "x"),
    ("length", "x"),
    ("cumsum", "x"),
    ("pdf", "distribution, x"),
    ("logpdf", "distribution, x"),
    ("cdf", "distribution, x"),
    ("grad", "variable"),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    ELEMENTWISE.iter().map(|entry| entry.0).chain(OTHERS.iter().map(|entry| entry.0))
}

/// The error for a call to something that is neither a function nor a distribution.
pub fn unknown(
    formula: &Formula,
    tree: &Tree,
    name: &str,
    what: &str,
    choices: impl Iterator<Item = &'static str>,
) -> Error {
    let error = formula.fault(&(tree.span.start..tree.span.start + name.len()), format!("unknown {what} `{name}`"));
    match super::advice::foreign_function(name) {
        Some(hint) => error.hint(hint),
        None => error.suggest(name, choices),
    }
}

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        formula: &Formula,
        tree: &Tree,
        name: &str,
        arguments: &[Argument],
        scope: &mut Scope,
    ) -> Result<Node> {
        if !names().any(|function| function == name) {
            return Err(self.not_a_function(formula, tree, name, scope));
        }
        let signature = OTHERS.iter().find(|entry| entry.0 == name).map_or("x", |entry| entry.1);
        let usage = format!("write `{name}({signature})`");
        if let Some(named) = arguments.iter().find(|argument| argument.name.is_some()) {
            return Err(formula.fault(&named.span, format!("`{name}` takes no named arguments")).hint(usage));
        }
        let wanted = signature.split(',').count();
        if arguments.len() != wanted && (arguments.is_empty() || !matches!(name, "min" | "max")) {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(
                Error::new(format!("`{name}` takes {wanted} argument{plural}, not {}", arguments.len())).hint(usage)
            );
        }
        if matches!(name, "pdf" | "logpdf" | "cdf") {
            let law = self.lower_law(formula, &arguments[0].value, scope)?;
            let x = self.lower(formula, &arguments[1].value, scope)?;
            let log = if name == "cdf" { self.log_cdf(&law, x)? } else { self.log_density(&law, x)? };
            return Ok(if name == "logpdf" { self.logarithm_if(true, log) } else { self.graph.unary(Unary::Exp, log) });
        }
        let values: Vec<Node> =
            arguments.iter().map(|argument| self.lower(formula, &argument.value, scope)).collect::<Result<_>>()?;
        self.broadcast(&values)?;
        let node = self.apply(name, &values, scope)?;
        Ok(self.logarithm_if(matches!(name, "log" | "log1p" | "logit"), node))
    }

    fn not_a_function(&mut self, formula: &Formula, tree: &Tree, name: &str, scope: &mut Scope) -> Error {
        if super::law::names().any(|distribution| distribution == name) {
            let error = Error::new(format!("`{name}` is a distribution, and a number is needed here"));
            let function = if name == "gamma" { "; the gamma function is `exp(lgamma(x))`" } else { "" };
            return error.hint(format!("its density at x is `pdf({name}(…), x)`{function}"));
        }
        if self.lower(formula, &Tree { kind: super::parser::Kind::Name(name.into()), span: 0..0 }, scope).is_ok() {
            let error = Error::new(format!("`{name}` is a value, not a function"));
            return error.hint(format!("write `{name} * (…)` to multiply, or `{name}[…]` for an element"));
        }
        unknown(formula, tree, name, "function", names().chain(super::law::names()))
    }

    fn apply(&mut self, name: &str, values: &[Node], scope: &Scope) -> Result<Node> {
        let graph = &mut self.graph;
        let x = values[0];
        let count = graph.shape(x).count() as f64;
        Ok(match (name, values) {
            ("log", _) => graph.log(x),
            ("log1p", _) if graph.entry(x).wide && graph.range(x).low >= 0.0 => {
                let (zero, log) = (graph.number(0.0), graph.log(x));
                graph.binary(Binary::LogAddExp, zero, log)
            }
            ("logit", _) => {
                let one = graph.number(1.0);
                let rest = graph.binary(Binary::Subtract, one, x);
                let (above, below) = (graph.log(x), graph.log(rest));
                graph.binary(Binary::Subtract, above, below)
            }
            ("min", [_]) => graph.reduce(Operation::Least, x),
            ("max", [_]) => graph.reduce(Operation::Greatest, x),
            ("min" | "max", [_, rest @ ..]) => {
                let binary = if name == "min" { Binary::Min } else { Binary::Max };
                rest.iter().fold(x, |best, &next| graph.binary(binary, best, next))
            }
            ("if", &[test, yes, no]) => graph.select(test, yes, no),
            ("sum", _) => graph.reduce(Operation::Sum, x),
            ("prod", _) => graph.reduce(Operation::Product, x),
            ("mean", _) => {
                let total = graph.reduce(Operation::Sum, x);
                graph.with_number(Binary::Divide, total, count)
            }
            ("length", _) => graph.number(count),
            ("cumsum", _) if graph.shape(x) == Shape::Scalar => x,
            ("cumsum", _) => graph.node(Operation::Cumsum, &[x], graph.shape(x)),
            ("grad", _) => {
                let log_density =
                    scope.log_density.ok_or_else(|| Error::new("`grad` can be used only in a proposal"))?;
                graph.gradient(log_density, x)?
            }
            _ => {
                let (_, unary) =
                    ELEMENTWISE.iter().find(|entry| entry.0 == name).expect("the name and count were checked");
                graph.unary(*unary, x)
            }
        })
    }
}
