//! Keeps the optimiser from undoing the funnels.
//!
//! Where all the ways into a place end with a barrier, LLVM 15 moves those barriers into that place.
//! Work-items that have parted then meet only at the join, which the funnels are there to prevent.
//! It never moves inline assembly, so all ways but one end with an empty piece of that. PoCL cannot
//! vectorise the code around one, so they are few.

use clkernel_syntax::builtins::Group;

use crate::ir::{Block, Builtin, Effect, ExprKind, Label, Module, Operand, Pool, Search};
use crate::ir::{Statement, StatementKind, Type};

/// It comes last, since the other passes know a plain jump by its having nothing else to do.
pub fn insert(module: &mut Module) {
    let meets = Search::new(&module.functions, |statement: &Statement| {
        statement.group() == Some(Group::WorkGroup)
    });
    let mut anchorer = Anchorer {
        pool: &mut module.pool,
        meets: &meets,
    };
    for function in &mut module.functions {
        anchorer.block(&mut function.body, &[function.exit]);
    }
}

struct Anchorer<'a, T> {
    pool: &'a mut Pool,
    meets: &'a Search<T>,
}

impl<T: Fn(&Statement) -> bool> Anchorer<'_, T> {
    /// A jump counts as a way, since its condition may turn out to be constant. It then cuts off the
    /// rest of the block, so the block gives only one way to each of its `own` labels.
    fn block(&mut self, block: &mut Block, own: &[Label]) {
        let mut follows_vote = false;
        for statement in block {
            if self.meets.in_statement(statement) {
                self.construct(statement);
            } else if statement.is_plain_jump() && !follows_vote {
                let jump = statement.blocks_mut().swap_remove(0);
                if !matches!(jump[0].kind, StatementKind::Exit(label) if own.contains(&label)) {
                    jump.insert(0, self.anchor().at(jump[0].extent));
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
            // After a barrier it is near no other code.
            let way = if last.is_barrier() { then } else { otherwise };
            way.push(self.anchor().at(statement.extent));
        }
    }

    fn anchor(&mut self) -> StatementKind {
        let nothing = self.pool.add(ExprKind::Literal("\"\"".into()), Type::Void);
        StatementKind::Builtin(Box::new(Builtin {
            result: None,
            name: "__asm__ volatile".into(),
            operands: vec![Operand::Value(nothing)],
            effect: Effect::Other,
        }))
    }
}
