//! What the parts of a model are compiled in: one graph, with the variables declared at the state and at the candidate.

use std::ops::Range;

use super::coordinate::Coordinate;
use super::factor::Factor;
use super::spec::{PerVariable, TargetSpec, VariableSpec};
use crate::error::{self, Error, Result};
use crate::formula::{Compiler, Definitions, ElementName, Formula, Law, Node, Scope, Shape};

const MOST_COORDINATES: usize = 1_000;

pub struct Variable<'a> {
    pub spec: &'a VariableSpec,
    pub shape: Shape,
    pub coordinates: Range<usize>,
}

/// The two ends of a move.
#[derive(Clone, Copy)]
pub enum End {
    State,
    Candidate,
}

impl End {
    pub fn other(self) -> Self {
        match self {
            Self::State => Self::Candidate,
            Self::Candidate => Self::State,
        }
    }
}

/// The graph's inputs for one end.
#[derive(Default)]
pub struct Inputs {
    pub variables: Vec<Node>,
    pub coordinates: Vec<Node>,
    pub scope: Scope,
}

pub struct Context<'a> {
    pub compiler: Compiler<'a>,
    pub target: &'a TargetSpec,
    pub variables: Vec<Variable<'a>>,
    pub coordinates: Vec<Coordinate>,
    /// By [`End`].
    pub ends: [Inputs; 2],
}

pub fn element_names(name: &str, shape: Shape) -> impl Iterator<Item = String> {
    (1..=shape.count()).map(move |position| {
        if shape == Shape::Scalar { name.into() } else { ElementName { array: name, index: position }.to_string() }
    })
}

impl<'a> Context<'a> {
    pub fn new(definitions: &'a Definitions, target: &'a TargetSpec) -> Result<Self> {
        let names = target.variables.iter().map(|variable| variable.name.clone()).collect();
        let compiler = Compiler::new(definitions, names);
        let mut context =
            Self { compiler, target, variables: Vec::new(), coordinates: Vec::new(), ends: Default::default() };
        error::all(target.variables.iter().map(|spec| context.declare(spec)))?;
        for inputs in &mut context.ends {
            for variable in &context.variables {
                let Coordinate { low, high, .. } = context.coordinates[variable.coordinates.start];
                let graph = &mut context.compiler.graph;
                let node = graph.input(variable.shape, low, high);
                inputs.scope.bind(&variable.spec.name, node);
                inputs.variables.push(node);
                inputs.coordinates.extend((0..variable.shape.count()).map(|offset| graph.element(node, offset)));
            }
        }
        Ok(context)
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

    pub fn log_density(&mut self, at: End) -> Result<Node> {
        let TargetSpec { formula, is_log, .. } = self.target;
        let hint =
            if *is_log { "add up its elements with `sum(…)`" } else { "multiply its elements with `prod(…)`" };
        let scope = &mut self.ends[at as usize].scope;
        let value = self.compiler.scalar(formula, scope, hint)?;
        let log = if *is_log { value } else { self.compiler.graph.log(value) };
        scope.log_density = Some(log);
        Ok(log)
    }

    /// Each formula of a proposal or start, with the coordinates that it is for.
    pub fn assign<'f>(&self, given: &'f PerVariable) -> Vec<(&'f Formula, Range<usize>)> {
        match given {
            PerVariable::Whole(formula) => vec![(formula, 0..self.coordinates.len())],
            PerVariable::Each(formulas, _) => {
                let own =
                    |variable: &Variable| Some((formulas.get(&variable.spec.name)?, variable.coordinates.clone()));
                self.variables.iter().filter_map(own).collect()
            }
        }
    }

    /// Checks that a formula of this shape can stand for `coordinates`.
    pub fn check_fit(&self, formula: &Formula, shape: Shape, coordinates: &Range<usize>, is_joint: bool) -> Result<()> {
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
    pub fn factors(&mut self, formula: &Formula, law: &Law, coordinates: Range<usize>) -> Result<Vec<Factor<Node>>> {
        let is_joint = matches!(law, Law::MvNormal { .. });
        self.check_fit(formula, law.shape(&self.compiler.graph), &coordinates, is_joint)?;
        if let Some(whole) =
            self.coordinates[coordinates.clone()].iter().find(|coordinate| coordinate.integer && !law.is_discrete())
        {
            let error = Error::new(format!("`{}` is a whole number, but this distribution is continuous", whole.name));
            return Err(error.at(&formula.place).hint("use `choice`, `binomial` or `poisson`"));
        }
        let graph = &mut self.compiler.graph;
        let laws: Vec<(Vec<usize>, Law)> = if is_joint {
            vec![(coordinates.collect(), law.clone())]
        } else {
            coordinates.enumerate().map(|(offset, index)| (vec![index], law.element(graph, offset))).collect()
        };
        let factor = |(coordinates, law): (_, Law)| Factor {
            coordinates,
            is_always_valid: law.is_always_valid(graph),
            law,
            place: formula.place.clone(),
        };
        Ok(laws.into_iter().map(factor).collect())
    }
}
