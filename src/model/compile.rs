//! Checks a model's formulas against each other and compiles them into one program.

use std::ops::Range;

use super::{
    Coordinate, Draw, Flows, Machine, Model, PerVariable, Rule, SamplerSpec, Start, TargetSpec, Update, VariableSpec,
};
use crate::error::{self, Error, Faults, Place, Result};
use crate::formula::{
    Assembler, Binary, Compiler, Definition, Definitions, Formula, Law, Node, Routine, Scope, Shape, Unary,
};

const MOST_COORDINATES: usize = 1_000;

struct Variable<'a> {
    spec: &'a VariableSpec,
    shape: Shape,
    coordinates: Range<usize>,
}

/// The state or the candidate.
struct Point {
    variables: Vec<Node>,
    elements: Vec<Node>,
    scope: Scope,
}

/// A [`Draw`] before its nodes have slots.
#[derive(Clone)]
struct Part {
    coordinates: Range<usize>,
    law: Law,
    place: Place,
}

struct Builder<'a> {
    compiler: Compiler<'a>,
    target: &'a TargetSpec,
    variables: Vec<Variable<'a>>,
    coordinates: Vec<Coordinate>,
    /// The state, then the candidate.
    points: Vec<Point>,
}

const OLD: usize = 0;
const NEW: usize = 1;

fn element_names(name: &str, shape: Shape) -> impl Iterator<Item = String> {
    (1..=shape.count())
        .map(move |position| if shape == Shape::Scalar { name.into() } else { format!("{name}[{position}]") })
}

/// Finds the faults in the target and in every constant and definition, used or not.
pub fn check_definitions(definitions: &Definitions, target: &TargetSpec) -> Result<()> {
    let mut builder = Builder::new(definitions, target)?;
    let mut faults = Faults::default();
    faults.keep(builder.log_density(OLD));
    let anything = builder.compiler.graph.input(Shape::Scalar, 0.0, f64::INFINITY);
    let mut scope = builder.acceptance_scope(OLD, [anything; 4], builder.points[OLD].scope.clone());
    scope.log_density.get_or_insert(anything);
    for definition in definitions.values() {
        let compiler = &mut builder.compiler;
        faults.keep(match definition {
            Definition::Constant(formula) => compiler.constant(formula).map(drop),
            Definition::Derived(formula) if compiler.is_law(formula) => compiler.law(formula, &mut scope).map(drop),
            Definition::Derived(formula) => compiler.value(formula, &mut scope).map(drop),
            Definition::Column(_) => Ok(()),
        });
    }
    faults.finish()
}

