//! Integer arithmetic as `run` defines it: C's, with signed overflow wrapping.

use crate::random::tree::{Binary, Builtin, Int, Unary};

/// Whether it is a fault to use a value, which came from a zero divisor or from something unset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usable {
    #[default]
    Yes,
    /// It may not depend on that, or only a sanitized launch follows it.
    Perhaps,
    No,
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: Int,
    pub number: i128,
    /// Whether `run` may give any value here, as for a division by zero.
    pub unspecified: bool,
    /// Whether it came from something that is undefined in the text as written.
    pub undefined: bool,
    pub usable: Usable,
}

impl Value {
    pub fn new(ty: Int, number: i128) -> Self {
        Self {
            ty,
            number: ty.wrap(number),
            unspecified: false,
            undefined: false,
            usable: Usable::Yes,
        }
    }

    /// What a variable holds before it is written.
    pub fn unwritten(ty: Int) -> Self {
        Self {
            undefined: true,
            usable: Usable::No,
            ..Self::new(ty, 0)
        }
    }

    /// The result of an operation whose exact value is `exact`, or which has none.
    fn result(ty: Int, exact: Option<i128>, operands: &[Self]) -> Self {
        let number = ty.wrap(exact.unwrap_or(0));
        let overflows = ty.is_signed() && Some(number) != exact;
        Self {
            ty,
            number,
            unspecified: exact.is_none() || operands.iter().any(|each| each.unspecified),
            undefined: exact.is_none() || overflows || operands.iter().any(|each| each.undefined),
            usable: (operands.iter().map(|each| each.usable).max()).unwrap_or_default(),
        }
    }

    /// The result of an operation that may drop the bits of an operand.
    fn masked(self) -> Self {
        let usable = self.usable.min(Usable::Perhaps);
        Self { usable, ..self }
    }

    pub fn cast(self, ty: Int) -> Self {
        Self {
            ty,
            number: ty.wrap(self.number),
            ..self
        }
    }

    pub fn unary(self, operator: Unary) -> Self {
        let ty = self.ty.promoted();
        let (ty, exact) = match operator {
            Unary::Negate => (ty, -self.number),
            Unary::Complement => (ty, !self.number),
            Unary::Not => (Int::Int, (self.number == 0).into()),
        };
        Self::result(ty, Some(exact), &[self])
    }

    pub fn binary(self, operator: Binary, right: Self) -> Self {
        let ty = self.ty.common(right.ty);
        let (x, y) = (ty.wrap(self.number), ty.wrap(right.number));
        let quotient = x.checked_div(y).filter(|&exact| ty.wrap(exact) == exact);
        let shifted = self.ty.promoted();
        let count = right.number as u32 % shifted.bits();
        let truth = |holds: bool| (Int::Int, Some(holds.into()));
        let (ty, exact) = match operator {
            Binary::Add => (ty, Some(x + y)),
            Binary::Subtract => (ty, Some(x - y)),
            Binary::Multiply => (ty, Some(x.wrapping_mul(y))),
            Binary::Divide => (ty, quotient),
            Binary::Remainder => (ty, quotient.map(|quotient| x - quotient * y)),
            Binary::BitAnd => (ty, Some(x & y)),
            Binary::BitOr => (ty, Some(x | y)),
            Binary::BitXor => (ty, Some(x ^ y)),
            Binary::ShiftLeft => (shifted, Some(self.number << count)),
            Binary::ShiftRight => (shifted, Some(self.number >> count)),
            Binary::Less => truth(x < y),
            Binary::AtMost => truth(x <= y),
            Binary::Greater => truth(x > y),
            Binary::AtLeast => truth(x >= y),
            Binary::Equal => truth(x == y),
            Binary::Unequal => truth(x != y),
            Binary::And => truth(x != 0 && y != 0),
            Binary::Or => truth(x != 0 || y != 0),
        };
        let result = Self::result(ty, exact, &[self, right]);
        let usable = match operator {
            Binary::Multiply | Binary::BitAnd | Binary::ShiftLeft | Binary::ShiftRight => {
                return result.masked();
            }
            Binary::Divide | Binary::Remainder if right.unspecified => Usable::Perhaps,
            Binary::Divide | Binary::Remainder if y == 0 => Usable::No,
            _ => Usable::Yes,
        };
        let usable = usable.max(result.usable);
        Self { usable, ..result }
    }

    pub fn builtin(function: Builtin, arguments: &[Self]) -> Self {
        let ty = arguments[0].ty;
        let [x, y, z] = std::array::from_fn(|n| arguments.get(n).map_or(0, |each| each.number));
        let is_short = |number: i128| match ty.is_signed() {
            true => (-(1 << 23)..1 << 23).contains(&number),
            false => number < 1 << 24,
        };
        let leading_zeros = (ty.unsigned().wrap(x) as u128).leading_zeros() - (128 - ty.bits());
        let (ty, exact) = match function {
            Builtin::Min => (ty, Some(x.min(y))),
            Builtin::Max => (ty, Some(x.max(y))),
            Builtin::Clamp => (ty, (y <= z).then(|| x.clamp(y, z))),
            Builtin::Abs => (ty.unsigned(), Some(x.abs())),
            Builtin::Mad24 => (ty, (is_short(x) && is_short(y)).then(|| x * y + z)),
            Builtin::Clz => (ty, Some(leading_zeros.into())),
            Builtin::Select => (ty, Some(if z == 0 { x } else { y })),
        };
        let result = Self::result(ty, exact, arguments);
        match function {
            Builtin::Mad24 | Builtin::Select => result.masked(),
            _ => result,
        }
    }

    pub fn scaled(self, factor: f32) -> Self {
        let whole = (self.number as f32 * factor) as i128;
        let exact = i32::try_from(whole).ok().map(i128::from);
        Self::result(Int::Int, exact, &[self])
    }
}
