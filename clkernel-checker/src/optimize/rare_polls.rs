//! Runs a short loop that can be cancelled in batches, with one poll for each. On a GPU a batch is
//! unrolled, since even counting its iterations would take a large part of such a loop's time.

use std::mem;

use clkernel_syntax::typed::{BinaryOp, Extent, Unroll};

use crate::ir::{
    ExprKind, Flag, Label, Loop, Module, Pool, SiteId, Statement, StatementKind, Type, visit,
};
use crate::safeguard::Context;
use crate::safeguard::cancellation::{CPU_INTERVAL, as_poll};
use crate::variant::Driver;

/// The statements in a batch, beside which counting it is too little to matter.
const BATCH_STATEMENTS: usize = 512;
/// Those of all of a kernel's unrolled batches. A driver takes minutes to compile ten times as many.
const UNROLLED_STATEMENTS: usize = 1024;
const MOST_ITERATIONS: usize = 64;

pub fn run(module: &mut Module, context: &mut Context) {
    let driver = &context.variant.driver;
    if driver.vectorizes_loops && !has_one_loop_and_no_check(module) {
        return;
    }
    let mut polls = 0;
    module.visit(|statement| polls += usize::from(as_poll(statement, &module.pool).is_some()));
    let size = match driver.cpu {
        true => BATCH_STATEMENTS,
        false => BATCH_STATEMENTS.min(UNROLLED_STATEMENTS / polls.max(1)),
    };
    for function in &mut module.functions {
        batch_all(&mut function.body, driver, size, &mut module.pool);
    }
}

/// Intel's vectoriser can crash on batches in any other kernel, or in a loop that is not plain.
fn has_one_loop_and_no_check(module: &Module) -> bool {
    let mut loops = 0;
    module
        .visit(|statement| loops += usize::from(matches!(statement.kind, StatementKind::Loop(_))));
    loops == 1 && !module.any(Statement::notes_fault)
}

fn batch_all(block: &mut [Statement], driver: &Driver, size: usize, pool: &mut Pool) {
    for statement in block {
        for inner in statement.blocks_mut() {
            batch_all(inner, driver, size, pool);
        }
        if let StatementKind::Loop(repeat) = &mut statement.kind
            && let Some((site, 1)) = repeat.step.last().and_then(|last| as_poll(last, pool))
            && repeat.unroll.is_none()
        {
            if !driver.vectorizes_loops {
                batch(repeat, site, statement.extent, size, !driver.cpu, pool);
            } else if is_plain(repeat) {
                batch_by_condition(repeat, site, statement.extent, pool);
            }
        }
    }
}

/// Moves the iterations into an inner loop of about `size` statements, and leaves the poll to the outer one.
fn batch(
    repeat: &mut Loop,
    site: SiteId,
    extent: Extent,
    size: usize,
    unrolls: bool,
    pool: &mut Pool,
) {
    let mut len = 0;
    for block in [&repeat.body, &repeat.step] {
        visit(block, &mut |_| len += 1);
    }
    let iterations = (size / len).min(MOST_ITERATIONS);
    if iterations < 2 {
        return;
    }

    // A CPU's compiler does better if whatever left the loop leaves only the batch, with no `goto`.
    let batch_done = match unrolls {
        true => pool.label(),
        false => mem::replace(&mut repeat.exit, pool.label()),
    };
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
    ];
    if !unrolls {
        let has_ended = StatementKind::exit_if(pool.not(is_full), repeat.exit, extent);
        repeat.body.push(has_ended.at(extent));
    }
    repeat.step = vec![poll(site, iterations as u32, repeat.exit, extent, pool)];
}

/// Whether the test at its top is a loop's only way out, apart from the poll at its end.
fn is_plain(repeat: &Loop) -> bool {
    let Some((first, rest)) = repeat.body.split_first() else {
        return false;
    };
    let mut is_plain = first.leaves(repeat.exit);
    for block in [rest, &repeat.step[..repeat.step.len() - 1]] {
        visit(block, &mut |statement| {
            is_plain &= !matches!(statement.kind, StatementKind::Exit(_));
        });
    }
    is_plain
}

/// Makes the count part of the loop's own condition, which the outer loop tests again. A vectoriser
/// then needs no mask for it.
fn batch_by_condition(repeat: &mut Loop, site: SiteId, extent: Extent, pool: &mut Pool) {
    let test = repeat.body.remove(0);
    let count = pool.variable("batched", Type::UINT);
    let (zero, counted, batch_done) = (pool.zero(Type::UINT), pool.read(count), pool.label());
    let is_full = pool.binary_with(BinaryOp::GreaterEqual, counted, CPU_INTERVAL.into());
    let ends = pool.binary(BinaryOp::Or, is_full, test.expressions()[0]);

    let mut inner = Loop {
        body: vec![StatementKind::exit_if(ends, batch_done, extent).at(extent)],
        next: mem::replace(&mut repeat.next, pool.label()),
        step: mem::take(&mut repeat.step),
        exit: batch_done,
        unroll: None,
    };
    inner.body.append(&mut repeat.body);
    inner.step.pop();
    (inner.step).push(StatementKind::assign(count, pool.plus(counted, 1)).at(extent));

    repeat.body = vec![
        StatementKind::assign(count, zero).at(extent),
        StatementKind::Loop(inner.into()).at(extent),
        test,
    ];
    repeat.step = vec![poll(site, CPU_INTERVAL, repeat.exit, extent, pool)];
}

fn poll(site: SiteId, iterations: u32, exit: Label, extent: Extent, pool: &mut Pool) -> Statement {
    let is_cancelled = pool.add(ExprKind::Flag(Flag::Cancelled(site, iterations)), Type::INT);
    StatementKind::exit_if(is_cancelled, exit, extent).at(extent)
}
