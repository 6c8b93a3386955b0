//! Checks a call to a function, and lowers it.

use super::compiler::Compiler;
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::formula::graph::{Binary, Node, Operation, Shape, Unary};
use crate::formula::syntax::{Argument, DECIMAL_POINT_HINT, Formula, Function, Tree};

/// Checks the number and the order of the arguments, and that none is named.
fn check_arguments(formula: &Formula, function: Function, name: &str, arguments: &[Argument]) -> Result<()> {
    let usage = format!("write `{name}({})`", function.parameters().join(", "));
    if let Some(named) = arguments.iter().find(|argument| argument.name.is_some()) {
        return Err(formula.fault(named.span, format!("`{name}` takes no named arguments")).hint(usage));
    }
    let wanted = function.parameters().len();
    if arguments.len() != wanted && (arguments.is_empty() || !matches!(function, Function::Min | Function::Max)) {
        let plural = if wanted == 1 { "" } else { "s" };
        let has_decimal_comma = arguments.array_windows().any(|[first, second]| {
            let [before, after] = [first, second].map(|argument| &formula.text[argument.span]);
            let is_digit = |character: char| character.is_ascii_digit();
            before.ends_with(is_digit) && after.starts_with(is_digit) && second.span.start == first.span.end + 1
        });
        let hint = match function {
            _ if has_decimal_comma => DECIMAL_POINT_HINT.into(),
            Function::Log if arguments.len() == 2 => "for the base b, write `log(x) / log(b)`".into(),
            Function::Sum | Function::Prod | Function::Mean if arguments.len() > 1 => format!("write `{name}([a, b])`"),
            _ => usage,
        };
        return Err(Error::new(format!("`{name}` takes {wanted} argument{plural}, not {}", arguments.len())).hint(hint));
    }
    if function.takes_law() && !arguments[0].value.is_law_call() && arguments[1].value.is_law_call() {
        return Err(Error::new(format!("`{name}` takes the distribution first")).hint(usage));
    }
    Ok(())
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
        let Some(function) = Function::parse(name) else {
            return Err(self.not_a_function(formula, tree, name, scope));
        };
        check_arguments(formula, function, name, arguments)?;
        if function.takes_law() {
            let law = self.lower_law(formula, &arguments[0].value, scope)?;
            let x = self.lower(formula, &arguments[1].value, scope)?;
            let log = if function == Function::Cdf { self.log_cdf(&law, x)? } else { self.log_density(&law, x)? };
            return Ok(if function == Function::Logpdf {
                self.mark_logarithm_if(true, log)
            } else {
                self.graph.unary(Unary::Exp, log)
            });
        }
        let values: Vec<Node> =
            arguments.iter().map(|argument| self.lower(formula, &argument.value, scope)).collect::<Result<_>>()?;
        self.broadcast(&values)?;
        let node = self.apply(function, &values, scope)?;
        Ok(self.mark_logarithm_if(matches!(function, Function::Log | Function::Log1p | Function::Logit), node))
    }

    fn apply(&mut self, function: Function, values: &[Node], scope: &Scope) -> Result<Node> {
        let graph = &mut self.graph;
        let x = values[0];
        let count = graph.shape(x).count() as f64;
        Ok(match (function, values) {
            (Function::Log, _) => graph.log(x),
            // log(1 + x) = log(e⁰ + exp(log x)), which survives where x overflows.
            (Function::Log1p, _) if graph.record(x).may_overflow && graph.range(x).low >= 0.0 => {
                let (zero, log) = (graph.number(0.0), graph.log(x));
                graph.binary(Binary::LogAddExp, zero, log)
            }
            (Function::Logit, _) => {
                let one = graph.number(1.0);
                let rest = graph.binary(Binary::Subtract, one, x);
                let (above, below) = (graph.log(x), graph.log(rest));
                graph.binary(Binary::Subtract, above, below)
            }
            (Function::Min, [_]) => graph.reduce(Operation::Least, x),
            (Function::Max, [_]) => graph.reduce(Operation::Greatest, x),
            (Function::Min | Function::Max, [_, rest @ ..]) => {
                let binary = if function == Function::Min { Binary::Min } else { Binary::Max };
                rest.iter().fold(x, |best, &next| graph.binary(binary, best, next))
            }
            (Function::If, &[test, yes, no]) => graph.select(test, yes, no),
            (Function::Sum, _) => graph.reduce(Operation::Sum, x),
            (Function::Prod, _) => graph.reduce(Operation::Product, x),
            (Function::Mean, _) => {
                let total = graph.reduce(Operation::Sum, x);
                graph.with_number(Binary::Divide, total, count)
            }
            (Function::Length, _) => graph.number(count),
            (Function::Cumsum, _) if graph.shape(x) == Shape::Scalar => x,
            (Function::Cumsum, _) => graph.node(Operation::Cumsum, &[x], graph.shape(x)),
            (Function::Grad, _) => {
                let log_density =
                    scope.log_density.ok_or_else(|| Error::new("`grad` can be used only in a proposal"))?;
                graph.gradient(log_density, x)?
            }
            (Function::Exp, _) => graph.unary(Unary::Exp, x),
            (Function::Log1p, _) => graph.unary(Unary::Log1p, x),
            (Function::Expm1, _) => graph.unary(Unary::Expm1, x),
            (Function::Sqrt, _) => graph.unary(Unary::Sqrt, x),
            (Function::Abs, _) => graph.unary(Unary::Abs, x),
            (Function::Floor, _) => graph.unary(Unary::Floor, x),
            (Function::Sin, _) => graph.unary(Unary::Sin, x),
            (Function::Cos, _) => graph.unary(Unary::Cos, x),
            (Function::Tan, _) => graph.unary(Unary::Tan, x),
            (Function::Tanh, _) => graph.unary(Unary::Tanh, x),
            (Function::Atan, _) => graph.unary(Unary::Atan, x),
            (Function::Lgamma, _) => graph.unary(Unary::Lgamma, x),
            (Function::Logistic, _) => graph.unary(Unary::Logistic, x),
            (Function::Pdf | Function::Logpdf | Function::Cdf, _) => {
                unreachable!("`call` lowers a distribution itself")
            }
            (Function::Min | Function::Max | Function::If, _) => unreachable!("the arguments were counted"),
        })
    }
}
