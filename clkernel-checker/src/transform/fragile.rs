//! Recognises the kernels whose results a driver may change when they are transformed.

use std::collections::HashSet;

use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprId, ExprKind, Module, Pool, StatementKind, Type};

/// Whether the compiler has a choice in how it rounds some float.
pub fn has_open_rounding(module: &Module) -> bool {
    const EXACT: [&str; 8] = [
        "fabs", "fmin", "fmax", "min", "max", "clamp", "select", "fma",
    ];
    let pool = &module.pool;
    let is_float = |id| is_float(pool, id);
    let mut is_open = false;
    module.visit_expressions(|kind| {
        is_open |= match kind {
            ExprKind::Binary(BinaryOp::Multiply | BinaryOp::Divide, left, right) => {
                is_float(*left) || is_float(*right)
            }
            ExprKind::Call(name, operands) => {
                !EXACT.contains(&&**name) && operands.iter().any(|&operand| is_float(operand))
            }
            _ => false,
        };
    });
    is_open
}

/// Whether coarsening may change the kernel's results on NVIDIA. It does so for some conditional
/// reads of an image, for a cause that is not known, and in the last bit of some sums of products.
pub fn on_gpu(module: &Module) -> bool {
    let mut variables = module.pool.variables.iter();
    variables.any(|(_, variable)| matches!(variable.ty, Type::Image(..)))
        || adds_stored_products(module)
}

/// Whether two products are added, of which an earlier statement has made at least one. Within one
/// expression, the front end settles which of them is fused.
fn adds_stored_products(module: &Module) -> bool {
    let pool = &module.pool;
    let is_product = |id| {
        matches!(pool.kind(id), ExprKind::Binary(BinaryOp::Multiply, ..)) && is_float(pool, id)
    };
    let mut products = HashSet::new();
    module.visit(|statement| match statement.kind {
        StatementKind::Assign(variable, _, value) if is_product(value) => {
            products.insert(variable);
        }
        _ => {}
    });
    let is_stored = |id| {
        !matches!(pool.kind(id), ExprKind::Binary(..) | ExprKind::Call(..))
            && pool.reads(id).iter().any(|read| products.contains(read))
    };

    let mut found = false;
    module.visit_expressions(|kind| {
        if let ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) = *kind {
            found |= is_stored(left) && (is_stored(right) || is_product(right))
                || is_product(left) && is_stored(right);
        }
    });
    found
}

fn is_float(pool: &Pool, id: ExprId) -> bool {
    matches!(pool.ty(id), Type::Number(scalar, _) if scalar.is_float())
}
