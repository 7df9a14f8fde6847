//! A statement that does nothing, and that an optimiser can neither remove nor vectorise.

use crate::ir::{Builtin, Effect, ExprKind, Operand, Pool, StatementKind, Type};

pub fn empty_asm(pool: &mut Pool) -> StatementKind {
    let nothing = pool.add(ExprKind::Literal("\"\"".into()), Type::Void);
    StatementKind::Builtin(Box::new(Builtin {
        result: None,
        name: "__asm__ volatile".into(),
        operands: vec![Operand::Value(nothing)],
        effect: Effect::Other,
    }))
}
