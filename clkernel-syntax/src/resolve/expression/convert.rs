//! The conversions that need no cast.

use super::Resolver;
use crate::flaw::Flaw;
use crate::typed::types::Node;
use crate::typed::{CType, Expr, ExprId, ExprKind, Folded, Kind, UnaryOp};

impl Resolver<'_> {
    /// Reads an lvalue, or turns an array into a pointer.
    pub(in crate::resolve) fn rvalue(&mut self, expression: ExprId) -> ExprId {
        let Expr {
            ty, lvalue, extent, ..
        } = self.code.expressions[expression];
        match self.types.node(ty) {
            Node::Array(element, _) => match self.types.flaw(ty) {
                Some(flaw) => self.unknown(flaw, extent),
                None => {
                    let element = element.qualified(ty.qualifiers).in_space(ty.space());
                    let pointer = self.types.add(Node::Pointer(element));
                    self.add_folded(ExprKind::Decay(expression), pointer, extent, Folded::No)
                }
            },
            _ if !lvalue => expression,
            Node::Flawed(flaw) => self.unknown(flaw, extent),
            Node::Tagged(_) => match self.layout(ty, extent.first) {
                Ok(_) => self.add(ExprKind::Load(expression), self.types.value(ty), extent),
                Err(flaw) => self.unknown(flaw, extent),
            },
            _ => self.add(ExprKind::Load(expression), self.types.value(ty), extent),
        }
    }

    /// Brings a number to another type of number, or to a vector. A vector must have that type.
    pub(in crate::resolve) fn coerce(&mut self, value: ExprId, ty: CType) -> ExprId {
        if self.ty(value).is(ty) {
            return value;
        }
        let extent = self.extent(value);
        match (self.types.node(ty), self.types.node(self.ty(value))) {
            (Node::Vector(..), Node::Vector(..)) => self.add(ExprKind::Convert(value), ty, extent),
            (Node::Vector(scalar, _), _) => {
                let lane = self.coerce(value, CType::scalar(scalar));
                self.add(ExprKind::Splat(lane), ty, extent)
            }
            _ => self.add(ExprKind::Convert(value), ty, extent),
        }
    }

    /// Whether it is a null pointer constant: an integer that is zero, or that as `void *`.
    pub(super) fn is_null(&self, value: ExprId) -> bool {
        match self.kind(value) {
            Kind::Pointer(pointee) => {
                self.code.expressions[value].kind == ExprKind::Null
                    && self.types.kind(pointee) == Kind::Void
            }
            _ => self.known_integer(value) == Some(0),
        }
    }

    /// Converts a value as an assignment to an object of type `ty` does.
    pub(in crate::resolve) fn convert(&mut self, value: ExprId, ty: CType) -> ExprId {
        let ty = self.types.value(ty);
        if let Some(converted) = self.try_convert(value, ty) {
            return converted;
        }
        let extent = self.extent(value);
        if let Some(flaw) = self.types.flaw(ty) {
            return self.unknown(flaw, extent);
        }

        let (from, to) = (self.show_type_of(value), self.show(ty));
        let mut flaw = Flaw::new(extent.first, format!("expected {to}, found {from}"));
        if let Some(help) = self.conversion_help(value, ty) {
            flaw = flaw.help(help);
        }
        self.reject(&[value], flaw, extent)
    }

    pub(super) fn try_convert(&mut self, value: ExprId, ty: CType) -> Option<ExprId> {
        if self.ty(value).is(ty) {
            return (!ty.is(CType::VOID)).then_some(value);
        }
        let extent = self.extent(value);
        let kind = match (self.kind(value), self.types.kind(ty)) {
            (Kind::Bool, Kind::Vector(..)) => {
                // In a vector, true has all its bits set.
                let one = self.coerce(value, CType::INT);
                let all = self.add(ExprKind::Unary(UnaryOp::Negate, one), CType::INT, extent);
                return Some(self.coerce(all, ty));
            }
            (Kind::Scalar(_) | Kind::Bool, Kind::Scalar(_) | Kind::Bool | Kind::Vector(..)) => {
                return Some(self.coerce(value, ty));
            }
            (_, Kind::Pointer(_) | Kind::Handle(_)) if self.is_null(value) => ExprKind::Null,
            _ if self.types.same(self.ty(value), ty) => return Some(value),
            (Kind::Pointer(_), Kind::Bool) => ExprKind::Convert(value),
            // Clang only warns if the pointees differ in more than their address space.
            (Kind::Pointer(from), Kind::Pointer(to))
                if to.space().encloses(from.space()) && self.inner_spaces_agree(from, to) =>
            {
                ExprKind::Convert(value)
            }
            (Kind::Scalar(scalar), Kind::Sampler) if !scalar.is_float() => ExprKind::Convert(value),
            _ => return None,
        };
        Some(self.add(kind, ty, extent))
    }

    fn inner_spaces_agree(&self, mut from: CType, mut to: CType) -> bool {
        while let (Kind::Pointer(a), Kind::Pointer(b)) =
            (self.types.kind(from), self.types.kind(to))
        {
            if a.space() != b.space() {
                return false;
            }
            (from, to) = (a, b);
        }
        true
    }

    pub(super) fn conversion_help(&self, value: ExprId, ty: CType) -> Option<String> {
        let own = self.ty(value);
        Some(match (self.kind(value), self.types.kind(ty)) {
            (Kind::Pointer(from), Kind::Pointer(to)) if from.space() != to.space() => format!(
                "a pointer cannot change its address space; declare the other one `{}` too",
                from.space().c_name()
            ),
            (Kind::Vector(_, from), Kind::Vector(_, to)) if from == to => {
                format!("write `convert_{}(...)`", self.types.display(ty))
            }
            (Kind::Vector(..), Kind::Scalar(_)) => "pick one lane, as with `.x`".into(),
            (_, Kind::Pointer(to)) if self.types.same(own, to) => "write `&` before it".into(),
            (Kind::Pointer(from), _) if self.types.same(from, ty) => {
                "write `*` before it, or an index after it".into()
            }
            _ => return None,
        })
    }
}
