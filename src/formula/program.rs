//! A graph as lists of instructions over one array of registers.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::graph::{Graph, Node, Shape};
use super::operation::{Binary, Operation, Unary, select};

/// Where a value lives among the registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub start: usize,
    pub count: usize,
}

impl Slot {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.count
    }
}

/// The commonest operations have variants of their own, which spares them a second jump.
#[derive(Clone, Debug)]
enum Instruction {
    Add([u32; 3]),
    Subtract([u32; 3]),
    Multiply([u32; 3]),
    Divide([u32; 3]),
    Unary(Unary, [u32; 2]),
    Binary(Binary, [u32; 3]),
    If([u32; 4]),
    /// The result's slot, then the arguments'.
    Array(Box<(Operation, Slot, Vec<Slot>)>),
}

/// Instructions that compute some nodes.
#[derive(Clone, Debug, Default)]
pub struct Routine {
    instructions: Vec<Instruction>,
    /// The nodes that are up to date once it has run.
    computed: HashSet<Node>,
    cost: usize,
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
    pub fn run(&self, registers: &mut [f64]) {
        for instruction in &self.instructions {
            let read = |index: u32| registers[index as usize];
            let (out, value) = match *instruction {
                Instruction::Add([out, a, b]) => (out, read(a) + read(b)),
                Instruction::Subtract([out, a, b]) => (out, read(a) - read(b)),
                Instruction::Multiply([out, a, b]) => (out, read(a) * read(b)),
                Instruction::Divide([out, a, b]) => (out, read(a) / read(b)),
                Instruction::Unary(unary, [out, x]) => (out, unary.apply(read(x))),
                Instruction::Binary(binary, [out, a, b]) => (out, binary.apply(read(a), read(b))),
                Instruction::If([out, test, yes, no]) => (out, select(read(test), read(yes), read(no))),
                Instruction::Array(ref parts) => {
                    run_array(parts.0, parts.1, &parts.2, registers);
                    continue;
                }
            };
            registers[out as usize] = value;
        }
    }
}

#[inline(never)]
fn run_array(operation: Operation, out: Slot, arguments: &[Slot], registers: &mut [f64]) {
    // Slots are handed out in the graph's order, so arguments lie below their result.
    let (below, above) = registers.split_at_mut(out.start);
    operation.run(&mut above[..out.count], arguments.len(), |index| &below[arguments[index].range()]);
}

/// The registers that routines start from: inputs first, with constants in place.
#[derive(Clone, Debug)]
pub struct Program {
    registers: Vec<f64>,
}

impl Program {
    /// A set of registers for one thread.
    pub fn registers(&self) -> Vec<f64> {
        self.registers.clone()
    }
}

/// Turns nodes into routines that share their registers.
pub struct Assembler<'a> {
    graph: &'a Graph,
    slots: HashMap<Node, Slot>,
    registers: Vec<f64>,
}

impl<'a> Assembler<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, slots: HashMap::new(), registers: vec![0.0; graph.input_count] }
    }

    /// Where a node's value lives: an input, a constant, or a result of a routine already made.
    pub fn slot(&mut self, node: Node) -> Slot {
        let entry = self.graph.entry(node);
        let count = entry.shape.count();
        if let Operation::Input(start) = entry.operation {
            return Slot { start, count };
        }
        *self.slots.entry(node).or_insert_with(|| {
            let start = self.registers.len();
            match &entry.value {
                Some(values) => self.registers.extend_from_slice(values),
                None => self.registers.resize(start + count, 0.0),
            }
            Slot { start, count }
        })
    }

    /// A routine for `outputs` that relies on those in `after` having run since the inputs changed.
    pub fn routine(&mut self, outputs: &[Node], after: &[&Routine]) -> Routine {
        let graph = self.graph;
        let is_ready = |node: Node| {
            graph.value(node).is_some()
                || graph.entry(node).arguments.is_empty()
                || after.iter().any(|routine| routine.computed.contains(&node))
        };
        let mut routine = Routine::default();
        for node in graph.needed_by(outputs, is_ready) {
            let out = self.slot(node);
            if is_ready(node) {
                continue;
            }
            let (operation, arguments) = graph.parts(node);
            let slots: Vec<Slot> = arguments.iter().map(|&argument| self.slot(argument)).collect();
            let index = |which: usize| slots[which].start as u32;
            let result = out.start as u32;
            routine.cost += slots.iter().map(|slot| slot.count).fold(out.count, usize::max);
            routine.computed.insert(node);
            routine.instructions.push(match (operation, graph.shape(node)) {
                (Operation::Binary(Binary::Add), Shape::Scalar) => Instruction::Add([result, index(0), index(1)]),
                (Operation::Binary(Binary::Subtract), Shape::Scalar) => {
                    Instruction::Subtract([result, index(0), index(1)])
                }
                (Operation::Binary(Binary::Multiply), Shape::Scalar) => {
                    Instruction::Multiply([result, index(0), index(1)])
                }
                (Operation::Binary(Binary::Divide), Shape::Scalar) => Instruction::Divide([result, index(0), index(1)]),
                (Operation::Unary(Unary::Square), Shape::Scalar) => Instruction::Multiply([result, index(0), index(0)]),
                (Operation::Unary(unary), Shape::Scalar) => Instruction::Unary(unary, [result, index(0)]),
                (Operation::Binary(binary), Shape::Scalar) => Instruction::Binary(binary, [result, index(0), index(1)]),
                (Operation::If, Shape::Scalar) => Instruction::If([result, index(0), index(1), index(2)]),
                _ => Instruction::Array(Box::new((operation, out, slots))),
            });
        }
        routine
    }

    pub fn finish(self) -> Program {
        Program { registers: self.registers }
    }
}
