//! What names mean, scope within scope.

use crate::flaw::FlawId;
use crate::lex::symbol::{Symbol, SymbolMap};
use crate::lex::token::TokenId;
use crate::preprocess::Preprocessed;
use crate::typed::types::predeclared;
use crate::typed::{CType, ExprId, Types, VariableId};

#[derive(Clone, Copy)]
pub enum Meaning {
    Type(CType),
    Variable(VariableId),
    /// With an expression that has its value.
    Enumerator(ExprId),
    /// All functions of one name are known by that name, wherever they are declared.
    Function,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub meaning: Meaning,
    /// Its declaration, unless it is built in.
    pub token: Option<TokenId>,
    /// 0 at file scope.
    pub depth: u32,
}

/// A name and what it is bound to.
#[derive(Clone, Copy)]
pub struct Entry {
    is_tag: bool,
    symbol: Symbol,
    binding: Option<Binding>,
}

/// A name that is not declared, for a reason that has been given.
#[derive(Clone, Copy)]
pub struct Unread {
    pub flaw: FlawId,
    /// Whether it stands in a typedef that could not be read.
    pub is_type: bool,
}

#[derive(Default)]
pub struct Scope {
    pub names: SymbolMap<Binding>,
    /// The tags of structs, unions and enums.
    pub tags: SymbolMap<Binding>,
    pub(super) unread: SymbolMap<Unread>,
    /// What inner scopes have hidden, and where each scope's share of that starts.
    hidden: Vec<Entry>,
    starts: Vec<usize>,
}

impl Scope {
    pub(super) fn new(text: &Preprocessed, types: &mut Types) -> Self {
        let mut scope = Self::default();
        for (name, node) in predeclared(text.dialect.version) {
            if let Some(symbol) = text.symbols.find(name) {
                scope.bind(false, symbol, Meaning::Type(types.add(node)), None);
            }
        }
        scope
    }

    pub(super) fn depth(&self) -> u32 {
        self.starts.len() as u32
    }

    pub(super) fn declare(&mut self, symbol: Symbol, token: TokenId, meaning: Meaning) {
        self.bind(false, symbol, meaning, Some(token));
    }

    pub(super) fn declare_tag(&mut self, symbol: Symbol, token: TokenId, ty: CType) {
        self.bind(true, symbol, Meaning::Type(ty), Some(token));
    }

    fn bind(&mut self, is_tag: bool, symbol: Symbol, meaning: Meaning, token: Option<TokenId>) {
        let binding = Some(Binding {
            meaning,
            token,
            depth: self.depth(),
        });
        let earlier = self.swap(Entry {
            is_tag,
            symbol,
            binding,
        });
        if !self.starts.is_empty() {
            self.hidden.push(earlier);
        }
    }

    fn swap(&mut self, entry: Entry) -> Entry {
        let map = if entry.is_tag {
            &mut self.tags
        } else {
            &mut self.names
        };
        let binding = map.replace(entry.symbol, entry.binding);
        Entry { binding, ..entry }
    }

    /// What the innermost scope itself has made of a name.
    pub(super) fn own(&self, symbol: Symbol) -> Option<Binding> {
        match self.names.get(symbol) {
            Some(binding) if binding.depth == self.depth() => Some(*binding),
            _ => None,
        }
    }

    pub(super) fn enter(&mut self) {
        self.starts.push(self.hidden.len());
    }

    /// Ends the innermost scope, and gives what it had declared, last first.
    pub(super) fn leave(&mut self) -> Vec<Entry> {
        let start = self.starts.pop().unwrap_or_default();
        let mut declared = Vec::new();
        while self.hidden.len() > start
            && let Some(earlier) = self.hidden.pop()
        {
            declared.push(self.swap(earlier));
        }
        declared
    }

    /// Starts a scope with what another had declared, as a body does after its parameters.
    pub(super) fn resume(&mut self, declared: &[Entry]) {
        self.enter();
        for &entry in declared.iter().rev() {
            let earlier = self.swap(entry);
            self.hidden.push(earlier);
        }
    }
}
