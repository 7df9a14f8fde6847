//! Ends loops after a fault. A failed load gives zero, on which a sound loop may never end.

use super::Context;
use crate::ir::{ExprKind, Flag, Loop, Module, Pool, Statement, StatementKind, Type, visit_mut};
use crate::proof::Iterations;

pub fn run(module: &mut Module, context: &mut Context) {
    let has_checks = context.checks_late()
        || module.any(|statement| context.may_fault(statement) || statement.notes_fault());
    let may_vote = context.reach.kernel().synchronizes_any();

    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            let StatementKind::Loop(repeat) = &statement.kind else {
                return;
            };
            let reached = context.reach.statement(statement);
            let is_unbounded = context.proof.iterations(repeat.exit) == Iterations::Any;
            // It may be waiting for a work-item that has faulted, and will never answer.
            let spins = is_unbounded && reached.communicates && (has_checks || may_vote);
            module.harness.broadcasts_faults |= spins;

            // A loop with a barrier ends by a vote, since its group must leave together.
            let needs_exit = spins || has_checks && may_run_long(repeat, context);
            if needs_exit && !reached.synchronizes_any() {
                add_exit(statement, spins, &mut module.pool);
            }
        });
    }
}

/// A loop that its launch's numbers bound is trusted, unless those are at odds with its buffers.
pub fn may_run_long(repeat: &Loop, context: &Context) -> bool {
    match context.proof.iterations(repeat.exit) {
        Iterations::Few => false,
        Iterations::Asked => context.is_fallback(),
        Iterations::Any => true,
    }
}

fn add_exit(statement: &mut Statement, spins: bool, pool: &mut Pool) {
    let StatementKind::Loop(repeat) = &mut statement.kind else {
        return;
    };
    let flag = if spins { Flag::Stopped } else { Flag::Faulted };
    let flag = pool.add(ExprKind::Flag(flag), Type::INT);
    let test = StatementKind::exit_if(flag, repeat.exit, statement.extent).at(statement.extent);

    // Reading the record is slow, so a loop that succeeds at once does without.
    if spins {
        repeat.step.push(test);
    } else {
        repeat.body.insert(0, test);
    }
}

/// Whether this is the test that `run` puts at the start of a loop.
pub fn is_exit_test(statement: &Statement, pool: &Pool) -> bool {
    matches!(statement.kind, StatementKind::If(flag, ..)
        if matches!(pool.kind(flag), ExprKind::Flag(Flag::Faulted)))
}
