//! Statements, and going on after a mistake in one.

use super::{Parser, Word};
use crate::flaw::{Flaw, FlawId, Verdict};
use crate::lex::symbol::{self as sym, Symbol};
use crate::lex::token::TokenId;
use crate::preprocess::Pragma;
use crate::tree::{
    AttributeKind, Block, ExprId, Hint, Loop, Operand, Parsed, Statement, StatementKind,
};

impl Parser<'_> {
    /// Reads `{ ... }` in the current scope.
    pub(super) fn block(&mut self) -> Block {
        self.advance();
        let mut block = Vec::new();
        while !self.token.is_end() && !self.eat(sym::CLOSE_BRACE) {
            self.contraction_pragmas(&mut block);
            self.statement(&mut block);
        }
        block
    }

    /// Takes the pragmas on floating point that stand directly before the current token.
    pub(super) fn contraction_pragmas(&self, block: &mut Block) {
        let (pragmas, first) = (&self.text.stream.pragmas, self.position);
        let later = &pragmas[pragmas.partition_point(|(next, _)| *next < first)..];
        for (_, pragma) in later.iter().take_while(|(next, _)| *next == first) {
            if let Pragma::Contract(setting) = *pragma {
                let kind = StatementKind::Contract(setting);
                block.push(Statement { kind, first });
            }
        }
    }

    /// Takes the pragmas before the current token, and gives what they ask of a loop there.
    fn unroll_pragmas(&mut self) -> Option<Hint> {
        let (stream, first) = (&self.text.stream, self.position);
        let mut hint = None;
        while let Some(&(next, pragma)) = stream.pragmas.get(self.next_pragma)
            && next <= first
        {
            self.next_pragma += 1;
            match pragma {
                Pragma::Contract(_) => {}
                _ if next < first => {}
                Pragma::NoUnroll => hint = Some(Hint::Never),
                Pragma::Unroll(None) => hint = Some(Hint::Fully),
                Pragma::Unroll(Some(factor)) => {
                    let known = self.flaws.len();
                    self.seek(stream.start_of(factor));
                    hint = self.conditional().ok().map(Hint::By);
                    self.flaws.truncate(known);
                    self.seek(first);
                }
            }
        }
        hint
    }

    /// Adds a statement to `block`, after its labels.
    fn statement(&mut self, block: &mut Block) {
        let mut first = self.position;
        if let Err(flaw) = self.labelled(block, &mut first) {
            self.abandon_statement(flaw, first, block);
        }
    }

    fn labelled(&mut self, block: &mut Block, first: &mut TokenId) -> Parsed<()> {
        while let Some(kind) = self.label()? {
            block.push(Statement {
                kind,
                first: *first,
            });
            *first = self.position;
            if self.at(sym::CLOSE_BRACE) {
                return Ok(());
            }
        }

        let mut hint = self.unroll_pragmas();
        while matches!(self.word(), Word::Extension) {
            self.advance();
        }
        if matches!(self.word(), Word::Attribute) && !self.declares_after_attributes()? {
            hint = self.statement_attributes()?.or(hint);
        }
        if self.at_declaration() {
            return self.declaration(block);
        }
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }

        let (kind, needs_semicolon) = self.unlabelled(hint)?;
        block.push(Statement {
            kind,
            first: *first,
        });
        if needs_semicolon {
            self.expect(sym::SEMICOLON)?;
        }
        Ok(())
    }

    fn label(&mut self) -> Parsed<Option<StatementKind>> {
        let kind = if self.eat(sym::CASE) {
            let value = self.conditional()?;
            let last = self.eat(sym::ELLIPSIS).then(|| self.conditional());
            StatementKind::Case(value, last.transpose()?)
        } else if self.eat(sym::DEFAULT) {
            StatementKind::Default
        } else if self.peek().is(sym::COLON) && self.is_name(self.token) {
            self.advance();
            StatementKind::Label
        } else {
            return Ok(None);
        };
        self.expect(sym::COLON)?;
        Ok(Some(kind))
    }

    fn declares_after_attributes(&mut self) -> Parsed<bool> {
        let first = self.position;
        while matches!(self.word(), Word::Attribute) {
            self.advance();
            self.skip_parentheses()?;
        }
        let declares = self.at_declaration();
        self.seek(first);
        Ok(declares)
    }

    fn statement_attributes(&mut self) -> Parsed<Option<Hint>> {
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let unroll = attributes
            .iter()
            .find(|it| it.kind == AttributeKind::Unroll);
        Ok(unroll.map(|unroll| match unroll.operands.as_deref() {
            Ok(&[Operand::Expr(factor)]) => Hint::By(factor),
            _ => Hint::Fully,
        }))
    }

    /// Whether a declaration starts here. An unknown name counts where only a type can stand.
    fn at_declaration(&self) -> bool {
        match self.word() {
            Word::Assertion => true,
            Word::Unknown if self.token.is_identifier() && !self.at(sym::ASM) => {
                let is_word = |at: TokenId| {
                    let token = self.text.token(at);
                    token.is_identifier() && !matches!(self.word_of(token), Word::Statement)
                };
                let next = self.position + 1;
                is_word(next) || self.peek().is(sym::STAR) && is_word(next + 1)
            }
            word => word.starts_type(),
        }
    }

    /// A statement, and whether a `;` must follow.
    fn unlabelled(&mut self, hint: Option<Hint>) -> Parsed<(StatementKind, bool)> {
        let ends_itself = matches!(
            self.token.symbol,
            sym::OPEN_BRACE | sym::IF | sym::SWITCH | sym::FOR | sym::WHILE
        );
        let kind = match self.token.symbol {
            sym::OPEN_BRACE => self.inner_block().map(StatementKind::Block),
            sym::IF => self.if_statement(),
            sym::SWITCH => self.switch_statement(),
            sym::FOR | sym::WHILE | sym::DO => self.scoped(|this| this.loop_statement(hint)),
            _ => self.simple_statement(),
        };
        Ok((kind?, !ends_itself))
    }

    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        let is_assembly = matches!(self.word(), Word::Assembly)
            || self.at(sym::ASM) && matches!(self.word(), Word::Unknown);
        let first = self.position;
        Ok(if self.eat(sym::BREAK) {
            StatementKind::Break
        } else if self.eat(sym::CONTINUE) {
            StatementKind::Continue
        } else if self.eat(sym::GOTO) {
            StatementKind::Goto(self.expect_name()?)
        } else if self.eat(sym::RETURN) {
            let has_value = !self.at(sym::SEMICOLON) && !self.at(sym::CLOSE_BRACE);
            StatementKind::Return(has_value.then(|| self.expression()).transpose()?)
        } else if self.at(sym::ELSE) {
            return Err(self.flaw(Flaw::new(first, "this `else` has no `if`")));
        } else if is_assembly {
            let flaw = self.flaw(Flaw::unknown(first, "inline assembly"));
            self.recover(first, &[]);
            StatementKind::Expression(self.flawed(flaw, first))
        } else {
            StatementKind::Expression(self.expression()?)
        })
    }

    /// The block or the one statement that another statement holds.
    fn inner_block(&mut self) -> Parsed<Block> {
        self.nested(|this| {
            if this.at(sym::OPEN_BRACE) {
                return Ok(this.scoped(Self::block));
            }
            let is_declaration = this.at_declaration() && !this.word().starts_attribute();
            if is_declaration || this.at(sym::CLOSE_BRACE) {
                this.expected("a statement");
            }
            let mut block = Vec::new();
            if !this.at(sym::CLOSE_BRACE) {
                this.scoped(|this| this.statement(&mut block));
            }
            Ok(block)
        })
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        let mut arms = Vec::new();
        while self.eat(sym::IF) {
            arms.push((self.condition()?, self.inner_block()?));
            if !self.eat(sym::ELSE) {
                return Ok(StatementKind::If(arms, Vec::new()));
            }
        }
        Ok(StatementKind::If(arms, self.inner_block()?))
    }

    fn switch_statement(&mut self) -> Parsed<StatementKind> {
        self.advance();
        Ok(StatementKind::Switch(
            self.condition()?,
            self.inner_block()?,
        ))
    }

    fn loop_statement(&mut self, hint: Option<Hint>) -> Parsed<StatementKind> {
        let mut written = Box::new(Loop {
            tests_first: !self.at(sym::DO),
            hint,
            ..Loop::default()
        });
        if self.eat(sym::DO) {
            written.body = self.inner_block()?;
            self.expect(sym::WHILE)?;
            written.condition = Some(self.condition()?);
            return Ok(StatementKind::Loop(written));
        }

        if self.eat(sym::FOR) {
            self.expect(sym::OPEN_PAREN)?;
            let first = self.position;
            if let Err(flaw) = self.clauses(&mut written) {
                self.skip_clauses(first);
                written.start.push(self.unread(flaw, first));
            }
        } else {
            self.advance();
            written.condition = Some(self.condition()?);
        }
        written.body = self.inner_block()?;
        Ok(StatementKind::Loop(written))
    }

    /// The three clauses of a `for`, and its `)`.
    fn clauses(&mut self, into: &mut Loop) -> Parsed<()> {
        let first = self.position;
        if self.at_declaration() {
            self.declaration(&mut into.start)?;
        } else if let Some(start) = self.clause(sym::SEMICOLON)? {
            let kind = StatementKind::Expression(start);
            into.start.push(Statement { kind, first });
        }
        into.condition = self.clause(sym::SEMICOLON)?;
        into.step = self.clause(sym::CLOSE_PAREN)?;
        Ok(())
    }

    fn clause(&mut self, end: Symbol) -> Parsed<Option<ExprId>> {
        let clause = (!self.at(end)).then(|| self.expression()).transpose()?;
        self.expect(end).map(|_| clause)
    }

    fn skip_clauses(&mut self, first: TokenId) {
        self.recover(first, &[sym::CLOSE_PAREN, sym::OPEN_BRACE]);
        for _ in 0..2 {
            if self.eat(sym::SEMICOLON) {
                self.recover(self.position, &[sym::CLOSE_PAREN, sym::OPEN_BRACE]);
            }
        }
        self.eat(sym::CLOSE_PAREN);
    }

    /// An expression in parentheses. A mistake in it does not cost the statement.
    fn condition(&mut self) -> Parsed<ExprId> {
        self.expect(sym::OPEN_PAREN)?;
        let first = self.position;
        let read = self.expression();
        read.and_then(|condition| self.expect(sym::CLOSE_PAREN).map(|_| condition))
            .or_else(|flaw| {
                self.excuse(flaw, first);
                self.recover(first, &[sym::CLOSE_PAREN, sym::OPEN_BRACE]);
                self.eat(sym::CLOSE_PAREN);
                Ok(self.flawed(flaw, first))
            })
    }

    fn abandon_statement(&mut self, flaw: FlawId, first: TokenId, block: &mut Block) {
        if self.too_deep.is_some() {
            return self.seek(self.text.stream.end);
        }
        let only_unended =
            self.flaws[flaw].verdict == Verdict::Unended && !self.at(sym::OPEN_BRACE);
        self.excuse(flaw, first);
        if !only_unended {
            self.skip_statement(first);
            block.push(self.unread(flaw, first));
        }
    }

    fn unread(&self, flaw: FlawId, first: TokenId) -> Statement {
        let kind = StatementKind::Unread {
            flaw,
            extent: self.since(first),
            typedef: false,
        };
        Statement { kind, first }
    }

    /// Skips past the `;` or the block that ends a statement, and any `else` after that.
    fn skip_statement(&mut self, mut from: TokenId) {
        loop {
            self.recover(from, &[sym::OPEN_BRACE]);
            let mut depth = u32::from(self.eat(sym::OPEN_BRACE));
            while depth > 0 && !self.token.is_end() {
                depth += u32::from(self.at(sym::OPEN_BRACE));
                depth -= u32::from(self.at(sym::CLOSE_BRACE));
                self.advance();
            }
            self.eat(sym::SEMICOLON);
            if !self.eat(sym::ELSE) {
                return;
            }
            from = self.position;
        }
    }
}
