//! Compiles a model's formulas into one program.

use super::builder::{Builder, NEW, OLD, Part, element_names};
use super::{Draw, Flows, Machine, Model, SamplerSpec, Start, TargetSpec, Update};
use crate::error::{self, Faults, Result};
use crate::formula::{Assembler, Definition, Definitions, Node, Routine, Shape};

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

impl Model {
    pub fn compile(definitions: &Definitions, target: &TargetSpec, sampler: &SamplerSpec) -> Result<Self> {
        let mut builder = Builder::new(definitions, target)?;
        let stored_log_density = builder.compiler.graph.input(Shape::Scalar, f64::NEG_INFINITY, f64::INFINITY);
        let mut faults = Faults::default();
        let log_density = faults.keep(builder.log_density(OLD).and_then(|_| builder.log_density(NEW)));
        // The flows must read the log density itself, and not a part that only its routine computes.
        let log_density = log_density.map(|node| builder.compiler.graph.sealed(node));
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
            starts: starts
                .into_iter()
                .map(|Start { fixed, draws, place }| Start {
                    fixed,
                    draws: assemble_draws(&mut assembler, &draws),
                    place,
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
