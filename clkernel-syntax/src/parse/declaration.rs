//! Declarations at file scope, and the skipping of bodies.

use std::rc::Rc;

use super::declarator::{Declarator, Parts};
use super::specifier::Specifiers;
use super::{Depth, KernelDefinition, Operand, Parsed, Parser, Variable, Word};
use crate::ctype::{AddressSpace, CType, Contents, FlawId, Help, Length, Node, Owner};
use crate::symbol as sym;
use crate::token::{Kind, Token};

impl Parser<'_> {
    pub fn read_program(&mut self) {
        self.advance();
        loop {
            if self.body.is_some() {
                self.skip_body();
            }
            if self.token.is_end() {
                return self.abandon_body();
            }
            self.consumed.clear();
            let first = self.token;
            if matches!(
                first.symbol,
                sym::CLOSE_BRACE | sym::CLOSE_PAREN | sym::CLOSE_BRACKET
            ) {
                let message = format!("this `{}` closes nothing", self.pp.text(first));
                self.errors
                    .push(self.types.flaw(first, message, Help::None));
                self.advance();
            } else if !self.eat(sym::SEMICOLON)
                && let Err(flaw) = self.declaration()
            {
                self.give_up(flaw);
            }
        }
    }

    /// Whether a kernel's declaration goes on from here. The word may also be misused as a name.
    pub(super) fn at_kernel(&mut self) -> bool {
        matches!(self.word(), Some(Word::Kernel)) && self.peek().is_identifier()
    }

    /// Skips to the end of the body, or to a `kernel` within it, where a `}` may be missing.
    fn skip_body(&mut self) {
        self.pp.in_body = true;
        let mut token = self.token;
        loop {
            match token.symbol {
                sym::OPEN_BRACE => self.open.braces += 1,
                sym::CLOSE_BRACE if self.open.braces <= 1 => break,
                sym::CLOSE_BRACE => self.open.braces -= 1,
                _ if token.is_end() => break,
                symbol
                    if matches!(self.words.get(symbol), Some(Word::Kernel))
                        && self.peek().is_identifier() =>
                {
                    break;
                }
                _ => {}
            }
            token = if self.lookahead.is_none() {
                self.pp.next()
            } else {
                self.lookahead.take().unwrap_or(token)
            };
        }
        self.pp.in_body = false;
        self.token = token;
        if self.eat(sym::CLOSE_BRACE) {
            (self.body, self.open) = (None, Depth::default());
        }
    }

    fn abandon_body(&mut self) {
        if let Some(open) = self.body.take() {
            self.errors.push(
                self.types
                    .flaw(open, "this `{` is never closed", Help::None),
            );
        }
        self.open = Depth::default();
    }

    fn enter_body(&mut self) {
        self.abandon_body();
        self.body = Some(self.advance());
    }

    /// Skips the rest of a declaration that cannot be read. That is an error only for a kernel;
    /// any other may be a vendor's, and is the device's to judge.
    fn give_up(&mut self, flaw: FlawId) {
        let is_kernel = |token: &Token| matches!(self.words.get(token.symbol), Some(Word::Kernel));
        let is_typedef =
            |token: &Token| matches!(self.words.get(token.symbol), Some(Word::Typedef));
        let typedef = self.consumed.iter().any(is_typedef);
        let unended = typedef || self.consumed.iter().any(|token| token.is(sym::ASSIGN));
        let declares_kernel = |pair: &[Token]| is_kernel(&pair[0]) && pair[1].is_identifier();
        if self.consumed.windows(2).any(declares_kernel) || unended && self.at_kernel() {
            self.errors.push(flaw);
        }
        if self.body.is_some() {
            if self.consumed.is_empty() {
                self.advance();
            }
            return;
        }
        let mut open = None;
        while !self.token.is_end() {
            if self.open.braces == 0 {
                let starts_type = !typedef
                    && self.open.brackets == 0
                    && matches!(self.word(), Some(Word::Typedef | Word::Tag(_)));
                let starts_another = !self.consumed.is_empty() && (starts_type || self.at_kernel());
                if starts_another || self.at(sym::CLOSE_BRACE) || self.eat(sym::SEMICOLON) {
                    break;
                }
                if self.at(sym::OPEN_BRACE) && !typedef {
                    return self.enter_body();
                }
                open = Some(self.token);
            }
            let token = self.advance();
            if typedef && self.open.braces == 0 && token.is_identifier() {
                self.unread.replace(token.symbol, Some(flaw));
            }
        }
        self.body = open.filter(|_| self.open.braces > 0);
        self.open = Depth::default();
    }

    fn declaration(&mut self) -> Parsed<()> {
        let doc = self.doc();
        let specifiers = self.specifiers()?;
        if let Node::Tagged(id) = *self.types.node(specifiers.ty)
            && !doc.is_empty()
            && (specifiers.typedef || self.at(sym::SEMICOLON))
            && let tagged = &mut self.types.tagged[id]
            && (tagged.doc.is_empty()
                || self.consumed.iter().any(|token| token.is(sym::OPEN_BRACE)))
        {
            tagged.doc = doc.clone();
        }
        if specifiers.kernel.is_none() && self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        loop {
            let (start, mut parts) = (self.token, Parts::default());
            let declarator = self.declarator_into(&specifiers, &mut parts);
            let Some(name) = parts.name else {
                let message = format!("expected a name, found {}", start.quoted(&self.pp.symbols));
                return Err(declarator
                    .err()
                    .unwrap_or_else(|| self.types.flaw(start, message, Help::None)));
            };
            if specifiers.kernel.is_some() || self.prototypes.contains_key(&name.symbol) {
                if self.kernel(&specifiers, declarator, name, &doc)? {
                    return Ok(());
                }
            } else if self.other(&specifiers, &declarator?, name, &doc)? {
                return Ok(());
            }
            if !self.eat(sym::COMMA) {
                return self.expect(sym::SEMICOLON).map(drop);
            }
        }
    }

    /// Takes a kernel's prototype or definition, and says whether its body comes next.
    fn kernel(
        &mut self,
        specifiers: &Specifiers,
        declarator: Parsed<Declarator>,
        name: Token,
        doc: &str,
    ) -> Parsed<bool> {
        let mut kernel = KernelDefinition {
            name,
            result: (specifiers.type_token, specifiers.ty),
            parameters: Rc::default(),
            head: self.consumed.clone(),
            open: (self.token, self.pp.is_in_text()),
            doc: doc.to_owned(),
            work_group_size: self.prototypes.get(&name.symbol).copied().flatten(),
            macro_origins: self.pp.definition_origins.clone(),
            flaws: Vec::new(),
        };
        let read = declarator.and_then(|Declarator { ty, attributes, .. }| {
            match self.types.node(ty).clone() {
                Node::Function(result, parameters) => {
                    (kernel.result.1, kernel.parameters) = (result, parameters)
                }
                Node::Flawed(flaw) => return Err(flaw),
                _ => return Err(self.expected("`(`")),
            }
            kernel.work_group_size = attributes.work_group_size.or(kernel.work_group_size);
            kernel.flaws.extend(attributes.kernel_flaw);
            match self.token.symbol {
                sym::OPEN_BRACE => Ok(true),
                sym::SEMICOLON | sym::COMMA => Ok(false),
                _ => Err(self.expected("the kernel's body")),
            }
        });
        if read == Ok(false) {
            self.errors.append(&mut kernel.flaws);
            self.prototypes.insert(name.symbol, kernel.work_group_size);
            return read;
        }
        if !specifiers.explicit {
            kernel.result.0 = name;
        }
        if let Some(token) = specifiers.is_static {
            let help = Help::Text("remove `static`".into());
            kernel
                .flaws
                .push(self.types.flaw(token, "a kernel cannot be `static`", help));
        }
        kernel.flaws.extend(read.err());
        self.kernels.push(kernel);
        if read.is_ok() {
            self.enter_body();
        }
        read
    }

    /// Takes a typedef, a variable or a helper function, and says whether a body comes next.
    fn other(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: Token,
        doc: &str,
    ) -> Parsed<bool> {
        let mut ty = self.attributed(declarator);
        if specifiers.typedef {
            ty.align = declarator
                .attributes
                .aligned
                .map(|align| align as u32)
                .or(ty.align);
            match *self.types.node(ty) {
                Node::Tagged(id) => self.types.tagged[id].typedefs.push((name, ty)),
                _ => self.adopt(ty, Owner::Typedef(name, ty)),
            }
            self.declare(name.symbol, Word::Type(ty, Some(name)));
        } else if self.at(sym::OPEN_BRACE) {
            self.enter_body();
            return Ok(true);
        } else if !matches!(self.types.node(ty), Node::Function(..)) {
            self.adopt(ty, Owner::Object(name, ty));
            let operand = self.variable(ty, name);
            let variable = Variable {
                name,
                doc: doc.to_owned(),
                operand,
            };
            self.declare(name.symbol, Word::Variable(Rc::new(variable)));
        }
        Ok(false)
    }

    /// Reads the initialiser, if there is one. Clang folds constants of scalar type.
    fn variable(&mut self, ty: CType, name: Token) -> Operand {
        let mut operand = Operand {
            ty,
            value: Err(self.not_constant(name)),
        };
        if !self.eat(sym::ASSIGN) {
            return operand;
        }
        let depth = self.open;
        let fixed = ty.qualifiers.constant || ty.qualifiers.space == Some(AddressSpace::Constant);
        if let Node::Array(element, Length::Open) = *self.types.node(ty) {
            if let Some(length) = self.initialised_length(element) {
                operand.ty = self
                    .types
                    .add(Node::Array(element, length))
                    .qualified(ty.qualifiers);
            }
        } else if fixed && self.types.scalar(ty).is_some() && !self.at(sym::OPEN_BRACE) {
            operand.value = self
                .expression()
                .and_then(|value| self.cast(value, ty, name).value);
        }
        self.recover(depth, &[sym::COMMA]);
        operand
    }

    /// The length that an initialiser gives an array, unless it leaves braces out or has designators.
    fn initialised_length(&mut self, element: CType) -> Option<Length> {
        if self.token.kind == Kind::String {
            let string = self.expression().ok()?;
            return if let Node::Array(_, length) = self.types.node(string.ty) {
                Some(*length)
            } else {
                None
            };
        }
        let aggregate = match self.types.node(element) {
            Node::Tagged(id) => matches!(self.types.tagged[*id].contents, Contents::Members(_)),
            node => matches!(node, Node::Array(..) | Node::Vector(..)),
        };
        self.eat(sym::OPEN_BRACE).then_some(())?;
        let (depth, mut length) = (self.open, 0);
        while !self.at(sym::CLOSE_BRACE) {
            let whole = self.at(sym::OPEN_BRACE)
                || self.at(sym::OPEN_PAREN)
                || self.token.kind == Kind::String;
            if self.at(sym::OPEN_BRACKET) || aggregate && !whole {
                return None;
            }
            self.recover(depth, &[sym::COMMA]);
            length += 1;
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        Some(Length::Known(length))
    }
}
