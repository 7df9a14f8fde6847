//! `printf`, which reads whatever its format says. So each argument is given the type that its
//! conversion expects, and each string must have an end.

use std::iter;

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{self, AddressSpace, BinaryOp, ExprKind as Node, Extent};

use super::format::{Expected, Format};
use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{Effect, ExprId, ExprKind, Helper, Module, Operand, StatementKind, Type};

/// OpenCL has `%s` only for literals. CPU drivers print any constant string, but NVIDIA's crashes.
pub fn require_literal_strings(module: &Module) -> Result<()> {
    let is_found = |kind: &ExprKind| matches!(kind, ExprKind::Helper(Helper::Text, _));
    let mut first = None;
    module.visit(|statement| {
        if statement
            .expressions()
            .into_iter()
            .any(|id| module.pool.any(id, is_found))
        {
            first.get_or_insert(statement.extent);
        }
    });
    let what = "a `printf` string that is no literal, which only a CPU device can print";
    first.map_or(Ok(()), |extent| refuse(what, extent))
}

impl<'a> Lowerer<'a> {
    pub(super) fn printf(
        &mut self,
        arguments: &[typed::ExprId],
        extent: Extent,
    ) -> Result<Lowered> {
        let Some(format) = self.literal(arguments[0]) else {
            return refuse("a `printf` whose format is no literal", extent);
        };
        let Some(format) = Format::read(format) else {
            return refuse("a `printf` whose format is not valid in OpenCL C", extent);
        };
        let expected = &format.expected;
        if expected.len() >= arguments.len() {
            return refuse("a `printf` with too few arguments for its format", extent);
        }

        let mut values = Vec::new();
        for (&argument, &expected) in arguments[1..].iter().zip(expected) {
            match self.after(&mut values, |lowerer| lowerer.printed(argument, expected))? {
                Some(value) => values.extend(self.by_lanes(value)),
                None => {
                    let what = "a `printf` argument that does not suit its conversion, or a string outside `constant` memory";
                    return refuse(what, self.node(argument).extent);
                }
            }
        }
        let surplus = &arguments[1 + expected.len()..];
        self.after(&mut values, |lowerer| lowerer.operands(surplus))?;

        let mut values = values.into_iter();
        let mut outcomes = Vec::new();
        for piece in format.full.iter().chain([&format.last]) {
            let text = iter::once(self.string(&piece.text));
            let operands = text.chain(values.by_ref().take(piece.values));
            let operands = operands.map(Operand::Value).collect();
            let outcome = self.emit_builtin("printf", operands, Effect::Other, Type::INT);
            if let Lowered::Value(outcome) = outcome {
                outcomes.push(outcome);
            }
        }
        Ok(self.any_failure(outcomes))
    }

    /// `printf` gives 0, or -1 if it failed.
    fn any_failure(&mut self, outcomes: Vec<ExprId>) -> Lowered {
        let either = |so_far, next| {
            let joined = self.pool.binary(BinaryOp::BitOr, so_far, next);
            self.pin(joined)
        };
        (outcomes.into_iter().reduce(either)).map_or(Lowered::Nothing, Lowered::Value)
    }

    /// A vector's lanes, promoted as variadic arguments are, or any other value as it is.
    fn by_lanes(&mut self, value: ExprId) -> Vec<ExprId> {
        let Type::Number(scalar, lanes @ 2..) = self.pool.ty(value) else {
            return vec![value];
        };
        let promoted = match scalar {
            Scalar::Half => Scalar::Float,
            Scalar::Char | Scalar::Short => Scalar::Int,
            Scalar::Uchar | Scalar::Ushort => Scalar::Uint,
            wide => wide,
        };
        let vector = self.pin(value);
        let promote = |lane| {
            let lane = self.pool.lane(vector, lane);
            self.pool.convert(lane, Type::Number(promoted, 1))
        };
        (0..lanes).map(promote).collect()
    }

    fn literal(&self, id: typed::ExprId) -> Option<&'a [u8]> {
        match self.node(id).kind {
            Node::Convert(inner) | Node::Decay(inner) => self.literal(inner),
            Node::String(index) => Some(&self.program.strings[index as usize]),
            _ => None,
        }
    }

    fn string(&mut self, bytes: &[u8]) -> ExprId {
        self.pool
            .add(ExprKind::Literal(crate::ir::quoted(bytes)), Type::Void)
    }

    /// A string for `%s`. Only in constant memory can its end be found, and stay where it is.
    fn text(&mut self, argument: typed::ExprId) -> Result<Option<ExprId>> {
        if let Some(bytes) = self.literal(argument) {
            return Ok(Some(self.string(bytes)));
        }
        let lowered = self.lower(argument)?;
        let Lowered::Pointer(pointer) = self.pin_lowered(lowered) else {
            return Ok(None);
        };
        if let ExprKind::Zero = self.pool.kind(pointer.region) {
            return Ok(Some(self.string(b"(null)")));
        } else if self.pool.space_of(pointer.region) != AddressSpace::Constant {
            return Ok(None);
        }

        let arguments = vec![
            pointer.region,
            self.pool.units(&pointer.offset, 1, Type::ULONG),
        ];
        let first = self.pool.temporary("first", Type::BYTE);
        let access = self.access(pointer, Type::BYTE, &[], self.node(argument).extent);
        self.emit(StatementKind::Load(first, access));
        Ok(Some(self.pool.add(
            ExprKind::Helper(Helper::Text, arguments),
            Type::Void,
        )))
    }

    fn printed(&mut self, argument: typed::ExprId, expected: Expected) -> Result<Option<ExprId>> {
        if expected == Expected::String {
            return self.text(argument);
        }
        let value = match self.lower(argument)? {
            Lowered::Value(value) => value,
            Lowered::Pointer(pointer) => self.as_number(&pointer),
            Lowered::Nothing => return Ok(None),
        };

        let given = self.pool.ty(value);
        let is_float = |ty: Type| matches!(ty, Type::Number(scalar, _) if scalar.is_float());
        let wanted = match expected {
            Expected::Float if given == Type::Number(Scalar::Double, 1) => given,
            Expected::Float => Type::Number(Scalar::Float, 1),
            Expected::Number(ty) => ty,
            _ => self.pool.types.size_t(),
        };
        let suits = matches!(given, Type::Number(..))
            && given.lanes() == wanted.lanes()
            && is_float(given) == is_float(wanted);
        let value = suits.then(|| self.pool.convert(value, wanted));

        // The pointer is only printed.
        let as_pointer = |value| {
            self.pool.add(
                ExprKind::Call("(global void *)".into(), vec![value]),
                Type::Void,
            )
        };
        Ok(if expected == Expected::Pointer {
            value.map(as_pointer)
        } else {
            value
        })
    }
}
