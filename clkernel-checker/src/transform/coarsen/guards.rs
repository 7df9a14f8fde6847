//! Rewrites a work-item's control flow so that as much of it as possible is common to all lanes.

use std::slice;

use clkernel_syntax::typed::{BinaryOp, Extent, UnaryOp};

use super::variance::Variance;
use crate::analysis::is_private;
use crate::ir::{
    Block, Effect, ExprId, ExprKind, Label, Pool, Statement, StatementKind, count, outward_jumps,
    visit, visit_mut,
};

/// Assumes that all lanes pass the guards that a kernel starts with, such as `if (i < n)`. If one does
/// not, the thread jumps to `apart` before it has had any effect. `done` ends the block.
pub fn speculate(
    block: Block,
    done: Label,
    apart: Label,
    variance: &Variance,
    pool: &mut Pool,
) -> Block {
    let mut pending: Block = block.into_iter().rev().collect();
    let mut out = Block::new();
    while let Some(mut statement) = pending.pop() {
        let extent = statement.extent;
        if let StatementKind::If(condition, then, otherwise) = &mut statement.kind
            && let Some(outcome) = likely_outcome(then, otherwise, pending.is_empty(), done)
        {
            let (taken, other) = if outcome {
                (then, otherwise)
            } else {
                (otherwise, then)
            };
            let only_leaves = other
                .iter()
                .all(|each| matches!(each.kind, StatementKind::Exit(_)));
            let mut failures = Vec::new();
            split(*condition, !outcome, pool, &mut failures);
            for failure in failures {
                let is_common = only_leaves && variance.expression(failure, pool) == 0;
                out.push(leave_if(
                    failure,
                    if is_common { done } else { apart },
                    extent,
                ));
            }
            pending.extend(taken.drain(..).rev());
        } else if can_be_repeated(&statement, pool) {
            out.push(statement);
        } else {
            pending.push(statement);
            break;
        }
    }
    out.extend(pending.into_iter().rev());
    out
}

/// The outcome of a guard that leads to the kernel's main work, if the other one ends the kernel.
fn likely_outcome(then: &Block, otherwise: &Block, is_last: bool, done: Label) -> Option<bool> {
    let leaves = |block: &Block| {
        block
            .last()
            .is_some_and(|last| matches!(last.kind, StatementKind::Exit(to) if to == done))
    };
    match (leaves(then), leaves(otherwise)) {
        _ if is_last => Some(count(then) >= count(otherwise)),
        (true, false) => Some(false),
        (false, true) => Some(true),
        _ => None,
    }
}

/// Adds tests of which one holds if and only if the condition has this outcome.
fn split(condition: ExprId, outcome: bool, pool: &mut Pool, tests: &mut Vec<ExprId>) {
    match *pool.kind(condition) {
        ExprKind::Unary(UnaryOp::Not, inner) => split(inner, !outcome, pool, tests),
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
            if outcome == (op == BinaryOp::Or) =>
        {
            split(a, outcome, pool, tests);
            split(b, outcome, pool, tests);
        }
        _ if outcome => tests.push(condition),
        _ => tests.push(pool.not(condition)),
    }
}

fn leave_if(condition: ExprId, label: Label, extent: Extent) -> Statement {
    StatementKind::exit_if(condition, label, extent).at(extent)
}

/// Whether a statement is cheap and changes nothing but the work-item's own variables.
fn can_be_repeated(statement: &Statement, pool: &Pool) -> bool {
    let mut is_harmless = outward_jumps(slice::from_ref(statement)).is_empty();
    visit(slice::from_ref(statement), &mut |inner| {
        let writes = inner
            .access()
            .is_some_and(|access| access.writes && !is_private(access, pool));
        let draws = matches!(inner.effect(), Some(Effect::Pixel(pixel)) if pixel.writes);
        is_harmless &= !writes && !draws && !matches!(inner.kind, StatementKind::Loop(_));
    });
    is_harmless
}

/// Where a statement may jump to `end`, the end of its block, puts it and the rest of the block into
/// a construct of their own. If lanes disagree on that jump, only this tail is then repeated.
pub fn isolate_tails(block: &mut Block, end: Label, pool: &mut Pool) {
    for statement in block.iter_mut() {
        isolate_within(statement, pool);
    }
    let jumps_to_end = |statement: &Statement| {
        outward_jumps(slice::from_ref(statement))
            .iter()
            .any(|jump| jump.0 == end)
    };
    while let Some(start) = block.iter().rposition(jumps_to_end) {
        let (mut tail, own) = (block.split_off(start), pool.label());
        let extent = tail[0].extent;
        visit_mut(&mut tail[..1], &mut |statement| {
            statement.map_labels(|label| if label == end { own } else { label })
        });
        block.push(StatementKind::Labelled(tail, own).at(extent));
    }
}

fn isolate_within(statement: &mut Statement, pool: &mut Pool) {
    match &mut statement.kind {
        StatementKind::Labelled(body, end) => isolate_tails(body, *end, pool),
        StatementKind::Loop(repeat) => isolate_tails(&mut repeat.body, repeat.next, pool),
        _ => {
            for inner in statement.blocks_mut().into_iter().flatten() {
                isolate_within(inner, pool);
            }
        }
    }
}
