//! Declarations, at file scope and within bodies.

use super::{Parser, Word};
use crate::flaw::Flaw;
use crate::lex::symbol as sym;
use crate::lex::token::{Kind, TokenId};
use crate::tree::{
    Block, Declaration, Declarator, Declared, Derivation, Initializer, KernelHead, Parsed,
    Specifiers, Statement, StatementKind,
};

impl Parser<'_> {
    /// Adds a declaration to `block`, or as much of it as could be read.
    pub(super) fn declaration(&mut self, block: &mut Block) -> Parsed<()> {
        let first = self.position;
        if matches!(self.word(), Word::Assertion) {
            let kind = self.assertion()?;
            block.push(Statement { kind, first });
            return self.expect(sym::SEMICOLON).map(drop);
        }

        let mut declaration = Box::new(Declaration {
            specifiers: Specifiers::default(),
            declared: Vec::new(),
        });
        let result = (self.specifiers(&mut declaration.specifiers))
            .and_then(|()| self.declarators(&mut declaration));
        let kind = StatementKind::Declaration(declaration);
        block.push(Statement { kind, first });
        result
    }

    fn assertion(&mut self) -> Parsed<StatementKind> {
        self.advance();
        self.expect(sym::OPEN_PAREN)?;
        let condition = self.conditional()?;
        let mut message = None;
        if self.eat(sym::COMMA) {
            while self.token.kind == Kind::String {
                message.get_or_insert(self.advance());
            }
        }
        self.expect(sym::CLOSE_PAREN)?;
        Ok(StatementKind::Assertion(condition, message))
    }

    fn declarators(&mut self, declaration: &mut Declaration) -> Parsed<()> {
        if declaration.specifiers.kernel.is_none() && self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        loop {
            if self.declared(declaration)? {
                return Ok(());
            }
            if !self.eat(sym::COMMA) {
                return self.expect(sym::SEMICOLON).map(drop);
            }
        }
    }

    /// Reads one declarator with what follows it, and says whether that was a body.
    fn declared(&mut self, declaration: &mut Declaration) -> Parsed<bool> {
        let specifiers = &declaration.specifiers;
        let (start, mut declarator) = (self.position, Declarator::default());
        let mut read = self.declarator(&mut declarator);
        let Some(name) = declarator.name else {
            read?;
            let found = self.text.token(start).quoted(&self.text.symbols);
            let message = format!("expected a name, found {found}");
            return Err(self.flaw(Flaw::new(start, message)));
        };

        let symbol = self.text.symbol(name);
        let mut kernel = None;
        if !self.in_body && (specifiers.kernel.is_some() || self.prototypes.contains(&symbol)) {
            read = read.and_then(|()| self.after_kernel_declarator(&declarator));
            if read.is_ok() && !self.at(sym::OPEN_BRACE) {
                self.prototypes.insert(symbol);
            } else {
                kernel = Some(KernelHead {
                    tokens: self.without_attributes(specifiers.first),
                    open: self.position,
                    flaw: read.err(),
                });
            }
        } else {
            read?;
        }

        let is_type = specifiers.typedef;
        self.declare(name, if is_type { Word::Type } else { Word::Value });
        let mut declared = Declared {
            name,
            declarator,
            initializer: None,
            body: None,
            kernel,
        };
        if read.is_ok() && !is_type {
            read = self.value_or_body(&mut declared);
        }
        let has_body = declared.body.is_some();
        declaration.declared.push(declared);
        read.map(|()| has_body)
    }

    fn after_kernel_declarator(&mut self, declarator: &Declarator) -> Parsed<()> {
        match (declarator.derivations.first(), self.token.symbol) {
            (Some((_, Derivation::Function(_))), sym::OPEN_BRACE | sym::SEMICOLON | sym::COMMA) => {
                Ok(())
            }
            (Some((_, Derivation::Function(_))), _) => Err(self.expected("the kernel's body")),
            _ => Err(self.expected("`(`")),
        }
    }

    /// The tokens from `first` to here, less those of attributes.
    fn without_attributes(&mut self, first: TokenId) -> Vec<TokenId> {
        self.attribute_tokens
            .sort_unstable_by_key(|range| range.start);
        let (mut tokens, mut next) = (Vec::new(), first);
        for range in &self.attribute_tokens {
            tokens.extend(next..range.start);
            next = next.max(range.end);
        }
        tokens.extend(next..self.position);
        tokens
    }

    fn value_or_body(&mut self, declared: &mut Declared) -> Parsed<()> {
        if self.eat(sym::ASSIGN) {
            declared.initializer = Some(self.initial_value());
        } else if self.at(sym::OPEN_BRACE) {
            if self.in_body {
                let flaw = Flaw::new(self.position, "a function cannot be defined in another")
                    .help("a `}` may be missing before it");
                return Err(self.flaw(flaw));
            }
            let is_kernel = declared.kernel.is_some();
            declared.body = Some(self.defer_body(declared.name, &declared.declarator, is_kernel));
        }
        Ok(())
    }

    /// What follows a declarator's `=`. A mistake in it leaves the name declared.
    fn initial_value(&mut self) -> Initializer {
        let from = self.position;
        let read = self.initializer().and_then(|initializer| {
            let ends = self.at(sym::COMMA) || self.at(sym::SEMICOLON) || self.at_kernel();
            if ends
                || self.token.is_end()
                || !self.text.on_one_line(self.position - 1, self.position)
            {
                Ok(initializer)
            } else {
                Err(self.expected("`,` or `;`"))
            }
        });
        read.unwrap_or_else(|flaw| {
            self.excuse(flaw, from);
            self.recover(from, &[sym::COMMA]);
            Initializer::Expr(self.flawed(flaw, from))
        })
    }
}
