//! Work on arrays. Operations that go element by element run together, a block at a time, so that
//! what passes between them stays in the processor's cache however long the data are.

use std::ops::Range;
use std::sync::Arc;

use super::slot::Slot;
use crate::formula::graph::Operation;

/// The elements in a block: 4 KiB, so that several blocks fit in the fastest cache. The order of a sum depends on
/// this, so it is the same on every machine.
pub const BLOCK_LENGTH: usize = 512;

#[derive(Clone, Debug)]
pub enum Operand {
    /// Registers that are used whole each time: one number, or any array in a pass that is not taken in blocks.
    Whole(Slot),
    /// The first register of an array, of which each block uses its own part.
    Array(usize),
    /// The first of some registers that hold one block's part of an array.
    Block(usize),
    /// An array that all threads share.
    Constant(Arc<[f64]>),
}

/// One operation on arrays, or on one block of them.
#[derive(Clone, Debug)]
pub struct ArrayInstruction {
    pub operation: Operation,
    pub out: Operand,
    pub arguments: Vec<Operand>,
}

/// Instructions that all lead to the last one.
#[derive(Clone, Debug)]
pub struct ArrayPass {
    pub instructions: Vec<ArrayInstruction>,
    /// The length of the arrays, if the instructions can take them a block at a time.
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
    /// Runs the instructions, and returns the first number of the result.
    #[inline(never)]
    pub fn run(&self, registers: &mut [f64]) -> f64 {
        let last = &self.instructions[self.instructions.len() - 1];
        let first = last.out.range(None).start;
        let Some(length) = self.length else {
            last.run(registers, None);
            return registers[first];
        };
        let mut total = 0.0;
        for start in (0..length).step_by(BLOCK_LENGTH) {
            let part = start..length.min(start + BLOCK_LENGTH);
            self.instructions.iter().for_each(|instruction| instruction.run(registers, Some(&part)));
            total += registers[first];
        }
        if last.operation == Operation::Sum { total } else { registers[first] }
    }
}

impl ArrayInstruction {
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
