//! What the resolver hands on.

use std::collections::HashMap;
use std::ops::Range;

use super::scope::Scope;
use super::{function, variable};
use crate::Number;
use crate::arena::Arena;
use crate::builtins::Call;
use crate::flaw::{FlawId, Flaws};
use crate::lex::token::TokenId;
use crate::tree::Parsed;
use crate::typed::{Block, CType, Expr, ExprId, Folded, Function, Types, Variable, VariableId};

pub struct Resolved {
    pub types: Types,
    /// What names mean at the end of the program.
    pub scope: Scope,
    /// Those of the parser and of the resolver.
    pub flaws: Flaws,
    /// The flaws that are not those of queries.
    pub own_flaws: [Range<FlawId>; 2],
    /// Flaws that are errors whether or not an interface reaches them.
    pub errors: Vec<FlawId>,
    pub kernels: Vec<KernelDefinition>,
    /// The doc comments of variables and enumerators at file scope, by their names.
    pub docs: HashMap<TokenId, String>,
    /// The first token of each declaration or definition at file scope, in order.
    pub item_starts: Vec<TokenId>,
    /// One for each of the preprocessor's queries.
    pub answers: Vec<Answer>,
    pub(super) incomplete: bool,
    pub(super) code: Code,
    pub(super) function_facts: Vec<function::Facts>,
    pub(super) variable_facts: Vec<variable::Facts>,
    pub(super) uses_double_literals: bool,
}

/// The parts of a [`Program`](crate::typed::Program) that grow as the text is read.
#[derive(Default)]
pub(super) struct Code {
    pub functions: Arena<Function>,
    pub variables: Arena<Variable>,
    pub expressions: Arena<Expr>,
    /// By `ExprId`.
    pub values: Vec<Folded>,
    pub blocks: Arena<Block>,
    pub strings: Vec<Vec<u8>>,
    pub overloads: Vec<Call>,
    pub operands: Vec<ExprId>,
}

/// A kernel's definition, as it is written.
pub struct KernelDefinition {
    pub name: TokenId,
    pub result: (TokenId, CType),
    /// An index into [`Types::parameters`], unless it has no list of them.
    pub parameters: Option<usize>,
    /// The tokens before the body, without attributes.
    pub head: Vec<TokenId>,
    /// The body's `{`.
    pub open: TokenId,
    pub doc: String,
    pub work_group_size: Option<[u64; 3]>,
    pub flaws: Vec<FlawId>,
}

/// What a name stands for after the program.
#[derive(Clone, Copy)]
pub enum Answer {
    Type(CType),
    Value(Parsed<(CType, Number)>),
}

impl Resolved {
    /// The parameters and the result of the one function of this name, or why there is none.
    pub fn helper_signature(&self, name: &str) -> Result<(&[CType], CType), &'static str> {
        let mut named = (self.code.functions.iter()).filter(|(_, found)| found.name == name);
        let (id, function) = named.next().ok_or("it is never defined")?;
        let facts = &self.function_facts[id.index()];
        match named.next() {
            Some(_) => Err("it is overloaded"),
            None if function.kernel.is_some() => Err("it is a kernel, and has its own function"),
            None if !facts.defined => Err("it is never defined"),
            None => Ok((&facts.parameters, function.result)),
        }
    }

    /// A variable's type, if its value is known.
    pub fn constant_type(&self, variable: VariableId) -> Option<CType> {
        let value = self.variable_facts[variable.index()].value;
        value.number().map(|_| self.code.variables[variable].ty)
    }
}
