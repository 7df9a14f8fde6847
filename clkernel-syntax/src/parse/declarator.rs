//! Declarators: pointers, arrays, functions and their parameters.

use std::rc::Rc;

use super::attribute::Attributes;
use super::specifier::Specifiers;
use super::{Parsed, Parser, Word};
use crate::ctype::{CType, Help, Length, NoLayout, Node, Owner, Parameter, Parameters, Qualifiers};
use crate::symbol as sym;
use crate::token::Token;

pub struct Declarator {
    pub name: Option<Token>,
    pub ty: CType,
    /// Those of the whole declaration.
    pub attributes: Attributes,
}

/// One step from a declaration's type towards that of its name.
enum Derivation {
    Pointer(Qualifiers),
    Block,
    Array(Length),
    Function(Parameters),
}

/// The parts of a declarator, kept apart from the result so that a failed parse leaves its name.
#[derive(Default)]
pub struct Parts {
    pub name: Option<Token>,
    attributes: Attributes,
    /// From the name outwards.
    derivations: Vec<(Token, Derivation)>,
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        self.declarator_into(specifiers, &mut Parts::default())
    }

    pub(super) fn declarator_into(
        &mut self,
        specifiers: &Specifiers,
        parts: &mut Parts,
    ) -> Parsed<Declarator> {
        parts.attributes = specifiers.attributes;
        self.nested(|this| this.derivations(parts))?;
        let mut ty = self.reshape(specifiers.ty, &parts.attributes);
        while let Some((token, derivation)) = parts.derivations.pop() {
            ty = match derivation {
                Derivation::Pointer(qualifiers) => self
                    .types
                    .derive(Node::Pointer(ty), token)
                    .qualified(qualifiers),
                Derivation::Block => {
                    self.types
                        .flawed(token, "the host cannot make a block", Help::None)
                }
                Derivation::Array(length) => {
                    let element = self.complete(ty, token).qualified(ty.qualifiers);
                    self.types.derive(Node::Array(element, length), token)
                }
                Derivation::Function(parameters) => self
                    .types
                    .derive(Node::Function(ty, Rc::new(parameters)), token),
            };
        }
        Ok(Declarator {
            name: parts.name,
            ty,
            attributes: parts.attributes,
        })
    }

    /// `ty`, or a flaw if it has no size at this point of the text.
    pub(super) fn complete(&mut self, ty: CType, token: Token) -> CType {
        match self.types.layout(ty) {
            Err(NoLayout::Incomplete) => match self.layout(ty, token) {
                Err(flaw) => self.types.add(Node::Flawed(flaw)),
                Ok(_) => ty,
            },
            _ => ty,
        }
    }

    /// A declarator's type, unless its attributes leave that unknown.
    pub(super) fn attributed(&mut self, declarator: &Declarator) -> CType {
        match declarator.attributes.flaw {
            Some(flaw) => self.types.add(Node::Flawed(flaw)),
            None => declarator.ty,
        }
    }

    pub fn type_name(&mut self) -> Parsed<CType> {
        let specifiers = self.nested(Self::specifiers)?;
        let declarator = self.declarator(&specifiers)?;
        match declarator.name {
            Some(name) => {
                let message = format!("unknown type `{}`", self.pp.text(name));
                Err(self.types.flaw(name, message, Help::SimilarType))
            }
            None => Ok(self.attributed(&declarator)),
        }
    }

    fn derivations(&mut self, parts: &mut Parts) -> Parsed<()> {
        let mut pointers = Vec::new();
        self.attributes(&mut parts.attributes)?;
        while self.at(sym::STAR) || self.at(sym::CARET) {
            let token = self.advance();
            let qualifiers = self.pointer_qualifiers(&mut parts.attributes)?;
            let pointer = if token.is(sym::STAR) {
                Derivation::Pointer(qualifiers)
            } else {
                Derivation::Block
            };
            pointers.push((token, pointer));
        }
        if self.is_name(self.token) {
            parts.name = Some(self.advance());
        } else if self.at(sym::OPEN_PAREN) && self.opens_declarator() {
            self.advance();
            self.nested(|this| this.derivations(parts))?;
            self.expect(sym::CLOSE_PAREN)?;
        }
        loop {
            let token = self.token;
            let derivation = match token.symbol {
                sym::OPEN_BRACKET => Derivation::Array(self.length()?),
                sym::OPEN_PAREN => Derivation::Function(self.scoped(Self::parameters)),
                _ => break,
            };
            parts.derivations.push((token, derivation));
        }
        parts.derivations.extend(pointers.into_iter().rev());
        self.attributes(&mut parts.attributes)
    }

    fn pointer_qualifiers(&mut self, attributes: &mut Attributes) -> Parsed<Qualifiers> {
        let mut all = Qualifiers::default();
        loop {
            self.attributes(attributes)?;
            match self.word() {
                Some(Word::Qualifier(qualifiers)) => all = all.join(*qualifiers),
                Some(Word::Ignored | Word::Static) => {}
                _ => return Ok(all),
            }
            self.advance();
        }
    }

    /// Whether the current `(` groups a declarator, as opposed to starting parameters.
    fn opens_declarator(&mut self) -> bool {
        let next = self.peek();
        match self.words.get(next.symbol) {
            Some(word) => matches!(word, Word::Attribute | Word::Variable(_)),
            None => !next.is(sym::CLOSE_PAREN) && !next.is(sym::ELLIPSIS),
        }
    }

    fn length(&mut self) -> Parsed<Length> {
        self.advance();
        let depth = self.open;
        self.pointer_qualifiers(&mut Attributes::default())?;
        if self.eat(sym::CLOSE_BRACKET) {
            return Ok(Length::Open);
        }
        let length = self.size().map_or_else(Length::Flawed, Length::Known);
        if matches!(length, Length::Flawed(_)) {
            self.recover(depth, &[]);
        }
        self.expect(sym::CLOSE_BRACKET)?;
        Ok(length)
    }

    /// A parameter that cannot be read is kept, with a flawed type.
    fn parameters(&mut self) -> Parameters {
        self.advance();
        let depth = self.open;
        let mut parameters = Parameters::default();
        while !(parameters.list.is_empty() && self.at(sym::CLOSE_PAREN)) {
            if self.at(sym::ELLIPSIS) {
                parameters.ellipsis = Some(self.advance());
                self.recover(depth, &[sym::OPEN_BRACE]);
                break;
            }
            let (first, mut doc, mut parts) = (self.token, self.doc(), Parts::default());
            let (type_token, ty) = self.parameter(&mut parts).unwrap_or_else(|flaw| {
                self.recover(depth, &[sym::COMMA, sym::OPEN_BRACE]);
                (first, self.types.add(Node::Flawed(flaw)))
            });
            let more = self.eat(sym::COMMA);
            self.trailing_doc(&mut doc);
            parameters.list.push(Parameter {
                name: parts.name,
                type_token,
                ty,
                doc,
            });
            if !more {
                break;
            }
        }
        if !self.eat(sym::CLOSE_PAREN) {
            self.open.brackets = depth.brackets.saturating_sub(1);
        }
        if let [Parameter { name: None, ty, .. }] = parameters.list[..]
            && matches!(self.types.node(ty), Node::Void)
        {
            parameters.list.clear();
        }
        parameters
    }

    fn parameter(&mut self, parts: &mut Parts) -> Parsed<(Token, CType)> {
        let specifiers = self.nested(Self::specifiers)?;
        let declarator = self.declarator_into(&specifiers, parts)?;
        let misused = matches!(self.word(), Some(Word::Kernel)) && !self.at_kernel();
        if let Some(word) = specifiers.kernel.or(misused.then_some(self.token)) {
            let message = format!("`{}` is a keyword of OpenCL C", self.pp.text(word));
            return Err(self.types.flaw(
                word,
                message,
                Help::Text("give the parameter another name".into()),
            ));
        }
        if !self.at(sym::COMMA) && !self.at(sym::CLOSE_PAREN) {
            return Err(self.after_parameter(&declarator, parts));
        }
        let mut ty = self.attributed(&declarator);
        if let (Node::Array(..), Some(element)) = (self.types.node(ty), self.types.element(ty)) {
            ty = self.types.add(Node::Pointer(element));
        }
        if let Some(name) = declarator.name {
            self.adopt(ty, Owner::Object(name, ty));
        }
        Ok((specifiers.type_token, ty))
    }

    /// Explains why a parameter does not end where it should.
    fn after_parameter(&mut self, declarator: &Declarator, parts: &mut Parts) -> usize {
        match declarator.name {
            Some(word) if self.is_name(self.token) && !self.starts_type(self.token) => {
                parts.name = Some(self.token);
                let message = format!("unknown qualifier `{}`", self.pp.text(word));
                self.types.flaw(word, message, Help::SimilarQualifier)
            }
            _ => self.expected("`,` or `)`"),
        }
    }

    /// Makes `owner` the way to the struct, union or enum within `ty`, if that has none yet.
    pub(super) fn adopt(&mut self, ty: CType, owner: Owner) {
        if let Some(id) = self.types.innermost(ty) {
            self.types.tagged[id].owner.get_or_insert(owner);
        }
    }
}
