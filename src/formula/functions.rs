//! The functions that a formula may call.

use super::compile::{Compiler, Scope};
use super::graph::{Node, Shape};
use super::operation::{Binary, Operation, Unary};
use super::tree::{Argument, Formula, Tree};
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
            return Err(formula.fault(named.span, format!("`{name}` takes no named arguments")).hint(usage));
        }
        let wanted = signature.split(',').count();
        if arguments.len() != wanted && (arguments.is_empty() || !matches!(name, "min" | "max")) {
            let plural = if wanted == 1 { "" } else { "s" };
            let has_decimal_comma = arguments.array_windows().any(|[first, second]| {
                let [before, after] = [first, second].map(|argument| &formula.text[argument.span]);
                let is_digit = |character: char| character.is_ascii_digit();
                before.ends_with(is_digit) && after.starts_with(is_digit) && second.span.start == first.span.end + 1
            });
            let hint = match name {
                _ if has_decimal_comma => "decimals take a point: `0.5`".into(),
                "log" if arguments.len() == 2 => "for the base b, write `log(x) / log(b)`".into(),
                "sum" | "prod" | "mean" if arguments.len() > 1 => format!("write `{name}([a, b])`"),
                _ => usage,
            };
            return Err(
                Error::new(format!("`{name}` takes {wanted} argument{plural}, not {}", arguments.len())).hint(hint)
            );
        }
        if matches!(name, "pdf" | "logpdf" | "cdf") {
            if !arguments[0].value.is_law() && arguments[1].value.is_law() {
                return Err(Error::new(format!("`{name}` takes the distribution first")).hint(usage));
            }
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
