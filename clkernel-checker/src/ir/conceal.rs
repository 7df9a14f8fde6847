//! Hides a number from the driver's optimiser, by combining its bits with a zero that is known only
//! at run time.

use clkernel_syntax::Scalar;
use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use super::{ExprId, ExprKind, Pool, Type};

impl Pool {
    /// The same bits, which no compiler can foresee. Nor can it tell that two such expressions are
    /// equal if they have different keys, which are of the type `uint`.
    pub fn concealed(&mut self, value: ExprId, key: Option<ExprId>) -> ExprId {
        let ty = self.ty(value);
        let bits = match ty {
            Type::Number(Scalar::Half, lanes) => Type::Number(Scalar::Ushort, lanes),
            Type::Number(Scalar::Float, lanes) => Type::Number(Scalar::Uint, lanes),
            Type::Number(Scalar::Double, lanes) => Type::Number(Scalar::Ulong, lanes),
            integer => integer,
        };
        let zero = self.unknown_zero(bits, key);
        let reinterpret = |pool: &mut Self, value, to| match ty == bits {
            true => value,
            false => pool.add(ExprKind::Reinterpret(value), to),
        };
        let plain = reinterpret(self, value, bits);
        let combined = self.binary(BinaryOp::BitXor, plain, zero);
        // C widens a narrow scalar to `int` before it applies an operator.
        let combined = self.add(ExprKind::Convert(combined), bits);
        reinterpret(self, combined, ty)
    }

    /// Conceals an expression in every place that uses it.
    pub fn conceal(&mut self, value: ExprId, key: Option<ExprId>) {
        let plain = self.add_for(value, self.kind(value).clone());
        let concealed = self.concealed(plain, key);
        self.expressions[value] = self.expressions[concealed].clone();
    }

    /// A range has one, two or three dimensions. PoCL tells its compiler so, which sees through any
    /// simpler formula than the product of the three differences.
    fn unknown_zero(&mut self, ty: Type, key: Option<ExprId>) -> ExprId {
        let dimensions = self.add(ExprKind::Query(Query::WorkDim, 0), Type::UINT);
        let [one, two, three] = [1, 2, 3].map(|count| self.plus(dimensions, -count));
        let zero = self.binary(BinaryOp::Multiply, one, two);
        let zero = self.binary(BinaryOp::Multiply, zero, three);
        let zero = key.map_or(zero, |key| self.binary(BinaryOp::BitAnd, zero, key));
        let zero = self.convert(zero, ty.with_lanes(1));
        match ty.lanes() {
            1 => zero,
            _ => self.add(ExprKind::Vector(vec![zero]), ty),
        }
    }
}
