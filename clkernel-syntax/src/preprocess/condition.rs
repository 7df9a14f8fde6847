//! Conditionals, and the arithmetic of `#if`.

use super::{Branch, DirectiveEffect, Preprocessor};
use crate::lex::literal;
use crate::lex::symbol::{self as sym, Symbols};
use crate::lex::token::{Kind, PAINTED, Token};
use crate::number::{binary, binary_types, common, unary};
use crate::operator::{BinaryOp, UnaryOp};
use crate::source::{OriginId, Step};
use crate::{Number, Scalar, builtins, limits};

/// A conditional that has not met its `#endif`.
pub(super) struct Conditional {
    name: Token,
    opening: usize,
    outer: OriginId,
    taken: bool,
    had_else: bool,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, name: Token, rest: &[Token]) {
        if self.frame.conditionals.len() >= limits::NESTING as usize {
            let message = format!("conditionals are nested more than {} deep", limits::NESTING);
            return self.halt(name, message);
        }
        let (opening, outer) = (self.frame.place().directive, self.frame.origin);
        let conditional = Conditional {
            name,
            opening,
            outer,
            taken: false,
            had_else: false,
        };
        self.frame.conditionals.push(conditional);
        if self.holds(name, rest) {
            self.enter_branch()
        } else {
            self.skip()
        }
    }

    /// Handles the `#elif`, `#else` or `#endif` that ends a branch that was taken.
    pub(super) fn leave_branch(&mut self, name: Token) {
        if self.frame.conditionals.is_empty() {
            self.error(name, format!("this `#{}` has no `#if`", self.text(name)));
        } else if !self.next_branch(name, &[]) {
            self.skip();
        }
    }

    /// Says whether the text after an `#elif`, `#else` or `#endif` is to be read.
    fn next_branch(&mut self, name: Token, rest: &[Token]) -> bool {
        let Some(conditional) = self.frame.conditionals.last_mut() else {
            return true;
        };
        self.frame.origin = conditional.outer;
        if name.is(sym::ENDIF) {
            self.frame.conditionals.pop();
            return true;
        }
        let (taken, had_else) = (conditional.taken, conditional.had_else);
        conditional.had_else |= name.is(sym::ELSE);
        if had_else {
            self.error(
                name,
                format!("this `#{}` comes after `#else`", self.text(name)),
            );
        }
        let take = !taken && (name.is(sym::ELSE) || self.holds(name, rest));
        if take {
            self.enter_branch();
        }
        take
    }

    fn enter_branch(&mut self) {
        let (file, place) = (self.frame.file, self.frame.place());
        let span = self.frame.lexed.span(place.directive);
        let Some(conditional) = self.frame.conditionals.last_mut() else {
            return;
        };
        conditional.taken = true;
        self.frame.origin = self
            .sources
            .add_origin(conditional.outer, Step::Branch, span);
        self.branches.insert(
            self.frame.origin,
            Branch {
                file,
                place,
                opening: conditional.opening,
            },
        );
    }

    fn skip(&mut self) {
        let mut depth = 0usize;
        while self.frame.next_directive < self.frame.lexed.directives.len() {
            match self.frame.lexed.keyword(self.frame.next_directive) {
                sym::IF | sym::IFDEF | sym::IFNDEF => depth += 1,
                sym::ENDIF if depth > 0 => depth -= 1,
                sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE | sym::ENDIF if depth == 0 => {
                    let line = self.take_directive();
                    if self.next_branch(line[0], &line[1..]) {
                        return;
                    }
                    continue;
                }
                _ => {}
            }
            self.frame.next_directive += 1;
        }
        self.frame.next_token = self.frame.lexed.tokens.len();
    }

    pub(super) fn close_conditionals(&mut self) {
        for Conditional { name, .. } in std::mem::take(&mut self.frame.conditionals) {
            self.error(name, format!("this `#{}` has no `#endif`", self.text(name)));
        }
    }

    fn holds(&mut self, name: Token, rest: &[Token]) -> bool {
        if !matches!(name.symbol, sym::IF | sym::ELIF) {
            let Some(operand) = self.macro_name(name, rest) else {
                return false;
            };
            let wanted = matches!(name.symbol, sym::IFDEF | sym::ELIFDEF);
            return self.is_defined(operand.symbol) == wanted;
        }
        self.includes.asked_indirectly = false;
        let tokens = self.expand_condition(rest);
        let end = Token {
            span: rest.last().unwrap_or(&name).span,
            origin: name.origin,
            ..Token::END
        };
        let mut evaluator = Evaluator {
            tokens: &tokens,
            end,
            symbols: &self.symbols,
            depth: 0,
        };
        let holds = evaluator.whole().unwrap_or_else(|(token, message)| {
            self.error(token, message);
            false
        });
        if self.includes.asked_indirectly {
            self.effects
                .insert(self.frame.place(), DirectiveEffect::Decided(holds));
        }
        holds
    }

    /// Expands macros and replaces `defined`, also where a macro gives it.
    fn expand_condition(&mut self, line: &[Token]) -> Vec<Token> {
        let mut tokens = Vec::new();
        if !self.deepen() {
            return tokens;
        }
        self.push_isolated(line);
        loop {
            let mut token = self.next_expanded();
            if token.is(sym::DEFINED) {
                let parenthesised = self.take_open_paren();
                let name = self.next_raw(true);
                let last = if parenthesised && !name.is_end() {
                    self.next_raw(true)
                } else {
                    name
                };
                if !name.is_identifier() || parenthesised && !last.is(sym::CLOSE_PAREN) {
                    self.error(token, "`defined` takes one macro's name");
                }
                if last.is_end() && !self.report.halted {
                    self.pending.push(last);
                }
                token.kind = Kind::Number;
                token.symbol = if name.is_identifier() && self.is_defined(name.symbol) {
                    sym::ONE
                } else {
                    sym::ZERO
                };
            }
            if token.is_end() {
                self.surface();
                return tokens;
            }
            if token.is_identifier() && !token.is(sym::TRUE) && !token.is(sym::FALSE) {
                self.consult(token.symbol, true);
            }
            tokens.push(token);
        }
    }
}

