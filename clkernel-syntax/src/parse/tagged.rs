//! Structs, unions and enums.

use super::{Parser, Word};
use crate::flaw::Flaw;
use crate::lex::symbol as sym;
use crate::lex::token::TokenId;
use crate::tree::{
    Declarator, Definition, Enumerator, ExprId, Fields, Parsed, Specifiers, TaggedSpecifier,
};
use crate::typed::Keyword;

impl Parser<'_> {
    /// Reads what follows `struct`, `union` or `enum`.
    pub(super) fn tagged(
        &mut self,
        keyword: Keyword,
        start: TokenId,
    ) -> Parsed<Box<TaggedSpecifier>> {
        let mut tagged = Box::new(TaggedSpecifier {
            keyword,
            start,
            tag: None,
            attributes: Vec::new(),
            fixed: None,
            definition: None,
        });
        self.attributes(&mut tagged.attributes)?;
        tagged.tag = self.is_name(self.token).then(|| self.advance());
        if keyword == Keyword::Enum
            && self.at(sym::COLON)
            && self.word_of(self.peek()).starts_type()
        {
            self.advance();
            self.specifiers(tagged.fixed.get_or_insert_default())?;
        }

        if self.at(sym::OPEN_BRACE) {
            self.definition(&mut tagged);
        } else if tagged.tag.is_none() {
            return Err(self.expected("a name or `{`"));
        }
        Ok(tagged)
    }

    fn definition(&mut self, tagged: &mut TaggedSpecifier) {
        let definition = tagged.definition.insert(Definition {
            open: self.advance(),
            fields: Vec::new(),
            enumerators: Vec::new(),
            flaw: None,
        });
        while !self.at(sym::CLOSE_BRACE) && !self.token.is_end() {
            if tagged.keyword == Keyword::Enum {
                definition.enumerators.push(self.enumerator());
            } else if !self.eat(sym::SEMICOLON) {
                self.fields(&mut definition.fields);
            }
        }

        definition.flaw = if self.eat(sym::CLOSE_BRACE) {
            self.attributes(&mut tagged.attributes).err()
        } else {
            Some(self.never_closed(definition.open))
        };
    }

    /// Adds one declaration within a struct or union, and then its flaw if it breaks off.
    fn fields(&mut self, all: &mut Vec<Parsed<Fields>>) {
        let from = self.position;
        let mut fields = Box::new(Fields {
            specifiers: Specifiers::default(),
            declarators: Vec::new(),
        });
        let read = self.field_declarators(&mut fields);
        if read.is_ok() || !fields.declarators.is_empty() {
            all.push(Ok(*fields));
        }

        if let Err(flaw) = read {
            all.push(Err(flaw));
            self.excuse(flaw, from);
            self.recover(from, &[]);
            if !self.at(sym::CLOSE_BRACE) {
                self.advance();
            }
        }
    }

    fn field_declarators(&mut self, fields: &mut Fields) -> Parsed<()> {
        if matches!(self.word(), Word::Assertion) {
            self.advance();
            return self.skip_parentheses();
        }
        self.specifiers(&mut fields.specifiers)?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        loop {
            let mut declarator = Declarator::default();
            self.declarator(&mut declarator)?;
            if self.at(sym::COLON) {
                let flaw = Flaw::new(self.position, "OpenCL C has no bit-fields");
                return Err(self.flaw(flaw.help("use a whole integer, with masks")));
            }
            if declarator.name.is_none() {
                return Err(self.expected("a field's name"));
            }

            let more = self.eat(sym::COMMA);
            if !more && !self.at(sym::CLOSE_BRACE) {
                self.expect(sym::SEMICOLON)?;
            }
            fields.declarators.push((declarator, self.position));
            if !more {
                return Ok(());
            }
        }
    }

    fn enumerator(&mut self) -> Enumerator {
        let first = self.position;
        let name = self.is_name(self.token).then_some(first);
        let value = self.enumerator_value();
        if value.is_err() {
            self.recover(first, &[sym::COMMA]);
        }
        if !self.at(sym::CLOSE_BRACE) {
            self.advance();
        }
        if let Some(name) = name {
            self.declare(name, Word::Value);
        }
        Enumerator {
            first,
            name,
            value,
            next: self.position,
        }
    }

    fn enumerator_value(&mut self) -> Parsed<Option<ExprId>> {
        self.expect_name()?;
        self.attributes(&mut Vec::new())?;
        let value = self.eat(sym::ASSIGN).then(|| self.conditional());
        let value = value.transpose()?;
        if self.at(sym::COMMA) || self.at(sym::CLOSE_BRACE) {
            Ok(value)
        } else {
            Err(self.expected("`,` or `}`"))
        }
    }
}