impl Model {
    pub fn compile(definitions: &Definitions, target: &TargetSpec, sampler: &SamplerSpec) -> Result<Self> {
        let mut builder = Builder::new(definitions, target)?;
        let stored_log_density = builder.compiler.graph.input(Shape::Scalar, f64::NEG_INFINITY, f64::INFINITY);
        let mut faults = Faults::default();
        let log_density = faults.keep(builder.log_density(OLD).and_then(|_| builder.log_density(NEW)));
        // A stand-in lets the other formulas be checked when the target is at fault.
        let log_densities = [stored_log_density, log_density.unwrap_or(stored_log_density)];
        builder.points.iter_mut().for_each(|point| _ = point.scope.log_density.get_or_insert(stored_log_density));
        let updates = faults.keep(builder.updates(sampler, log_densities));
        let starts = faults.keep(error::all(sampler.starts.iter().map(|start| builder.start(start))));
        let report =
            sampler.report.iter().map(|formula| builder.compiler.value(formula, &mut builder.points[OLD].scope));
        let report = faults.keep(error::all(report));
        faults.finish()?;
        let (updates, starts, report) =
            (updates.unwrap_or_default(), starts.unwrap_or_default(), report.unwrap_or_default());

        let graph = &builder.compiler.graph;
        let log_density = log_densities[NEW];
        let target_key = format!("{:?} {}", builder.coordinates, graph.fingerprint(&[log_density]));
        let kernel = updates.iter().map(|(parts, flows)| {
            let laws: Vec<_> = parts.iter().map(|part| part.law.map(|node| graph.fingerprint(&[node]))).collect();
            format!("{laws:?} {}", graph.fingerprint(&[flows.log_ratio]))
        });
        let kernel_key = kernel.fold(target_key.clone(), |key, update| key + &update);
        let mut assembler = Assembler::new(graph);
        let density = assembler.routine(&[log_density], &[]);
        let model = Self {
            updates: updates
                .iter()
                .map(|(parts, flows)| assemble_update(&mut assembler, parts, *flows, &density, log_density))
                .collect(),
            starts: (starts.into_iter().zip(&sampler.starts))
                .map(|((fixed, parts), given)| Start {
                    fixed,
                    draws: assemble_draws(&mut assembler, &parts),
                    place: given.place().clone(),
                })
                .collect(),
            rule: sampler.rule.clone(),
            derived: sampler
                .report
                .iter()
                .zip(&report)
                .flat_map(|(name, &node)| element_names(&name.text, graph.shape(node)))
                .collect(),
            landmarks: graph.constants_in(log_density, 8),
            target_key,
            kernel_key,
            target_place: target.formula.place.clone(),
            proposal_place: sampler.proposal.place().clone(),
            log_density: assembler.slot(log_density).start,
            density,
            report: assembler.routine(&report, &[]),
            report_slots: report.iter().map(|&node| assembler.slot(node)).collect(),
            program: assembler.finish(),
            coordinates: builder.coordinates,
        };
        let mut machine = Machine::new(&model);
        let mut stream = crate::math::Stream::new(0, "", "", 0);
        error::all((0..model.starts.len()).map(|start| machine.begin(start, &mut stream)))?;
        Ok(model)
    }
}

fn assemble_draws(assembler: &mut Assembler, parts: &[Part]) -> Vec<Draw> {
    let draw = |Part { coordinates, law, place }| Draw {
        coordinates,
        is_always_valid: law.is_always_valid(assembler.graph),
        law: law.map(|node| assembler.slot(node)),
        place,
    };
    parts.iter().cloned().map(draw).collect()
}

fn assemble_update(
    assembler: &mut Assembler,
    parts: &[Part],
    flows: Flows<Node>,
    density: &Routine,
    log_density: Node,
) -> Update {
    let nodes: Vec<Node> = parts.iter().flat_map(|part| part.law.arguments()).collect();
    let arguments = assembler.routine(&nodes, &[]);
    let ratio = assembler.routine(&[flows.log_ratio], &[&arguments, density]);
    // These need the candidate's log density and nothing else from its routine, so a table can supply it.
    let outputs = [flows.log_q, flows.log_q_back, flows.log_ratio, flows.log_ratio_back];
    let both_ways = assembler.routine(&outputs, &[&arguments, &Routine::given(log_density)]);
    let flow_slots = flows.map(|node| assembler.slot(node).start);
    Update {
        coordinates: parts[0].coordinates.start..parts[parts.len() - 1].coordinates.end,
        draws: assemble_draws(assembler, parts),
        arguments,
        ratio,
        flows: both_ways,
        flow_slots,
    }
}

