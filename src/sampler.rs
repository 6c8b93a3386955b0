//! The Metropolis-Hastings step, and a chain of them.

use crate::error::Result;
use crate::math::{self, Stream};
use crate::model::{Machine, Model, Update};

/// What was decided about one candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// The target's log density at the candidate.
    pub log_density: f64,
    /// The log of the acceptance probability, before its cap at 1.
    pub log_ratio: f64,
    pub uniform: f64,
    pub accepted: bool,
}

/// Judges the machine's candidate with the uniform number given.
#[inline(always)]
pub fn decide(machine: &mut Machine, update: &Update, uniform: f64) -> Result<Decision> {
    let log_uniform = math::ln(uniform);
    let log_density = machine.candidate_log_density(update)?;
    let log_ratio = if log_density == f64::NEG_INFINITY { log_density } else { machine.log_ratio(update)? };
    Ok(Decision { log_density, log_ratio, uniform, accepted: log_uniform < log_ratio })
}

/// An endless chain. Each item is one step's count of accepted updates.
pub struct Chain<'a> {
    pub machine: Machine<'a>,
    stream: Stream,
}

impl<'a> Chain<'a> {
    /// Chain number `index` of a model, at its start.
    pub fn new(model: &'a Model, index: usize, mut stream: Stream) -> Result<Self> {
        let mut machine = Machine::new(model);
        machine.begin(index, &mut stream)?;
        Ok(Self { machine, stream })
    }

    /// Makes one step. `watch` sees each decision before the state changes.
    #[inline(always)]
    pub fn step(&mut self, mut watch: impl FnMut(&mut Machine, &Update, Decision)) -> Result<usize> {
        let mut accepted = 0;
        for update in &self.machine.model.updates {
            self.machine.propose(update, &mut self.stream)?;
            // Drawn even when the outcome is certain, so that runs on one stream stay in step.
            let uniform = self.stream.uniform();
            let decision = decide(&mut self.machine, update, uniform)?;
            watch(&mut self.machine, update, decision);
            self.machine.settle(update, decision.accepted, decision.log_density);
            accepted += usize::from(decision.accepted);
        }
        Ok(accepted)
    }
}

impl Iterator for Chain<'_> {
    type Item = Result<usize>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some(self.step(|_, _, _| {}))
    }
}
