//! Ends loops after a fault. A failed load gives zero, on which a sound loop may never end.

use super::Policy;
use crate::Safeguard;
use crate::ir::{
    ExprKind, Flag, Loop, Module, Pool, Search, Statement, StatementKind, Type, visit_mut,
};
use crate::proof::Rounds;

/// Tells whether any loop waits for other work-items.
pub fn insert(module: &mut Module, policy: Policy) -> bool {
    let faults = module.any(|statement| policy.may_fault(statement));
    let votes = module.meets();
    let meets = Search::new(&module.functions, |statement| statement.group().is_some());
    let talks = Search::new(&module.functions, Statement::communicates);

    let mut any_spins = false;
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            let StatementKind::Loop(repeat) = &statement.kind else {
                return;
            };
            let endless = policy.proof.rounds(repeat.exit) == Rounds::Any;
            let spins = endless && (faults || votes) && talks.in_statement(statement);
            any_spins |= spins;

            // A loop with a barrier ends by a vote, since its group must leave together.
            if (spins || faults && may_last(repeat, policy)) && !meets.in_statement(statement) {
                stop(statement, spins, &mut module.pool);
            }
        });
    }
    any_spins
}

/// Whether a loop with a barrier must ask in each round if any of its group has faulted. One
/// whose end depends on data votes on that anyway.
pub fn needs_vote(
    statement: &Statement,
    faults: &Search<impl Fn(&Statement) -> bool>,
    policy: Policy,
) -> bool {
    matches!(&statement.kind, StatementKind::Loop(repeat) if may_last(repeat, policy))
        && policy.is_fallback()
        && policy.variant.has(Safeguard::LoopExits)
        && faults.in_statement(statement)
}

/// A loop takes as long as its launch asks for, unless the launch is at odds with its buffers.
fn may_last(repeat: &Loop, policy: Policy) -> bool {
    match policy.proof.rounds(repeat.exit) {
        Rounds::Few => false,
        Rounds::Asked => policy.is_fallback(),
        Rounds::Any => true,
    }
}

fn stop(statement: &mut Statement, spins: bool, pool: &mut Pool) {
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

/// Whether this is the test that `insert` puts at the start of a loop.
pub fn is_stop(statement: &Statement, pool: &Pool) -> bool {
    matches!(statement.kind, StatementKind::If(flag, ..)
        if matches!(pool.kind(flag), ExprKind::Flag(Flag::Faulted)))
}
