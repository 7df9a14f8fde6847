//! Declarators: pointers, arrays, functions and their parameters.

use super::{Parser, Word};
use crate::arena::Id;
use crate::flaw::{Flaw, FlawId, Help};
use crate::lex::symbol as sym;
use crate::lex::token::TokenId;
use crate::tree::{
    Attribute, Declarator, Derivation, Operand, Parameter, ParameterList, Parsed, Size, Specifiers,
    TypeName,
};
use crate::typed::Qualifiers;

impl Parser<'_> {
    /// A failed parse leaves what was read, such as the name, in `into`.
    pub(super) fn declarator(&mut self, into: &mut Declarator) -> Parsed<()> {
        into.first = self.position;
        self.nested(|this| this.derivations(into))
    }

    pub(super) fn type_or_expression(&mut self) -> Parsed<Operand> {
        if self.word().starts_type() {
            self.type_name().map(Operand::Type)
        } else {
            self.assignment().map(Operand::Expr)
        }
    }

    pub(super) fn type_name(&mut self) -> Parsed<Id<TypeName>> {
        let mut name = None;
        let written = self.typed_declarator(&mut name)?;
        let Some(name) = name else {
            return Ok(written);
        };
        let message = format!("unknown type `{}`", self.text.text(name));
        Err(self.flaw(Flaw::new(name, message).search(Help::SimilarType)))
    }

    /// Specifiers and one declarator, whose name is given even if it cannot be read to its end.
    fn typed_declarator(&mut self, name: &mut Option<TokenId>) -> Parsed<Id<TypeName>> {
        let mut written = Box::new(TypeName {
            specifiers: Specifiers::default(),
            declarator: Declarator::default(),
        });
        self.nested(|this| this.specifiers(&mut written.specifiers))?;
        let read = self.declarator(&mut written.declarator);
        *name = written.declarator.name;
        read.map(|()| self.tree.type_names.add(*written))
    }

    fn derivations(&mut self, into: &mut Declarator) -> Parsed<()> {
        let mut pointers = Vec::new();
        self.attributes(&mut into.attributes)?;
        while self.at(sym::STAR) || self.at(sym::CARET) {
            let is_block = self.at(sym::CARET);
            let token = self.advance();
            let qualifiers = self.pointer_qualifiers(&mut into.attributes)?;
            pointers.push((token, (!is_block).then_some(qualifiers)));
        }

        if self.is_name(self.token) {
            into.name = Some(self.advance());
        } else if self.at(sym::OPEN_PAREN) && self.opens_declarator() {
            self.advance();
            self.nested(|this| this.derivations(into))?;
            self.expect(sym::CLOSE_PAREN)?;
        }

        loop {
            let token = self.position;
            let derivation = match self.token.symbol {
                sym::OPEN_BRACKET => Derivation::Array(self.size()?),
                sym::OPEN_PAREN => Derivation::Function(self.scoped(Self::parameters)),
                _ => break,
            };
            into.derivations.push((token, derivation));
        }
        while let Some((token, qualifiers)) = pointers.pop() {
            let derivation = qualifiers.map_or(Derivation::Block, Derivation::Pointer);
            into.derivations.push((token, derivation));
        }
        self.attributes(&mut into.attributes)
    }

    fn pointer_qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Qualifiers> {
        let mut all = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            match self.word() {
                Word::Const => all.constant = true,
                Word::Volatile => all.volatile = true,
                Word::Space(space) => all.space = Some(space),
                Word::Access(_) | Word::Ignored | Word::Static => {}
                _ => return Ok(all),
            }
            self.advance();
        }
    }

    /// Whether the current `(` groups a declarator, as opposed to starting parameters.
    fn opens_declarator(&self) -> bool {
        let next = self.peek();
        match self.word_of(next) {
            Word::Unknown => !next.is(sym::CLOSE_PAREN) && !next.is(sym::ELLIPSIS),
            word => matches!(word, Word::Attribute | Word::Value),
        }
    }

    fn size(&mut self) -> Parsed<Size> {
        self.advance();
        self.pointer_qualifiers(&mut Vec::new())?;
        if self.eat(sym::CLOSE_BRACKET) {
            return Ok(Size::Open);
        }
        let from = self.position;
        let size = self.assignment().map_or_else(Size::Flawed, Size::Given);
        if matches!(size, Size::Flawed(_)) {
            self.recover(from, &[sym::CLOSE_BRACKET, sym::CLOSE_PAREN]);
        }
        self.expect(sym::CLOSE_BRACKET)?;
        Ok(size)
    }

    /// A parameter that cannot be read is kept, with its flaw.
    fn parameters(&mut self) -> ParameterList {
        self.advance();
        let mut parameters = ParameterList::default();
        while !(parameters.list.is_empty() && self.at(sym::CLOSE_PAREN)) {
            let (first, mut name) = (self.position, None);
            if self.eat(sym::ELLIPSIS) {
                parameters.ellipsis = Some(first);
                self.recover(first, &[sym::CLOSE_PAREN, sym::OPEN_BRACE]);
                break;
            }

            let written = self.parameter(&mut name);
            if let Err(flaw) = written {
                self.excuse(flaw, first);
                self.recover(first, &[sym::COMMA, sym::CLOSE_PAREN, sym::OPEN_BRACE]);
            }
            if let Some(name) = name {
                self.declare(name, Word::Value);
            }
            let more = self.eat(sym::COMMA);
            parameters.list.push(Parameter {
                first,
                name,
                written,
                next: self.position,
            });
            if !more {
                break;
            }
        }
        self.eat(sym::CLOSE_PAREN);
        parameters
    }

    fn parameter(&mut self, name: &mut Option<TokenId>) -> Parsed<Id<TypeName>> {
        let written = self.typed_declarator(name)?;
        let misused = matches!(self.word(), Word::Kernel) && !self.at_kernel();
        let among_specifiers = self.tree.type_names[written].specifiers.kernel;
        if let Some(word) = among_specifiers.or(misused.then_some(self.position)) {
            let message = format!("`{}` is a keyword of OpenCL C", self.text.text(word));
            let flaw = Flaw::new(word, message).help("give the parameter another name");
            return Err(self.flaw(flaw));
        }
        if self.at(sym::COMMA) || self.at(sym::CLOSE_PAREN) {
            Ok(written)
        } else {
            Err(self.after_parameter(name))
        }
    }

    /// Explains why a parameter does not end where it should.
    fn after_parameter(&mut self, name: &mut Option<TokenId>) -> FlawId {
        match *name {
            Some(word) if self.is_name(self.token) && !self.word().starts_type() => {
                *name = Some(self.position);
                let message = format!("unknown qualifier `{}`", self.text.text(word));
                self.flaw(Flaw::new(word, message).search(Help::SimilarQualifier))
            }
            _ => self.expected("`,` or `)`"),
        }
    }
}
