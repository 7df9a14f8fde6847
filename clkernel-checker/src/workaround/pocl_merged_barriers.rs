//! PoCL 3.1: where all paths into a block end with a barrier, LLVM 15 sinks those barriers into the
//! block. That undoes `pocl_divergent_joins`, since work-items then reconverge only at the join.
//!
//! LLVM never moves inline assembly, so all paths but one end with an empty `asm`. PoCL cannot
//! vectorise the code around one, so as few as possible are added.

use clkernel_syntax::builtins::Group;

use super::empty_asm::empty_asm;
use crate::analysis::Reach;
use crate::ir::{Block, Label, Module, Pool, Statement, StatementKind};
use crate::safeguard::Context;

/// It follows the other passes on control flow, which know a plain jump by its having nothing else to do.
pub fn run(module: &mut Module, context: &mut Context) {
    let mut inserter = Inserter {
        pool: &mut module.pool,
        reach: &context.reach,
    };
    for function in &mut module.functions {
        inserter.block(&mut function.body, &[function.exit]);
    }
}

struct Inserter<'a> {
    pool: &'a mut Pool,
    reach: &'a Reach,
}

impl Inserter<'_> {
    /// A conditional jump counts as a path, since its condition may turn out to be constant. It then
    /// cuts off the rest of the block, so the block gives only one path to each of its `own` labels.
    fn block(&mut self, block: &mut Block, own: &[Label]) {
        let mut follows_vote = false;
        for statement in block {
            if self
                .reach
                .statement(statement)
                .synchronizes(Group::WorkGroup)
            {
                self.construct(statement);
            } else if statement.is_plain_jump() && !follows_vote {
                let jump = statement.blocks_mut().swap_remove(0);
                if !matches!(jump[0].kind, StatementKind::Exit(label) if own.contains(&label)) {
                    jump.insert(0, empty_asm(self.pool).at(jump[0].extent));
                }
            }
            follows_vote = matches!(statement.kind, StatementKind::Vote(..));
        }
    }

    fn construct(&mut self, statement: &mut Statement) {
        let own = match statement.kind {
            StatementKind::Switch(..) => Vec::new(),
            _ => statement.labels(),
        };
        for block in statement.blocks_mut() {
            self.block(block, &own);
        }

        if let StatementKind::If(_, then, otherwise) = &mut statement.kind
            && let (Some(last), false) = (then.last(), otherwise.is_empty())
        {
            // Right after a barrier, it hinders the vectorising of no other code.
            let path = if last.is_barrier() { then } else { otherwise };
            path.push(empty_asm(self.pool).at(statement.extent));
        }
    }
}
