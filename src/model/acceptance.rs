//! For each update, the proposal's density and the acceptance probability, both ways.

use super::builder::{Builder, NEW, OLD, Part};
use super::{Flows, PerVariable, Rule, SamplerSpec};
use crate::error::{Error, Faults, Result};
use crate::formula::{Binary, Law, Node, Scope, Shape, Unary};

impl Builder<'_> {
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

    pub fn updates(
        &mut self,
        sampler: &SamplerSpec,
        log_densities: [Node; 2],
    ) -> Result<Vec<(Vec<Part>, Flows<Node>)>> {
        let forward = self.proposal(&sampler.proposal, OLD).or_else(|error| {
            let mut faults = Faults::default();
            faults.push(error);
            faults.keep(self.log_ratio(&sampler.rule, OLD, log_densities, log_densities, log_densities[OLD]));
            faults.finish().map(|()| Vec::new())
        })?;
        if let (PerVariable::Whole(formula), true) = (&sampler.proposal, sampler.one_at_a_time)
            && forward[0].coordinates.len() > 1
        {
            let error = Error::new("this `mvnormal` moves all the variables at once, but `update` is \"each\"");
            return Err(error.at(&formula.place).hint("remove `update`, or give each variable its own proposal"));
        }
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

    pub fn acceptance_scope(&mut self, from: usize, logs: [Node; 4], mut scope: Scope) -> Scope {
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
}
