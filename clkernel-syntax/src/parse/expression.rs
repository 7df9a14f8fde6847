//! Constant expressions.

use super::{Operand, Parsed, Parser, Word};
use crate::ctype::{CType, Help, Length, Node};
use crate::number::precedence;
use crate::symbol as sym;
use crate::token::{Kind, Token};
use crate::{Number, Scalar, literal};

/// An object at a known address, as `((T *)0)->field` is.
#[derive(Clone, Copy)]
struct Place {
    operand: Operand,
    address: Option<i128>,
}

impl From<Operand> for Place {
    fn from(operand: Operand) -> Self {
        Self {
            operand,
            address: None,
        }
    }
}

impl Parser<'_> {
    /// An expression without a comma at its top.
    pub fn expression(&mut self) -> Parsed<Operand> {
        Ok(self.conditional()?.operand)
    }

    pub(super) fn integer(&mut self) -> Parsed<i128> {
        let token = self.token;
        match self.expression()?.value? {
            Number::Int(value) => Ok(value),
            Number::Float(_) => Err(self.types.flaw(token, "expected an integer", Help::None)),
        }
    }

    pub(super) fn size(&mut self) -> Parsed<u64> {
        let token = self.token;
        let value = self.integer()?;
        u64::try_from(value).map_err(|_| {
            self.types
                .flaw(token, format!("a size cannot be {value}"), Help::None)
        })
    }

    fn conditional(&mut self) -> Parsed<Place> {
        let condition = self.nested(|this| this.binary(1))?;
        if !self.at(sym::QUESTION) {
            return Ok(condition);
        }
        let operator = self.advance();
        let first = if self.at(sym::COLON) {
            condition
        } else {
            self.nested(Self::list)?
        };
        self.expect(sym::COLON)?;
        let second = self.nested(Self::conditional)?;
        Ok(self
            .choose(
                operator,
                [condition, first, second].map(|place| place.operand),
            )
            .into())
    }

    fn list(&mut self) -> Parsed<Place> {
        loop {
            let place = self.conditional()?;
            if !self.eat(sym::COMMA) {
                return Ok(place);
            }
        }
    }

    fn binary(&mut self, least: u8) -> Parsed<Place> {
        let mut left = self.unary()?;
        while precedence(self.token.symbol) >= least {
            let operator = self.advance();
            let right = self.nested(|this| this.binary(precedence(operator.symbol) + 1))?;
            left = self
                .apply_binary(operator, left.operand, right.operand)
                .into();
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Place> {
        let token = self.token;
        if matches!(
            token.symbol,
            sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG | sym::STAR | sym::AMPERSAND
        ) {
            self.advance();
            let place = self.nested(Self::unary)?;
            return Ok(match token.symbol {
                sym::STAR => self.index(token, place, Ok(Number::Int(0))),
                sym::AMPERSAND => {
                    let value = place
                        .address
                        .map(Number::Int)
                        .ok_or_else(|| self.not_constant(token));
                    Operand {
                        ty: self.types.derive(Node::Pointer(place.operand.ty), token),
                        value,
                    }
                    .into()
                }
                _ => self.apply_unary(token, place.operand).into(),
            });
        }
        if matches!(
            self.word(),
            Some(Word::Sizeof | Word::Alignof | Word::VecStep)
        ) {
            return self.measure().map(Place::from);
        }
        if let Some(ty) = self.type_in_parentheses()? {
            let operand = self.nested(Self::unary)?.operand;
            return Ok(self.cast(operand, ty, token).into());
        }
        self.postfix()
    }

    fn type_in_parentheses(&mut self) -> Parsed<Option<CType>> {
        if !self.at(sym::OPEN_PAREN)
            || !{
                let next = self.peek();
                self.starts_type(next)
            }
        {
            return Ok(None);
        }
        self.advance();
        let ty = self.type_name()?;
        self.expect(sym::CLOSE_PAREN)?;
        Ok(Some(ty))
    }

    /// `sizeof`, `_Alignof` or `vec_step`.
    fn measure(&mut self) -> Parsed<Operand> {
        let word = self.word().cloned();
        let token = self.advance();
        let ty = match self.type_in_parentheses()? {
            Some(ty) => ty,
            None => self.nested(Self::unary)?.operand.ty,
        };
        let layout = self.layout(ty, token);
        let value = match (word, self.types.node(ty)) {
            (Some(Word::Alignof), _) => layout.map(|layout| layout.align),
            (Some(Word::VecStep), node) => {
                let lanes = if let Node::Vector(_, lanes) = node {
                    lanes.next_power_of_two()
                } else {
                    1
                };
                let value = layout.map(|_| Number::Int(lanes.into()));
                return Ok(Operand {
                    ty: self.scalar(Scalar::Int),
                    value,
                });
            }
            (_, Node::Array(_, Length::Open)) => Err(self.not_constant(token)),
            _ => layout.map(|layout| layout.size),
        };
        Ok(self.count(value))
    }

    fn postfix(&mut self) -> Parsed<Place> {
        let place = if self.eat(sym::OPEN_PAREN) {
            let inner = self.list()?;
            self.expect(sym::CLOSE_PAREN)?;
            inner
        } else {
            self.primary()?.into()
        };
        self.suffixes(place)
    }

    fn suffixes(&mut self, mut place: Place) -> Parsed<Place> {
        loop {
            let token = self.token;
            place = match token.symbol {
                sym::OPEN_BRACKET => {
                    self.advance();
                    let index = self.list()?.operand.value;
                    self.expect(sym::CLOSE_BRACKET)?;
                    self.index(token, place, index)
                }
                sym::DOT | sym::ARROW => {
                    self.advance();
                    if token.is(sym::ARROW) {
                        place = self.index(token, place, Ok(Number::Int(0)));
                    }
                    self.field(place)?
                }
                sym::OPEN_PAREN => {
                    self.skip_parentheses()?;
                    self.refuse(token, &[place.operand]).into()
                }
                _ => return Ok(place),
            };
        }
    }

    fn index(&mut self, token: Token, place: Place, index: Parsed<Number>) -> Place {
        let Operand { ty, value } = place.operand;
        let Some(element) = self.types.element(ty) else {
            return self.refuse(token, &[place.operand]).into();
        };
        let base = match (self.types.node(ty), value) {
            (Node::Pointer(_), Ok(Number::Int(address))) => Some(address),
            (Node::Array(..), _) => place.address,
            _ => None,
        };
        let address = match (base, index, self.types.layout(element)) {
            (Some(base), Ok(Number::Int(index)), Ok(layout)) => {
                Some((base + index * i128::from(layout.size)) as u64 as i128)
            }
            _ => None,
        };
        Place {
            operand: Operand {
                ty: element,
                value: Err(self.not_constant(token)),
            },
            address,
        }
    }

    fn field(&mut self, place: Place) -> Parsed<Place> {
        let name = self.expect_name()?;
        let ty = place.operand.ty;
        let value = Err(self.not_constant(name));
        Ok(match self.types.member(ty, name) {
            Some((field, offset)) => {
                let placed = self.types.layout(ty).is_ok();
                let address = place
                    .address
                    .filter(|_| placed)
                    .map(|base| base + i128::from(offset));
                Place {
                    operand: Operand { ty: field, value },
                    address,
                }
            }
            None => self.refuse(name, &[Operand { ty, value }]).into(),
        })
    }

    fn primary(&mut self) -> Parsed<Operand> {
        let token = self.token;
        let text = self.pp.text(token);
        let operand = match (token.kind, self.word()) {
            (Kind::Number, _) => match literal::number(text) {
                Some((Scalar::Double, value))
                    if self.pp.input.options.has("-cl-single-precision-constant") =>
                {
                    self.known(Scalar::Float, value.convert(Scalar::Float))
                }
                Some((scalar, value)) => self.known(scalar, value),
                None => {
                    return Err(self.types.flaw(
                        token,
                        format!("`{text}` is not a number"),
                        Help::None,
                    ));
                }
            },
            (Kind::Character, _) => match literal::character(text) {
                Some(value) => self.known(Scalar::Int, value),
                None => return Err(self.expected("a character")),
            },
            (Kind::String, _) => return Ok(self.string()),
            (_, Some(Word::Variable(variable))) => variable.operand,
            (_, Some(Word::Offsetof)) => return self.offsetof(),
            _ if token.is(sym::TRUE) || token.is(sym::FALSE) => {
                let ty = self.types.add(Node::DeviceSized("bool", Scalar::Uchar));
                Operand {
                    ty,
                    value: Ok(Number::Int(token.is(sym::TRUE).into())),
                }
            }
            (Kind::Identifier, None) => {
                let message = format!("`{text}` is not known at compile time");
                let flaw = self.types.flaw(token, message, Help::SimilarConstant);
                self.unknowable(flaw)
            }
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        Ok(operand)
    }

    fn string(&mut self) -> Operand {
        let (first, mut length) = (self.token, 1);
        while self.token.kind == Kind::String {
            let token = self.advance();
            length += literal::bytes(self.pp.text(token)).len() as u64;
        }
        let ty = self.types.add(Node::Array(
            self.scalar(Scalar::Char),
            Length::Known(length),
        ));
        Operand {
            ty,
            value: Err(self
                .types
                .flaw(first, "a string is not a number", Help::None)),
        }
    }

    fn offsetof(&mut self) -> Parsed<Operand> {
        let token = self.advance();
        self.expect(sym::OPEN_PAREN)?;
        let ty = self.type_name()?;
        self.layout(ty, token)?;
        self.expect(sym::COMMA)?;
        let whole = Place {
            operand: Operand {
                ty,
                value: Ok(Number::Int(0)),
            },
            address: Some(0),
        };
        let field = self.field(whole)?;
        let address = self.suffixes(field)?.address;
        self.expect(sym::CLOSE_PAREN)?;
        let offset = address
            .map(|address| address as u64)
            .ok_or_else(|| self.not_constant(token));
        Ok(self.count(offset))
    }
}
