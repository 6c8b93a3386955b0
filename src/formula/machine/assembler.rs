//! Turns a graph's nodes into routines that share their registers.

use std::collections::HashMap;
use std::sync::Arc;

use super::array_pass::{ArrayPass, BLOCK, Operand, Stage};
use super::program::{Instruction, PREVIOUS, Program, Routine, Work};
use super::slot::Slot;
use crate::formula::graph::{Binary, Graph, Node, Operation, Shape, Unary};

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

impl<'a> Assembler<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (registers, zero) = (vec![0.0; graph.input_count + 1], graph.input_count as u32);
        Self { graph, slots: HashMap::new(), registers, spare_blocks: Vec::new(), zero }
    }

    /// Where a node's value lives: an input, a constant, or an output of a routine.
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
        let mut nodes = graph.needed_by(outputs, is_ready);
        nodes.retain(|&node| !is_ready(node));
        let mut users: Users = nodes.iter().map(|&node| (node, Vec::new())).collect();
        let uses = nodes.iter().flat_map(|&node| graph.parts(node).1.iter().map(move |&argument| (argument, node)));
        for (used, user) in uses.chain(outputs.iter().map(|&output| (output, output))) {
            users.entry(used).and_modify(|users| users.push(user));
        }

        // From the outputs backwards, so that each instruction can take in the nodes that only it needs.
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
                owners.extend(self.fused(node, &users).2.into_iter().map(|inner| (inner, node)));
            }
        }
        for &node in nodes.iter().filter(|&node| owners[node] == *node) {
            let (work, arguments) = if self.is_scalar(node) {
                let (work, arguments, _) = self.fused(node, &users);
                (work, arguments.map(|register| shortcut(&routine, register)))
            } else {
                routine.passes.push(self.pass(&members[&node], &users));
                (Work::Array, [routine.passes.len() as u32 - 1; 4])
            };
            routine.instructions.push(Instruction { work, out: self.register(node), arguments });
            routine.computed.insert(node);
        }
        routine.result = outputs.first().map_or(PREVIOUS, |&output| shortcut(&routine, self.register(output)));
        routine
    }

    pub fn finish(self) -> Program {
        Program { registers: self.registers }
    }

    fn register(&mut self, node: Node) -> u32 {
        self.slot(node).start as u32
    }

    fn is_scalar(&self, node: Node) -> bool {
        let is_simple = matches!(self.graph.parts(node).0, Operation::Unary(_) | Operation::Binary(_) | Operation::If);
        is_simple && self.graph.shape(node) == Shape::Scalar
    }

    /// Whether the node can be computed a block at a time.
    fn is_blockwise(&self, node: Node) -> bool {
        let operation = self.graph.parts(node).0;
        operation == Operation::Sum || (operation.is_elementwise() && self.graph.shape(node) != Shape::Scalar)
    }

    /// The last node of the one pass that uses this array, if it can be a stage of that pass.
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
        let mut stages = Vec::new();
        for &node in members.iter().rev() {
            if node != last {
                let fresh = self.registers.len();
                blocks.insert(node, self.spare_blocks.pop().unwrap_or(fresh));
                self.registers.resize(fresh.max(blocks[&node] + BLOCK), 0.0);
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
            stages.push(Stage { operation, out: operand(node), arguments: operands });
            let spent =
                arguments.iter().filter(|argument| users.get(argument).is_some_and(|all| all.last() == Some(&node)));
            self.spare_blocks.extend(spent.filter_map(|argument| blocks.remove(argument)));
        }
        ArrayPass { stages, length }
    }

    /// The work for a number, its arguments' registers, and the nodes that it takes in.
    fn fused(&mut self, node: Node, users: &Users) -> (Work, [u32; 4], Vec<Node>) {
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
        let mut taken: Vec<Node> = product.iter().map(|product| product.0).collect();
        let addend = product.map(|product| product.2);
        let (work, arguments): (Work, Vec<Option<Node>>) =
            match (factors.and_then(|factors| either(factors, O::Unary(Unary::Square))), product) {
                (Some((square, base, factor)), _) => {
                    let gap = inner(base[0], O::Binary(Subtract));
                    taken.extend([square].into_iter().chain(gap.map(|_| base[0])));
                    let ends = gap.unwrap_or(base);
                    (Work::Parabola, vec![Some(ends[0]), ends.get(1).copied(), Some(factor), addend])
                }
                (_, Some((_, factors, _))) => (Work::MultiplyAdd, vec![Some(factors[0]), Some(factors[1]), addend]),
                _ => (single(operation), arguments.iter().copied().map(Some).collect()),
            };
        let registers = [0, 1, 2, 3]
            .map(|which| arguments.get(which).copied().flatten().map_or(self.zero, |node| self.register(node)));
        (work, registers, taken)
    }
}

fn single(operation: Operation) -> Work {
    match operation {
        Operation::Binary(Binary::Add) => Work::Add,
        Operation::Binary(Binary::Subtract) => Work::Subtract,
        Operation::Binary(Binary::Multiply) => Work::Multiply,
        Operation::Binary(Binary::Divide) => Work::Divide,
        Operation::Binary(Binary::LogAddExp) => Work::LogAddExp,
        Operation::Binary(binary) => Work::Binary(binary),
        Operation::Unary(Unary::Square) => Work::Square,
        Operation::Unary(Unary::Log) => Work::Log,
        Operation::Unary(unary) => Work::Unary(unary),
        _ => Work::If,
    }
}

/// `register`, or [`PREVIOUS`] if the routine's last instruction so far fills it.
fn shortcut(routine: &Routine, register: u32) -> u32 {
    if routine.instructions.last().is_some_and(|last| last.out == register) { PREVIOUS } else { register }
}
