//! Runs a short loop that can be cancelled in batches, with one poll for each. On a GPU a batch is
//! unrolled, since even counting its iterations would take a large part of such a loop's time.

use std::mem;

use clkernel_syntax::typed::{BinaryOp, Extent, Unroll};

use crate::ir::{ExprKind, Flag, Loop, Module, Pool, Statement, StatementKind, Type, visit};
use crate::safeguard::Context;
use crate::safeguard::cancellation::as_poll;

/// The statements in a batch, beside which counting it is too little to matter.
const BATCH_STATEMENTS: usize = 128;
const MOST_ITERATIONS: usize = 32;

pub fn run(module: &mut Module, context: &mut Context) {
    let unrolls = !context.variant.driver.cpu;
    for function in &mut module.functions {
        batch_all(&mut function.body, unrolls, &mut module.pool);
    }
}

fn batch_all(block: &mut [Statement], unrolls: bool, pool: &mut Pool) {
    for statement in block {
        for inner in statement.blocks_mut() {
            batch_all(inner, unrolls, pool);
        }
        if let StatementKind::Loop(repeat) = &mut statement.kind {
            batch(repeat, statement.extent, unrolls, pool);
        }
    }
}

/// Moves the iterations into an inner loop with a fixed count, and leaves the poll to the outer one.
fn batch(repeat: &mut Loop, extent: Extent, unrolls: bool, pool: &mut Pool) {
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

    // Whatever left the loop now leaves only the batch, which a vectoriser handles better than `goto`.
    let batch_done = mem::replace(&mut repeat.exit, pool.label());
    let count = pool.temporary("batched", Type::UINT);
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
        unroll: unrolls.then_some(Unroll::By(iterations as u32)),
    };

    repeat.body = vec![
        StatementKind::assign(count, zero).at(extent),
        StatementKind::Loop(inner.into()).at(extent),
        StatementKind::exit_if(pool.not(is_full), repeat.exit, extent).at(extent),
    ];
    let is_cancelled = pool.add(
        ExprKind::Flag(Flag::Cancelled(site, iterations as u32)),
        Type::INT,
    );
    repeat.step = vec![StatementKind::exit_if(is_cancelled, repeat.exit, extent).at(extent)];
}
