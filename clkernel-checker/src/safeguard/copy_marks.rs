//! Removes the marks of asynchronous copies.
//!
//! A whole group must reach a copy, or some of its elements would not be copied. Its mark counts as
//! a collective function, so the votes have seen to that. The copy itself needs no barrier.

use super::Context;
use crate::ir::{Block, Module};

pub fn run(module: &mut Module, _: &mut Context) {
    for function in &mut module.functions {
        remove(&mut function.body);
    }
}

fn remove(block: &mut Block) {
    block.retain(|statement| !statement.marks_copy());
    for statement in block {
        statement.blocks_mut().into_iter().for_each(remove);
    }
}
