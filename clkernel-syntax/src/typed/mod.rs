//! The typed program: plain data, with every name resolved and every conversion written out.

mod expression;
mod item;
mod statement;
pub(crate) mod types;

use std::sync::Arc;

pub use crate::arena::{Arena, Id};
pub use crate::lex::token::Extent;
pub use crate::operator::{BinaryOp, UnaryOp};
pub use crate::preprocess::Assumption;
pub use crate::source::Place;
pub(crate) use expression::Folded;
pub use expression::{Expr, ExprId, ExprKind, Lanes, Named, Operands};
pub use item::{
    Function, FunctionId, Initializer, KernelAttributes, Opaque, Part, Storage, Variable,
    VariableId,
};
pub use statement::{Block, Contraction, Loop, Statement, StatementKind, Unroll};
pub use types::{
    AddressSpace, CType, Handle, ImageType, Keyword, Kind, Member, Qualifiers, Tagged, TaggedId,
    Types,
};

use crate::builtins::Call;
use crate::lex::symbol::Symbols;
use crate::lex::token::Token;
use crate::{Diagnostic, Number, Scalar, Site, Sources, Span};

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
    pub overloads: Vec<Call>,
    /// The extensions that a pragma enables anywhere.
    pub extensions: Vec<String>,
    /// Whether the options leave the driver's optimiser on.
    pub optimized: bool,
    /// What the options say of floating point, where no pragma does.
    pub contraction: Contraction,
    /// Whether the device has `cl_khr_fp16`.
    pub halves: bool,
    /// What was taken for granted of the device's macros.
    pub assumptions: Vec<Assumption>,
    /// Errors that leave the whole text in doubt: those of the preprocessor, and brackets that do
    /// not match.
    pub errors: Vec<Diagnostic>,
    /// Every other mistake in what was read, in the order of the text. A guard that fails is one.
    pub mistakes: Vec<Diagnostic>,
    /// A warning for each body that was left unread, because it passes a limit.
    pub unread: Vec<Diagnostic>,
    /// Code that devices take, but that is hardly meant.
    pub warnings: Vec<Diagnostic>,
    /// The texts that places refer to.
    pub sources: Arc<Sources>,
    pub(crate) operands: Vec<ExprId>,
    /// By `ExprId`.
    pub(crate) values: Vec<Folded>,
    pub(crate) tokens: Vec<Token>,
    pub(crate) symbols: Symbols,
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

    /// The first error or mistake that keeps `kernel` from being built.
    pub fn mistake_reached(&self, kernel: FunctionId) -> Option<&Diagnostic> {
        let mut reached = self.reached(kernel).into_iter();
        let mistake = reached.find_map(|function| self.functions[function].mistakes.first());
        self.errors.first().or(mistake)
    }

    /// The operands of an expression, in the order written.
    pub fn children(&self, expression: ExprId) -> Vec<ExprId> {
        self.expressions[expression].kind.children(&self.operands)
    }

    /// The arguments of a call, or the parts of a vector literal.
    pub fn operands(&self, list: Operands) -> &[ExprId] {
        &self.operands[list.start as usize..][..list.len as usize]
    }

    /// The value of a number that is known now, has no side effect and is the same on every
    /// driver, so that it can stand for the whole expression.
    pub fn value(&self, expression: ExprId) -> Option<Number> {
        let Expr { kind, ty, .. } = self.expressions[expression];
        match self.values[expression.index()] {
            Folded::Driver(_) => None,
            // Arithmetic on halves is folded with the precision of `float`.
            _ if ty == CType::scalar(Scalar::Half) && kind != ExprKind::Float => None,
            value => value.number(),
        }
    }

    /// The same, but a [`Named`] constant counts, with the value that clang gives it.
    pub fn usual_value(&self, expression: ExprId) -> Option<Number> {
        self.values[expression.index()].number()
    }

    /// Whether the first expression starts earlier in the text than the second.
    pub fn is_written_before(&self, first: ExprId, second: ExprId) -> bool {
        self.expressions[first].extent.first < self.expressions[second].extent.first
    }

    /// The first token of `extent`, such as a floating literal.
    pub fn spelling(&self, extent: Extent) -> &str {
        self.symbols.text(self.tokens[extent.first as usize].symbol)
    }

    /// The site of the first token of `extent`, for a [`Diagnostic`].
    pub fn site(&self, extent: Extent) -> Site {
        let token = self.tokens[extent.first as usize];
        self.sources.site_from(token.span, token.origin)
    }

    /// Where `extent` is written. Within a macro, that is its outermost use.
    pub fn place(&self, extent: Extent) -> Place {
        let span = |token: u32| {
            let token = self.tokens[token as usize];
            self.sources.outside_macros(token.span, token.origin)
        };
        let (first, last) = (span(extent.first), span(extent.last));
        let end = if last.file == first.file {
            last.end.max(first.end)
        } else {
            first.end
        };
        self.sources.place_of(Span { end, ..first })
    }

    /// The macros that wrote an end of `extent`, outermost first. Each comes with its name, and the
    /// part of its definition that leads there.
    pub fn expansions(&self, extent: Extent) -> Vec<(&str, Place)> {
        let tokens = &self.tokens[extent.first as usize..=extent.last as usize];
        let mut ends = [tokens.last(), tokens.first()].into_iter().flatten();
        let Some(end) = ends.find(|token| self.sources.is_macro(token.origin)) else {
            return Vec::new();
        };
        let own = tokens.iter().filter(|token| token.origin == end.origin);
        let span = own.fold(end.span, |span, token| Span {
            start: span.start.min(token.span.start),
            end: span.end.max(token.span.end),
            ..span
        });
        self.sources.expansions(span, end.origin)
    }
}
