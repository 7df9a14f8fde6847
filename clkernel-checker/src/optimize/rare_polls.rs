//! Unrolls a short loop that can be cancelled, so that it counts its iterations only once in a batch.
//! Counting each would take as long as a quarter of such a loop.

use std::mem;

use clkernel_syntax::typed::{BinaryOp, Extent, Unroll};

use crate::ir::{ExprKind, Flag, Loop, Module, Pool, Statement, StatementKind, Type, visit};
use crate::safeguard::Context;
use crate::safeguard::cancellation::as_poll;

/// The statements in a batch, beside which counting it is too little to matter.
const BATCH_STATEMENTS: usize = 128;
const MOST_ITERATIONS: usize = 32;

pub fn run(module: &mut Module, _: &mut Context) {
    for function in &mut module.functions {
        batch_all(&mut function.body, &mut module.pool);
    }
}

fn batch_all(block: &mut [Statement], pool: &mut Pool) {
    for statement in block {
        for inner in statement.blocks_mut() {
            batch_all(inner, pool);
        }
        if let StatementKind::Loop(repeat) = &mut statement.kind {
            batch(repeat, statement.extent, pool);
        }
    }
}

/// Moves the iterations into an inner loop with a fixed count, and leaves the poll to the outer one.
fn batch(repeat: &mut Loop, extent: Extent, pool: &mut Pool) {
    let Some((site, 1)) = repeat.step.last().and_then(|last| as_poll(last, pool)) else {
        return;
    };
    let mut len = 0;
    for block in [&repeat.body, &repeat.step] {
        visit(block, &mut |_| len += 1);
    }
    let iterations = (BATCH_STATEMENTS / len).min(MOST_ITERATIONS);
    if iterations < 2 || repeat.unroll.is_some() {
        return;
    }

    let (count, batch_done) = (pool.temporary("batched", Type::UINT), pool.label());
    let (zero, counted) = (pool.zero(Type::UINT), pool.read(count));
    let one_more = pool.binary_with(BinaryOp::Add, counted, 1);
    let is_full = pool.binary_with(BinaryOp::Equal, counted, iterations as i128);
    let mut step = mem::take(&mut repeat.step);
    step.pop();
    // Older compilers find the count of a loop with several exits only at its very end.
    step.push(StatementKind::assign(count, one_more).at(extent));
    step.push(StatementKind::exit_if(is_full, batch_done, extent).at(extent));
    let inner = Loop {
        body: mem::take(&mut repeat.body),
        next: mem::replace(&mut repeat.next, pool.label()),
        step,
        exit: batch_done,
        unroll: Some(Unroll::Fully),
    };

    repeat.body = vec![
        StatementKind::assign(count, zero).at(extent),
        StatementKind::Loop(inner.into()).at(extent),
    ];
    let is_cancelled = pool.add(
        ExprKind::Flag(Flag::Cancelled(site, iterations as u32)),
        Type::INT,
    );
    repeat.step = vec![StatementKind::exit_if(is_cancelled, repeat.exit, extent).at(extent)];
}
