//! Work on arrays. Operations that go element by element run together, a block at a time, so that
//! what passes between them stays in the processor's cache however long the data are.

use std::ops::Range;
use std::sync::Arc;

use super::slot::Slot;
use crate::formula::graph::Operation;

/// The order of a sum depends on this, so it is the same on every machine.
pub const BLOCK: usize = 512;

#[derive(Clone, Debug)]
pub enum Operand {
    /// Registers that are used whole in each round: one number, or any array in a pass of one round.
    Whole(Slot),
    /// The first register of an array, of which each round uses its own part.
    Array(usize),
    /// The first of some registers that hold one round's part of an array.
    Block(usize),
    /// An array that all threads share.
    Constant(Arc<[f64]>),
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub operation: Operation,
    pub out: Operand,
    pub arguments: Vec<Operand>,
}

/// Stages that all lead to the last one.
#[derive(Clone, Debug)]
pub struct ArrayPass {
    pub stages: Vec<Stage>,
    /// The length of the arrays, if the stages can take them a block at a time.
    pub length: Option<usize>,
}

impl Operand {
    /// The registers, or the elements of a constant, for this part of the arrays.
    #[inline]
    fn range(&self, part: Option<&Range<usize>>) -> Range<usize> {
        let Range { start, end } = *part.unwrap_or(&(0..0));
        match self {
            Self::Whole(slot) => slot.range(),
            Self::Array(first) => first + start..first + end,
            Self::Block(first) => *first..first + end - start,
            Self::Constant(values) => part.cloned().unwrap_or(0..values.len()),
        }
    }
}

impl ArrayPass {
    /// Runs the stages, and returns the first number of the result.
    #[inline(never)]
    pub fn run(&self, registers: &mut [f64]) -> f64 {
        let last = &self.stages[self.stages.len() - 1];
        let first = last.out.range(None).start;
        let Some(length) = self.length else {
            last.run(registers, None);
            return registers[first];
        };
        let mut total = 0.0;
        for start in (0..length).step_by(BLOCK) {
            let part = start..length.min(start + BLOCK);
            self.stages.iter().for_each(|stage| stage.run(registers, Some(&part)));
            total += registers[first];
        }
        if last.operation == Operation::Sum { total } else { registers[first] }
    }
}

impl Stage {
    #[inline]
    fn run(&self, registers: &mut [f64], part: Option<&Range<usize>>) {
        let Range { start, end } = self.out.range(part);
        let (below, rest) = registers.split_at_mut(start);
        let (out, above) = rest.split_at_mut(end - start);
        let argument = |index: usize| match (&self.arguments[index], self.arguments[index].range(part)) {
            (Operand::Constant(values), range) => &values[range],
            (_, range) if range.start < start => &below[range],
            (_, range) => &above[range.start - end..range.end - end],
        };
        self.operation.run(out, self.arguments.len(), argument);
    }
}
