//! Expressions. A `depth` is how many more operations may nest.

use super::{Generator, Kind};
use crate::random::tree::{Binary::*, Builtin, Expr, Int, Object, Pointer, Query, Unary};

impl Generator {
    pub fn any_type(&mut self) -> Int {
        match self.chance(75) {
            true => self.pick(&[Int::Int, Int::Int, Int::Int, Int::Uint]),
            false => self.pick(&[
                Int::Char,
                Int::Uchar,
                Int::Short,
                Int::Ushort,
                Int::Long,
                Int::Ulong,
            ]),
        }
    }

    fn literal(&mut self) -> Expr {
        let ty = self.any_type().promoted();
        let half = 1i128 << (ty.bits() - 1);
        let number = match self.chance(85) {
            true => self.rng.i128(0..9),
            false => self.pick(&[-1, 255, 65_536, half / 2, half - 1, half]),
        };
        Expr::Literal(ty, ty.wrap(number))
    }

    /// Any value.
    pub fn any(&mut self, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            let variable = self.recall(|_| true).filter(|_| self.chance(80));
            return variable.map_or_else(|| self.literal(), Expr::from);
        };
        if self.chance(30) {
            return self.load(depth);
        }
        let x = self.any(depth);
        match self.rng.u32(..20) {
            0..=8 => {
                let sums = [Add, Add, Subtract, Multiply];
                let bits = [BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight];
                let operator = self.pick(&[&sums[..], &sums, &bits].concat());
                x.with(operator, self.any(depth))
            }
            9 | 10 => {
                let divisor = match self.slips() {
                    true => self.any(depth),
                    false => self.natural(0).with(Add, 1),
                };
                x.with(self.pick(&[Divide, Remainder]), divisor)
            }
            11 => {
                let operator = self.pick(&[Unary::Negate, Unary::Complement, Unary::Not]);
                Expr::Unary(operator, Box::new(x))
            }
            12 => x.cast(self.any_type()),
            13 => Expr::Choice(Box::new([self.condition(depth), x, self.any(depth)])),
            14 => Expr::call(self.pick(&[Builtin::Min, Builtin::Max]), [x, self.any(0)]),
            15 => Expr::call(self.pick(&[Builtin::Abs, Builtin::Clz]), [x]),
            16 => Expr::call(Builtin::Select, [x, self.any(0), self.condition(0)]),
            17 => Expr::Scaled(Box::new(x), self.pick(&[0.25, 0.5, 1.5])),
            _ => x,
        }
    }

    /// An index that a large enough buffer has, unless the generator slips.
    pub fn natural(&mut self, depth: u32) -> Expr {
        if depth > 0 && self.slips() {
            return self.careless(depth - 1);
        }
        let Some(depth) = depth.checked_sub(1) else {
            let variable = self.recall(|known| known.kind != Kind::Free);
            let variable = variable.filter(|_| self.chance(85));
            return variable.map_or_else(|| self.rng.i32(0..6).into(), Expr::from);
        };
        let (x, small) = (self.natural(depth), self.rng.i32(1..5));
        match self.rng.u32(..20) {
            0..=2 => x.with(Add, self.natural(depth)),
            3 => x.with(self.pick(&[Add, Multiply]), small),
            4 | 5 => {
                let row = self.natural(0).with(Multiply, self.size());
                row.with(Add, x)
            }
            6 => x.with(self.pick(&[Divide, ShiftRight, BitXor, BitOr]), small),
            7 => x.with(Remainder, self.size().with(Add, 1)),
            8 => Expr::call(self.pick(&[Builtin::Min, Builtin::Max]), [x, self.size()]),
            9 => {
                let before = x.cast(Int::Int).with(Subtract, small);
                Expr::call(Builtin::Max, [before, 0.into()])
            }
            10 => Expr::call(Builtin::Clamp, [self.any(depth), 0.into(), self.size()]),
            11 => Expr::call(
                Builtin::Mad24,
                [x.cast(Int::Int), small.into(), self.natural(0)],
            ),
            12 => Expr::Choice(Box::new([self.condition(depth), x, self.natural(0)])),
            13 => self.below(small * 4, depth),
            14 if !self.scope.in_helper => {
                Expr::Load(Box::new(Pointer::Object(Object::Bytes).at(x)))
            }
            15 => self.query(),
            _ => x,
        }
    }

    /// An index that looks natural, but can be negative or wrap.
    fn careless(&mut self, depth: u32) -> Expr {
        let (x, wild) = (self.natural(depth), self.free());
        match self.rng.u32(..9) {
            0 => x.with(Subtract, 1),
            1 => self.size().with(Subtract, x),
            2 => x.with(Add, wild),
            3 => x.with(Multiply, wild),
            4 => wild.with(Remainder, 8),
            5 => Expr::call(Builtin::Min, [wild.clone().with(Multiply, wild), x]),
            6 => x.with(Multiply, 40).cast(Int::Char),
            7 => x.with(Add, wild.clone()).with(Subtract, wild),
            _ => self.any(depth + 1),
        }
    }

    /// A natural number that is less than `limit`, unless the generator slips.
    pub fn below(&mut self, mut limit: i32, depth: u32) -> Expr {
        limit += i32::from(self.slips());
        let fitting = self.recall(|known| matches!(known.kind, Kind::Below(end) if end <= limit));
        if let Some(variable) = fitting.filter(|_| self.chance(70)) {
            return variable.into();
        }
        let last = limit - 1;
        match self.rng.u32(..7) {
            0 => self.any(depth).with(BitAnd, last),
            1 => self.any(depth).cast(Int::Uint).with(Remainder, limit),
            2 => Expr::call(Builtin::Clamp, [self.any(depth), 0.into(), last.into()]),
            3 => Expr::call(Builtin::Min, [self.natural(depth), last.into()]),
            4 => self.natural(depth).with(Remainder, limit),
            5 => Expr::from(last).with(Subtract, self.natural(depth).with(BitAnd, last)),
            _ => self.rng.i32(0..limit).into(),
        }
    }

    pub fn free(&mut self) -> Expr {
        let variable = self.recall(|known| known.kind == Kind::Free);
        variable.map_or_else(|| self.literal(), Expr::from)
    }

    /// A small natural number that is the same for the whole group.
    pub fn size(&mut self) -> Expr {
        let variable = self.recall(|known| known.uniform && known.kind != Kind::Free);
        let variable = variable.filter(|_| self.chance(80));
        variable.map_or_else(|| self.rng.i32(1..7).into(), Expr::from)
    }

    fn query(&mut self) -> Expr {
        let query = match self.shape.observes_group {
            true => self.pick(&[
                Query::LocalId,
                Query::LocalSize,
                Query::GroupId,
                Query::Groups,
            ]),
            false => self.pick(&[Query::GlobalId, Query::GlobalSize]),
        };
        Expr::Query(query, self.rng.usize(..self.shape.dimensions))
    }

    pub fn condition(&mut self, depth: u32) -> Expr {
        if depth > 0 && self.chance(25) {
            let left = self.condition(depth - 1);
            return left.with(self.pick(&[And, Or]), self.condition(depth - 1));
        }
        let operator = self.pick(&[Less, Less, AtMost, Greater, AtLeast, Equal, Unequal]);
        match self.chance(60) {
            true => self.natural(depth.min(1)).with(operator, self.size()),
            false => self.any(depth).with(operator, self.any(0)),
        }
    }

    /// A condition that the whole group agrees on. If it comes from a load, only a vote shows that.
    pub fn uniform_condition(&mut self) -> Expr {
        let left = match self.rng.u32(..4) {
            0 if !self.scope.in_helper => {
                Expr::Load(Box::new(Pointer::Object(Object::In).at(self.size())))
            }
            1 if self.shape.observes_group => Expr::Query(Query::GroupId, 0),
            _ => self.size(),
        };
        left.with(self.pick(&[Less, AtLeast, Unequal]), self.size())
    }
}
