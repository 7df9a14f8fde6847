//! What asks about types: `sizeof` and its kin, and the compiler's own builtins that take them.

use super::operator::shape;
use super::{At, Resolver};
use crate::Scalar;
use crate::arena::Id;
use crate::flaw::Flaw;
use crate::tree::{Designator, Measure, Operand, Parsed, TypeName};
use crate::typed::{CType, ExprId, ExprKind, Kind, Member};

impl Resolver<'_> {
    pub(super) fn measure(&mut self, measure: Measure, operand: Operand, at: At) -> ExprId {
        let ty = self.type_of(operand);
        let (scalar, value) = match (measure, self.types.kind(ty)) {
            (Measure::Lanes, Kind::Vector(_, lanes)) => {
                (Scalar::Int, Ok(lanes.next_power_of_two().into()))
            }
            (Measure::Lanes, Kind::Pointer(_) | Kind::Array(..) | Kind::Record(_)) => {
                self.mistake(at.token, "`vec_step` takes a number or a vector");
                (Scalar::Int, Ok(1))
            }
            (Measure::Lanes, _) => (Scalar::Int, self.layout(ty, at.token).map(|_| 1)),
            (_, Kind::Image(..) | Kind::Sampler | Kind::Handle(_) | Kind::Pipe(..)) => {
                let flaw = Flaw::unknown(at.token, "the size of a handle");
                return self.reject(&[], flaw, at.extent);
            }
            (Measure::Size, Kind::Array(_, None)) => {
                let flaw = Flaw::new(at.token, "this array's size is not known here");
                return self.reject(&[], flaw, at.extent);
            }
            (Measure::Size, _) => (
                self.types.size_t(),
                self.layout(ty, at.token).map(|it| it.size),
            ),
            _ => (
                self.types.size_t(),
                self.layout(ty, at.token).map(|it| it.align),
            ),
        };
        self.measured(scalar, value, at)
    }

    fn measured(&mut self, scalar: Scalar, value: Parsed<u64>, at: At) -> ExprId {
        match value {
            Ok(value) => self.integer_at(at.extent, scalar, value.into()),
            Err(flaw) => self.unknown(flaw, at.extent),
        }
    }

    pub(super) fn offsetof(&mut self, ty: Id<TypeName>, path: &[Designator], at: At) -> ExprId {
        let ty = self.type_name(ty);
        let offset = self.offset(ty, path, at);
        self.measured(self.types.size_t(), offset, at)
    }

    fn offset(&mut self, mut ty: CType, path: &[Designator], at: At) -> Parsed<u64> {
        self.layout(ty, at.token)?;
        let mut total = 0u64;
        for step in path {
            match (*step, self.types.kind(ty)) {
                (Designator::Member(name), _) => loop {
                    let (id, position) = self.member_position(ty, name)?;
                    let member: &Member = &self.types.tagged[id].members()[position as usize];
                    (ty, total) = (member.ty, total.wrapping_add(member.offset));
                    if member.name.is_some() {
                        break;
                    }
                },
                (Designator::Index(index, _), Kind::Array(element, _)) => {
                    let index = self.value(index);
                    let unknown = Flaw::unknown(at.token, "an offset that is not constant");
                    let index = self
                        .known_integer(index)
                        .ok_or_else(|| self.flaw(unknown))?;
                    let size = self.layout(element, at.token)?.size;
                    (ty, total) = (element, total.wrapping_add(size.wrapping_mul(index as u64)));
                }
                _ => return Err(self.mistake(at.token, "only an array takes an index here")),
            }
        }
        Ok(total)
    }

    /// A call of one of the compiler's builtins that no row of a table could describe.
    pub(super) fn intrinsic(&mut self, arguments: &[Operand], at: At) -> Option<ExprId> {
        use Operand::{Expr, Type};
        let name = self.text.text(at.token).strip_prefix("__builtin_")?;
        Some(match (name, arguments) {
            ("types_compatible_p", &[Type(first), Type(second)]) => {
                let (first, second) = (self.type_name(first), self.type_name(second));
                let flaw = self.types.flaw(first).or(self.types.flaw(second));
                let same = self.types.same(first, second);
                self.measured(Scalar::Int, flaw.map_or(Ok(same.into()), Err), at)
            }
            ("classify_type", &[Expr(value)]) => {
                let value = self.value(value);
                let class = self
                    .flaw_among(&[value])
                    .map_or(Ok(class(self.kind(value))), Err);
                self.measured(Scalar::Int, class, at)
            }
            ("choose_expr", &[Expr(condition), Expr(first), Expr(second)]) => {
                let condition = self.value(condition);
                let (first, second) = (self.expression(first), self.expression(second));
                match self.constant_integer(condition) {
                    Ok(0) => second,
                    Ok(_) => first,
                    Err(flaw) => self.unknown(flaw, at.extent),
                }
            }
            ("astype" | "convertvector", &[Expr(value), Type(ty)]) => {
                let (value, ty) = (self.value(value), self.type_name(ty));
                self.retype(value, self.types.value(ty), name == "astype", at)
            }
            _ => return None,
        })
    }

    fn retype(&mut self, value: ExprId, ty: CType, keeps_bits: bool, at: At) -> ExprId {
        let size = |ty| self.types.layout(ty).map(|layout| layout.size);
        match (shape(self.kind(value)), shape(self.types.kind(ty))) {
            (Some(_), Some(_)) if keeps_bits && size(self.ty(value)) == size(ty) => {
                self.add(ExprKind::Reinterpret(value), ty, at.extent)
            }
            (Some((_, from @ 2..)), Some((_, to))) if !keeps_bits && from == to => {
                self.coerce(value, ty)
            }
            _ => {
                let what = format!("this use of `{}`", self.text.text(at.token));
                self.reject(&[value], Flaw::unknown(at.token, what), at.extent)
            }
        }
    }
}

/// The numbers of GNU C's `__builtin_classify_type`.
fn class(kind: Kind) -> u64 {
    match kind {
        Kind::Void => 0,
        Kind::Scalar(scalar) if scalar.is_float() => 8,
        Kind::Scalar(_) => 1,
        Kind::Bool => 4,
        Kind::Pointer(_) => 5,
        Kind::Record(_) => 12,
        _ => u64::MAX,
    }
}
