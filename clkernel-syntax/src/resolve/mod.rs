//! Names and types: from the syntax tree to the typed program.
//!
//! One walk in the order of the text looks up each name, types each expression, folds constants
//! and notes flaws. Clang is the judge of what is a mistake: what it only warns of is none.

mod attribute;
mod constant;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod findings;
mod function;
mod initializer;
mod output;
mod record;
mod scope;
mod specifier;
mod statement;
mod suggest;
mod variable;

use std::collections::HashMap;

pub use declarator::why_no_layout;
pub use findings::into_program;
pub use output::{Answer, KernelDefinition, Resolved};
pub use scope::{Binding, Meaning};

use crate::flaw::{Flaw, FlawId, Flaws};
use crate::lex::symbol::{Symbol, SymbolMap};
use crate::lex::token::TokenId;
use crate::preprocess::Preprocessed;
use crate::tree::{self, Operand, Parsed, Tree};
use crate::typed::types::Node;
use crate::typed::{CType, Contraction, FunctionId, TaggedId, Types, VariableId};

pub fn resolve(text: &Preprocessed, tree: &Tree, flaws: Flaws) -> Resolved {
    let mut resolver = Resolver::new(text, tree, flaws);
    for item in &tree.items {
        resolver.body.flaws.clear();
        resolver.statement(item, &mut Vec::new());
    }
    resolver.check_undefined();

    let own_flaws = resolver.flaws.len();
    let answers = tree.queries.iter().map(|query| resolver.answer(*query));
    let answers = answers.collect();
    let parsed_queries = tree.query_flaws.clone();
    Resolved {
        types: resolver.types,
        scope: resolver.scope,
        flaws: resolver.flaws,
        own_flaws: [0..parsed_queries.start, parsed_queries.end..own_flaws],
        errors: resolver.errors,
        incomplete: tree.incomplete,
        kernels: resolver.kernels,
        docs: resolver.docs,
        item_starts: tree.items.iter().map(|item| item.first).collect(),
        answers,
        code: resolver.code,
        function_facts: resolver.function_facts,
        variable_facts: resolver.variable_facts,
        uses_double_literals: resolver.uses_double_literals,
    }
}

struct Resolver<'a> {
    text: &'a Preprocessed,
    tree: &'a Tree,
    types: Types,
    scope: scope::Scope,
    flaws: Flaws,
    errors: Vec<FlawId>,
    kernels: Vec<KernelDefinition>,
    docs: HashMap<TokenId, String>,
    code: output::Code,
    /// By `FunctionId` and by `VariableId`.
    function_facts: Vec<function::Facts>,
    variable_facts: Vec<variable::Facts>,
    /// By the index of a function type's parameters.
    parameter_scopes: Vec<declarator::ParameterScope>,
    functions_by_name: SymbolMap<Vec<FunctionId>>,
    /// The names of the functions that have a definition anywhere.
    defined_names: SymbolMap<()>,
    /// Uses of what had no definition yet, each with the function that it stands in.
    early_uses: Vec<(FunctionId, Item, TokenId)>,
    /// In records with many members, the position of the one that has or holds each name.
    member_positions: HashMap<(TaggedId, Symbol), u32>,
    builtins: expression::Builtins,
    literals: SymbolMap<(CType, crate::typed::Folded)>,
    long_longs: expression::LongLongs,
    body: function::Body,
    contraction: Vec<Contraction>,
    /// The operators that wait for their left operands.
    spine: Vec<tree::ExprId>,
    suggestions: usize,
    repeated_values: u64,
    uses_double_literals: bool,
}

#[derive(Clone, Copy)]
enum Item {
    Function(FunctionId),
    Variable(VariableId),
}

impl<'a> Resolver<'a> {
    fn new(text: &'a Preprocessed, tree: &'a Tree, flaws: Flaws) -> Self {
        let mut types = Types::new(text.dialect.address_bits, text.dialect.generic_space);
        Self {
            text,
            tree,
            scope: scope::Scope::new(text, &mut types),
            types,
            flaws,
            errors: tree.errors.clone(),
            kernels: Vec::new(),
            docs: HashMap::new(),
            code: output::Code::default(),
            function_facts: Vec::new(),
            variable_facts: Vec::new(),
            parameter_scopes: Vec::new(),
            functions_by_name: SymbolMap::new(),
            defined_names: function::defined_names(text, tree),
            early_uses: Vec::new(),
            member_positions: HashMap::new(),
            builtins: expression::Builtins::default(),
            literals: SymbolMap::new(),
            long_longs: expression::LongLongs::default(),
            body: function::Body::default(),
            contraction: Vec::new(),
            spine: Vec::new(),
            suggestions: 0,
            repeated_values: 0,
            uses_double_literals: false,
        }
    }

    fn answer(&mut self, query: Parsed<Operand>) -> Answer {
        match query {
            Ok(Operand::Type(written)) => Answer::Type(self.type_name(written)),
            Ok(Operand::Expr(written)) => {
                let value = self.value(written);
                let number = self.constant(value);
                Answer::Value(number.map(|number| (self.ty(value), number)))
            }
            Err(flaw) => Answer::Value(Err(flaw)),
        }
    }

    fn flaw(&mut self, flaw: Flaw) -> FlawId {
        self.flaws.push(flaw);
        self.depend(self.flaws.len() - 1)
    }

    fn mistake(&mut self, token: TokenId, message: impl Into<String>) -> FlawId {
        self.flaw(Flaw::new(token, message))
    }

    /// Counts a flaw against the function or variable that is being read.
    fn depend(&mut self, flaw: FlawId) -> FlawId {
        if self.body.flaws.last() != Some(&flaw) {
            self.body.flaws.push(flaw);
        }
        flaw
    }

    fn flawed_type(&mut self, flaw: FlawId) -> CType {
        self.depend(flaw);
        self.types.add(Node::Flawed(flaw))
    }

    fn refuse_type(&mut self, flaw: Flaw) -> CType {
        let flaw = self.flaw(flaw);
        self.flawed_type(flaw)
    }

    fn in_function(&self) -> bool {
        self.body.function.is_some()
    }

    fn show(&self, ty: CType) -> String {
        format!("`{}`", self.types.display(ty))
    }
}
