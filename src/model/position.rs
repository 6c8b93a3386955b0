//! Where one chain is: its state x, its candidate y, and room for the formulas' working.

use std::hint::select_unpredictable;

use crate::formula::{Program, Routine, Slot};

/// The registers hold x, then y, then log p(x), then whatever the model's routines need. Between moves, y equals x.
#[derive(Clone)]
pub struct Position {
    dimension: usize,
    registers: Vec<f64>,
}

impl Position {
    pub(super) fn new(dimension: usize, program: &Program) -> Self {
        Self { dimension, registers: program.registers() }
    }

    #[inline]
    pub fn state(&self) -> &[f64] {
        &self.registers[..self.dimension]
    }

    #[inline]
    pub fn candidate(&self) -> &[f64] {
        &self.registers[self.dimension..2 * self.dimension]
    }

    /// The target's log density at the state.
    #[inline]
    pub fn log_density(&self) -> f64 {
        self.registers[2 * self.dimension]
    }

    #[inline]
    pub fn set_candidate(&mut self, point: &[f64]) {
        self.registers[self.dimension..self.dimension + point.len()].copy_from_slice(point);
    }

    #[inline(always)]
    pub(super) fn candidate_mut(&mut self, coordinate: usize) -> &mut f64 {
        &mut self.registers[self.dimension + coordinate]
    }

    /// Puts the state, and the candidate with it, at a point of known log density.
    pub fn set_state(&mut self, point: &[f64], log_density: f64) {
        self.registers[..self.dimension].copy_from_slice(point);
        self.set_candidate(point);
        self.registers[2 * self.dimension] = log_density;
    }

    /// Ends a move of these coordinates: the state goes to the candidate, or the candidate is withdrawn.
    #[inline(always)]
    pub(super) fn settle(&mut self, coordinates: &[usize], accepted: bool, candidate_log_density: f64) {
        let (state, rest) = self.registers.split_at_mut(self.dimension);
        // Choosing by the decision spares a branch that no processor could predict.
        let choose = |old: f64, new: f64| f64::from_bits(select_unpredictable(accepted, new.to_bits(), old.to_bits()));
        rest[self.dimension] = choose(rest[self.dimension], candidate_log_density);
        let mut settle = |&index: &usize| {
            state[index] = choose(state[index], rest[index]);
            rest[index] = state[index];
        };
        // The first is kept out of the loop, from which the compiler would hoist the choice and make it a branch again.
        settle(&coordinates[0]);
        coordinates[1..].iter().for_each(settle);
    }

    /// Runs a compiled formula, and gives its first result.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, routine: &Routine) -> f64 {
        routine.run(&mut self.registers)
    }

    /// Runs compiled formulas whose results are then read from their slots. Many have nothing left to compute.
    #[inline(always)]
    pub(super) fn compute(&mut self, routine: &Routine) {
        if !routine.is_empty() {
            routine.run(&mut self.registers);
        }
    }

    /// The result of a routine that may have nothing left to compute, in which case `slot` holds it already.
    #[inline(always)]
    pub(super) fn computed(&mut self, routine: &Routine, slot: Slot) -> f64 {
        if routine.is_empty() { self.number(slot) } else { self.evaluate(routine) }
    }

    #[inline(always)]
    pub(super) fn number(&self, slot: Slot) -> f64 {
        self.registers[slot.start]
    }

    #[inline(always)]
    pub(super) fn set_number(&mut self, slot: Slot, value: f64) {
        self.registers[slot.start] = value;
    }

    #[inline]
    pub(super) fn numbers(&self, slot: Slot) -> &[f64] {
        &self.registers[slot.range()]
    }
}
