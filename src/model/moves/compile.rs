//! Compiles Metropolis-Hastings moves: first their formulas into the graph, then those into routines.

use super::metropolis_hastings::{Direction, MetropolisHastings, Ratio};
use super::step_size::{StepSize, scale_spread};
use crate::error::{self, Error, Faults, Result};
use crate::formula::{AcceptanceName, Assembler, Binary, Graph, Law, Node, Routine, Scope, Shape, Unary};
use crate::model::context::{Context, End};
use crate::model::factor::Factor;
use crate::model::spec::{PerVariable, Rule, SamplerSpec};
use crate::model::target::Target;

/// A move as nodes of the graph.
pub struct Lowered {
    proposal: Vec<Factor<Node>>,
    step_scale: Option<Node>,
    forward: Direction<Node>,
    back: Direction<Node>,
}

impl Lowered {
    /// The moves of one step: one for all the proposal's factors, or one for each. `log_p` is by [`End`].
    pub fn all(context: &mut Context, spec: &SamplerSpec, step_size: StepSize, log_p: [Node; 2]) -> Result<Vec<Self>> {
        let mut forward = proposal(context, &spec.proposal, End::State).or_else(|error| {
            // Any nodes will do for q, to find the rule's own faults.
            let mut faults = Faults::default();
            faults.push(error);
            faults.keep(ratio(context, &spec.rule, End::State, log_p, log_p, log_p[0]));
            faults.finish().map(|()| Vec::new())
        })?;
        if let (PerVariable::Whole(formula), true) = (&spec.proposal, spec.one_at_a_time)
            && forward[0].coordinates.len() > 1
        {
            let error = Error::new("this `mvnormal` moves all the variables at once, but `update` is \"each\"");
            return Err(error.at(&formula.place).hint("remove `update`, or give each variable its own proposal"));
        }
        let mut back = proposal(context, &spec.proposal, End::Candidate)?;
        let size = if spec.one_at_a_time { 1 } else { forward.len() };
        let blocks = forward.chunks_mut(size).zip(back.chunks_mut(size));
        blocks.map(|(forward, back)| Self::new(context, &spec.rule, step_size, log_p, forward, back)).collect()
    }

    /// A move whose proposal has the factors `forward` at the state, and `back` at the candidate.
    fn new(
        context: &mut Context,
        rule: &Rule,
        step_size: StepSize,
        [log_p_x, log_p_y]: [Node; 2],
        forward: &mut [Factor<Node>],
        back: &mut [Factor<Node>],
    ) -> Result<Self> {
        let graph = &mut context.compiler.graph;
        let step_scale = (step_size == StepSize::Tunable).then(|| graph.input(Shape::Scalar, 0.0, f64::INFINITY));
        if let Some(scale) = step_scale {
            forward.iter_mut().chain(&mut *back).try_for_each(|factor| scale_spread(graph, factor, scale))?;
        }
        // The Hastings correction, log q(x | y) − log q(y | x), is summed over the factors.
        let (mut forward_logs, mut back_logs, mut corrections) = (Vec::new(), Vec::new(), Vec::new());
        for (given_x, given_y) in forward.iter().zip(back) {
            let log_q_y_given_x = log_q(context, given_x, End::Candidate)?;
            let log_q_x_given_y = log_q(context, given_y, End::State)?;
            // A factor that the graph can see to be symmetric has one node for both, and cancels.
            if log_q_y_given_x != log_q_x_given_y {
                corrections.push(context.compiler.graph.binary(Binary::Subtract, log_q_x_given_y, log_q_y_given_x));
            }
            forward_logs.push(log_q_y_given_x);
            back_logs.push(log_q_x_given_y);
        }
        let graph = &mut context.compiler.graph;
        let [log_q, log_q_back, correction] = [&forward_logs, &back_logs, &corrections].map(|logs| graph.total(logs));
        let correction_back = if corrections.is_empty() { correction } else { graph.unary(Unary::Negate, correction) };
        let forward_ratio = ratio(context, rule, End::State, [log_p_x, log_p_y], [log_q, log_q_back], correction)?;
        let back_ratio =
            ratio(context, rule, End::Candidate, [log_p_y, log_p_x], [log_q_back, log_q], correction_back)?;
        Ok(Self {
            proposal: forward.to_vec(),
            step_scale,
            forward: Direction { log_q, ratio: forward_ratio },
            back: Direction { log_q: log_q_back, ratio: back_ratio },
        })
    }

    /// Equal for moves that act alike. Under a symmetric proposal, the Hastings rule is the Metropolis rule.
    pub fn key(&self, graph: &Graph) -> String {
        let fingerprint = |node: Node| graph.fingerprint(&[node]);
        let factor = |factor: &Factor<Node>| (factor.coordinates.clone(), factor.law.map(fingerprint));
        let ratio = match self.forward.ratio {
            Ratio::Hastings { log_q_ratio } if graph.scalar(log_q_ratio) == Some(0.0) => Ratio::Metropolis,
            ratio => converted(ratio, fingerprint),
        };
        format!("{:?} {ratio:?}", Vec::from_iter(self.proposal.iter().map(factor)))
    }

