//! Clang's own builtins, in terms of OpenCL's.
//!
//! Clang leaves some of them undefined for 0 or the least integer, and not every driver can run the
//! instructions that it makes of the others.

use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::Lowerer;
use crate::ir::{ExprId, ExprKind, Type};

/// These give exactly what OpenCL's function of the same name gives. With an `f` they take `float`.
const SAME_ON_FLOATS: &str =
    "fabs floor ceil trunc rint round copysign fmin fmax fma isnan isinf isfinite isnormal";

impl Lowerer<'_> {
    /// Gives `None` for a builtin that is to be printed as it is.
    pub(super) fn clang_builtin(
        &mut self,
        name: &str,
        values: &[ExprId],
        ty: Type,
    ) -> Option<ExprId> {
        let name = name.strip_prefix("__builtin_")?;
        let is_meant = |same: &&str| matches!(name.strip_prefix(same), Some("" | "f"));
        if let Some(same) = SAME_ON_FLOATS.split(' ').find(is_meant) {
            return Some(
                self.pool
                    .add(ExprKind::Call(same.into(), values.into()), ty),
            );
        }

        let result = match (name.trim_end_matches(char::is_numeric), values) {
            ("abs" | "labs", _) => self.on_integers("abs", values.into(), ty.unsigned()),
            ("rotateleft", _) => self.on_integers("rotate", values.into(), ty),
            ("rotateright", &[value, count]) => {
                let count = self.pool.convert(count, Type::ULONG);
                let count = self
                    .pool
                    .add(ExprKind::Unary(UnaryOp::Negate, count), Type::ULONG);
                let count = self.pool.convert(count, ty);
                self.on_integers("rotate", vec![value, count], ty)
            }
            (_, &[value]) => self.bit_count(name, value)?,
            _ => return None,
        };
        Some(self.pool.convert(result, ty))
    }

    fn bit_count(&mut self, name: &str, value: ExprId) -> Option<ExprId> {
        let mut kinds = ["popcount", "parity", "clz", "ctz", "ffs"].into_iter();
        let kind = kinds.find(|kind| name.starts_with(kind))?;
        let value = self.pin(value);
        let given = self.pool.ty(value);
        let is_long_long = name.ends_with("ll");

        let ty = if is_long_long {
            Type::ULONG
        } else {
            given.unsigned()
        };
        let bits = self.pool.convert(value, ty);
        let count = match kind {
            "clz" => self.on_integers("clz", vec![bits], ty),
            "ctz" | "ffs" => self.trailing_zeros(bits),
            _ => self.on_integers("popcount", vec![bits], ty),
        };
        let count = self.pool.convert(count, Type::INT);

        Some(match kind {
            "parity" => self.pool.binary_with(BinaryOp::BitAnd, count, 1),
            "ffs" => {
                let position = self.pool.binary_with(BinaryOp::Add, count, 1);
                let none = self.pool.zero(Type::INT);
                self.pool.select(bits, position, none)
            }
            _ if is_long_long => {
                let upper = self.in_upper_half(kind, value);
                self.pool.binary(BinaryOp::Add, count, upper)
            }
            _ => count,
        })
    }

    /// OpenCL C 1.2 has no `ctz`.
    fn trailing_zeros(&mut self, bits: ExprId) -> ExprId {
        let ty = self.pool.ty(bits);
        let wide = self.pool.convert(bits, Type::ULONG);
        let below = self.pool.binary_with(BinaryOp::Subtract, wide, 1);
        let cleared = self
            .pool
            .add(ExprKind::Unary(UnaryOp::Complement, wide), Type::ULONG);
        let mask = self.pool.binary(BinaryOp::BitAnd, below, cleared);
        let mask = self.pool.convert(mask, ty);
        self.on_integers("popcount", vec![mask], ty)
    }

    /// A `long long` has 128 bits. This is what the upper 64, which repeat the sign, add to a count.
    fn in_upper_half(&mut self, kind: &str, value: ExprId) -> ExprId {
        let test = match kind {
            "popcount" => BinaryOp::Less,
            "clz" => BinaryOp::GreaterEqual,
            _ => BinaryOp::Equal,
        };
        let counts = self.pool.binary_with(test, value, 0);
        self.pool.binary_with(BinaryOp::Multiply, counts, 64)
    }
}
