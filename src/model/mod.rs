//! A target, a proposal and an acceptance rule, compiled together. The sampler and the exact
//! analysis both read this one description, so they cannot disagree about what the chain is.

mod acceptance;
mod builder;
mod compile;
mod machine;
mod proposal;
mod spec;

use std::ops::Range;

pub use compile::check_definitions;
pub use machine::{Flows, Machine};
pub use proposal::Proposal;
pub use spec::{PerVariable, Rule, SamplerSpec, TargetSpec, VariableSpec};

use crate::error::Place;
use crate::formula::{Law, Program, Routine, Slot};

/// One number of the state: a variable, or an element such as `x[2]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Coordinate {
    pub name: String,
    pub low: f64,
    pub high: f64,
    pub integer: bool,
}

impl Coordinate {
    /// Whether a candidate may lie at `x`. A continuous variable's ends are outside.
    #[inline]
    pub fn admits(&self, x: f64) -> bool {
        (self.low < x && x < self.high) || (self.integer && x.is_finite() && (x == self.low || x == self.high))
    }
}

/// A distribution for some neighbouring coordinates.
#[derive(Clone, Debug)]
struct Draw {
    coordinates: Range<usize>,
    law: Law<Slot>,
    /// Whether the arguments need no check, whatever the state.
    is_always_valid: bool,
    place: Place,
}

/// One proposal and one decision.
#[derive(Clone, Debug)]
pub struct Update {
    /// The coordinates that it may change.
    pub coordinates: Range<usize>,
    draws: Vec<Draw>,
    /// Computes the proposal's arguments from the state.
    arguments: Routine,
    ratio: Routine,
    flows: Routine,
    flow_slots: Flows<usize>,
}

/// Where one chain begins.
#[derive(Clone, Debug)]
struct Start<D = Draw> {
    fixed: Vec<(usize, f64)>,
    draws: Vec<D>,
    place: Place,
}

/// The registers hold the state, then the candidate, then the state's log density.
#[derive(Clone, Debug)]
pub struct Model {
    pub coordinates: Vec<Coordinate>,
    /// A step makes these in order.
    pub updates: Vec<Update>,
    pub rule: Rule,
    /// The names of the reported quantities, an array's element by element.
    pub derived: Vec<String>,
    /// Numbers in the target's formula, near which it may have features that a search would miss.
    pub landmarks: Vec<f64>,
    /// Equal for models with the same target.
    pub target_key: String,
    /// Equal for models whose chains move in the same way, wherever they start.
    pub kernel_key: String,
    pub target_place: Place,
    proposal_place: Place,
    starts: Vec<Start>,
    program: Program,
    density: Routine,
    /// The register of the candidate's log density.
    log_density: usize,
    report: Routine,
    report_slots: Vec<Slot>,
}

impl Model {
    pub fn dimension(&self) -> usize {
        self.coordinates.len()
    }

    /// How many different starts were given. Chains take them in turn.
    pub fn start_count(&self) -> usize {
        self.starts.len()
    }

    /// The count of numbers handled by one evaluation of the target.
    pub fn density_cost(&self) -> usize {
        self.density.cost()
    }

    /// The same for the flows between a state and a candidate, once their log densities are known.
    pub fn flows_cost(&self) -> usize {
        self.updates[0].flows.cost()
    }

    /// A point as an error message shows it.
    pub fn describe(&self, point: &[f64]) -> String {
        const MOST_SHOWN: usize = 12;
        let pairs = self.coordinates.iter().zip(point).take(MOST_SHOWN);
        let shown: Vec<String> = pairs
            .map(|(coordinate, value)| format!("{} = {}", coordinate.name, format!("{value:?}").trim_end_matches(".0")))
            .collect();
        shown.join(", ") + if self.dimension() > MOST_SHOWN { ", …" } else { "" }
    }
}
