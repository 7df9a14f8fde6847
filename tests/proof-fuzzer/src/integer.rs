//! OpenCL C's integers, as `run` defines them: signed arithmetic wraps, and a division that would
//! have no value divides by 1.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Integer {
    pub ty: Type,
    pub value: i128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Type {
    pub const CHAR: Self = Self::new(8, true);
    pub const UCHAR: Self = Self::new(8, false);
    pub const SHORT: Self = Self::new(16, true);
    pub const USHORT: Self = Self::new(16, false);
    pub const INT: Self = Self::new(32, true);
    pub const UINT: Self = Self::new(32, false);
    pub const LONG: Self = Self::new(64, true);
    pub const ULONG: Self = Self::new(64, false);

    pub const fn new(bits: u32, signed: bool) -> Self {
        Self { bits, signed }
    }

    pub fn bytes(self) -> i128 {
        (self.bits / 8).into()
    }

    pub fn greatest(self) -> i128 {
        (1 << (self.bits - u32::from(self.signed))) - 1
    }

    /// The integer of this type that has the low bits of `value`.
    pub fn wrap(self, value: i128) -> Integer {
        let low = value & ((1 << self.bits) - 1);
        let value = if low > self.greatest() {
            low - (1 << self.bits)
        } else {
            low
        };
        Integer { ty: self, value }
    }

    pub fn promoted(self) -> Self {
        if self.bits < 32 { Self::INT } else { self }
    }

    /// The type that the usual arithmetic conversions give.
    fn common(self, other: Self) -> Self {
        let rank = |ty: &Self| (ty.bits, !ty.signed);
        std::cmp::max_by_key(self.promoted(), other.promoted(), rank)
    }
}

impl From<bool> for Integer {
    fn from(truth: bool) -> Self {
        Type::INT.wrap(truth.into())
    }
}

impl Operator {
    pub fn apply(self, left: Integer, right: Integer) -> Integer {
        let ty = match self {
            Self::ShiftLeft | Self::ShiftRight => left.ty.promoted(),
            _ => left.ty.common(right.ty),
        };
        let (a, b) = (ty.wrap(left.value).value, ty.wrap(right.value).value);
        let count = b & i128::from(ty.bits - 1);
        let divisor = if b == 0 { 1 } else { b };

        ty.wrap(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a / divisor,
            Self::Remainder => a % divisor,
            Self::ShiftLeft => a << count,
            Self::ShiftRight => a >> count,
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::Less => return (a < b).into(),
            Self::LessEqual => return (a <= b).into(),
            Self::Greater => return (a > b).into(),
            Self::GreaterEqual => return (a >= b).into(),
            Self::Equal => return (a == b).into(),
            Self::NotEqual => return (a != b).into(),
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.signed { "" } else { "u" };
        let name = ["char", "short", "int", "long"][self.bytes().ilog2() as usize];
        write!(f, "{sign}{name}")
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
        })
    }
}
