//! Turns a graph's nodes into routines that share their registers.

use std::collections::HashMap;
use std::sync::Arc;

use super::array_pass::{ArrayInstruction, ArrayPass, BLOCK_LENGTH, Operand};
use super::program::{Instruction, Opcode, PREVIOUS, Program, Routine};
use super::slot::Slot;
use crate::formula::graph::{Binary, Graph, Node, Operation, Shape, Unary};

/// Lays out the registers, and makes routines over them.
pub struct Assembler<'a> {
    pub graph: &'a Graph,
    slots: HashMap<Node, Slot>,
    registers: Vec<f64>,
    /// The starts of the blocks that array passes may use.
    spare_blocks: Vec<usize>,
    /// A register for the terms that a run of operations lacks.
    zero: u32,
}

/// The nodes that a routine computes, each with those of them that use it. An output uses itself.
type Users = HashMap<Node, Vec<Node>>;

/// The instruction for a scalar node.
struct Fused {
    opcode: Opcode,
    /// Where its arguments are.
    registers: [u32; 4],
    /// The nodes that it computes on the way, which then need no instructions of their own.
    absorbed: Vec<Node>,
}

impl<'a> Assembler<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (registers, zero) = (vec![0.0; graph.input_count + 1], graph.input_count as u32);
        Self { graph, slots: HashMap::new(), registers, spare_blocks: Vec::new(), zero }
    }

    /// Where a node's value lives: an input, a constant, or an output of a routine.
    pub fn slot(&mut self, node: Node) -> Slot {
        let record = self.graph.record(node);
        let count = record.shape.count();
        if let Operation::Input(start) = record.operation {
            return Slot { start, count };
        }
        *self.slots.entry(node).or_insert_with(|| {
            let start = self.registers.len();
            match &record.value {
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
                || graph.record(node).arguments.is_empty()
                || after.iter().any(|routine| routine.computed.contains(&node))
        };
        let mut nodes = graph.needed_by(outputs, is_ready);
        nodes.retain(|&node| !is_ready(node));
        let mut users: Users = nodes.iter().map(|&node| (node, Vec::new())).collect();
        let uses = nodes.iter().flat_map(|&node| graph.parts(node).1.iter().map(move |&argument| (argument, node)));
        for (used, user) in uses.chain(outputs.iter().map(|&output| (output, output))) {
            users.entry(used).and_modify(|users| users.push(user));
        }

        // From the outputs backwards, so that each instruction can absorb the nodes that only it needs.
        // A node's owner is the node whose instruction computes it, and an owner's members are all that it computes.
        let mut routine = Routine::default();
        let mut owners: HashMap<Node, Node> = HashMap::new();
        let mut members: HashMap<Node, Vec<Node>> = HashMap::new();
        for &node in nodes.iter().rev() {
            let sizes = graph.parts(node).1.iter().map(|&argument| graph.shape(argument).count());
            routine.cost += sizes.fold(graph.shape(node).count(), usize::max);
            let owner = owners.get(&node).copied().or_else(|| self.shared_pass(node, &users, &owners)).unwrap_or(node);
            owners.insert(node, owner);
            members.entry(owner).or_default().push(node);
            if owner == node && self.is_scalar(node) {
                owners.extend(self.fuse(node, &users).absorbed.into_iter().map(|inner| (inner, node)));
            }
        }
        for &node in nodes.iter().filter(|&node| owners[node] == *node) {
            let (opcode, arguments) = if self.is_scalar(node) {
                let Fused { opcode, registers, .. } = self.fuse(node, &users);
                (opcode, registers.map(|register| previous_or(&routine, register)))
            } else {
                routine.passes.push(self.pass(&members[&node], &users));
                (Opcode::Array, [routine.passes.len() as u32 - 1; 4])
            };
            routine.instructions.push(Instruction { opcode, out: self.register(node), arguments });
            routine.computed.insert(node);
        }
        routine.result = outputs.first().map_or(PREVIOUS, |&output| previous_or(&routine, self.register(output)));
        routine
    }

    pub fn finish(self) -> Program {
        Program { registers: self.registers }
    }

    fn register(&mut self, node: Node) -> u32 {
        self.slot(node).start as u32
    }

    /// Whether the node is one number, from an operation that has an [`Opcode`].
    fn is_scalar(&self, node: Node) -> bool {
        let is_simple = matches!(self.graph.parts(node).0, Operation::Unary(_) | Operation::Binary(_) | Operation::If);
        is_simple && self.graph.shape(node) == Shape::Scalar
    }

    /// Whether the node can be computed a block at a time.
    fn is_blockwise(&self, node: Node) -> bool {
        let operation = self.graph.parts(node).0;
        operation == Operation::Sum || (operation.is_elementwise() && self.graph.shape(node) != Shape::Scalar)
    }

    /// The last node of the one pass that uses this array, if it can be a part of that pass.
    fn shared_pass(&self, node: Node, users: &Users, owners: &HashMap<Node, Node>) -> Option<Node> {
        let owner = *owners.get(&users[&node][0])?;
        let fits = self.is_blockwise(node) && self.graph.shape(node) != Shape::Scalar && self.is_blockwise(owner);
        (fits && users[&node].iter().all(|user| owners.get(user) == Some(&owner))).then_some(owner)
    }

    /// The pass for `members`, which are listed last first.
    fn pass(&mut self, members: &[Node], users: &Users) -> ArrayPass {
        let (graph, last) = (self.graph, members[0]);
        let longest = graph.parts(last).1.iter().map(|&argument| graph.shape(argument).count()).max();
        let length = longest.filter(|_| self.is_blockwise(last));
        let mut blocks: HashMap<Node, usize> = HashMap::new();
        let mut instructions = Vec::new();
        for &node in members.iter().rev() {
            if node != last {
                let fresh = self.registers.len();
                blocks.insert(node, self.spare_blocks.pop().unwrap_or(fresh));
                self.registers.resize(fresh.max(blocks[&node] + BLOCK_LENGTH), 0.0);
            }
            let mut operand = |node: Node| match (blocks.get(&node), graph.value(node)) {
                (Some(&first), _) => Operand::Block(first),
                _ if graph.shape(node) == Shape::Scalar => Operand::Whole(self.slot(node)),
                (_, Some(values)) => Operand::Constant(Arc::clone(values)),
                _ if length.is_some() => Operand::Array(self.slot(node).start),
                _ => Operand::Whole(self.slot(node)),
            };
            let (operation, arguments) = graph.parts(node);
            let operands = arguments.iter().map(|&argument| operand(argument)).collect();
            instructions.push(ArrayInstruction { operation, out: operand(node), arguments: operands });
            let spent =
                arguments.iter().filter(|argument| users.get(argument).is_some_and(|all| all.last() == Some(&node)));
            self.spare_blocks.extend(spent.filter_map(|argument| blocks.remove(argument)));
        }
        ArrayPass { instructions, length }
    }

    /// One instruction for a scalar node. It computes a b + c or (a - b)² c + d at once where nothing else uses the
    /// parts, and a missing b or d is read from the register that holds zero.
    fn fuse(&mut self, node: Node, users: &Users) -> Fused {
        use {Binary::*, Operation as O};
        let graph = self.graph;
        let inner = |node: Node, wanted: Operation| {
            let (operation, arguments) = graph.parts(node);
            (operation == wanted && users.get(&node).is_some_and(|users| users.len() == 1)).then_some(arguments)
        };
        let (operation, arguments) = graph.parts(node);
        // The first of two arguments, in either order, that is this operation; its arguments; and the other.
        let either = |pair: &[Node], wanted: Operation| {
            let found = |(one, other)| Some((one, inner(one, wanted)?, other));
            [(pair[0], pair[1]), (pair[1], pair[0])].into_iter().find_map(found)
        };
        let product = (operation == O::Binary(Add)).then(|| either(arguments, O::Binary(Multiply))).flatten();
        let factors = product.map(|product| product.1).or((operation == O::Binary(Multiply)).then_some(arguments));
        let mut absorbed: Vec<Node> = product.iter().map(|product| product.0).collect();
        let addend = product.map(|product| product.2);
        let (opcode, arguments): (Opcode, Vec<Option<Node>>) =
            match (factors.and_then(|factors| either(factors, O::Unary(Unary::Square))), product) {
                (Some((square, base, factor)), _) => {
                    let gap = inner(base[0], O::Binary(Subtract));
                    absorbed.extend([square].into_iter().chain(gap.map(|_| base[0])));
                    let ends = gap.unwrap_or(base);
                    (Opcode::SquaredGapMultiplyAdd, vec![Some(ends[0]), ends.get(1).copied(), Some(factor), addend])
                }
                (_, Some((_, factors, _))) => (Opcode::MultiplyAdd, vec![Some(factors[0]), Some(factors[1]), addend]),
                _ => (opcode_of(operation), arguments.iter().copied().map(Some).collect()),
            };
        let registers = [0, 1, 2, 3]
            .map(|which| arguments.get(which).copied().flatten().map_or(self.zero, |node| self.register(node)));
        Fused { opcode, registers, absorbed }
    }
}

fn opcode_of(operation: Operation) -> Opcode {
    match operation {
        Operation::Binary(Binary::Add) => Opcode::Add,
        Operation::Binary(Binary::Subtract) => Opcode::Subtract,
        Operation::Binary(Binary::Multiply) => Opcode::Multiply,
        Operation::Binary(Binary::Divide) => Opcode::Divide,
        Operation::Binary(Binary::LogAddExp) => Opcode::LogAddExp,
        Operation::Binary(binary) => Opcode::Binary(binary),
        Operation::Unary(Unary::Square) => Opcode::Square,
        Operation::Unary(Unary::Log) => Opcode::Log,
        Operation::Unary(unary) => Opcode::Unary(unary),
        _ => Opcode::If,
    }
}

/// `register`, or [`PREVIOUS`] if the routine's last instruction so far fills it.
fn previous_or(routine: &Routine, register: u32) -> u32 {
    if routine.instructions.last().is_some_and(|last| last.out == register) { PREVIOUS } else { register }
}
