//! When an integer operator has no value.

use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::shadow::{self, Shadow};
use crate::ir::{ExprId, ExprKind, Hazard, Pool, Type};
use crate::plan::origin;

/// The shadow that an operator gives one lane of its result, whatever those of its operands.
pub fn shadow(operation: ExprId, lane: u8, overflow: bool, pool: &mut Pool) -> Option<Shadow> {
    let (site, Hazard::Operator) = pool.hazard(operation)? else {
        return None;
    };
    let mut kind = pool.kind(operation).clone();
    for operand in kind.operands_mut() {
        *operand = lane_of(*operand, lane, pool);
    }

    let is_signed = pool.ty(operation).is_signed();
    let overflows = (overflow && is_signed).then(|| overflows(&kind, pool));
    let hazards = [
        (divides_by_zero(&kind, pool), origin::NO_VALUE),
        (overflows.flatten(), origin::NO_VALUE | origin::OVERFLOW),
    ];
    hazards.into_iter().fold(None, |all, (test, flags)| {
        let one = test.and_then(|test| {
            let undefined = Shadow::of(site, flags, pool);
            shadow::choose(test, [undefined, None], pool)
        });
        shadow::either(all, one, pool)
    })
}

/// One lane of a vector, which is a constant if the vector is written out as constants.
pub fn lane_of(vector: ExprId, lane: u8, pool: &mut Pool) -> ExprId {
    match pool.kind(vector) {
        ExprKind::Vector(parts) if parts.iter().all(|&part| pool.ty(part).lanes() == 1) => {
            parts[usize::from(lane) % parts.len()]
        }
        _ => pool.lane(vector, lane),
    }
}

fn divides_by_zero(operation: &ExprKind, pool: &mut Pool) -> Option<ExprId> {
    match *operation {
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor)
            if pool.constant(divisor).is_none_or(|divisor| divisor == 0) =>
        {
            Some(pool.binary_with(BinaryOp::Equal, divisor, 0))
        }
        _ => None,
    }
}

fn overflows(operation: &ExprKind, pool: &mut Pool) -> Option<ExprId> {
    let ty = pool.ty(*operation.operands().first()?);
    let (least, _) = Type::limits(ty.integer()?);
    let (op, a, b) = match *operation {
        ExprKind::Unary(UnaryOp::Negate, a) => {
            return Some(pool.binary_with(BinaryOp::Equal, a, least));
        }
        ExprKind::Binary(op, a, b) => (op, a, b),
        _ => return None,
    };

    let wrapped = pool.binary(op, a, b);
    let (builtin, expected) = match op {
        BinaryOp::Add => ("add_sat", wrapped),
        BinaryOp::Subtract => ("sub_sat", wrapped),
        BinaryOp::Multiply => {
            let sign_bit = 8 * i128::from(pool.types.size(ty)) - 1;
            let signs = pool.binary_with(BinaryOp::ShiftRight, wrapped, sign_bit);
            ("mul_hi", signs)
        }
        _ => {
            let is_least = pool.binary_with(BinaryOp::Equal, a, least);
            let negates = pool.binary_with(BinaryOp::Equal, b, -1);
            return Some(pool.binary(BinaryOp::And, is_least, negates));
        }
    };
    let found = pool.add(ExprKind::Call(builtin.into(), vec![a, b]), ty);
    Some(pool.binary(BinaryOp::NotEqual, found, expected))
}
