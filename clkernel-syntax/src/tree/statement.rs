//! Statements as they are written.

use super::{Declaration, ExprId};
use crate::flaw::FlawId;
use crate::lex::token::{Extent, TokenId};
use crate::typed::Contraction;

pub type Block = Vec<Statement>;

/// A statement, or what stands at file scope. Labels are statements of their own.
pub struct Statement {
    pub kind: StatementKind,
    pub first: TokenId,
}

pub enum StatementKind {
    Declaration(Box<Declaration>),
    /// `_Static_assert`, with the string that it shows.
    Assertion(ExprId, Option<TokenId>),
    Contract(Contraction),
    /// Text that could not be read. It may have been meant to declare any name in it.
    Unread {
        flaw: FlawId,
        extent: Extent,
        typedef: bool,
    },
    Block(Block),
    Expression(ExprId),
    If(Vec<(ExprId, Block)>, Block),
    Loop(Box<Loop>),
    Switch(ExprId, Block),
    Case(ExprId, Option<ExprId>),
    Default,
    Label,
    Goto(TokenId),
    Break,
    Continue,
    Return(Option<ExprId>),
}

#[derive(Default)]
pub struct Loop {
    /// The first clause of a `for`.
    pub start: Block,
    pub condition: Option<ExprId>,
    pub tests_first: bool,
    pub step: Option<ExprId>,
    pub body: Block,
    pub hint: Option<Hint>,
}

/// A wish to unroll a loop.
#[derive(Clone, Copy)]
pub enum Hint {
    Fully,
    Never,
    By(ExprId),
}
