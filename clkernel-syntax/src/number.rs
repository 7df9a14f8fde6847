//! C's arithmetic on constants, shared by `#if` and by the program's own expressions.

use crate::operator::{BinaryOp as Op, UnaryOp};
use crate::{Number, Scalar};

impl Number {
    pub(crate) fn is_true(self) -> bool {
        match self {
            Self::Int(value) => value != 0,
            Self::Float(value) => value != 0.0,
        }
    }

    /// The value after a cast.
    pub(crate) fn convert(self, to: Scalar) -> Self {
        match (self, to) {
            (Self::Int(value), Scalar::Double) => Self::Float(value as f64),
            (Self::Int(value), Scalar::Float | Scalar::Half) => Self::Float((value as f32).into()),
            (Self::Float(_), Scalar::Double) => self,
            (Self::Float(value), Scalar::Float | Scalar::Half) => {
                Self::Float((value as f32).into())
            }
            (Self::Float(value), _) => Self::Int(wrap(value as i128, to)),
            (Self::Int(value), _) => Self::Int(wrap(value, to)),
        }
    }
}

fn wrap(value: i128, to: Scalar) -> i128 {
    let unused = 128 - 8 * to.size();
    let high = value << unused;
    if to.is_unsigned() {
        (high as u128 >> unused) as i128
    } else {
        high >> unused
    }
}

pub fn fits(value: i128, scalar: Scalar) -> bool {
    wrap(value, scalar) == value
}

/// The integer promotions.
pub fn promote(scalar: Scalar) -> Scalar {
    if (scalar as u8) < Scalar::Int as u8 {
        Scalar::Int
    } else {
        scalar
    }
}

/// The usual arithmetic conversions. `Scalar` lists its variants in rising rank.
pub fn common(left: Scalar, right: Scalar) -> Scalar {
    let (left, right) = (promote(left), promote(right));
    if left as u8 > right as u8 {
        left
    } else {
        right
    }
}

/// The type in which a binary operator works, and the type of its result.
pub fn binary_types(operator: Op, left: Scalar, right: Scalar) -> (Scalar, Scalar) {
    if operator.is_shift() {
        (promote(left), promote(left))
    } else if operator.is_comparison() || operator.is_logical() {
        (common(left, right), Scalar::Int)
    } else {
        (common(left, right), common(left, right))
    }
}

/// Applies a binary operator other than `&&` and `||`, working in the type `within`.
pub fn binary(
    operator: Op,
    within: Scalar,
    left: Number,
    right: Number,
) -> Result<Number, &'static str> {
    let (left, right) = (left.convert(within), right.convert(within));
    let order = match (left, right) {
        (Number::Int(left), Number::Int(right)) => Some(left.cmp(&right)),
        (Number::Float(left), Number::Float(right)) => left.partial_cmp(&right),
        _ => None,
    };
    let holds = |test: fn(std::cmp::Ordering) -> bool| order.is_some_and(test);
    let result = match (operator, left, right) {
        (Op::Less, ..) => Number::Int(holds(|order| order.is_lt()).into()),
        (Op::Greater, ..) => Number::Int(holds(|order| order.is_gt()).into()),
        (Op::LessEqual, ..) => Number::Int(holds(|order| order.is_le()).into()),
        (Op::GreaterEqual, ..) => Number::Int(holds(|order| order.is_ge()).into()),
        (Op::Equal, ..) => Number::Int(holds(|order| order.is_eq()).into()),
        (Op::NotEqual, ..) => Number::Int((!holds(|order| order.is_eq())).into()),
        (_, Number::Int(left), Number::Int(right)) => {
            Number::Int(wrap(integer(operator, within, left, right)?, within))
        }
        (Op::Add, Number::Float(a), Number::Float(b)) => Number::Float(a + b).convert(within),
        (Op::Subtract, Number::Float(a), Number::Float(b)) => Number::Float(a - b).convert(within),
        (Op::Multiply, Number::Float(a), Number::Float(b)) => Number::Float(a * b).convert(within),
        (Op::Divide, Number::Float(a), Number::Float(b)) => Number::Float(a / b).convert(within),
        _ => return Err("needs integers"),
    };
    Ok(result)
}

fn integer(operator: Op, within: Scalar, a: i128, b: i128) -> Result<i128, &'static str> {
    // OpenCL C takes a shift's count modulo the width.
    let count = (b as u64) % (8 * within.size());
    Ok(match operator {
        Op::Divide | Op::Remainder if b == 0 => return Err("divides by zero"),
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide => a / b,
        Op::Remainder => a % b,
        Op::ShiftLeft => a << count,
        Op::ShiftRight => a >> count,
        Op::BitAnd => a & b,
        Op::BitXor => a ^ b,
        _ => a | b,
    })
}

/// Applies `+`, `-`, `~` or `!` to a value of a promoted type.
pub fn unary(operator: UnaryOp, within: Scalar, value: Number) -> Result<Number, &'static str> {
    Ok(match (operator, value) {
        (UnaryOp::Not, _) => Number::Int((!value.is_true()).into()),
        (UnaryOp::Negate, Number::Int(value)) => Number::Int(wrap(-value, within)),
        (UnaryOp::Negate, Number::Float(value)) => Number::Float(-value),
        (UnaryOp::Complement, Number::Int(value)) => Number::Int(wrap(!value, within)),
        (UnaryOp::Complement, Number::Float(_)) => return Err("needs an integer"),
        _ => value,
    })
}
