//! What the operators and builtins do with floats.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use crate::ir::{ExprId, ExprKind, Pool, Type};

/// The builtins whose results the specification settles to the last bit.
const EXACT: [&str; 26] = [
    "fabs",
    "fmin",
    "fmax",
    "min",
    "max",
    "clamp",
    "maxmag",
    "minmag",
    "fma",
    "mad",
    "floor",
    "ceil",
    "trunc",
    "round",
    "rint",
    "copysign",
    "sign",
    "step",
    "nan",
    "nextafter",
    "select",
    "bitselect",
    "shuffle",
    "shuffle2",
    "fmod",
    "remainder",
];

/// The builtins that give one of their operands back, but for the sign.
const CHOOSING: [&str; 6] = [
    "select",
    "bitselect",
    "shuffle",
    "shuffle2",
    "fabs",
    "copysign",
];

/// The builtins that start by adding something to an operand.
const ADDING: [&str; 12] = [
    "mix",
    "smoothstep",
    "distance",
    "fast_distance",
    "fdim",
    "log1p",
    "acosh",
    "asinh",
    "atanh",
    "round",
    "tgamma",
    "lgamma",
];

/// The approximations of `float` that NVIDIA makes without a branch, beside the `native_` ones.
const STRAIGHT: [&str; 6] = ["exp", "exp2", "sqrt", "rsqrt", "dot", "mix"];

fn is_float(id: ExprId, pool: &Pool) -> bool {
    pool.ty(id).is_float()
}

fn is_double(id: ExprId, pool: &Pool) -> bool {
    matches!(pool.ty(id), Type::Number(Scalar::Double, _))
}

pub fn is_product(id: ExprId, pool: &Pool) -> bool {
    matches!(pool.kind(id), ExprKind::Binary(BinaryOp::Multiply, ..)) && is_float(id, pool)
}

pub fn is_sum(id: ExprId, pool: &Pool) -> bool {
    use BinaryOp::{Add, Subtract};
    matches!(pool.kind(id), ExprKind::Binary(Add | Subtract, ..)) && is_float(id, pool)
}

/// Whether a driver computes it by steps of its own choice. The last of them may be a product.
pub fn is_approximate(id: ExprId, pool: &Pool) -> bool {
    is_float(id, pool)
        && match pool.kind(id) {
            ExprKind::Binary(op, ..) => *op == BinaryOp::Divide && !is_double(id, pool),
            ExprKind::Call(name, _) => !EXACT.contains(&&**name) && !name.starts_with("convert_"),
            _ => false,
        }
}

/// Whether the compiler may make several basic blocks of it.
pub fn may_branch(id: ExprId, pool: &Pool) -> bool {
    let is_straight = |name: &str| STRAIGHT.contains(&name) || name.starts_with("native_");
    matches!(pool.kind(id), ExprKind::Call(name, _) if is_double(id, pool) || !is_straight(name))
        && is_approximate(id, pool)
}

pub fn is_arithmetic(id: ExprId, pool: &Pool) -> bool {
    matches!(pool.kind(id), ExprKind::Binary(..) | ExprKind::Call(..)) && is_float(id, pool)
}

/// Whether its result is an operand, or made of operands' lanes, but for the sign.
pub fn passes_on(kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Call(name, _) => CHOOSING.contains(&&**name),
        ExprKind::Unary(op, _) => matches!(op, UnaryOp::Negate | UnaryOp::Plus),
        ExprKind::Part(..) | ExprKind::Vector(_) | ExprKind::Select(_) => true,
        _ => false,
    }
}

pub fn adds_to_operands(kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Call(name, _) if ADDING.contains(&&**name))
}

/// Whether a constant is written as 1 or -1.
pub fn is_unit(id: ExprId, pool: &Pool) -> bool {
    match pool.kind(id) {
        ExprKind::Integer(value) => value.abs() == 1,
        ExprKind::Literal(text) => text.trim_end_matches('f').parse().map(f64::abs) == Ok(1.0),
        ExprKind::Unary(_, inner) | ExprKind::Convert(inner) => is_unit(*inner, pool),
        ExprKind::Vector(lanes) => lanes.iter().any(|&lane| is_unit(lane, pool)),
        _ => false,
    }
}

/// Whether a constant is zero.
pub fn is_zero(id: ExprId, pool: &Pool) -> bool {
    !pool.any(id, |kind| match kind {
        ExprKind::Integer(value) => *value != 0,
        ExprKind::Literal(text) => text.trim_end_matches('f').parse() != Ok(0.0),
        other => matches!(other, ExprKind::Call(..) | ExprKind::Read(_)),
    })
}
