//! Reads a call to a distribution, and checks its arguments.

use super::compiler::Compiler;
use super::definitions::Definition;
use super::law::Law;
use super::scope::Scope;
use super::unknown_names::unknown_call;
use crate::distribution::{Distribution, Domain, Family, FamilyDefinition, Parameter};
use crate::error::{Error, Result};
use crate::formula::graph::{Binary, Node, Operation, Shape};
use crate::formula::syntax::{Argument, Formula, LawName, Tree, TreeKind};

/// The arguments of a call in the order of `names`, each of which lists a parameter's spellings.
fn match_arguments<'t>(
    formula: &Formula,
    arguments: &'t [Argument],
    names: &[Vec<&str>],
) -> Result<Vec<Option<&'t Argument>>> {
    let mut matched: Vec<Option<&Argument>> = vec![None; names.len()];
    let (named, unnamed): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.name.is_some());
    for argument in named.into_iter().chain(unnamed) {
        let fault = |message: String| formula.fault(argument.span, message);
        let position = match argument.name.as_deref() {
            Some(given) => names
                .iter()
                .position(|spellings| spellings.contains(&given))
                .ok_or_else(|| fault(format!("unknown argument `{given}`")).suggest(given, names.concat()))?,
            None => matched.iter().position(Option::is_none).ok_or_else(|| {
                let list: Vec<String> = names.iter().map(|spellings| spellings.join(" or ")).collect();
                fault("one argument too many".into()).hint(format!("the arguments are: {}", list.join(", ")))
            })?,
        };
        if matched[position].replace(argument).is_some() {
            return Err(fault(format!("`{}` is given twice", names[position].join("` or `"))));
        }
    }
    Ok(matched)
}

fn missing(name: &str, spellings: &[&str]) -> Error {
    Error::new(format!("`{name}` needs the argument `{}`", spellings.join("` or `")))
}

