//! A model, and how its formulas become one program.

use super::context::{Context, End, element_names};
use super::moves::{Lowered, MetropolisHastings, Move, StepSize, acceptance_scope};
use super::position::Position;
use super::spec::{SamplerSpec, TargetSpec};
use super::start::Start;
use super::target::Target;
use crate::error::{self, Faults, Result};
use crate::formula::{Assembler, Definition, Definitions, Program, Routine, Shape, Slot};
use crate::math::Stream;

#[derive(Clone, Debug)]
pub struct Model {
    pub target: Target,
    /// A step makes these in order.
    pub moves: Vec<Move>,
    /// Chains take these in turn.
    pub starts: Vec<Start>,
    /// The names of the reported quantities, an array's element by element.
    pub derived: Vec<String>,
    /// Equal for models whose chains move in the same way, wherever they start.
    pub kernel_key: String,
    derived_formulas: Routine,
    derived_slots: Vec<Slot>,
    program: Program,
}

impl Model {
    pub fn compile(definitions: &Definitions, target: &TargetSpec, sampler: &SamplerSpec) -> Result<Self> {
        Self::compile_with(definitions, target, sampler, StepSize::Fixed)
    }

    pub fn compile_with(
        definitions: &Definitions,
        target_spec: &TargetSpec,
        sampler: &SamplerSpec,
        step_size: StepSize,
    ) -> Result<Self> {
        let mut context = Context::new(definitions, target_spec)?;
        // The input after the two ends, as `Position` has it. A chain stores log p(x), and never computes it again.
        let log_p_x = context.compiler.graph.input(Shape::Scalar, f64::NEG_INFINITY, f64::INFINITY);
        let mut faults = Faults::default();
        let log_p_y = faults.keep(context.log_density(End::State).and_then(|_| context.log_density(End::Candidate)));
        // An acceptance formula must read log p(y) itself, and not a part that only the target's routine computes.
        let log_p_y = log_p_y.map(|node| context.compiler.graph.with_sign_as_factor(node));
        // A stand-in lets the other formulas be checked when the target is at fault.
        let log_p_y = log_p_y.unwrap_or(log_p_x);
        context.ends.iter_mut().for_each(|end| _ = end.scope.log_density.get_or_insert(log_p_x));
        let moves = faults.keep(Lowered::all(&mut context, sampler, step_size, [log_p_x, log_p_y])).unwrap_or_default();
        let starts = sampler.starts.iter().map(|start| Start::lower(&mut context, start));
        let starts = faults.keep(error::all(starts)).unwrap_or_default();
        let at_state = &mut context.ends[End::State as usize].scope;
        let derived = sampler.report.iter().map(|formula| context.compiler.value(formula, at_state));
        let derived = faults.keep(error::all(derived)).unwrap_or_default();
        faults.finish()?;

        let graph = &context.compiler.graph;
        let mut assembler = Assembler::new(graph);
        let target = Target::assemble(&mut assembler, context.coordinates, log_p_y, &target_spec.formula.place);
        let assemble = |lowered: &Lowered| lowered.assemble(&mut assembler, sampler, &target, log_p_y);
        let names = sampler.report.iter().zip(&derived);
        let model = Self {
            kernel_key: moves.iter().fold(target.key.clone(), |key, lowered| key + &lowered.key(graph)),
            moves: moves.iter().map(assemble).map(Move::MetropolisHastings).collect(),
            starts: starts.into_iter().map(|start| start.assemble(&mut assembler)).collect(),
            derived: names.flat_map(|(name, &node)| element_names(&name.text, graph.shape(node))).collect(),
            derived_formulas: assembler.routine(&derived, &[]),
            derived_slots: derived.iter().map(|&node| assembler.slot(node)).collect(),
            program: assembler.finish(),
            target,
        };
        let (mut position, mut stream) = (model.position(), Stream::new(0, "", "", 0));
        error::all(model.starts.iter().map(|start| start.place(&model.target, &mut position, &mut stream)))?;
        Ok(model)
    }

    pub fn dimension(&self) -> usize {
        self.target.coordinates.len()
    }

    /// The whole of a step, if that is one proposal and one decision.
    pub fn only_update(&self) -> Option<&MetropolisHastings> {
        if let [only] = &self.moves[..] { only.metropolis_hastings() } else { None }
    }

    /// A position that is nowhere yet, with every step size as written.
    pub fn position(&self) -> Position {
        let mut position = Position::new(self.dimension(), &self.program);
        self.moves.iter().for_each(|update| update.scale_step(&mut position, 1.0));
        position
    }

    /// The reported quantities at a position's state.
    pub fn derived_at(&self, position: &mut Position) -> impl Iterator<Item = f64> {
        position.compute(&self.derived_formulas);
        let position = &*position;
        self.derived_slots.iter().flat_map(move |&slot| position.numbers(slot)).copied()
    }
}

/// Finds the faults in the target and in every constant and definition, used or not.
pub fn check_definitions(definitions: &Definitions, target: &TargetSpec) -> Result<()> {
    let mut context = Context::new(definitions, target)?;
    let mut faults = Faults::default();
    faults.keep(context.log_density(End::State));
    let anything = context.compiler.graph.input(Shape::Scalar, 0.0, f64::INFINITY);
    let at_state = context.ends[End::State as usize].scope.clone();
    let mut scope = acceptance_scope(&mut context, End::State, [anything; 2], [anything; 2], at_state);
    scope.log_density.get_or_insert(anything);
    for definition in definitions.values() {
        let compiler = &mut context.compiler;
        if compiler.is_exhausted() {
            break;
        }
        faults.keep(match definition {
            Definition::Constant(formula) => compiler.constant(formula).map(drop),
            Definition::Derived(formula) if compiler.is_law(formula) => compiler.law(formula, &mut scope).map(drop),
            Definition::Derived(formula) => compiler.value(formula, &mut scope).map(drop),
            Definition::Column(_) => Ok(()),
        });
    }
    faults.finish()
}