impl<'a> Builder<'a> {
    fn new(definitions: &'a Definitions, target: &'a TargetSpec) -> Result<Self> {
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

    fn log_density(&mut self, point: usize) -> Result<Node> {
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

    fn proposal(&mut self, given: &PerVariable, from: usize) -> Result<Vec<Part>> {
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

    fn log_q(&mut self, part: &Part, to: usize) -> Result<Node> {
        let point = &self.points[to];
        let owner = self
            .variables
            .iter()
            .position(|variable| variable.coordinates == part.coordinates && variable.shape != Shape::Scalar);
        let elements = &point.elements[part.coordinates.clone()];
        let at = match (&part.law, owner) {
            (Law::MvNormal { .. }, Some(variable)) => point.variables[variable],
            (Law::MvNormal { .. }, None) => self.compiler.graph.concatenate(elements, Shape::Vector(elements.len())),
            _ => elements[0],
        };
        self.compiler.log_density(&part.law, at).map_err(|error| error.at(&part.place))
    }

    fn updates(&mut self, sampler: &SamplerSpec, log_densities: [Node; 2]) -> Result<Vec<(Vec<Part>, Flows<Node>)>> {
        let forward = self.proposal(&sampler.proposal, OLD).or_else(|error| {
            let mut faults = Faults::default();
            faults.push(error);
            faults.keep(self.log_ratio(&sampler.rule, OLD, log_densities, log_densities, log_densities[OLD]));
            faults.finish().map(|()| Vec::new())
        })?;
        let back = self.proposal(&sampler.proposal, NEW)?;
        let size = if sampler.one_at_a_time { 1 } else { forward.len() };
        let mut updates = Vec::new();
        for (forward, back) in forward.chunks(size).zip(back.chunks(size)) {
            let (mut ahead, mut behind, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
            for (there, home) in forward.iter().zip(back) {
                let (there, home) = (self.log_q(there, NEW)?, self.log_q(home, OLD)?);
                if there != home {
                    gaps.push(self.compiler.graph.binary(Binary::Subtract, home, there));
                }
                ahead.push(there);
                behind.push(home);
            }
            let graph = &mut self.compiler.graph;
            let (log_q, log_q_back, correction) = (graph.total(&ahead), graph.total(&behind), graph.total(&gaps));
            let reversed = if gaps.is_empty() { correction } else { graph.unary(Unary::Negate, correction) };
            let [old, new] = log_densities;
            let log_ratio = self.log_ratio(&sampler.rule, OLD, [old, new], [log_q, log_q_back], correction)?;
            let log_ratio_back = self.log_ratio(&sampler.rule, NEW, [new, old], [log_q_back, log_q], reversed)?;
            updates.push((forward.to_vec(), Flows { log_q, log_q_back, log_ratio, log_ratio_back }));
        }
        Ok(updates)
    }

    /// The log of the acceptance probability, before its cap at 1, for a move that leaves `from`.
    fn log_ratio(
        &mut self,
        rule: &Rule,
        from: usize,
        [here, there]: [Node; 2],
        [ahead, behind]: [Node; 2],
        correction: Node,
    ) -> Result<Node> {
        let graph = &mut self.compiler.graph;
        let gain = graph.binary(Binary::Subtract, there, here);
        match rule {
            Rule::Metropolis => Ok(gain),
            Rule::Hastings => Ok(graph.binary(Binary::Add, gain, correction)),
            Rule::Formula(formula) => {
                let mut scope = self.acceptance_scope(from, [here, there, ahead, behind], Scope::default());
                let probability = self.compiler.scalar(formula, &mut scope, "multiply its elements with `prod(…)`")?;
                Ok(self.compiler.graph.log(probability))
            }
        }
    }

    fn acceptance_scope(&mut self, from: usize, logs: [Node; 4], mut scope: Scope) -> Scope {
        for (name, log) in ["p_old", "p_new", "q_forward", "q_back"].into_iter().zip(logs) {
            scope.bind(name, self.compiler.graph.unary(Unary::Exp, log));
        }
        for (suffix, point) in [("old", from), ("new", NEW - from)] {
            for (variable, &node) in self.variables.iter().zip(&self.points[point].variables) {
                scope.bind(format!("{}_{suffix}", variable.spec.name), node);
                if self.variables.len() == 1 {
                    scope.bind(format!("x_{suffix}"), node);
                }
            }
        }
        scope
    }

    fn start(&mut self, given: &PerVariable) -> Result<(Vec<(usize, f64)>, Vec<Part>)> {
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
        Ok((fixed, parts))
    }
}
