//! The words before a declarator: storage class, qualifiers and type.

use super::{Parser, Word};
use crate::builtins;
use crate::flaw::Flaw;
use crate::lex::symbol as sym;
use crate::tree::{Base, Operand, Parsed, Specifiers};

impl Parser<'_> {
    pub(super) fn specifiers(&mut self, into: &mut Specifiers) -> Parsed<()> {
        into.first = self.position;
        let (mut any, mut typed, mut unknown) = (false, false, None);
        loop {
            match self.word() {
                word if word.starts_attribute() => {
                    self.attributes(&mut into.attributes)?;
                    continue;
                }
                Word::Type if typed || unknown.is_some() && !self.leads_on() => break,
                Word::Type
                | Word::Base
                | Word::Tag(_)
                | Word::Typeof
                | Word::Short
                | Word::Long
                | Word::Signed
                | Word::Unsigned => {
                    self.type_specifier(into)?;
                    typed = true;
                }
                Word::Unknown | Word::Value
                    if self.token.is_identifier() && self.is_unknown_specifier(typed) =>
                {
                    if !typed && self.is_misspelt_kernel() {
                        into.kernel = Some(self.position);
                    }
                    unknown.get_or_insert(self.advance());
                }
                _ if self.modifier(into) => _ = self.advance(),
                _ => break,
            }
            any = true;
        }

        into.type_token = into.type_token.or(unknown);
        into.unknown = unknown.map(|word| (word, typed));
        // Clang takes a function without a result's type to give `int`.
        let is_function = self.scopes == 0 && self.nesting == 0 && self.peek().is(sym::OPEN_PAREN);
        if !any && !is_function {
            into.flaw = Some(self.expected("a type"));
        }
        Ok(())
    }

    /// Takes note of the current word, if it is a qualifier or a storage class.
    fn modifier(&mut self, into: &mut Specifiers) -> bool {
        let (position, mut contradicts) = (self.position, false);
        match self.word() {
            Word::Const => into.qualifiers.constant = true,
            Word::Volatile => into.qualifiers.volatile = true,
            Word::Space(space) => {
                contradicts = (into.qualifiers.space.replace(space)).is_some_and(|it| it != space);
            }
            Word::Access(access) => {
                contradicts = into.access.replace(access).is_some_and(|it| it != access);
            }
            Word::Kernel => into.kernel = Some(position),
            Word::Typedef => into.typedef = true,
            Word::Static => into.is_static = Some(position),
            Word::Extern => into.is_extern = true,
            Word::Pipe => into.pipe = true,
            Word::Ignored | Word::Extension => {}
            Word::Forbidden => {
                let message = format!("OpenCL C has no `{}`", self.text.text(position));
                self.flaw(Flaw::new(position, message).help("remove it"));
            }
            _ => return false,
        }
        if contradicts {
            let word = self.text.text(position);
            let message = format!("`{word}` contradicts a qualifier before it");
            into.flaw = Some(self.flaw(Flaw::new(position, message)));
        }
        true
    }

    /// Whether more specifiers or a declarator follow the current token.
    pub(super) fn leads_on(&self) -> bool {
        let next = self.peek();
        let attribute = matches!(
            self.word_of(next),
            Word::Attribute | Word::Declspec | Word::Assembly
        );
        next.is(sym::STAR) || next.is_identifier() && !attribute
    }

    /// Whether an undeclared word stands where only a type or a qualifier can.
    fn is_unknown_specifier(&self, typed: bool) -> bool {
        if !typed {
            return self.leads_on();
        }
        // After a type it is the declarator's name, unless another name or a `*` comes next.
        let next = self.peek();
        if next.is(sym::STAR) {
            return !self.in_body || self.stays_on_line();
        }
        let in_parameters = self.scopes > 0 && !self.in_body;
        next.is_identifier()
            && matches!(self.word_of(next), Word::Unknown)
            && (in_parameters || builtins::is_vendor(self.text.text(self.position)))
    }

    fn stays_on_line(&self) -> bool {
        self.text.on_one_line(self.position, self.position + 1)
    }

    fn is_misspelt_kernel(&self) -> bool {
        let word = self.text.text(self.position).trim_matches('_');
        !self.in_body
            && self.text.text(self.position + 1) == "void"
            && strsim::osa_distance(&word.to_ascii_lowercase(), "kernel") <= 1
    }

    fn type_specifier(&mut self, into: &mut Specifiers) -> Parsed<()> {
        let word = self.word();
        let token = self.advance();
        into.type_token.get_or_insert(token);
        let base = match word {
            Word::Type | Word::Base => Base::Named(token),
            Word::Tag(keyword) => Base::Tagged(self.nested(|this| this.tagged(keyword, token))?),
            Word::Typeof => Base::Typeof(self.nested(Self::typeof_operand)?),
            _ => {
                match word {
                    Word::Short => into.short = true,
                    Word::Long => into.longs = into.longs.saturating_add(1),
                    _ => into.unsigned = Some(matches!(word, Word::Unsigned)),
                }
                return Ok(());
            }
        };

        if into.base.is_none() {
            into.base = Some(base);
        } else {
            let name = self.text.text(token);
            let flaw = Flaw::new(
                token,
                format!("`{name}` is a second type in one declaration"),
            )
            .help("a `;` or a `,` may be missing before it");
            into.flaw = Some(self.flaw(flaw));
        }
        Ok(())
    }

    fn typeof_operand(&mut self) -> Parsed<Operand> {
        self.expect(sym::OPEN_PAREN)?;
        let operand = if self.word().starts_type() {
            Operand::Type(self.type_name()?)
        } else {
            Operand::Expr(self.expression()?)
        };
        self.expect(sym::CLOSE_PAREN)?;
        Ok(operand)
    }
}
