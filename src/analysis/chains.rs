//! Runs a run's chains and keeps their states.

use rayon::prelude::*;

use crate::case::{Case, Run};
use crate::error::Result;
use crate::model::Decision;
use crate::sampler::Chain;

/// Told each further share of the work that is done. The shares add up to 1.
pub type Advance<'a> = &'a (dyn Fn(f64) + Sync);

/// What one run drew.
pub struct Sample {
    /// By quantity, then chain, then step.
    pub states: Vec<Vec<Vec<f64>>>,
    /// For each chain, the accepted updates in each step.
    pub accepted: Vec<Vec<u16>>,
}

/// One update of a chain, as it could be checked by hand.
#[derive(Clone, Debug)]
pub struct Step {
    /// Counted from 1. The updates of one scan share a number.
    pub number: usize,
    /// The coordinates that the update may change.
    pub coordinates: Vec<usize>,
    pub state: Vec<f64>,
    pub candidate: Vec<f64>,
    pub decision: Decision,
}

pub fn sample(case: &Case, run: &Run, advance: Advance) -> Result<Sample> {
    let chains: Vec<_> = (0..run.chains).into_par_iter().map(|chain| sample_chain(case, run, chain, advance)).collect();
    let quantities = run.model.dimension() + run.model.derived.len();
    let mut sample = Sample { states: vec![Vec::new(); quantities], accepted: Vec::new() };
    for chain in chains {
        // The other chains would meet the same fault at other points.
        let (columns, accepted) = chain?;
        sample.states.iter_mut().zip(columns).for_each(|(states, column)| states.push(column));
        sample.accepted.push(accepted);
    }
    Ok(sample)
}

#[inline(never)]
fn sample_chain(case: &Case, run: &Run, index: usize, advance: Advance) -> Result<(Vec<Vec<f64>>, Vec<u16>)> {
    let model = &*run.model;
    let mut chain = Chain::new(model, index, case.stream(run, index))?;
    let column = |_| vec![0.0; run.steps];
    let mut columns: Vec<Vec<f64>> = (0..model.dimension() + model.derived.len()).map(column).collect();
    let (variables, derived) = columns.split_at_mut(model.dimension());
    let mut row = 0;
    record(&mut chain, row, variables, derived);
    let mut accepted = vec![0; run.steps - 1];
    for block in accepted.chunks_mut(run.steps_between_reports()) {
        for count in block.iter_mut() {
            *count = chain.step()? as u16;
            row += 1;
            record(&mut chain, row, variables, derived);
        }
        advance(block.len() as f64 / ((run.steps - 1) * run.chains) as f64);
    }
    Ok((columns, accepted))
}

#[inline(always)]
fn record(chain: &mut Chain, row: usize, variables: &mut [Vec<f64>], derived: &mut [Vec<f64>]) {
    variables.iter_mut().zip(chain.position.state()).for_each(|(column, &x)| column[row] = x);
    if !derived.is_empty() {
        derived.iter_mut().zip(chain.derived()).for_each(|(column, value)| column[row] = value);
    }
}

/// Runs a chain's first steps again, which costs less than keeping every candidate.
pub fn replay(case: &Case, run: &Run, index: usize, steps: usize) -> Result<Vec<Step>> {
    let mut chain = Chain::new(&run.model, index, case.stream(run, index))?;
    let mut updates = Vec::new();
    for number in 1..=steps {
        chain.step_watched(|position, update, decision| {
            let (state, candidate) = (position.state().to_vec(), position.candidate().to_vec());
            updates.push(Step { number, coordinates: update.coordinates().to_vec(), state, candidate, decision });
        })?;
    }
    Ok(updates)
}
