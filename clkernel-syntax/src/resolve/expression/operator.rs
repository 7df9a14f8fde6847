//! Unary and binary operators.

use super::{At, Resolver};
use crate::flaw::Flaw;
use crate::number::{common, promote};
use crate::typed::{BinaryOp, CType, ExprId, ExprKind, Kind, UnaryOp};
use crate::{Scalar, tree};

/// A number's type with its count of lanes, which is 1 for a scalar.
pub type Shape = (Scalar, u8);

pub fn shape(kind: Kind) -> Option<Shape> {
    match kind {
        Kind::Scalar(scalar) => Some((scalar, 1)),
        Kind::Vector(scalar, lanes) => Some((scalar, lanes)),
        // It ranks below every other number.
        Kind::Bool => Some((Scalar::Char, 1)),
        _ => None,
    }
}

/// The type that two numbers or vectors are both converted to.
pub fn balance(left: Shape, right: Shape) -> Option<Shape> {
    match (left, right) {
        ((a, 1), (b, 1)) => Some((common(a, b), 1)),
        // A number may join a vector only if it does not outrank the lanes.
        ((number, 1), vector) | (vector, (number, 1)) => {
            (number as u8 <= vector.0 as u8).then_some(vector)
        }
        _ => (left == right).then_some(left),
    }
}

/// The type that a test of this type gives.
pub fn truth((scalar, lanes): Shape) -> CType {
    match (lanes, scalar.size()) {
        (1, _) => CType::INT,
        (_, 1) => CType::vector(Scalar::Char, lanes),
        (_, 2) => CType::vector(Scalar::Short, lanes),
        (_, 4) => CType::vector(Scalar::Int, lanes),
        _ => CType::vector(Scalar::Long, lanes),
    }
}

/// The types that the two operands of `op` are converted to.
pub fn operand_shapes(op: BinaryOp, left: Kind, right: Kind) -> Option<(Shape, Shape)> {
    let (left, right) = (shape(left)?, shape(right)?);
    if op.needs_integers() && (left.0.is_float() || right.0.is_float()) {
        return None;
    }
    match (op.is_shift(), left.1, right.1) {
        (false, ..) => balance(left, right).map(|both| (both, both)),
        (_, 1, 1) => Some(((promote(left.0), 1), (promote(right.0), 1))),
        (_, _, 1) => Some((left, left)),
        _ => (left.1 == right.1).then_some((left, right)),
    }
}

fn is_condition(kind: Kind) -> bool {
    matches!(kind, Kind::Scalar(_) | Kind::Bool | Kind::Pointer(_))
}

