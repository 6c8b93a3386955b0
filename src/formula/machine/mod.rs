//! Takes a graph and the nodes that are wanted, and gives routines that compute them.
//!
//! The [`Assembler`] gives each value a [`Slot`] in one array of registers, and lists each [`Routine`]'s instructions.
//! A caller copies the [`Program`]'s registers, writes the inputs at their start, runs a routine and reads the slots.
//! An instruction computes one number, or runs a pass over arrays.

mod array_pass;
mod assembler;
mod program;
mod slot;

pub use assembler::Assembler;
pub use program::{Program, Routine};
pub use slot::Slot;
