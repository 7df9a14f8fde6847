//! The syntax tree: what is written, before any name is looked up.
//!
//! Tokens are known by their position in the preprocessed stream. Where the text could not be
//! read, a node holds the flaw that says why.

mod declaration;
mod expression;
mod statement;

use std::ops::Range;

pub use declaration::{
    Attribute, AttributeKind, Base, Declaration, Declarator, Declared, Definition, Derivation,
    Enumerator, Fields, KernelHead, Parameter, ParameterList, Size, Specifiers, TaggedSpecifier,
    TypeName,
};
pub use expression::{Designator, Expr, ExprId, ExprKind, Initializer, Item, Measure, Operand};
pub use statement::{Block, Hint, Loop, Statement, StatementKind};

use crate::arena::Arena;
use crate::flaw::FlawId;
use crate::lex::token::Extent;

/// A failed parse names the flaw that explains it.
pub type Parsed<T> = Result<T, FlawId>;

#[derive(Default)]
pub struct Tree {
    /// What stands at file scope.
    pub items: Block,
    pub expressions: Arena<Expr>,
    pub type_names: Arena<TypeName>,
    pub bodies: Arena<Body>,
    /// One for each of the preprocessor's queries: its expansion, as a type or an expression.
    pub queries: Vec<Parsed<Operand>>,
    /// The flaws that are the queries' own, and not the program's.
    pub query_flaws: Range<FlawId>,
    /// Flaws that are errors whether or not an interface reaches them.
    pub errors: Vec<FlawId>,
    /// Whether a `}` is missing, which may have hidden any declaration.
    pub incomplete: bool,
}

/// A function's body.
pub struct Body {
    /// From its `{` to its `}`, or to where it shows that this is missing.
    pub extent: Extent,
    /// `None` if it is not wanted, is never closed, or passes a limit.
    pub statements: Option<Block>,
    pub flaws: Range<FlawId>,
}