impl Resolver<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: tree::ExprId, at: At) -> ExprId {
        let operand = self.value(operand);
        let (operand, ty) = match (op, shape(self.kind(operand))) {
            (UnaryOp::Not, None) if is_condition(self.kind(operand)) => (operand, CType::INT),
            (UnaryOp::Complement, Some((scalar, _))) if scalar.is_float() => {
                return self.refuse_operand(operand, at);
            }
            (_, Some((scalar, lanes))) => {
                let scalar = if lanes == 1 { promote(scalar) } else { scalar };
                let ty = CType::vector(scalar, lanes);
                let result = match op {
                    UnaryOp::Not => truth((scalar, lanes)),
                    _ => ty,
                };
                (self.coerce(operand, ty), result)
            }
            _ => return self.refuse_operand(operand, at),
        };
        self.add(ExprKind::Unary(op, operand), ty, at.extent)
    }

    pub(super) fn refuse_operand(&mut self, operand: ExprId, at: At) -> ExprId {
        let (operator, ty) = (self.text.text(at.token), self.show_type_of(operand));
        let flaw = Flaw::new(at.token, format!("`{operator}` cannot take {ty}"));
        self.reject(&[operand], flaw, at.extent)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: At) -> ExprId {
        let kinds = (self.kind(left), self.kind(right));
        if op.is_logical() && is_condition(kinds.0) && is_condition(kinds.1) {
            return self.add(ExprKind::Logical(op, left, right), CType::INT, at.extent);
        }
        let Some((within, other)) = operand_shapes(op, kinds.0, kinds.1) else {
            return (self.on_pointers(op, left, right, at))
                .unwrap_or_else(|| self.refuse_operands(op, left, right, at));
        };

        let mut ty = CType::vector(within.0, within.1);
        let left = self.coerce(left, ty);
        let right = self.coerce(right, CType::vector(other.0, other.1));
        if op.is_comparison() || op.is_logical() {
            ty = truth(within);
        }
        self.add(ExprKind::Binary(op, left, right), ty, at.extent)
    }

    fn on_pointers(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: At) -> Option<ExprId> {
        if op.is_comparison() {
            return self.compare_pointers(op, left, right, at);
        }
        let (pointer, count) = match (op, self.kind(left), self.kind(right)) {
            (BinaryOp::Subtract, Kind::Pointer(a), Kind::Pointer(b)) => {
                self.types.same(a, b).then_some(())?;
                let (left, right) = self.common_pointers(left, right)?;
                let ty = CType::scalar(self.types.ptrdiff_t());
                let difference = self.add(ExprKind::Difference(left, right), ty, at.extent);
                return Some(self.if_sized(a, difference, at));
            }
            (BinaryOp::Add | BinaryOp::Subtract, Kind::Pointer(_), _) => (left, right),
            (BinaryOp::Add, _, Kind::Pointer(_)) => (right, left),
            _ => return None,
        };
        let (count, ty) = (self.count(count)?, self.ty(pointer));
        let moved = self.add(ExprKind::Offset(op, pointer, count), ty, at.extent);
        Some(self.if_sized(self.types.element(ty)?, moved, at))
    }

    /// An integer, as something that can move a pointer.
    pub(super) fn count(&mut self, value: ExprId) -> Option<ExprId> {
        match self.kind(value) {
            Kind::Scalar(scalar) if !scalar.is_float() => Some(value),
            Kind::Bool => Some(self.coerce(value, CType::INT)),
            _ => None,
        }
    }

    /// `result`, unless `pointee` lacks the size by which pointers to it would move.
    pub(super) fn if_sized(&mut self, pointee: CType, result: ExprId, at: At) -> ExprId {
        match self.types.kind(pointee) {
            Kind::Record(_) => match self.layout(pointee, at.token) {
                Err(flaw) if self.flaws[flaw].token == at.token => self.unknown(flaw, at.extent),
                _ => result,
            },
            _ => result,
        }
    }

    fn compare_pointers(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: At,
    ) -> Option<ExprId> {
        let (left, right) = match (self.kind(left), self.kind(right)) {
            (Kind::Handle(_), _) if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                (left, self.try_convert(right, self.ty(left))?)
            }
            (_, Kind::Handle(_)) if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                (self.try_convert(left, self.ty(right))?, right)
            }
            _ => self.common_pointers(left, right)?,
        };
        Some(self.add(ExprKind::Binary(op, left, right), CType::INT, at.extent))
    }

    /// Brings two pointers, or a pointer and an integer, to one type. Clang only warns if the
    /// pointees differ or the integer is not zero.
    pub(super) fn common_pointers(
        &mut self,
        left: ExprId,
        right: ExprId,
    ) -> Option<(ExprId, ExprId)> {
        let ty = match (self.kind(left), self.kind(right)) {
            (Kind::Pointer(_), _) if self.is_null(right) => self.ty(left),
            (_, Kind::Pointer(_)) if self.is_null(left) => self.ty(right),
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let mut spaces = [a.space(), b.space()].into_iter();
                let space = spaces.find(|it| it.encloses(a.space()) && it.encloses(b.space()))?;
                let pointee = if self.types.same(a, b) {
                    a
                } else {
                    CType::VOID
                };
                let pointee = pointee.qualified(a.qualifiers.join(b.qualifiers));
                self.types.intern(Kind::Pointer(pointee.in_space(space)))
            }
            (Kind::Pointer(_), _) => self.integer_type(right).map(|_| self.ty(left))?,
            (_, Kind::Pointer(_)) => self.integer_type(left).map(|_| self.ty(right))?,
            _ => return None,
        };
        let mut convert = |value| {
            (self.try_convert(value, ty))
                .unwrap_or_else(|| self.add(ExprKind::Convert(value), ty, self.extent(value)))
        };
        Some((convert(left), convert(right)))
    }

    pub(super) fn refuse_operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: At,
    ) -> ExprId {
        if let Some(flaw) = self.flaw_among(&[left, right]) {
            return self.unknown(flaw, at.extent);
        }
        let (a, b) = (self.show_type_of(left), self.show_type_of(right));
        let operator = self.text.text(at.token);
        let mut flaw = Flaw::new(at.token, format!("`{operator}` cannot take {a} and {b}"));
        if let (Some(left), Some(right)) = (shape(self.kind(left)), shape(self.kind(right)))
            && let Some(help) = help(op, left, right)
        {
            flaw = flaw.help(help);
        }
        self.reject(&[], flaw, at.extent)
    }
}

pub fn help(op: BinaryOp, left: Shape, right: Shape) -> Option<String> {
    if op.needs_integers() && (left.0.is_float() || right.0.is_float()) {
        return Some(match op {
            BinaryOp::Remainder => "it needs integers; for other numbers there is `fmod`".into(),
            _ => "it needs integers".into(),
        });
    }
    match (left, right) {
        _ if op.is_shift() => None,
        ((Scalar::Double, 1), (Scalar::Float, 2..))
        | ((Scalar::Float, 2..), (Scalar::Double, 1)) => {
            Some("cast the number to `float`, or end a literal with `f`".into())
        }
        ((number, 1), (lane, 2..)) | ((lane, 2..), (number, 1)) if number as u8 > lane as u8 => {
            Some(format!("cast the number to `{}`", lane.c_name()))
        }
        ((scalar, lanes @ 2..), (_, other)) if lanes == other => Some(format!(
            "convert one of them, as with `convert_{}{lanes}(...)`",
            scalar.c_name()
        )),
        _ => None,
    }
}
