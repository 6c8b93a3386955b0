//! Distributions whose arguments are formulas: reading a call to one, and its density and CDF.

use super::compile::{Compiler, Definition, Scope};
use super::graph::{Graph, Node, Shape};
use super::operation::{Binary, Operation, Unary};
use super::parser::{Argument, Formula, Kind, Tree};
use crate::distribution::{Distribution, Domain, Entry, Family, Parameter, TABLE};
use crate::error::{Error, Result, Source};
use crate::math::LOG_SQRT_TWO_PI;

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

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.iter().map(|entry| entry.name).chain(["choice", "truncated", "mvnormal"])
}

/// The formula in one of the table's cells.
fn table_formula(text: &str) -> Formula {
    Formula::parse(text, &Source::new("the table of distributions", text).place(0..text.len()))
        .expect("the table is tested")
}

/// The arguments of a call in the order of `names`, each of which lists a parameter's spellings.
pub(super) fn match_arguments<'t>(
    formula: &Formula,
    arguments: &'t [Argument],
    names: &[Vec<&str>],
) -> Result<Vec<Option<&'t Argument>>> {
    let mut matched: Vec<Option<&Argument>> = vec![None; names.len()];
    let (named, unnamed): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.name.is_some());
    for argument in named.into_iter().chain(unnamed) {
        let fault = |message: String| formula.fault(&argument.span, message);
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

impl Formula {
    /// Whether the formula is a call to a distribution.
    pub fn is_law(&self) -> bool {
        matches!(&self.tree.kind, Kind::Call(name, _) if names().any(|known| known == name))
    }
}

impl Compiler<'_> {
    /// Whether `formula` is a distribution, or the name of one.
    pub fn is_law(&self, formula: &Formula) -> bool {
        formula.is_law()
            || matches!(&formula.tree.kind, Kind::Name(name)
                if matches!(self.definitions.get(name), Some(Definition::Derived(inner)) if inner.is_law()))
    }

    pub fn law(&mut self, formula: &Formula, scope: &mut Scope) -> Result<Law> {
        self.lower_law(formula, &formula.tree, scope)
    }

    pub(super) fn lower_law(&mut self, formula: &Formula, tree: &Tree, scope: &mut Scope) -> Result<Law> {
        self.nested(formula, tree, |compiler| match &tree.kind {
            Kind::Call(name, arguments) => match (name.as_str(), TABLE.iter().find(|entry| entry.name == name)) {
                (_, Some(entry)) => compiler.family(formula, entry, arguments, scope),
                ("choice", _) => compiler.choice(formula, arguments, scope),
                ("truncated", _) => compiler.truncated(formula, arguments, scope),
                ("mvnormal", _) => compiler.mvnormal(formula, arguments, scope),
                _ => Err(super::functions::unknown(formula, tree, name, "distribution", names())),
            },
            kind => {
                if let Kind::Name(name) = kind
                    && let Some((name, Definition::Derived(inner))) = compiler.definitions.get_key_value(name)
                {
                    return compiler.expand(name, |compiler| compiler.law(inner, scope));
                }
                let hint = "put the arithmetic in its arguments: `normal(x, sd = 1)`, not `x + normal(0, sd = 1)`";
                Err(Error::new("a distribution is needed here").hint(hint))
            }
        })
    }

    fn family(&mut self, formula: &Formula, entry: &Entry, arguments: &[Argument], scope: &mut Scope) -> Result<Law> {
        let spellings =
            |parameter: &Parameter| [parameter.name].into_iter().chain(parameter.rival.map(|rival| rival.0)).collect();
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
        entry: &Entry,
        parameter: &Parameter,
        argument: &Argument,
        scope: &mut Scope,
    ) -> Result<Node> {
        let name = argument.name.as_deref().unwrap_or(parameter.name);
        if let (Some((rival, _)), None) = (parameter.rival, &argument.name) {
            let (text, own) = (&formula.text[argument.span.clone()], parameter.name);
            let error = formula.fault(
                &argument.span,
                format!("books disagree on whether this argument of `{}` is its {own} or its {rival}", entry.name),
            );
            return Err(error.hint(format!("write `{own} = {text}` or `{rival} = {text}`")));
        }
        let node = self.lower(formula, &argument.value, scope)?;
        if let Some(&bad) =
            self.graph.value(node).and_then(|values| values.iter().find(|&&value| !parameter.domain.contains(value)))
        {
            return Err(formula.fault(&argument.span, parameter.domain.complaint(entry.name, name, bad)));
        }
        match parameter.rival {
            Some((rival, conversion)) if rival == name => self.table_value(conversion, &[(rival, node)]),
            _ => Ok(node),
        }
    }

    fn table_value(&mut self, text: &str, names: &[(&str, Node)]) -> Result<Node> {
        let mut scope = Scope::default();
        names.iter().for_each(|&(name, node)| scope.bind(name, node));
        // The user's formula is the place to point at, not the table.
        self.value(&table_formula(text), &mut scope).map_err(|error| Error::new(error.summary()))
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
                &argument.span,
                format!("{count} values need {count} weights, not {}", self.graph.shape(weights)),
            ));
        } else if self.graph.value(weights).is_some() && !(range.low >= 0.0 && Domain::Positive.contains(range.high)) {
            return Err(
                formula.fault(&argument.span, "weights must be finite and not negative, and one must be positive")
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
                    weights: self.table_value("weights * (values >= low and values <= high)", &names)?,
                }
            }
            _ => return Err(Error::new("only a distribution of one number can be truncated")),
        };
        let log_mass = match law {
            Law::Family { family, parameters, .. } => self.log_mass(family, parameters, low, high),
            _ => self.table_value("log(sum(weights))", &[("weights", law.arguments()[1])])?,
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
            return Err(formula.fault(&argument.span, format!("`cov` must be {square}, not {found}")));
        }
        let factor = self.graph.node(Operation::Cholesky, &[covariance], square);
        if self.graph.value(factor).is_some_and(|values| !values.iter().all(|value| value.is_finite())) {
            return Err(formula.fault(&argument.span, "`cov` must be symmetric and positive definite"));
        }
        Ok(Law::MvNormal { mean, factor })
    }

    fn log_mass(&mut self, family: Family, [a, b, c]: [Node; 3], low: Node, high: Node) -> Node {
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
                let mut log = self.table_value(entry.log_density, &names)?;
                for (parameter, node) in entry.parameters.iter().zip(parameters) {
                    log = self.graph.guarded(log, node, parameter.domain);
                }
                let Some([low, high]) = bounds else { return Ok(log) };
                let mass = self.log_mass(family, parameters, low, high);
                let names = [("x", x), ("low", low), ("high", high), ("whole", log), ("mass", mass)];
                self.table_value("if(x >= low and x <= high, whole - mass, -inf)", &names)
            }
            Law::Choice { values, weights } => self.log_share(values, weights, Binary::Equal, x),
            Law::MvNormal { mean, factor } => {
                let size = self.graph.shape(mean).count();
                match self.graph.shape(x) {
                    Shape::Vector(length) if length == size => {}
                    Shape::Matrix(rows, columns) if columns == size => {
                        let logs = (0..rows).map(|row| {
                            let point = self.graph.pick(x, row * size..(row + 1) * size);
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
                // The density is even in the gap, so one order serves both ways and a random walk's q cancels.
                let gap = self.graph.binary(Binary::Subtract, x.max(mean), x.min(mean));
                let whitened = self.graph.node(Operation::Solve, &[factor, gap], Shape::Vector(size));
                let diagonal = self.graph.pick(factor, (0..size).map(|index| index * (size + 1)));
                let constant = self.graph.number(size as f64 * LOG_SQRT_TWO_PI);
                let names = [("z", whitened), ("diagonal", diagonal), ("constant", constant)];
                self.table_value("-0.5 * sum(z^2) - (sum(log(diagonal)) + constant)", &names)
            }
        }
    }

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
            Law::Choice { values, weights } => self.log_share(values, weights, Binary::AtMost, x),
            Law::MvNormal { .. } => Err(Error::new("`cdf` takes a distribution of one number, not `mvnormal`")),
        }
    }

    /// The log of the share of a choice's weight on the values that stand in `relation` to `x`.
    fn log_share(&mut self, values: Node, weights: Node, relation: Binary, x: Node) -> Result<Node> {
        let shape = self.graph.shape(values);
        let count = self.graph.shape(weights).count();
        let found = if (shape, self.graph.shape(x)) == (Shape::Vector(count), Shape::Scalar) {
            let holds = self.graph.binary(relation, values, x);
            self.table_value("sum(weights * holds)", &[("weights", weights), ("holds", holds)])?
        } else {
            let mut terms = Vec::new();
            for row in 0..count {
                let value = match shape {
                    Shape::Matrix(_, columns) => self.graph.pick(values, row * columns..(row + 1) * columns),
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
