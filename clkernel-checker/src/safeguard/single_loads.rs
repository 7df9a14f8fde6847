//! Makes a load volatile if an index depends on it, and its memory may change or be undefined.
//!
//! A compiler may otherwise load it once for the check and again for the access.

use std::collections::HashSet;

use super::Context;
use crate::analysis::{Storage, Written};
use crate::ir::{Effect, Module, Pool, Statement, StatementKind, visit_mut};

pub fn run(module: &mut Module, context: &mut Context) {
    let critical = context.dataflow(module).feeding_checks();
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            if loads_changing_value(statement, &critical, &context.written, &module.pool) {
                load_once(statement, &mut module.pool);
            }
        });
    }
}

/// Whether the statement gives one of `targets` a value from memory that may change.
pub fn loads_changing_value(
    statement: &Statement,
    targets: &HashSet<Storage>,
    written: &Written,
    pool: &Pool,
) -> bool {
    (statement.result().zip(statement.access())).is_some_and(|(result, access)| {
        targets.contains(&Storage::of(result, pool)) && written.may_differ(access)
    })
}

/// A builtin such as `vload4` takes no volatile pointer, so its result is made volatile instead.
pub fn load_once(statement: &mut Statement, pool: &mut Pool) {
    if let StatementKind::Load(_, access) = &mut statement.kind {
        access.volatile = true;
    } else if let (Some(Effect::Memory(_)), Some(result)) = (statement.effect(), statement.result())
    {
        pool.variables[result].volatile = true;
    }
}
