//! Makes a kernel that can fault write the host's record as it ends.

use clkernel_syntax::builtins::Query;

use super::Context;
use crate::ir::{Module, Statement};

/// It must follow every pass that adds a check or a vote.
pub fn run(module: &mut Module, context: &mut Context) {
    if module.harness.broadcasts_faults || module.any(Statement::notes_fault) {
        let ids = [0, 1, 2].map(|dimension| module.pool.query(Query::GlobalId, dimension));
        module.harness.reported_ids = Some(ids);
        module.harness.audits = context.variant.switches.audit;
    }
}
