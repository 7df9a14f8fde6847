//! Ends each round of a loop that has a barrier with one more, on a CPU.
//!
//! PoCL 3.1 and 7.1 miscompile such a loop if work-items branch apart just before its end, and its
//! test does not come first: the optimiser gives it two ways back, and PoCL takes each for a barrier.
//! Our votes and checks give loops that shape. PoCL puts a barrier there anyway, so this is free.

use clkernel_syntax::builtins::Group;

use super::Policy;
use crate::ir::{Module, Search, Statement, StatementKind, visit_mut};

pub fn close(module: &mut Module, policy: Policy) {
    let is_barrier = |statement: &Statement| statement.group() == Some(Group::WorkGroup);
    let meets = Search::new(&module.functions, is_barrier);
    let reshaped = Search::new(&module.functions, |statement| {
        matches!(statement.kind, StatementKind::Vote(..))
            || policy.may_fault(statement)
            || policy.variant.audit
    });

    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            let at_risk = matches!(statement.kind, StatementKind::Loop(_))
                && meets.in_statement(statement)
                && reshaped.in_statement(statement);
            if let (StatementKind::Loop(repeat), true) = (&mut statement.kind, at_risk) {
                repeat.step.push(module.pool.barrier().at(statement.extent));
            }
        });
    }
}
