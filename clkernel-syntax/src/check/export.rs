//! Constants and types that are asked for by name.

use std::collections::HashSet;

use super::{Checker, suggest};
use crate::ctype::{CType, FlawId, Node};
use crate::parse::{Parser, Word};
use crate::symbol::Symbol;
use crate::token::{Kind, Token};
use crate::{Constant, Export, Scalar, closest};

impl Checker<'_> {
    pub fn export(&mut self, name: &str) -> Result<Export, String> {
        let symbol = self.parser.pp.symbols.intern(name);
        let parser = &self.parser;
        let declared = match (parser.words.get(symbol), parser.tags.get(symbol)) {
            _ if parser.pp.macros.get(symbol).is_some() => self.macro_type(symbol),
            (Some(Word::Type(ty, Some(token))), _) => Some((*token, *ty)),
            (None, Some(ty)) => parser
                .types
                .innermost(*ty)
                .and_then(|id| parser.types.tagged[id].tag)
                .zip(Some(*ty)),
            _ => None,
        };
        let Some((token, ty)) = declared else {
            let constant = self.constant(symbol).ok_or_else(|| self.unknown(name))?;
            return Ok(Export::Constant(constant?.1));
        };
        let types = &self.parser.types;
        if !matches!(types.node(ty), Node::Flawed(_) | Node::Tagged(_)) && types.layout(ty).is_err()
        {
            let flaw = self.parser.layout(ty, token).err();
            return Err(flaw
                .map(|flaw| self.explain(name, flaw))
                .unwrap_or_default());
        }
        let lowered = self
            .lower(ty, token, name)
            .ok_or(format!("type `{name}` has a mistake"))?;
        self.reached.exports.push((token, ty));
        Ok(Export::Type(self.name(token), lowered))
    }

    /// A constant on whose value the host's safety rests. `undefined` holds the names that any
    /// branch has an `#undef` for.
    pub fn relied_constant(
        &mut self,
        name: &str,
        undefined: &HashSet<Symbol>,
    ) -> Option<Result<Constant, String>> {
        let symbol = self.parser.pp.symbols.intern(name);
        let (constant, pp) = (self.constant(symbol), &mut self.parser.pp);
        let before = pp.diagnostics.len();
        let (tokens, macros) = pp.expand_and_list(&[alone(symbol)]);
        pp.retract(before);
        let mut names = macros
            .iter()
            .map(|definition| definition.name.symbol)
            .chain([symbol]);
        if let Some(changed) =
            names.find(|name| undefined.contains(name) || pp.changed.get(*name).is_some())
        {
            let changed = pp.symbols.text(changed);
            return Some(Err(format!(
                "`{name}` may have more than one value in this program, since `{changed}` is undefined or defined again"
            )));
        }
        if let Some(variable) = tokens
            .iter()
            .find(|token| self.is_float_without_const(token.symbol))
        {
            let variable = self.parser.pp.symbols.text(variable.symbol);
            return Some(Err(format!(
                "NVIDIA's compiler cannot confirm the value of `{variable}`; add `const` to its declaration"
            )));
        }
        Some(constant?.map(|(token, constant)| {
            self.reached.constants.push((token, constant.clone()));
            constant
        }))
    }

    fn is_float_without_const(&self, symbol: Symbol) -> bool {
        let Some(Word::Variable(variable)) = self.parser.words.get(symbol) else {
            return false;
        };
        let ty = variable.operand.ty;
        variable.operand.value.is_ok()
            && !ty.qualifiers.constant
            && self.parser.types.scalar(ty).is_some_and(Scalar::is_float)
    }

    /// The type that a macro such as `#define real float` stands for.
    fn macro_type(&mut self, symbol: Symbol) -> Option<(Token, CType)> {
        let token = self.parser.pp.macros.get(symbol)?.name;
        Some((
            token,
            self.parser
                .read_alone(alone(symbol), Parser::type_name)
                .ok()?,
        ))
        .filter(|(_, ty)| !matches!(self.parser.types.node(*ty), Node::Flawed(_)))
    }

    fn constant(&mut self, symbol: Symbol) -> Option<Result<(Token, Constant), String>> {
        let pp = &self.parser.pp;
        let name = pp.symbols.text(symbol).to_owned();
        let (token, doc) = match (pp.macros.get(symbol), self.parser.words.get(symbol)) {
            (Some(found), _) if found.parameters.is_some() || found.is_builtin() => {
                return Some(Err(format!(
                    "`{name}` is a macro without a value of its own"
                )));
            }
            (Some(found), _) => (found.name, pp.doc(found.span, false)),
            (_, Some(Word::Variable(variable))) => (variable.name, variable.doc.clone()),
            _ => return None,
        };
        let operand = self.parser.read_alone(alone(symbol), Parser::expression);
        Some(
            match operand
                .and_then(|operand| Ok((self.parser.types.scalar(operand.ty), operand.value?)))
            {
                Ok((Some(ty), value)) => Ok((
                    token,
                    Constant {
                        name: self.name(token),
                        doc,
                        ty,
                        value,
                    },
                )),
                Ok((None, _)) => Err(format!("`{name}` is not a number")),
                Err(flaw) => Err(self.explain(&name, flaw)),
            },
        )
    }

    fn explain(&self, name: &str, flaw: FlawId) -> String {
        let flaw = &self.parser.types.flaws[flaw];
        let help = suggest::help(&self.parser, flaw).map(|help| format!("; {help}"));
        format!(
            "`{name}` is neither a number nor a type that the host can hold: {}{}",
            flaw.message,
            help.unwrap_or_default()
        )
    }

    fn unknown(&self, name: &str) -> String {
        let Parser {
            pp, words, tags, ..
        } = &self.parser;
        if pp
            .changed
            .iter()
            .any(|(symbol, _)| pp.symbols.text(symbol) == name)
        {
            return format!("`{name}` is undefined before the end of the program");
        }
        let declared = words
            .iter()
            .filter(|(_, word)| matches!(word, Word::Type(_, Some(_)) | Word::Variable(_)));
        let symbols = declared
            .map(|word| word.0)
            .chain(tags.iter().map(|tag| tag.0));
        let names = symbols
            .chain(pp.macros.iter().map(|found| found.0))
            .map(|symbol| pp.symbols.text(symbol));
        let hint = closest(name, names).map(|meant| format!("; did you mean `{meant}`?"));
        format!(
            "the program has no constant or type `{name}`{}",
            hint.unwrap_or_default()
        )
    }
}

fn alone(symbol: Symbol) -> Token {
    Token {
        kind: Kind::Identifier,
        symbol,
        ..Token::END
    }
}
