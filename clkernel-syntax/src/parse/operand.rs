//! Values in constant expressions, and the operations on them.

use super::{Parsed, Parser};
use crate::ctype::{CType, Help, NoLayout, Node};
use crate::number::{binary, binary_types, common, promote, unary};
use crate::symbol as sym;
use crate::token::Token;
use crate::{Layout, Number, Scalar, limits};

/// An expression's type and value. The type can be known without the value, which serves `sizeof`
/// and operands that are not evaluated.
#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: CType,
    pub value: Parsed<Number>,
}

impl Parser<'_> {
    /// The layout of `ty`, or why it has none.
    pub fn layout(&mut self, ty: CType, token: Token) -> Parsed<Layout> {
        let message = match (self.types.layout(ty), self.types.node(ty)) {
            (Ok(layout), _) => return Ok(layout),
            (Err(NoLayout::Flawed(flaw)), _) => return Err(flaw),
            (Err(NoLayout::TooLarge), _) => {
                format!("this type is larger than {} GiB", limits::TYPE_BYTES >> 30)
            }
            (_, Node::Tagged(id)) => {
                let tagged = &self.types.tagged[*id];
                let name = self.pp.text(tagged.tag.unwrap_or(tagged.start));
                format!(
                    "`{} {name}` is not defined before this point",
                    tagged.keyword
                )
            }
            (_, Node::Void) => "`void` has no size".to_owned(),
            (_, Node::Function(..)) => "OpenCL C has no pointers to functions".to_owned(),
            _ => {
                let message = "an image, a sampler or another handle cannot be kept in memory";
                let help = Help::Text("pass it as a parameter of its own".into());
                return Err(self.types.flaw(token, message, help));
            }
        };
        Err(self.types.flaw(token, message, Help::None))
    }

    pub(super) fn known(&self, scalar: Scalar, value: Number) -> Operand {
        Operand {
            ty: self.scalar(scalar),
            value: Ok(value),
        }
    }

    /// A result of type `size_t`.
    pub(super) fn count(&self, value: Parsed<u64>) -> Operand {
        Operand {
            ty: self.scalar(Scalar::Ulong),
            value: value.map(|value| Number::Int(value.into())),
        }
    }

    /// An operand of which not even the type is known.
    pub(super) fn unknowable(&mut self, flaw: usize) -> Operand {
        Operand {
            ty: self.types.add(Node::Flawed(flaw)),
            value: Err(flaw),
        }
    }

    pub(super) fn not_constant(&mut self, token: Token) -> usize {
        let message = format!(
            "compile time cannot work out `{}` here",
            self.pp.text(token)
        );
        self.types.flaw(token, message, Help::None)
    }

    /// What `operator` gives for an operand that it cannot work on.
    pub(super) fn refuse(&mut self, operator: Token, operands: &[Operand]) -> Operand {
        let flaw = operands.iter().find_map(|operand| operand.value.err());
        let flaw = flaw.unwrap_or_else(|| self.not_constant(operator));
        self.unknowable(flaw)
    }

    fn checked(&mut self, operator: Token, result: Result<Number, &str>) -> Parsed<Number> {
        result.map_err(|why| {
            self.types.flaw(
                operator,
                format!("this `{}` {why}", self.pp.text(operator)),
                Help::None,
            )
        })
    }

    pub(super) fn cast(&mut self, operand: Operand, ty: CType, token: Token) -> Operand {
        let value = match (self.types.node(ty), self.types.scalar(ty)) {
            (Node::Flawed(flaw), _) => Err(*flaw),
            (Node::DeviceSized("bool", _), _) => operand
                .value
                .map(|value| Number::Int(value.is_true().into())),
            // An address is kept as a number, for the classic `offsetof`.
            (Node::Pointer(_), _) => operand.value,
            (_, Some(scalar)) => operand.value.map(|value| value.convert(scalar)),
            _ => Err(self.not_constant(token)),
        };
        Operand { ty, value }
    }

    pub(super) fn apply_unary(&mut self, operator: Token, operand: Operand) -> Operand {
        let Some(scalar) = self.types.scalar(operand.ty).map(promote) else {
            return self.refuse(operator, &[operand]);
        };
        let value = operand
            .value
            .and_then(|value| self.checked(operator, unary(operator.symbol, scalar, value)));
        Operand {
            ty: self.scalar(if operator.is(sym::BANG) {
                Scalar::Int
            } else {
                scalar
            }),
            value,
        }
    }

    pub(super) fn apply_binary(
        &mut self,
        operator: Token,
        left: Operand,
        right: Operand,
    ) -> Operand {
        if operator.is(sym::AND) || operator.is(sym::OR) {
            let decided = left
                .value
                .map(|value| value.is_true() == operator.is(sym::OR));
            let last = decided.and_then(|decided| if decided { left.value } else { right.value });
            let value = last.map(|value| Number::Int(value.is_true().into()));
            return Operand {
                ty: self.scalar(Scalar::Int),
                value,
            };
        }
        let Some((a, b)) = self.types.scalar(left.ty).zip(self.types.scalar(right.ty)) else {
            return self.refuse(operator, &[left, right]);
        };
        let (within, result) = binary_types(operator.symbol, a, b);
        let value = left.value.and_then(|left| {
            self.checked(
                operator,
                binary(operator.symbol, within, left, right.value?),
            )
        });
        Operand {
            ty: self.scalar(result),
            value,
        }
    }

    pub(super) fn choose(
        &mut self,
        operator: Token,
        [condition, first, second]: [Operand; 3],
    ) -> Operand {
        let Some((a, b)) = self
            .types
            .scalar(first.ty)
            .zip(self.types.scalar(second.ty))
        else {
            return self.refuse(operator, &[condition, first, second]);
        };
        let scalar = common(a, b);
        let chosen = condition.value.and_then(|value| {
            if value.is_true() {
                first.value
            } else {
                second.value
            }
        });
        Operand {
            ty: self.scalar(scalar),
            value: chosen.map(|value| value.convert(scalar)),
        }
    }
}
