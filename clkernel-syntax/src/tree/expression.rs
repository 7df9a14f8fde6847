//! Expressions and initialisers as they are written.

use super::{Block, TypeName};
use crate::arena::Id;
use crate::flaw::FlawId;
use crate::lex::token::{Extent, TokenId};
use crate::operator::{BinaryOp, UnaryOp};

pub type ExprId = Id<Expr>;

pub struct Expr {
    pub kind: ExprKind,
    /// Its operator, its name or its literal. For a member, that is the member's name.
    pub token: TokenId,
    pub extent: Extent,
}

pub enum ExprKind {
    Number,
    Character,
    /// One string for each token of its extent.
    Strings,
    Name,
    /// Several expressions in it make a vector literal after a cast, and otherwise a comma's.
    Parenthesised(ExprId),
    Unary(UnaryOp, ExprId),
    AddressOf(ExprId),
    Deref(ExprId),
    Prefix(BinaryOp, ExprId),
    Postfix(BinaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// GNU C lets the middle be left out.
    Conditional(ExprId, Option<ExprId>, ExprId),
    Comma(ExprId, ExprId),
    Index(ExprId, ExprId),
    Dot(ExprId),
    Arrow(ExprId),
    /// Only the compiler's own builtins take types.
    Call(ExprId, Box<[Operand]>),
    Cast(Id<TypeName>, ExprId),
    Compound(Id<TypeName>, Box<Initializer>),
    Measure(Measure, Operand),
    Offsetof(Id<TypeName>, Box<[Designator]>),
    /// `_Generic`. The association without a type is the default.
    Choice(ExprId, Box<[(Option<Id<TypeName>>, ExprId)]>),
    Statements(Box<Block>),
    Flawed(FlawId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Size,
    Alignment,
    Lanes,
}

/// What `sizeof` and its like take.
#[derive(Clone, Copy)]
pub enum Operand {
    Type(Id<TypeName>),
    Expr(ExprId),
}

pub enum Initializer {
    Expr(ExprId),
    List(Extent, Vec<Item>),
}

pub struct Item {
    pub designators: Vec<Designator>,
    pub value: Initializer,
}

#[derive(Clone, Copy)]
pub enum Designator {
    Member(TokenId),
    /// An index, and the last one of a range.
    Index(ExprId, Option<ExprId>),
}
