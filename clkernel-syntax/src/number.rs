//! C's arithmetic on constants, shared by `#if` and by declarations.

use crate::symbol::{self as sym, Symbol};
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
    if scalar.size() < 4 && !scalar.is_float() {
        Scalar::Int
    } else {
        scalar
    }
}

/// The usual arithmetic conversions. `Scalar` lists its variants in rising rank.
pub fn common(left: Scalar, right: Scalar) -> Scalar {
    std::cmp::max_by_key(promote(left), promote(right), |&scalar| scalar as u8)
}

/// How tightly a binary operator binds; 0 for any other token.
pub fn precedence(operator: Symbol) -> u8 {
    match operator {
        sym::STAR | sym::SLASH | sym::PERCENT => 10,
        sym::PLUS | sym::MINUS => 9,
        sym::SHIFT_LEFT | sym::SHIFT_RIGHT => 8,
        sym::LESS | sym::GREATER | sym::LESS_EQUAL | sym::GREATER_EQUAL => 7,
        sym::EQUAL | sym::NOT_EQUAL => 6,
        sym::AMPERSAND => 5,
        sym::CARET => 4,
        sym::BAR => 3,
        sym::AND => 2,
        sym::OR => 1,
        _ => 0,
    }
}

/// The type in which a binary operator works, and the type of its result.
pub fn binary_types(operator: Symbol, left: Scalar, right: Scalar) -> (Scalar, Scalar) {
    match precedence(operator) {
        8 => (promote(left), promote(left)),
        1 | 2 | 6 | 7 => (common(left, right), Scalar::Int),
        _ => (common(left, right), common(left, right)),
    }
}

/// Applies a binary operator other than `&&` and `||`, working in the type `within`.
pub fn binary(
    operator: Symbol,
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
        (sym::LESS, ..) => Number::Int(holds(|order| order.is_lt()).into()),
        (sym::GREATER, ..) => Number::Int(holds(|order| order.is_gt()).into()),
        (sym::LESS_EQUAL, ..) => Number::Int(holds(|order| order.is_le()).into()),
        (sym::GREATER_EQUAL, ..) => Number::Int(holds(|order| order.is_ge()).into()),
        (sym::EQUAL, ..) => Number::Int(holds(|order| order.is_eq()).into()),
        (sym::NOT_EQUAL, ..) => Number::Int((!holds(|order| order.is_eq())).into()),
        (_, Number::Int(left), Number::Int(right)) => {
            Number::Int(wrap(integer(operator, within, left, right)?, within))
        }
        (sym::PLUS, Number::Float(a), Number::Float(b)) => Number::Float(a + b).convert(within),
        (sym::MINUS, Number::Float(a), Number::Float(b)) => Number::Float(a - b).convert(within),
        (sym::STAR, Number::Float(a), Number::Float(b)) => Number::Float(a * b).convert(within),
        (sym::SLASH, Number::Float(a), Number::Float(b)) => Number::Float(a / b).convert(within),
        _ => return Err("needs integers"),
    };
    Ok(result)
}

fn integer(operator: Symbol, within: Scalar, a: i128, b: i128) -> Result<i128, &'static str> {
    // OpenCL C takes a shift's count modulo the width.
    let count = (b as u64) % (8 * within.size());
    Ok(match operator {
        sym::SLASH | sym::PERCENT if b == 0 => return Err("divides by zero"),
        sym::PLUS => a + b,
        sym::MINUS => a - b,
        sym::STAR => a.wrapping_mul(b),
        sym::SLASH => a / b,
        sym::PERCENT => a % b,
        sym::SHIFT_LEFT => a << count,
        sym::SHIFT_RIGHT => a >> count,
        sym::AMPERSAND => a & b,
        sym::CARET => a ^ b,
        _ => a | b,
    })
}

/// Applies `+`, `-`, `~` or `!` to a value of a promoted type.
pub fn unary(operator: Symbol, within: Scalar, value: Number) -> Result<Number, &'static str> {
    Ok(match (operator, value) {
        (sym::BANG, _) => Number::Int((!value.is_true()).into()),
        (sym::MINUS, Number::Int(value)) => Number::Int(wrap(-value, within)),
        (sym::MINUS, Number::Float(value)) => Number::Float(-value),
        (sym::TILDE, Number::Int(value)) => Number::Int(wrap(!value, within)),
        (sym::TILDE, Number::Float(_)) => return Err("needs an integer"),
        _ => value,
    })
}
