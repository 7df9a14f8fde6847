//! Constants: folding each expression as it is made, and saying why one is not constant.

use super::Resolver;
use crate::builtins::Class;
use crate::flaw::{Flaw, FlawId};
use crate::lex::symbol as sym;
use crate::number;
use crate::tree::{self, Parsed};
use crate::typed::{
    AddressSpace, BinaryOp, CType, ExprId, ExprKind, Folded, Initializer, Kind, Storage,
};
use crate::{Number, Scalar};

impl Resolver<'_> {
    #[inline(always)]
    pub(super) fn folded(&self, expression: ExprId) -> Folded {
        self.code.values.as_slice()[expression.index()]
    }

    /// The value of an expression whose operands have been folded.
    pub(super) fn fold(&self, kind: ExprKind, ty: CType) -> Folded {
        let first = match kind {
            ExprKind::Load(object) => {
                return match self.code.expressions[object].kind {
                    ExprKind::Variable(id) => self.variable_facts.as_slice()[id.index()].value,
                    _ => Folded::No,
                };
            }
            ExprKind::Convert(first) if matches!(self.kind(first), Kind::Pointer(_)) => {
                let address = self.address(first).zip(self.types.scalar(ty));
                return address.map_or(Folded::No, |(address, _)| self.cast_number(address, ty));
            }
            ExprKind::Convert(first)
            | ExprKind::Unary(_, first)
            | ExprKind::Binary(_, first, _)
            | ExprKind::Logical(_, first, _)
            | ExprKind::Comma(first, _)
            | ExprKind::Conditional([first, ..]) => first,
            _ => return Folded::No,
        };
        match self.folded(first) {
            Folded::No => Folded::No,
            known => self.fold_operator(kind, ty, known).unwrap_or(Folded::No),
        }
    }

    fn fold_operator(&self, kind: ExprKind, ty: CType, first: Folded) -> Option<Folded> {
        let value = first.number()?;
        self.types.scalar(ty)?;
        let (result, second) = match kind {
            ExprKind::Unary(op, operand) => {
                let within = self.types.scalar(self.ty(operand))?;
                (number::unary(op, within, value).ok()?, first)
            }
            ExprKind::Binary(op, left, right) => {
                let (within, second) = (self.types.scalar(self.ty(left))?, self.folded(right));
                let result = number::binary(op, within, value, second.number()?);
                (result.ok()?, second)
            }
            ExprKind::Logical(op, _, right) => {
                let is_decided = value.is_true() == (op == BinaryOp::Or);
                let last = if is_decided {
                    first
                } else {
                    self.folded(right)
                };
                (Number::Int(last.number()?.is_true().into()), last)
            }
            ExprKind::Conditional([_, then, otherwise]) => {
                let chosen = self.folded(if value.is_true() { then } else { otherwise });
                (chosen.number()?, chosen)
            }
            ExprKind::Comma(_, last) => (self.folded(last).number()?, self.folded(last)),
            _ => (value, first),
        };

        let is_drivers = matches!(first, Folded::Driver(_)) || matches!(second, Folded::Driver(_));
        match self.cast_number(result, ty) {
            folded if !is_drivers => Some(folded),
            Folded::Signed(value) => Some(Folded::Driver(value)),
            Folded::Unsigned(value) => i64::try_from(value).ok().map(Folded::Driver),
            _ => None,
        }
    }

    pub(super) fn cast_number(&self, value: Number, ty: CType) -> Folded {
        match self.types.kind(ty) {
            Kind::Bool => Folded::Signed(value.is_true().into()),
            Kind::Scalar(scalar) => Folded::of(value.convert(scalar)),
            _ => Folded::No,
        }
    }

    /// The value of a pointer that is worked out from a number, as in the classic `offsetof`.
    fn address(&self, mut expression: ExprId) -> Option<Number> {
        let mut offset = 0i128;
        loop {
            expression = match self.code.expressions[expression].kind {
                ExprKind::Null => return Some(Number::Int(offset)),
                ExprKind::Convert(from) if !matches!(self.kind(from), Kind::Pointer(_)) => {
                    return Some(Number::Int(offset.wrapping_add(self.known_integer(from)?)));
                }
                ExprKind::Convert(inner)
                | ExprKind::Decay(inner)
                | ExprKind::AddressOf(inner)
                | ExprKind::Deref(inner) => inner,
                ExprKind::Field(record, position) => {
                    self.types.layout(self.ty(record))?;
                    let members =
                        self.types.tagged[self.types.innermost(self.ty(record))?].members();
                    offset = offset.wrapping_add(members[position as usize].offset.into());
                    record
                }
                ExprKind::Index { pointer, index }
                | ExprKind::Offset(BinaryOp::Add, pointer, index) => {
                    let size = self
                        .types
                        .layout(self.types.element(self.ty(pointer))?)?
                        .size;
                    offset = offset.wrapping_add(self.known_integer(index)? * i128::from(size));
                    pointer
                }
                _ => return None,
            };
        }
    }

    pub(super) fn known_integer(&self, expression: ExprId) -> Option<i128> {
        match self.folded(expression).number()? {
            Number::Int(value) => Some(value),
            Number::Float(_) => None,
        }
    }

    /// The value of something that must be constant.
    pub(super) fn constant(&mut self, expression: ExprId) -> Parsed<Number> {
        (self.folded(expression).number()).ok_or_else(|| self.why_not_constant(expression))
    }

    pub(super) fn constant_integer(&mut self, expression: ExprId) -> Parsed<i128> {
        match self.constant(expression)? {
            Number::Int(value) => Ok(value),
            Number::Float(_) => {
                Err(self.mistake(self.extent(expression).first, "expected an integer"))
            }
        }
    }

    pub(super) fn size(&mut self, written: tree::ExprId) -> Parsed<u64> {
        let expression = self.value(written);
        let value = self.constant_integer(expression)?;
        let first = self.tree.expressions[written].extent.first;
        u64::try_from(value).map_err(|_| self.mistake(first, format!("a size cannot be {value}")))
    }

    fn why_not_constant(&mut self, whole: ExprId) -> FlawId {
        let culprit = self.first_unknown_part(whole);
        let token = self.extent(culprit).first;
        let message = match self.code.expressions[culprit].kind {
            ExprKind::String(_) => return self.mistake(token, "a string is not a number"),
            ExprKind::Binary(op @ (BinaryOp::Divide | BinaryOp::Remainder), left, _) => {
                let mut operator = self.extent(left).last + 1;
                while self.text.token(operator).is(sym::CLOSE_PAREN) {
                    operator += 1;
                }
                return self.mistake(operator, format!("this `{}` divides by zero", op.c_name()));
            }
            ExprKind::Variable(id) if self.variable_facts[id.index()].flaw.is_some() => {
                return self.depend(self.variable_facts[id.index()].flaw.unwrap_or_default());
            }
            _ => format!(
                "compile time cannot work out `{}` here",
                self.text.text(token)
            ),
        };
        if let Some(flaw) = self.types.flaw(self.ty(culprit)) {
            return self.depend(flaw);
        }

        let flaw = Flaw::new(token, message);
        self.flaw(match self.varying_part(whole) {
            None => flaw.opaque("a constant that only the device can work out"),
            Some(_) if self.in_function() => flaw.help("this must be a constant"),
            Some(_) => flaw,
        })
    }

    /// The innermost part to blame for the lack of a value.
    fn first_unknown_part(&self, mut expression: ExprId) -> ExprId {
        loop {
            let kind = self.code.expressions[expression].kind;
            let mut children = kind.children(&self.code.operands).into_iter();
            match (
                kind,
                children.find(|&it| self.folded(it).number().is_none()),
            ) {
                (ExprKind::Call(..) | ExprKind::Builtin(..), _) | (_, None) => return expression,
                (_, Some(child)) => expression = child,
            }
        }
    }

    /// A part of `whole` that can only be worked out while a kernel runs.
    pub(super) fn varying_part(&self, whole: ExprId) -> Option<ExprId> {
        if !matches!(self.folded(whole), Folded::No) {
            return None;
        }
        let mut pending = vec![whole];
        while let Some(id) = pending.pop() {
            let kind = self.code.expressions[id].kind;
            let is_fixed =
                |ty: CType| ty.qualifiers.constant || ty.space() == AddressSpace::Constant;
            let varies = match kind {
                _ if !matches!(self.folded(id), Folded::No) => continue,
                ExprKind::Load(object) => {
                    let is_literal =
                        matches!(self.code.expressions[object].kind, ExprKind::Compound(_));
                    !is_literal && !is_fixed(self.ty(object))
                }
                ExprKind::Variable(id) => self.code.variables[id].storage != Storage::Static,
                ExprKind::Builtin(index, _) => {
                    // Clang folds its own builtins, such as `__builtin_inff`.
                    let call = &self.code.overloads[index as usize];
                    call.class != Class::Reinterpret && !call.name.starts_with("__builtin_")
                }
                ExprKind::Call(..)
                | ExprKind::Assign(..)
                | ExprKind::Update { .. }
                | ExprKind::Step { .. }
                | ExprKind::Statements(_) => true,
                _ => false,
            };
            if varies {
                return Some(id);
            }
            pending.extend(kind.children(&self.code.operands).into_iter().rev());
        }
        None
    }

    pub(super) fn require_constant_values(&mut self, initializer: &Initializer) {
        let culprit = match initializer {
            Initializer::Value(value) => self.varying_part(*value),
            Initializer::Parts(parts) => parts.iter().find_map(|it| self.varying_part(it.value)),
        };
        if let Some(culprit) = culprit {
            let message =
                "this initial value must be a constant, since it is set before any kernel runs";
            self.mistake(self.extent(culprit).first, message);
        }
    }

    /// The type in which arithmetic sees an integer or a `bool`.
    pub(super) fn integer_type(&self, expression: ExprId) -> Option<Scalar> {
        match self.kind(expression) {
            Kind::Scalar(scalar) if !scalar.is_float() => Some(scalar),
            Kind::Bool => Some(Scalar::Uchar),
            _ => None,
        }
    }
}