impl Compiler<'_> {
    /// Whether `formula` is a distribution, or the name of one.
    pub fn is_law(&self, formula: &Formula) -> bool {
        formula.denotes_law(self.definitions)
    }

    pub fn law(&mut self, formula: &Formula, scope: &mut Scope) -> Result<Law> {
        self.lower_law(formula, &formula.tree, scope).map_err(|error| self.with_unknown_names(error, formula, scope))
    }

    pub(super) fn lower_law(&mut self, formula: &Formula, tree: &Tree, scope: &mut Scope) -> Result<Law> {
        self.nested(formula, tree, |compiler| match &tree.kind {
            TreeKind::Call(name, arguments) => match LawName::parse(name) {
                Some(LawName::Family(family)) => compiler.family(formula, family.entry(), arguments, scope),
                Some(LawName::Choice) => compiler.choice(formula, arguments, scope),
                Some(LawName::Truncated) => compiler.truncated(formula, arguments, scope),
                Some(LawName::MvNormal) => compiler.mvnormal(formula, arguments, scope),
                None => Err(unknown_call(formula, tree, name, "distribution", LawName::names())),
            },
            kind => {
                if let TreeKind::Name(name) = kind
                    && let Some((name, Definition::Derived(inner))) = compiler.definitions.get_key_value(name)
                {
                    return compiler.expand(name, |compiler| compiler.law(inner, scope));
                }
                let hint = match kind {
                    TreeKind::Name(_) | TreeKind::Number(_) => {
                        "write one with its arguments, such as `normal(x, sd = 1)`"
                    }
                    _ => "put the arithmetic in its arguments: `normal(x, sd = 1)`, not `x + normal(0, sd = 1)`",
                };
                Err(Error::new("a distribution is needed here").hint(hint))
            }
        })
    }

    fn family(
        &mut self,
        formula: &Formula,
        entry: &FamilyDefinition,
        arguments: &[Argument],
        scope: &mut Scope,
    ) -> Result<Law> {
        let spellings = |parameter: &Parameter| {
            [parameter.name].into_iter().chain(parameter.alternative.map(|alternative| alternative.0)).collect()
        };
        let names: Vec<Vec<&str>> = entry.parameters.iter().map(spellings).collect();
        let mut nodes = Vec::new();
        for ((parameter, argument), names) in
            entry.parameters.iter().zip(match_arguments(formula, arguments, &names)?).zip(&names)
        {
            nodes.push(match (argument, parameter.default) {
                (Some(argument), _) => self.parameter(formula, entry, parameter, argument, scope)?,
                (None, Some(default)) => self.graph.number(default),
                (None, None) => return Err(missing(entry.name, names)),
            });
        }
        let shape = self.broadcast(&nodes)?;
        let parameters = [0, 1, 2].map(|index| *nodes.get(index).unwrap_or(&nodes[0]));
        if let [Some(low), Some(high), _] = parameters.map(|node| self.graph.value(node))
            && entry.family == Family::Uniform
        {
            let at = |index| Distribution {
                family: entry.family,
                parameters: [low, high, low].map(|values| values[index % values.len()]),
            };
            if let Some(empty) = (0..shape.count()).map(at).find(|distribution| !distribution.is_valid()) {
                return Err(Error::new(empty.fault()));
            }
        }
        Ok(Law::Family { family: entry.family, parameters, bounds: None })
    }

    fn parameter(
        &mut self,
        formula: &Formula,
        entry: &FamilyDefinition,
        parameter: &Parameter,
        argument: &Argument,
        scope: &mut Scope,
    ) -> Result<Node> {
        let name = argument.name.as_deref().unwrap_or(parameter.name);
        if let (Some((alternative, _)), None) = (parameter.alternative, &argument.name) {
            let (text, own) = (&formula.text[argument.span], parameter.name);
            let error = formula.fault(
                argument.span,
                format!(
                    "books disagree on whether this argument of `{}` is its {own} or its {alternative}",
                    entry.name
                ),
            );
            return Err(error.hint(format!("write `{own} = {text}` or `{alternative} = {text}`")));
        }
        let node = self.lower(formula, &argument.value, scope)?;
        if let Some(&bad) =
            self.graph.value(node).and_then(|values| values.iter().find(|&&value| !parameter.domain.contains(value)))
        {
            return Err(formula.fault(argument.span, parameter.domain.complaint(entry.name, name, bad)));
        }
        match parameter.alternative {
            Some((alternative, conversion)) if alternative == name => {
                self.lower_built_in(conversion, &[(alternative, node)])
            }
            _ => Ok(node),
        }
    }

    fn choice(&mut self, formula: &Formula, arguments: &[Argument], scope: &mut Scope) -> Result<Law> {
        let matched = match_arguments(formula, arguments, &[vec!["values"], vec!["weights"]])?;
        let values = self.lower(formula, &matched[0].ok_or_else(|| missing("choice", &["values"]))?.value, scope)?;
        let (Shape::Vector(count) | Shape::Matrix(count, _)) = self.graph.shape(values) else {
            return Err(Error::new("`choice` takes an array of values").hint("write `choice([a, b])`"));
        };
        let Some(argument) = matched[1] else {
            return Ok(Law::Choice {
                values,
                weights: self.graph.literal(vec![1.0; count].into(), Shape::Vector(count)),
            });
        };
        let weights = self.lower(formula, &argument.value, scope)?;
        let range = self.graph.range(weights);
        if self.graph.shape(weights) != Shape::Vector(count) {
            return Err(formula.fault(
                argument.span,
                format!("{count} values need {count} weights, not {}", self.graph.shape(weights)),
            ));
        } else if self.graph.value(weights).is_some() && !(range.low >= 0.0 && Domain::Positive.contains(range.high)) {
            return Err(
                formula.fault(argument.span, "weights must be finite and not negative, and one must be positive")
            );
        }
        Ok(Law::Choice { values, weights })
    }

    fn truncated(&mut self, formula: &Formula, arguments: &[Argument], scope: &mut Scope) -> Result<Law> {
        let matched = match_arguments(formula, arguments, &[vec!["distribution"], vec!["low"], vec!["high"]])?;
        let inner =
            self.lower_law(formula, &matched[0].ok_or_else(|| missing("truncated", &["distribution"]))?.value, scope)?;
        let mut bound = |argument: Option<&Argument>, open: f64| match argument {
            Some(argument) => self.lower(formula, &argument.value, scope),
            None => Ok(self.graph.number(open)),
        };
        let (mut low, mut high) = (bound(matched[1], f64::NEG_INFINITY)?, bound(matched[2], f64::INFINITY)?);
        if self.graph.range(low).low > self.graph.range(high).high {
            return Err(Error::new("`low` of `truncated` is above `high`"));
        }
        let law = match inner {
            Law::Family { family, parameters, bounds } => {
                if let Some([inner_low, inner_high]) = bounds {
                    (low, high) =
                        (self.combine(Binary::Max, low, inner_low)?, self.combine(Binary::Min, high, inner_high)?);
                }
                let law = Law::Family { family, parameters, bounds: Some([low, high]) };
                self.broadcast(&law.arguments())?;
                law
            }
            Law::Choice { values, weights } if inner.shape(&self.graph) == Shape::Scalar => {
                let names = [("values", values), ("weights", weights), ("low", low), ("high", high)];
                Law::Choice {
                    values,
                    weights: self.lower_built_in("weights * (values >= low and values <= high)", &names)?,
                }
            }
            _ => return Err(Error::new("only a distribution of one number can be truncated")),
        };
        let log_mass = match law {
            Law::Family { family, parameters, .. } => self.log_mass(family, parameters, low, high),
            _ => self.lower_built_in("log(sum(weights))", &[("weights", law.arguments()[1])])?,
        };
        if self.graph.value(log_mass).is_some() && self.graph.range(log_mass).low == f64::NEG_INFINITY {
            return Err(Error::new("the distribution has no probability between `low` and `high`"));
        }
        Ok(law)
    }

    fn mvnormal(&mut self, formula: &Formula, arguments: &[Argument], scope: &mut Scope) -> Result<Law> {
        let matched = match_arguments(formula, arguments, &[vec!["mean", "means"], vec!["cov"]])?;
        let mean = self.lower(formula, &matched[0].ok_or_else(|| missing("mvnormal", &["mean"]))?.value, scope)?;
        let argument = matched[1].ok_or_else(|| missing("mvnormal", &["cov"]))?;
        let covariance = self.lower(formula, &argument.value, scope)?;
        let Shape::Vector(size) = self.graph.shape(mean) else {
            return Err(Error::new("the mean of `mvnormal` must be an array").hint("write `mvnormal([a, b], cov = …)`"));
        };
        let (found, square) = (self.graph.shape(covariance), Shape::Matrix(size, size));
        if found != square {
            return Err(formula.fault(argument.span, format!("`cov` must be {square}, not {found}")));
        }
        let factor = self.graph.node(Operation::Cholesky, &[covariance], square);
        if self.graph.value(factor).is_some_and(|values| !values.iter().all(|value| value.is_finite())) {
            return Err(formula.fault(argument.span, "`cov` must be symmetric and positive definite"));
        }
        Ok(Law::MvNormal { mean, factor })
    }
}
