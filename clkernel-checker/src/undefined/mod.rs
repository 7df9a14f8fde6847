//! Makes it a fault to use a value that C leaves undefined.
//!
//! Lowering has marked each [`Hazard`]. Sound code may compute such a value and drop it, so a number
//! that may be undefined gets a shadow, which follows it to where it is used: in an index, a branch
//! or a store. These passes come after the proof, so what that has ruled out costs nothing.
//!
//! | Module | Job |
//! | --- | --- |
//! | `values`, `elements`, `members`, `nans`, `channels` | One pass each |
//! | `tracker` | The walk that `values` and `elements` share, with `statement`, `expression`, `operators`, `calls` and `cells` |
//! | `shadow`, `leaves`, `shared`, `uses` | Shadows, the parts of a value that have one, memory for them, and their faults |

mod calls;
mod cells;
pub mod channels;
pub mod elements;
mod expression;
mod leaves;
pub mod members;
pub mod nans;
mod operators;
mod shadow;
mod shared;
mod statement;
mod tracker;
mod uses;
pub mod values;

use std::mem;

use crate::ir::{Block, FunctionId, Hazard, Module, Pool, SiteKind, Statement};
use crate::variant::Sanitize;

/// The sanitizer's checks for undefined values that could find something.
pub fn sanitizable(module: &Module) -> Sanitize {
    let has = |test: fn(&Hazard) -> bool| {
        let mut sites = module.pool.sites.iter();
        sites.any(|(_, site)| matches!(&site.kind, SiteKind::Hazard(hazard) if test(hazard)))
    };
    Sanitize {
        elements: elements::applies(module) || has(|it| matches!(it, Hazard::Member(..))),
        nan: nans::applies(module),
        overflow: has(|it| *it == Hazard::Operator),
        ..Sanitize::NONE
    }
}

/// Replaces each statement, after those within it, by what `replace` adds to its block.
fn rewrite(
    module: &mut Module,
    mut replace: impl FnMut(Statement, FunctionId, &mut Pool, &mut Block),
) {
    fn walk(block: &mut Block, replace: &mut dyn FnMut(Statement, &mut Block)) {
        for mut statement in mem::take(block) {
            for inner in statement.blocks_mut() {
                walk(inner, replace);
            }
            replace(statement, block);
        }
    }
    for (id, function) in module.functions.iter_mut().enumerate() {
        walk(&mut function.body, &mut |statement, out| {
            replace(statement, id, &mut module.pool, out);
        });
    }
}

fn insert_before(module: &mut Module, mut checks: impl FnMut(&Statement, &mut Pool) -> Block) {
    rewrite(module, |statement, _, pool, out| {
        out.extend(checks(&statement, pool));
        out.push(statement);
    });
}