    /// `log_p_y` is the node that the target's routine computes.
    pub fn assemble(
        &self,
        assembler: &mut Assembler,
        spec: &SamplerSpec,
        target: &Target,
        log_p_y: Node,
    ) -> MetropolisHastings {
        let arguments: Vec<Node> = self.proposal.iter().flat_map(|factor| factor.law.arguments()).collect();
        let proposal_formulas = assembler.routine(&arguments, &[]);
        let ratio_formulas = assembler.routine(&nodes(self.forward.ratio), &[&proposal_formulas, &target.log_density]);
        // These take log p(y) and nothing else from the target's routine, so that an interpolant can supply it.
        let both_ways = [vec![self.forward.log_q, self.back.log_q], nodes(self.forward.ratio), nodes(self.back.ratio)];
        let flow_formulas = assembler.routine(&both_ways.concat(), &[&proposal_formulas, &Routine::given(log_p_y)]);
        let [forward, back] = [self.forward, self.back].map(|Direction { log_q, ratio }| Direction {
            log_q: assembler.slot(log_q),
            ratio: converted(ratio, |node| assembler.slot(node)),
        });
        MetropolisHastings {
            coordinates: self.proposal.iter().flat_map(|factor| &factor.coordinates).copied().collect(),
            proposal: self.proposal.iter().map(|factor| factor.assemble(assembler)).collect(),
            proposal_place: spec.proposal.place().clone(),
            step_scale: self.step_scale.map(|node| assembler.slot(node)),
            rule: spec.rule.clone(),
            forward,
            back,
            proposal_formulas,
            ratio_formulas,
            flow_formulas,
        }
    }
}

fn converted<T>(ratio: Ratio<Node>, convert: impl FnOnce(Node) -> T) -> Ratio<T> {
    match ratio {
        Ratio::Hastings { log_q_ratio } => Ratio::Hastings { log_q_ratio: convert(log_q_ratio) },
        Ratio::Metropolis => Ratio::Metropolis,
        Ratio::Formula { log_probability } => Ratio::Formula { log_probability: convert(log_probability) },
    }
}

/// What a ratio reads besides the two log densities.
fn nodes(ratio: Ratio<Node>) -> Vec<Node> {
    match ratio {
        Ratio::Hastings { log_q_ratio: node } | Ratio::Formula { log_probability: node } => vec![node],
        Ratio::Metropolis => Vec::new(),
    }
}

/// The proposal's factors, with their arguments taken at one end.
fn proposal(context: &mut Context, given: &PerVariable, from: End) -> Result<Vec<Factor<Node>>> {
    let factors = context.assign(given).into_iter().map(|(formula, coordinates)| {
        let law = context.compiler.law(formula, &mut context.ends[from as usize].scope)?;
        let first = &context.coordinates[coordinates.start];
        if law.is_discrete() && !first.integer {
            let message = format!("`{}` is continuous, but this proposal gives only separate values", first.name);
            let hint = "if it is a whole number, list it in `integer` under [target]";
            return Err(Error::new(message).at(&formula.place).hint(hint));
        }
        context.factors(formula, &law, coordinates)
    });
    Ok(error::all(factors)?.concat())
}

/// A factor's log density at one end.
fn log_q(context: &mut Context, factor: &Factor<Node>, at: End) -> Result<Node> {
    let inputs = &context.ends[at as usize];
    let array = context.variables.iter().position(|variable| {
        variable.shape != Shape::Scalar && variable.coordinates.clone().eq(factor.coordinates.iter().copied())
    });
    let elements: Vec<Node> = factor.coordinates.iter().map(|&index| inputs.coordinates[index]).collect();
    let point = match (&factor.law, array) {
        (Law::MvNormal { .. }, Some(variable)) => inputs.variables[variable],
        (Law::MvNormal { .. }, None) => context.compiler.graph.concatenate(&elements, Shape::Vector(elements.len())),
        _ => elements[0],
    };
    context.compiler.log_density(&factor.law, point).map_err(|error| error.at(&factor.place))
}

/// The ratio for a move that leaves `from`. `log_p` is at that end and then the other, and `log_q` is there and back.
fn ratio(
    context: &mut Context,
    rule: &Rule,
    from: End,
    log_p: [Node; 2],
    log_q: [Node; 2],
    log_q_ratio: Node,
) -> Result<Ratio<Node>> {
    Ok(match rule {
        Rule::Hastings => Ratio::Hastings { log_q_ratio },
        Rule::Metropolis => Ratio::Metropolis,
        Rule::Formula(formula) => {
            let mut scope = acceptance_scope(context, from, log_p, log_q, Scope::default());
            let probability = context.compiler.scalar(formula, &mut scope, "multiply its elements with `prod(…)`")?;
            Ratio::Formula { log_probability: context.compiler.graph.log(probability) }
        }
    })
}

/// `scope` with the names that an acceptance formula may use. The arguments are those of [`ratio`].
pub fn acceptance_scope(
    context: &mut Context,
    from: End,
    log_p: [Node; 2],
    log_q: [Node; 2],
    mut scope: Scope,
) -> Scope {
    for (name, log) in AcceptanceName::DENSITIES.into_iter().zip([log_p, log_q].concat()) {
        scope.bind(name.to_string(), context.compiler.graph.unary(Unary::Exp, log));
    }
    let [old, new] = [from, from.other()].map(|end| &context.ends[end as usize].variables);
    for (index, variable) in context.variables.iter().enumerate() {
        let alias = (context.variables.len() == 1).then_some(AcceptanceName::ONLY_VARIABLE);
        for name in [variable.spec.name.as_str()].into_iter().chain(alias) {
            scope.bind(AcceptanceName::VariableOld(name).to_string(), old[index]);
            scope.bind(AcceptanceName::VariableNew(name).to_string(), new[index]);
        }
    }
    scope
}
