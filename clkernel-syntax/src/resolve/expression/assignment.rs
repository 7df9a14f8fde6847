//! The operators that change an object.

use super::operator::{operand_shapes, shape};
use super::{At, Resolver};
use crate::flaw::Flaw;
use crate::tree;
use crate::typed::{AddressSpace, BinaryOp, CType, Expr, ExprId, ExprKind, Kind};

impl Resolver<'_> {
    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        target: tree::ExprId,
        value: tree::ExprId,
        at: At,
    ) -> ExprId {
        let (target, value) = (self.expression(target), self.value(value));
        if let Some(flaw) = self.why_unchangeable(target, at) {
            return self.reject(&[target], flaw, at.extent);
        }
        let ty = self.types.value(self.ty(target));
        let kind = match op {
            None => ExprKind::Assign(target, self.convert(value, ty)),
            Some(op) => match self.update(op, target, value, at) {
                Some(kind) => kind,
                None => return self.refuse_operands(op, target, value, at),
            },
        };
        self.add(kind, ty, at.extent)
    }

    fn update(&mut self, op: BinaryOp, target: ExprId, value: ExprId, at: At) -> Option<ExprKind> {
        let (value, within) = match self.kind(target) {
            Kind::Pointer(pointee) if matches!(op, BinaryOp::Add | BinaryOp::Subtract) => {
                let count = self.count(value)?;
                let within = self.types.value(self.ty(target));
                (self.if_sized(pointee, count, at), within)
            }
            kind => {
                let (within, other) = operand_shapes(op, kind, self.kind(value))?;
                (shape(kind)?.1 == within.1).then_some(())?;
                let value = self.coerce(value, CType::vector(other.0, other.1));
                (value, CType::vector(within.0, within.1))
            }
        };
        Some(ExprKind::Update {
            op,
            target,
            value,
            within,
        })
    }

    pub(super) fn step(&mut self, op: BinaryOp, target: ExprId, postfix: bool, at: At) -> ExprId {
        if let Some(flaw) = self.why_unchangeable(target, at) {
            return self.reject(&[target], flaw, at.extent);
        }
        let kind = ExprKind::Step {
            op,
            target,
            postfix,
        };
        let step = self.add(kind, self.types.value(self.ty(target)), at.extent);
        match self.kind(target) {
            Kind::Scalar(_) | Kind::Bool => step,
            Kind::Vector(scalar, _) if !scalar.is_float() => step,
            Kind::Pointer(pointee) => self.if_sized(pointee, step, at),
            _ => self.refuse_operand(target, at),
        }
    }

    fn why_unchangeable(&self, target: ExprId, at: At) -> Option<Flaw> {
        let Expr {
            kind, ty, lvalue, ..
        } = self.code.expressions[target];
        let why = match self.types.kind(ty) {
            _ if matches!(kind, ExprKind::Swizzle(_, lanes) if lanes.repeat()) => {
                "it names a lane twice"
            }
            _ if !lvalue => "it is a value, and not an object",
            Kind::Array(..) => "it is an array",
            Kind::Atomic(_) => "it is atomic, and so takes the `atomic_` functions",
            Kind::Void | Kind::Image(..) | Kind::Sampler | Kind::Pipe(..) => "of its type",
            _ if ty.qualifiers.constant => "it is `const`",
            _ if matches!(ty.qualifiers.space, Some(AddressSpace::Constant)) => {
                "it lies in `constant` memory"
            }
            Kind::Record(_) if self.types.holds_const(ty) => "it has a `const` field",
            _ => return None,
        };

        let operator = self.text.text(at.token);
        Some(match kind {
            ExprKind::Variable(id) => {
                let variable = &self.code.variables[id];
                let message = format!(
                    "`{operator}` cannot change `{}`, because {why}",
                    variable.name
                );
                Flaw::new(at.token, message).note(variable.extent.first, "it is declared here")
            }
            _ => Flaw::new(
                at.token,
                format!("`{operator}` cannot change this, because {why}"),
            ),
        })
    }
}
