//! Checks a model's variables, target, proposal and starts against each other, and adds them to a graph.

use std::ops::Range;

use super::{Coordinate, PerVariable, Start, TargetSpec, VariableSpec};
use crate::error::{self, Error, Place, Result};
use crate::formula::{Compiler, Definitions, Formula, Law, Node, Scope, Shape};

const MOST_COORDINATES: usize = 1_000;

pub struct Variable<'a> {
    pub spec: &'a VariableSpec,
    pub shape: Shape,
    pub coordinates: Range<usize>,
}

/// The state or the candidate.
pub struct Point {
    pub variables: Vec<Node>,
    pub elements: Vec<Node>,
    pub scope: Scope,
}

/// A [`super::Draw`] before its nodes have slots.
#[derive(Clone)]
pub struct Part {
    pub coordinates: Range<usize>,
    pub law: Law,
    pub place: Place,
}

pub struct Builder<'a> {
    pub compiler: Compiler<'a>,
    pub target: &'a TargetSpec,
    pub variables: Vec<Variable<'a>>,
    pub coordinates: Vec<Coordinate>,
    /// The state, then the candidate.
    pub points: Vec<Point>,
}

pub const OLD: usize = 0;
pub const NEW: usize = 1;

pub fn element_names(name: &str, shape: Shape) -> impl Iterator<Item = String> {
    (1..=shape.count())
        .map(move |position| if shape == Shape::Scalar { name.into() } else { format!("{name}[{position}]") })
}

impl<'a> Builder<'a> {
    pub fn new(definitions: &'a Definitions, target: &'a TargetSpec) -> Result<Self> {
        let names = target.variables.iter().map(|variable| variable.name.clone()).collect();
        let compiler = Compiler::new(definitions, names);
        let mut builder = Self { compiler, target, variables: Vec::new(), coordinates: Vec::new(), points: Vec::new() };
        error::all(target.variables.iter().map(|spec| builder.declare(spec)))?;
        for _ in [OLD, NEW] {
            let mut point = Point { variables: Vec::new(), elements: Vec::new(), scope: Scope::default() };
            for variable in &builder.variables {
                let Coordinate { low, high, .. } = builder.coordinates[variable.coordinates.start];
                let graph = &mut builder.compiler.graph;
                let node = graph.input(variable.shape, low, high);
                point.scope.bind(&variable.spec.name, node);
                point.variables.push(node);
                point.elements.extend((0..variable.shape.count()).map(|offset| graph.element(node, offset)));
            }
            builder.points.push(point);
        }
        Ok(builder)
    }

    fn number(&mut self, formula: &Formula) -> Result<f64> {
        match self.compiler.constant(formula)? {
            (values, Shape::Scalar) => Ok(values[0]),
            (_, shape) => Err(Error::new(format!("one number is needed here, not {shape}")).at(&formula.place)),
        }
    }

    fn declare(&mut self, spec: &'a VariableSpec) -> Result<()> {
        let (mut low, mut high) = (self.number(&spec.low)?, self.number(&spec.high)?);
        if spec.integer {
            (low, high) = (low.ceil(), high.floor());
        }
        if low >= high {
            let message =
                format!("the support of `{}` runs from {low} to {high}, which leaves it no room to vary", spec.name);
            return Err(Error::new(message).at(&spec.low.place).hint("give the lower end first"));
        }
        let start = self.coordinates.len();
        let size = spec.size.as_ref().map(|formula| self.number(formula)).transpose()?;
        let place = &spec.size.as_ref().unwrap_or(&spec.low).place;
        if size.is_some_and(|size| size < 1.0 || size.fract() != 0.0) {
            return Err(Error::new("a size must be a whole number, 1 or more").at(place));
        } else if start as f64 + size.unwrap_or(1.0) > MOST_COORDINATES as f64 {
            return Err(Error::new(format!("a target may have at most {MOST_COORDINATES} variables")).at(place));
        }
        let shape = size.map_or(Shape::Scalar, |size| Shape::Vector(size as usize));
        self.coordinates.extend(element_names(&spec.name, shape).map(|name| Coordinate {
            name,
            low,
            high,
            integer: spec.integer,
        }));
        self.variables.push(Variable { spec, shape, coordinates: start..self.coordinates.len() });
        Ok(())
    }

