//! `a ? b : c`, on numbers and on vectors.

use super::operator::{Shape, balance, help, shape};
use super::{At, Resolver};
use crate::flaw::Flaw;
use crate::tree;
use crate::typed::{BinaryOp, CType, ExprId, ExprKind, Kind};

impl Resolver<'_> {
    pub(super) fn conditional(
        &mut self,
        condition: tree::ExprId,
        then: Option<tree::ExprId>,
        otherwise: tree::ExprId,
        at: At,
    ) -> ExprId {
        let condition = self.value(condition);
        let (then, otherwise) = (then.map(|it| self.value(it)), self.value(otherwise));
        let is_repeatable =
            || self.folded(condition).number().is_some() || self.is_variable(condition);
        let Some(then) = then.or_else(|| is_repeatable().then_some(condition)) else {
            let flaw = Flaw::unknown(at.token, "a `?:` without its middle");
            return self.reject(&[condition], flaw, at.extent);
        };

        let flaw = match self.kind(condition) {
            Kind::Scalar(scalar) | Kind::Vector(scalar, _) if scalar.is_float() => {
                let message = format!("a `?` cannot follow {}", self.show_type_of(condition));
                Flaw::new(at.token, message).help("compare it with zero")
            }
            Kind::Vector(scalar, lanes) => {
                return self.select([condition, then, otherwise], (scalar, lanes), at);
            }
            Kind::Scalar(_) | Kind::Bool | Kind::Pointer(_) => {
                let Some((then, otherwise)) = self.common_branches(then, otherwise) else {
                    return self.refuse_branches(then, otherwise, at);
                };
                let kind = ExprKind::Conditional([condition, then, otherwise]);
                return self.add(kind, self.ty(then), at.extent);
            }
            _ => {
                let message = format!("a condition cannot be {}", self.show_type_of(condition));
                Flaw::new(at.token, message)
            }
        };
        self.reject(&[condition], flaw, at.extent)
    }

    fn is_variable(&self, value: ExprId) -> bool {
        let expressions = &self.code.expressions;
        matches!(expressions[value].kind,
            ExprKind::Load(object) if matches!(expressions[object].kind, ExprKind::Variable(_)))
    }

    fn common_branches(&mut self, then: ExprId, otherwise: ExprId) -> Option<(ExprId, ExprId)> {
        let (first, second) = (self.kind(then), self.kind(otherwise));
        let ty = match (shape(first), shape(second), first, second) {
            (Some(a), Some(b), ..) => {
                let (scalar, lanes) = balance(a, b)?;
                CType::vector(scalar, lanes)
            }
            (.., Kind::Void, _) | (.., Kind::Void) => CType::VOID,
            (.., Kind::Pointer(_), _) | (.., Kind::Pointer(_)) => {
                return self.common_pointers(then, otherwise);
            }
            (.., Kind::Unknown | Kind::Image(..) | Kind::Sampler | Kind::Pipe(..), _) => {
                return None;
            }
            _ => {
                let is_same = self.types.same(self.ty(then), self.ty(otherwise));
                return is_same.then_some((then, otherwise));
            }
        };
        Some((self.coerce(then, ty), self.coerce(otherwise, ty)))
    }

    fn select(&mut self, [mask, then, otherwise]: [ExprId; 3], own: Shape, at: At) -> ExprId {
        let shapes = shape(self.kind(then)).zip(shape(self.kind(otherwise)));
        let Some((scalar, lanes)) = shapes.and_then(|shapes| match shapes {
            // Two numbers are not promoted here.
            ((a, 1), (b, 1)) => Some((if a as u8 > b as u8 { a } else { b }, own.1)),
            (a, b) => balance(a, b),
        }) else {
            return self.refuse_branches(then, otherwise, at);
        };

        let ty = CType::vector(scalar, lanes);
        if lanes != own.1 || scalar.size() != own.0.size() {
            let (mask, ty) = (self.show_type_of(mask), self.show(ty));
            let flaw = Flaw::new(at.token, format!("{mask} cannot choose among {ty}"))
                .help("the two need as many lanes, of the same size");
            return self.reject(&[], flaw, at.extent);
        }
        let operands = [mask, self.coerce(then, ty), self.coerce(otherwise, ty)];
        self.add(ExprKind::Select(operands), ty, at.extent)
    }

    fn refuse_branches(&mut self, then: ExprId, otherwise: ExprId, at: At) -> ExprId {
        let (a, b) = (self.show_type_of(then), self.show_type_of(otherwise));
        let mut flaw = Flaw::new(at.token, format!("`?:` cannot choose between {a} and {b}"));
        if let (Some(a), Some(b)) = (shape(self.kind(then)), shape(self.kind(otherwise)))
            && let Some(help) = help(BinaryOp::Add, a, b)
        {
            flaw = flaw.help(help);
        }
        self.reject(&[then, otherwise], flaw, at.extent)
    }
}
