//! Lists of instructions over one array of registers, and how they run.

use std::collections::HashSet;

use super::array_pass::ArrayPass;
use crate::formula::graph::{Binary, Node, Unary, select};
use crate::math;

/// In a register's place: the result of the instruction before, which need not be fetched from memory.
pub(super) const PREVIOUS: u32 = u32::MAX;

/// What an instruction does. The commonest operations, and runs of them, have variants of their own, so that one
/// `match` reaches them and not two.
/// Each rounds just as its operations would one by one.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(super) enum Opcode {
    Add,
    Subtract,
    Multiply,
    Divide,
    Square,
    Log,
    LogAddExp,
    /// a b + c
    MultiplyAdd,
    /// (a - b)² c + d
    SquaredGapMultiplyAdd,
    Unary(Unary),
    Binary(Binary),
    If,
    /// The first argument is the number of one of the routine's passes.
    Array,
}

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    pub out: u32,
    pub arguments: [u32; 4],
}

/// Instructions that compute some nodes.
#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub(super) instructions: Vec<Instruction>,
    pub(super) passes: Vec<ArrayPass>,
    /// The first number of the first output.
    pub(super) result: u32,
    /// The nodes that are up to date once it has run.
    pub(super) computed: HashSet<Node>,
    pub(super) cost: usize,
}

impl Routine {
    /// Stands for a caller who puts the value of `node` in its register.
    pub fn given(node: Node) -> Self {
        Self { computed: HashSet::from([node]), ..Self::default() }
    }

    /// The count of numbers that one run handles.
    pub fn cost(&self) -> usize {
        self.cost
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    /// Computes the outputs, and returns the first.
    #[inline(never)]
    pub fn run(&self, registers: &mut [f64]) -> f64 {
        let mut previous = 0.0;
        for instruction in &self.instructions {
            let read = |which: usize| fetch(registers, instruction.arguments[which], previous);
            previous = match instruction.opcode {
                Opcode::Add => read(0) + read(1),
                Opcode::Subtract => read(0) - read(1),
                Opcode::Multiply => read(0) * read(1),
                Opcode::Divide => read(0) / read(1),
                Opcode::Square => math::square(read(0)),
                Opcode::Log => math::ln(read(0)),
                Opcode::LogAddExp => math::log_add_exp(read(0), read(1)),
                Opcode::MultiplyAdd => read(0) * read(1) + read(2),
                Opcode::SquaredGapMultiplyAdd => math::square(read(0) - read(1)) * read(2) + read(3),
                Opcode::Unary(unary) => unary.apply(read(0)),
                Opcode::Binary(binary) => binary.apply(read(0), read(1)),
                Opcode::If => select(read(0), read(1), read(2)),
                Opcode::Array => self.passes[instruction.arguments[0] as usize].run(registers),
            };
            registers[instruction.out as usize] = previous;
        }
        fetch(registers, self.result, previous)
    }
}

#[inline(always)]
fn fetch(registers: &[f64], index: u32, previous: f64) -> f64 {
    if (index as usize) < registers.len() { registers[index as usize] } else { previous }
}

/// The registers that routines start from: inputs first, with constants in place.
#[derive(Clone, Debug)]
pub struct Program {
    pub(super) registers: Vec<f64>,
}

impl Program {
    /// A set of registers for one thread.
    pub fn registers(&self) -> Vec<f64> {
        self.registers.clone()
    }
}
