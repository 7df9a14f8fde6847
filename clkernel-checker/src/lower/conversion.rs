//! Constants, conversions and conditions.

use clkernel_syntax::typed::{self, BinaryOp, CType, Extent, Kind};
use clkernel_syntax::{Number, Scalar};

use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{ExprId, ExprKind, Type};

impl Lowerer<'_> {
    /// The value of a constant expression. A negated NaN is left to the device, to keep its sign.
    pub(super) fn folded(&self, id: typed::ExprId) -> Option<Number> {
        let is_negation = matches!(self.node(id).kind, typed::ExprKind::Unary(..));
        let is_nan = |number: &Number| matches!(number, Number::Float(value) if value.is_nan());
        self.program
            .value(id)
            .filter(|number| !(is_negation && is_nan(number)))
    }

    pub(super) fn number(&mut self, number: Number, ty: Type) -> ExprId {
        let value = match number {
            Number::Int(value) => return self.pool.integer(value, ty),
            Number::Float(value) => value,
        };
        let text = match ty {
            // Drivers give `NAN` bits of their own, and to some it is no constant expression.
            _ if value.is_nan() && self.in_initializer => "__builtin_nanf(\"\")".into(),
            _ if value.is_nan() => "NAN".into(),
            _ if value == f64::INFINITY => "INFINITY".into(),
            _ if value == f64::NEG_INFINITY => "-INFINITY".into(),
            Type::Number(Scalar::Double, _) => format!("{value:?}"),
            _ => format!("{:?}f", value as f32),
        };
        self.pool.add(ExprKind::Literal(text), ty)
    }

    /// An integer that is zero if and only if the expression is false.
    pub(super) fn condition(&mut self, id: typed::ExprId) -> Result<ExprId> {
        if let Some(Number::Float(constant)) = self.folded(id) {
            return Ok(self.pool.integer((constant != 0.0).into(), Type::INT));
        }
        let lowered = self.lower(id)?;
        Ok(self.truth(lowered))
    }

    fn truth(&mut self, lowered: Lowered) -> ExprId {
        let value = match lowered {
            Lowered::Pointer(pointer) => self.as_number(&pointer),
            other => other.value(),
        };
        match self.pool.ty(value).integer() {
            Some(_) => value,
            None => self.zero_or_one(value),
        }
    }

    pub(super) fn zero_or_one(&mut self, value: ExprId) -> ExprId {
        match *self.pool.kind(value) {
            ExprKind::Integer(constant) => self.pool.integer((constant != 0).into(), Type::INT),
            ExprKind::Binary(op, ..)
                if op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or) =>
            {
                value
            }
            _ => {
                let zero = self.pool.zero(self.pool.ty(value));
                self.pool.binary(BinaryOp::NotEqual, value, zero)
            }
        }
    }

    pub(super) fn conversion(
        &mut self,
        operand: typed::ExprId,
        to: CType,
        extent: Extent,
    ) -> Result<Lowered> {
        let from = self.node(operand).ty;
        match (self.kind(from), self.kind(to)) {
            (_, Kind::Void) => self.effect(operand).map(|()| Lowered::Nothing),
            (Kind::Scalar(_), Kind::Sampler) => self.sampler(operand).map(Lowered::Value),
            _ => {
                let value = self.lower(operand)?;
                self.converted(value, from, to, extent)
            }
        }
    }

    pub(super) fn converted(
        &mut self,
        value: Lowered,
        from: CType,
        to: CType,
        extent: Extent,
    ) -> Result<Lowered> {
        let number = match (value, self.kind(to)) {
            (Lowered::Pointer(pointer), Kind::Pointer(pointee)) => {
                return self
                    .cast(pointer, self.pointee(from), pointee, extent)
                    .map(Lowered::Pointer);
            }
            (Lowered::Value(value), Kind::Pointer(pointee))
                if self.pool.constant(value) == Some(0) =>
            {
                return Ok(Lowered::Pointer(self.null(pointee)));
            }
            (_, Kind::Pointer(_)) => return refuse("an integer that is cast to a pointer", extent),
            (value, Kind::Bool) if self.kind(from) != Kind::Bool => {
                let truth = self.truth(value);
                self.zero_or_one(truth)
            }
            (Lowered::Pointer(pointer), _) => self.as_number(&pointer),
            (value, _) => value.value(),
        };

        let ty = self.ty(to.unqualified(), extent)?;
        Ok(Lowered::Value(match ty {
            Type::Number(..) => self.pool.convert(number, ty),
            _ => number,
        }))
    }

    /// The same bits as another type. The unused lane of a vector of three counts as zero.
    pub(super) fn reinterpret(
        &mut self,
        value: ExprId,
        ty: Type,
        extent: Extent,
    ) -> Result<ExprId> {
        let from = self.pool.ty(value);
        if !matches!((from, ty), (Type::Number(..), Type::Number(..))) {
            return refuse("a reinterpretation of something that is no number", extent);
        }
        let value = if ty.lanes() == 3 {
            value
        } else {
            self.padded(value)
        };
        Ok(match self.pool.ty(value) {
            same if same == ty => value,
            _ => self.pool.add(ExprKind::Reinterpret(value), ty),
        })
    }

    /// A scalar in each lane of this type. Anything else stays as it is.
    pub(super) fn splat(&mut self, value: ExprId, ty: Type) -> ExprId {
        match (self.pool.ty(value).lanes(), ty.lanes()) {
            (1, 2..) => self.pool.add(ExprKind::Vector(vec![value]), ty),
            _ => value,
        }
    }
}
