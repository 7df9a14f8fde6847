//! Keeps a group together on its way to each barrier.
//!
//! Drivers take for granted that all of a group reach a barrier or none, and where that is false
//! they run checked code for work-items that failed the check. So whatever decides about a barrier
//! is either shown to be the same for the whole group, or voted on.

mod outline;
mod rewrite;
mod uniform;

use clkernel_syntax::builtins::Group;

use crate::ir::{Module, Search, Statement};

/// `watched` picks the loops that vote in each round only to learn of faults.
pub fn insert(module: &mut Module, group: Group, watched: &dyn Fn(&Statement) -> bool) {
    if !module.any(|statement| statement.group() == Some(group)) {
        return;
    }
    let meets = Search::new(&module.functions, |statement| {
        statement.group() == Some(group)
    });
    let mut outlines = outline::all(module, group, &meets, watched);
    uniform::analyse(module, group, &mut outlines);
    rewrite::all(module, group, outlines);
}
