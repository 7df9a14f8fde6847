//! Finds the loops that add or multiply floats up. Intel's CPU runtime may regroup those as it
//! vectorises them, unless each step is a fused sum.

use std::slice;

use clkernel_syntax::typed::Contraction;

use super::any_contraction;
use super::operations::{is_product, is_sum};
use crate::analysis::Reach;
use crate::ir::{
    ExprId, ExprKind, Module, Pool, Statement, StatementKind, VariableId, assigned_within, visit,
};

pub fn has_reduction(module: &Module) -> bool {
    let reach = Reach::of(module);
    let fuses = !any_contraction(module, |setting| setting == Contraction::Off);
    module.functions.len() > 1
        || module.any(|statement| {
            matches!(statement.kind, StatementKind::Loop(_))
                && !reach.statement(statement).synchronizes_any()
                && reduces(statement, fuses, &module.pool)
        })
}

/// A sum that is stored may be kept in a register, and so counts too.
fn reduces(repeat: &Statement, fuses: bool, pool: &Pool) -> bool {
    let repeat = slice::from_ref(repeat);
    let changing = assigned_within(repeat);
    let (mut set, mut found) = (Vec::new(), false);
    visit(repeat, &mut |statement| {
        let is_carried = |term: &VariableId| changing.contains_key(term) && !set.contains(term);
        found |= match statement.kind {
            StatementKind::Store(_, value) => !terms(value, fuses, pool).is_empty(),
            StatementKind::Assign(_, _, value) => terms(value, fuses, pool).iter().any(is_carried),
            _ => false,
        };
        set.extend(statement.assigned());
    });
    found
}

/// The variables in a chain of plain sums or products.
fn terms(id: ExprId, fuses: bool, pool: &Pool) -> Vec<VariableId> {
    let operands = pool.kind(id).operands();
    let is_fused = fuses && operands.iter().any(|&operand| is_product(operand, pool));
    if !(is_product(id, pool) || is_sum(id, pool) && !is_fused) {
        return Vec::new();
    }
    let within = |operand| match pool.kind(operand) {
        ExprKind::Read(_) | ExprKind::Part(..) => pool.reads(operand),
        _ => terms(operand, fuses, pool),
    };
    operands.into_iter().flat_map(within).collect()
}
