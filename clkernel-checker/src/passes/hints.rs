//! Tells a compiler that checks pass, so that it keeps its registers for the way without a fault.

use super::Policy;
use crate::ir::{ExprId, ExprKind, Module, Pool, Type};

#[derive(Clone, Copy)]
pub struct Hints {
    wanted: bool,
}

impl Hints {
    /// A kernel with a barrier gets none, lest they disturb the branches that the funnels lay out.
    pub fn new(module: &Module, policy: Policy) -> Self {
        let wanted = policy.variant.hinted && !module.meets();
        Self { wanted }
    }

    /// A test that nearly always gives 1.
    pub fn usually(self, test: ExprId, pool: &mut Pool) -> ExprId {
        if !self.wanted {
            return test;
        }
        let operands = vec![test, pool.integer(1, Type::INT)];
        let call = ExprKind::Call("__builtin_expect".into(), operands);
        pool.add(call, Type::LONG)
    }
}
