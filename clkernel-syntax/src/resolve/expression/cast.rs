//! Casts and vector literals.

use super::{At, Resolver};
use crate::Scalar;
use crate::arena::Id;
use crate::flaw::Flaw;
use crate::lex::token::{Extent, TokenId};
use crate::tree::{self, ExprKind as Written, TypeName};
use crate::typed::{CType, ExprId, ExprKind, Keyword, Kind, Tagged};

impl Resolver<'_> {
    pub(super) fn written_cast(
        &mut self,
        ty: Id<TypeName>,
        operand: tree::ExprId,
        at: At,
    ) -> ExprId {
        let ty = self.type_name(ty);
        let ty = self.types.value(ty);
        // In `(float4)(a, b, c, d).x`, the literal is whole before its suffixes apply.
        let mut start = operand;
        while let Some(left) = self.left_operand(start) {
            start = left;
        }
        if matches!(self.types.kind(ty), Kind::Vector(..))
            && matches!(self.tree.expressions[start].kind, Written::Parenthesised(_))
        {
            return self.chain(operand, Some((ty, at.token)));
        }
        let value = self.value(operand);
        self.cast(value, ty, at)
    }

    /// `written` is the parentheses after a vector type, whose own `(` is `first`.
    pub(super) fn vector_literal(
        &mut self,
        ty: CType,
        first: TokenId,
        written: tree::ExprId,
    ) -> ExprId {
        let expressions = &self.tree.expressions;
        let (mut rest, mut parts) = (written, Vec::new());
        if let Written::Parenthesised(inner) = expressions[written].kind {
            rest = inner;
        }
        while let Written::Comma(left, right) = expressions[rest].kind {
            parts.push(right);
            rest = left;
        }
        parts.push(rest);

        let values: Vec<_> = parts.iter().rev().map(|&part| self.value(part)).collect();
        let last = expressions[written].extent.last;
        let at = At {
            token: first,
            extent: Extent { first, last },
        };
        match (&values[..], self.types.kind(ty)) {
            (&[only], Kind::Vector(scalar, _)) if self.kind(only) == Kind::Bool => {
                let lane = self.coerce(only, CType::scalar(scalar));
                self.cast(lane, ty, at)
            }
            ([_, _, ..], Kind::Vector(scalar, lanes)) => {
                self.vector_of(values, scalar, lanes, at.extent)
            }
            _ => self.cast(values[0], ty, at),
        }
    }

    /// A vector from numbers and smaller vectors.
    pub(in crate::resolve) fn vector_of(
        &mut self,
        mut values: Vec<ExprId>,
        scalar: Scalar,
        lanes: u8,
        extent: Extent,
    ) -> ExprId {
        let mut given = 0;
        for value in &mut values {
            match self.kind(*value) {
                Kind::Vector(own, lanes) if own == scalar => given += usize::from(lanes),
                _ => (*value, given) = (self.convert(*value, CType::scalar(scalar)), given + 1),
            }
        }
        let ty = CType::vector(scalar, lanes);
        if given != usize::from(lanes) {
            let message = format!("{} needs {lanes} values, not {given}", self.show(ty));
            return self.reject(&values, Flaw::new(extent.first, message), extent);
        }
        let parts = self.operands(&values);
        self.add(ExprKind::Vector(parts), ty, extent)
    }

    fn cast(&mut self, value: ExprId, ty: CType, at: At) -> ExprId {
        if let Some(flaw) = self.types.flaw(ty).or(self.flaw_among(&[value])) {
            // What follows can still be checked against the type that is written.
            let unknown = self.unknown(flaw, at.extent);
            return self.add(ExprKind::Convert(unknown), ty, at.extent);
        }

        let is_allowed = match (self.kind(value), self.types.kind(ty)) {
            (_, Kind::Void) | (Kind::Scalar(_) | Kind::Bool, Kind::Scalar(_) | Kind::Bool) => true,
            (_, Kind::Pointer(_)) if self.is_null(value) => false,
            (Kind::Pointer(from), Kind::Pointer(to)) => {
                from.space().encloses(to.space()) || to.space().encloses(from.space())
            }
            (Kind::Pointer(_), Kind::Scalar(scalar)) => !scalar.is_float(),
            (_, Kind::Pointer(_)) => self.integer_type(value).is_some(),
            _ => false,
        };
        if is_allowed {
            return self.add(ExprKind::Convert(value), ty, at.extent);
        }
        match self.try_convert(value, ty) {
            Some(same) if same == value => value,
            Some(converted) => {
                self.code.expressions[converted].extent = at.extent;
                converted
            }
            None => self.refuse_cast(value, ty, at),
        }
    }

    fn refuse_cast(&mut self, value: ExprId, ty: CType, at: At) -> ExprId {
        let (from, to) = (self.show_type_of(value), self.show(ty));
        let flaw = Flaw::new(at.token, format!("{from} cannot be cast to {to}"));
        let is_union_of_it = |record: &Tagged| {
            let mut members = record.members().iter();
            record.keyword == Keyword::Union
                && members.any(|it| self.types.same(it.ty, self.ty(value)))
        };
        let flaw = match (self.types.kind(ty), self.conversion_help(value, ty)) {
            (Kind::Record(id), _) if is_union_of_it(&self.types.tagged[id]) => {
                flaw.opaque("a cast to a union")
            }
            (_, Some(help)) => flaw.help(help),
            _ => flaw,
        };
        self.reject(&[], flaw, at.extent)
    }
}