    pub fn log_density(&mut self, point: usize) -> Result<Node> {
        let TargetSpec { formula, is_log, .. } = self.target;
        let hint =
            if *is_log { "add up its elements with `sum(…)`" } else { "multiply its elements with `prod(…)`" };
        let scope = &mut self.points[point].scope;
        let value = self.compiler.scalar(formula, scope, hint)?;
        let log = if *is_log { value } else { self.compiler.graph.log(value) };
        scope.log_density = Some(log);
        Ok(log)
    }

    /// Each formula of a proposal or start, with the coordinates that it is for.
    fn assign<'f>(&self, given: &'f PerVariable) -> Vec<(&'f Formula, Range<usize>)> {
        match given {
            PerVariable::Whole(formula) => vec![(formula, 0..self.coordinates.len())],
            PerVariable::Each(formulas, _) => {
                formulas.values().zip(self.variables.iter().map(|variable| variable.coordinates.clone())).collect()
            }
        }
    }

    /// Checks that a formula of this shape can stand for `coordinates`.
    fn check_fit(&self, formula: &Formula, shape: Shape, coordinates: &Range<usize>, is_joint: bool) -> Result<()> {
        let owner = self.variables.iter().find(|variable| variable.coordinates == *coordinates);
        let error = match owner {
            None if !is_joint => {
                let pairs: Vec<String> =
                    self.variables.iter().map(|variable| format!("{} = …", variable.spec.name)).collect();
                Error::new("the target has several variables, and each needs its own entry")
                    .hint(format!("write `{{ {} }}`, or one `mvnormal` over them all", pairs.join(", ")))
            }
            _ if shape == Shape::Scalar || shape == Shape::Vector(coordinates.len()) => return Ok(()),
            Some(variable) => {
                Error::new(format!("this gives {shape}, but `{}` is {}", variable.spec.name, variable.shape))
            }
            None => Error::new(format!("this gives {shape}, but the target has {} variables", coordinates.len())),
        };
        Err(error.at(&formula.place))
    }

    /// A law for `coordinates`, split into one for each unless they are drawn together.
    fn parts(&mut self, formula: &Formula, law: &Law, coordinates: Range<usize>) -> Result<Vec<Part>> {
        let is_joint = matches!(law, Law::MvNormal { .. });
        self.check_fit(formula, law.shape(&self.compiler.graph), &coordinates, is_joint)?;
        if let Some(whole) =
            self.coordinates[coordinates.clone()].iter().find(|coordinate| coordinate.integer && !law.is_discrete())
        {
            let error = Error::new(format!("`{}` is a whole number, but this distribution is continuous", whole.name));
            return Err(error.at(&formula.place).hint("use `choice`, `binomial` or `poisson`"));
        }
        let place = &formula.place;
        if is_joint {
            return Ok(vec![Part { coordinates, law: law.clone(), place: place.clone() }]);
        }
        let part = |(offset, index)| Part {
            coordinates: index..index + 1,
            law: law.element(&mut self.compiler.graph, offset),
            place: place.clone(),
        };
        Ok(coordinates.enumerate().map(part).collect())
    }

    pub fn proposal(&mut self, given: &PerVariable, from: usize) -> Result<Vec<Part>> {
        let parts = self.assign(given).into_iter().map(|(formula, coordinates)| {
            let law = self.compiler.law(formula, &mut self.points[from].scope)?;
            let first = &self.coordinates[coordinates.start];
            if law.is_discrete() && !first.integer {
                let error =
                    Error::new(format!("`{}` is continuous, but this proposal gives only separate values", first.name));
                return Err(error
                    .at(&formula.place)
                    .hint("if it is a whole number, list it in `integer` under [target]"));
            }
            self.parts(formula, &law, coordinates)
        });
        Ok(error::all(parts)?.concat())
    }

    pub fn start(&mut self, given: &PerVariable) -> Result<Start<Part>> {
        let (mut fixed, mut parts) = (Vec::new(), Vec::new());
        let results = self.assign(given).into_iter().map(|(formula, coordinates)| {
            if self.compiler.is_law(formula) {
                let law = self.compiler.law(formula, &mut Scope::default())?;
                parts.extend(self.parts(formula, &law, coordinates)?);
            } else {
                let (values, shape) = self.compiler.constant(formula)?;
                self.check_fit(formula, shape, &coordinates, shape != Shape::Scalar)?;
                fixed.extend(coordinates.zip(values.iter().copied().cycle()));
            }
            Ok(())
        });
        error::all(results)?;
        Ok(Start { fixed, draws: parts, place: given.place().clone() })
    }
}
