//! The typed program: plain data, with every name resolved and every conversion written out.

mod expression;
mod item;
mod statement;
pub(crate) mod types;

use std::sync::Arc;

pub use crate::arena::{Arena, Id};
pub use expression::{BinaryOp, Expr, ExprId, ExprKind, Lanes, Named, Operands, UnaryOp};
pub use item::{
    Function, FunctionId, Initializer, KernelAttributes, Opaque, Part, Storage, Variable,
    VariableId,
};
pub use statement::{Block, Contraction, Loop, Statement, StatementKind, Unroll};
pub use types::{
    AddressSpace, CType, Handle, ImageType, Keyword, Kind, Member, Qualifiers, Tagged, TaggedId,
    Types,
};

use crate::token::Token;
use crate::{Diagnostic, Number, Site, Sources};

/// A program's functions, variables and types.
#[derive(Debug)]
pub struct Program {
    /// Its types.
    pub types: Types,
    /// Its functions, in the order of their first declarations.
    pub functions: Arena<Function>,
    /// All its variables and parameters.
    pub variables: Arena<Variable>,
    /// All its expressions, each after its operands. Some belong to nothing, as those in `sizeof`.
    pub expressions: Arena<Expr>,
    /// The bodies of statement expressions.
    pub blocks: Arena<Block>,
    /// The bytes of its strings, without the closing zero.
    pub strings: Vec<Vec<u8>>,
    /// The overloads of builtins that it calls.
    pub overloads: Vec<()>,
    /// The extensions that a pragma enables anywhere.
    pub extensions: Vec<String>,
    /// What was taken for granted of the device's macros.
    pub assumptions: Vec<Assumption>,
    /// Errors that leave the whole text in doubt: those of the preprocessor, and brackets that do
    /// not match.
    pub errors: Vec<Diagnostic>,
    /// Every other mistake in what was read, in the order of the text. A guard that fails is one.
    pub mistakes: Vec<Diagnostic>,
    /// A warning for each body that was left unread, because it passes a limit.
    pub unread: Vec<Diagnostic>,
    /// The texts that places refer to.
    pub sources: Arc<Sources>,
    pub(crate) operands: Vec<ExprId>,
    pub(crate) tokens: Vec<Token>,
}

/// A macro that the program asked about and did not itself define, or one whose value is the
/// device's own. If the device has it otherwise, it would have read another program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// Its name.
    pub name: String,
    /// What it was taken to stand for, or `None` if it was taken to be undefined.
    pub value: Option<String>,
    /// Whether it was expanded, or counted as 0. Otherwise only its being defined mattered.
    pub expanded: bool,
}

/// A run of tokens. [`Program::place`] says where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

/// A place as a person names it, by the last `#line` before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The whole line, without its line break.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub range: std::ops::Range<usize>,
}

impl Program {
    /// The kernel of this name that has a definition.
    pub fn kernel(&self, name: &str) -> Option<FunctionId> {
        let mut functions = self.functions.iter();
        let found = functions.find(|(_, found)| found.kernel.is_some() && found.name == name);
        found.map(|(id, _)| id)
    }

    /// `function` and all that it calls, however indirectly.
    pub fn reached(&self, function: FunctionId) -> Vec<FunctionId> {
        let mut seen = vec![false; self.functions.len()];
        seen[function.index()] = true;

        let (mut reached, mut next) = (vec![function], 0);
        while let Some(&caller) = reached.get(next) {
            let calls = self.functions[caller].calls.iter();
            reached.extend(calls.filter(|id| !std::mem::replace(&mut seen[id.index()], true)));
            next += 1;
        }
        reached
    }

    /// The arguments of a call, or the parts of a vector literal.
    pub fn operands(&self, list: Operands) -> &[ExprId] {
        &self.operands[list.start as usize..][..list.len as usize]
    }

    /// The value of a number that is known now, has no side effect and is the same on every
    /// driver, so that it can stand for the whole expression.
    pub fn value(&self, _expression: ExprId) -> Option<Number> {
        None
    }

    /// The first token of `extent`, such as a floating literal.
    pub fn spelling(&self, extent: Extent) -> &str {
        self.sources.text(self.tokens[extent.first as usize].span)
    }

    /// The site of the first token of `extent`, for a [`Diagnostic`].
    pub fn site(&self, extent: Extent) -> Site {
        let token = self.tokens[extent.first as usize];
        self.sources.site_from(token.span, token.origin)
    }

    /// Where `extent` is written. Within a macro, that is its outermost use.
    pub fn place(&self, extent: Extent) -> Place {
        let position = self.sources.position(self.site(extent).root);
        Place {
            file: position.file.into(),
            line: position.line,
            column: position.column,
            text: String::new(),
            range: 0..0,
        }
    }
}