type Failure = (Token, String);
type Value = (Scalar, Number);

fn truth(holds: bool) -> Value {
    (Scalar::Long, Number::Int(holds.into()))
}

/// Every method takes `live`, which is false in an operand that is not evaluated.
struct Evaluator<'a> {
    tokens: &'a [Token],
    end: Token,
    symbols: &'a Symbols,
    depth: u32,
}

impl Evaluator<'_> {
    fn whole(&mut self) -> Result<bool, Failure> {
        let value = self.list(true)?;
        if self.tokens.is_empty() {
            Ok(value.1.is_true())
        } else {
            Err(self.expected("an operator"))
        }
    }

    fn peek(&self) -> Token {
        *self.tokens.first().unwrap_or(&self.end)
    }

    fn take(&mut self) -> Token {
        let token = self.peek();
        self.tokens = self.tokens.get(1..).unwrap_or_default();
        token
    }

    fn expected(&self, what: &str) -> Failure {
        let found = self.peek().quoted(self.symbols);
        (
            self.peek(),
            format!("expected {what} in the condition, found {found}"),
        )
    }

    fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Value, Failure>,
    ) -> Result<Value, Failure> {
        if self.depth >= limits::NESTING {
            return Err((
                self.peek(),
                format!("this is nested more than {} deep", limits::NESTING),
            ));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn list(&mut self, live: bool) -> Result<Value, Failure> {
        loop {
            let value = self.conditional(live)?;
            if !self.peek().is(sym::COMMA) {
                return Ok(value);
            }
            self.take();
        }
    }

    fn conditional(&mut self, live: bool) -> Result<Value, Failure> {
        let condition = self.binary(1, live)?;
        if !self.peek().is(sym::QUESTION) {
            return Ok(condition);
        }
        self.take();
        let holds = condition.1.is_true();
        let first = self.nested(|this| this.list(live && holds))?;
        if !self.peek().is(sym::COLON) {
            return Err(self.expected("`:`"));
        }
        self.take();
        let second = self.nested(|this| this.conditional(live && !holds))?;
        let scalar = common(first.0, second.0);
        Ok((
            scalar,
            if holds { first.1 } else { second.1 }.convert(scalar),
        ))
    }

    fn binary(&mut self, least: u8, live: bool) -> Result<Value, Failure> {
        let mut left = self.unary(live)?;
        while let Some((op, tightness)) = BinaryOp::of(self.peek().symbol)
            && tightness >= least
        {
            let operator = self.take();
            let logical = op.is_logical();
            let decided = logical && left.1.is_true() == operator.is(sym::OR);
            let right = self.nested(|this| this.binary(tightness + 1, live && !decided))?;
            let (within, result) = binary_types(op, left.0, right.0);
            left = if logical {
                truth(if decided { left.1 } else { right.1 }.is_true())
            } else {
                match binary(op, within, left.1, right.1) {
                    Err(why) if live => return Err((operator, format!("the condition {why}"))),
                    value => (
                        common(result, Scalar::Long),
                        value.unwrap_or(Number::Int(0)),
                    ),
                }
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Value, Failure> {
        let token = self.peek();
        let text = self.symbols.text(token.symbol);
        let value = match (token.kind, UnaryOp::of(token.symbol)) {
            (_, Some(op)) => {
                self.take();
                let (scalar, value) = self.nested(|this| this.unary(live))?;
                let value = unary(op, scalar, value).unwrap_or(value);
                return Ok((
                    if token.is(sym::BANG) {
                        Scalar::Long
                    } else {
                        scalar
                    },
                    value,
                ));
            }
            _ if token.is(sym::OPEN_PAREN) => {
                self.take();
                let value = self.nested(|this| this.list(live))?;
                self.peek()
                    .is(sym::CLOSE_PAREN)
                    .then_some(value)
                    .ok_or_else(|| self.expected("`)`"))?
            }
            (Kind::Identifier, _) if self.tokens.get(1).is_some_and(|t| t.is(sym::OPEN_PAREN)) => {
                return Err((
                    token,
                    format!("`{text}` is not defined as a macro with parameters"),
                ));
            }
            (Kind::Identifier, _) => match builtins::constants().find(|it| it.name == text) {
                Some(constant) if token.flags & PAINTED != 0 => {
                    (Scalar::Long, Number::Int(constant.value.into()))
                }
                _ => truth(token.is(sym::TRUE)),
            },
            (Kind::Character, _) => (
                Scalar::Long,
                literal::character(text).ok_or_else(|| self.expected("a number"))?,
            ),
            (Kind::Number, _) => match literal::number(text) {
                Some((scalar, value @ Number::Int(_))) => {
                    let unsigned = scalar == Scalar::Ulong || text.contains(['u', 'U']);
                    (
                        if unsigned {
                            Scalar::Ulong
                        } else {
                            Scalar::Long
                        },
                        value,
                    )
                }
                _ => return Err(self.expected("an integer")),
            },
            _ => return Err(self.expected("a number")),
        };
        self.take();
        Ok(value)
    }
}
