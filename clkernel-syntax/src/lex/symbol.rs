//! Interned spellings, so that tokens compare and index as integers.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

macro_rules! known {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }
        $(pub const $name: Symbol = Symbol(Index::$name as u32);)*
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known! {
    NOTHING "" OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{"
    CLOSE_BRACE "}" COMMA "," SEMICOLON ";" COLON ":" QUESTION "?" DOT "." ARROW "->" ELLIPSIS "..."
    HASH "#" PASTE "##" ASSIGN "=" PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" AMPERSAND "&"
    BAR "|" CARET "^" TILDE "~" BANG "!" LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">="
    EQUAL "==" NOT_EQUAL "!=" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" AND "&&" OR "||"
    IF "if" IFDEF "ifdef" IFNDEF "ifndef" ELIF "elif" ELIFDEF "elifdef" ELIFNDEF "elifndef"
    ELSE "else" ENDIF "endif" DEFINE "define" UNDEF "undef" INCLUDE "include"
    INCLUDE_NEXT "include_next" LINE "line" ERROR "error" WARNING "warning" PRAGMA "pragma"
    IDENT "ident" DEFINED "defined" ONCE "once" PACK "pack" PUSH "push" POP "pop"
    PUSH_MACRO "push_macro" POP_MACRO "pop_macro" PRAGMA_OPERATOR "_Pragma" VA_ARGS "__VA_ARGS__"
    VA_OPT "__VA_OPT__" HAS_INCLUDE "__has_include" HAS_INCLUDE_NEXT "__has_include_next"
    TRUE "true" FALSE "false" ZERO "0" ONE "1"
    INCREMENT "++" DECREMENT "--" STAR_ASSIGN "*=" SLASH_ASSIGN "/=" PERCENT_ASSIGN "%="
    PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>="
    AMPERSAND_ASSIGN "&=" CARET_ASSIGN "^=" BAR_ASSIGN "|="
    FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case" DEFAULT "default" GOTO "goto"
    BREAK "break" CONTINUE "continue" RETURN "return" ASM "asm" UNROLL "unroll" NOUNROLL "nounroll"
}

#[derive(Debug)]
pub struct Symbols {
    texts: Vec<Arc<str>>,
    index: FxHashMap<Arc<str>, Symbol>,
}

impl Symbols {
    pub fn new() -> Self {
        let mut symbols = Self {
            texts: Vec::new(),
            index: FxHashMap::with_capacity_and_hasher(1024, FxBuildHasher),
        };
        for text in KNOWN {
            symbols.intern(text);
        }
        symbols
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(symbol) = self.index.get(text) {
            return *symbol;
        }
        let symbol = Symbol(self.texts.len() as u32);
        let text: Arc<str> = text.into();
        self.texts.push(text.clone());
        self.index.insert(text, symbol);
        symbol
    }

    /// The symbol of `text`, if the program has that anywhere.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.index.get(text).copied()
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }
}

/// A value for each symbol, found without hashing.
pub struct SymbolMap<T>(Vec<Option<T>>);

impl<T> SymbolMap<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub fn get(&self, symbol: Symbol) -> Option<&T> {
        let slots = self.0.as_slice();
        let index = symbol.0 as usize;
        if index < slots.len() {
            slots[index].as_ref()
        } else {
            None
        }
    }

    /// Sets or clears the symbol's value, and returns the one before.
    pub fn replace(&mut self, symbol: Symbol, value: Option<T>) -> Option<T> {
        let index = symbol.0 as usize;
        if index >= self.0.len() {
            self.0.resize_with(index + 1, || None);
        }
        std::mem::replace(&mut self.0[index], value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &T)> {
        (0..)
            .zip(&self.0)
            .filter_map(|(index, slot)| Some((Symbol(index), slot.as_ref()?)))
    }
}

impl<T> Default for SymbolMap<T> {
    fn default() -> Self {
        Self::new()
    }
}
