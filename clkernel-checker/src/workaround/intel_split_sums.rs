//! Intel's CPU runtime 2026 fuses `sum += a * b`, but rounds twice where it has vectorised the loop.
//! So results would depend on the work-group and on the form. A call of `fma` is never split.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{BinaryOp, Contraction, UnaryOp};

use crate::ir::{Block, ExprId, ExprKind, Module, Pool, StatementKind, Type};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    let usual = module.kernel.contraction;
    for function in &module.functions {
        block(
            &function.body,
            function.contraction,
            usual,
            &mut module.pool,
        );
    }
}

/// `usual` is the setting of the options.
fn block(statements: &Block, setting: Contraction, usual: Contraction, pool: &mut Pool) {
    let fuses = setting == Contraction::On || [setting, usual] == [Contraction::Default; 2];
    for statement in statements {
        for id in statement.expressions() {
            expression(id, fuses, pool);
        }
        let within = match statement.kind {
            StatementKind::Contract(Contraction::Reassociate(false), _) => setting,
            StatementKind::Contract(within, _) => within,
            _ => setting,
        };
        for inner in statement.blocks() {
            block(inner, within, usual, pool);
        }
    }
}

fn expression(id: ExprId, fuses: bool, pool: &mut Pool) {
    for operand in pool.kind(id).operands() {
        expression(operand, fuses, pool);
    }
    let operands = match *pool.kind(id) {
        _ if !pool.ty(id).is_float() => None,
        ExprKind::Call(ref name, ref operands) if name == "mad" => Some(operands.clone()),
        _ if !fuses => None,
        ExprKind::Binary(BinaryOp::Add, left, right) => fused(left, right, false, pool),
        ExprKind::Binary(BinaryOp::Subtract, left, right) => fused(left, right, true, pool),
        _ => None,
    };
    if let Some(operands) = operands {
        // In a loop that work-items leave at different times, its own `fma` takes twice as long.
        let name = match pool.ty(id) {
            Type::Number(Scalar::Float, 1) => "__builtin_fmaf",
            Type::Number(Scalar::Double, 1) => "__builtin_fma",
            _ => "fma",
        };
        pool.respell(id, ExprKind::Call(name.into(), operands));
    }
}

/// The operands of the `fma` that clang makes of a sum or a difference, if it makes one.
fn fused(left: ExprId, right: ExprId, subtracts: bool, pool: &mut Pool) -> Option<Vec<ExprId>> {
    if let Some((a, b, is_negated)) = factors(left, pool) {
        return Some(vec![
            signed(a, is_negated, pool),
            b,
            signed(right, subtracts, pool),
        ]);
    }
    let (a, b, is_negated) = factors(right, pool)?;
    Some(vec![signed(a, is_negated != subtracts, pool), b, left])
}

/// Those of a product, and whether it is negated.
fn factors(id: ExprId, pool: &Pool) -> Option<(ExprId, ExprId, bool)> {
    let (product, is_negated) = match *pool.kind(id) {
        ExprKind::Unary(UnaryOp::Negate, product) => (product, true),
        _ => (id, false),
    };
    // The front end folds a product of constants before it fuses anything.
    let varies = |kind: &ExprKind| {
        matches!(
            kind,
            ExprKind::Read(_) | ExprKind::Query(..) | ExprKind::Saved(..)
        )
    };
    match *pool.kind(product) {
        ExprKind::Binary(BinaryOp::Multiply, a, b) if pool.any(product, varies) => {
            Some((a, b, is_negated))
        }
        _ => None,
    }
}

fn signed(id: ExprId, is_negated: bool, pool: &mut Pool) -> ExprId {
    match is_negated {
        true => pool.add(ExprKind::Unary(UnaryOp::Negate, id), pool.ty(id)),
        false => id,
    }
}
