//! Oclgrind 21.10 lacks `llvm.abs`, into which the optimiser folds our own spelling of `abs`. Its
//! builtin is right for the least value too, so that is called instead.

use crate::ir::{ExprKind, Helper, Module, Pool};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    module.pool.respell_each(|_: &mut Pool, kind| match kind {
        ExprKind::Helper(Helper::Magnitude, operands) => {
            Some(ExprKind::Call("abs".into(), operands))
        }
        _ => None,
    });
}
