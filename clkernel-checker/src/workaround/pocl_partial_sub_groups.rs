//! PoCL 7 builds shuffles, ballots and their kin from barriers, so they give wrong values unless
//! the whole sub-group reaches them. Treating them as collective makes that a fault instead.

use clkernel_syntax::builtins::Group;

use crate::analysis::Reach;
use crate::ir::{Builtin, Effect, Module, StatementKind, visit_mut};
use crate::safeguard::Context;

/// It changes what the kernel reaches, so it comes before every pass that asks.
pub fn run(module: &mut Module, context: &mut Context) {
    let mut changed = false;
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            if let StatementKind::Builtin(call) = &mut statement.kind
                && exchanges_among_active(call)
            {
                call.effect = Effect::Together(Group::SubGroup);
                changed = true;
            }
        });
    }
    if changed {
        context.reach = Reach::of(module);
    }
}

/// The functions that only inspect a ballot exchange nothing.
fn exchanges_among_active(call: &Builtin) -> bool {
    let Some(name) = call.name.strip_prefix("sub_group_") else {
        return false;
    };
    matches!(call.effect, Effect::Other) && !name.starts_with("ballot_") && name != "inverse_ballot"
}
