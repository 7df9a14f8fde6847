//! Constants, types and functions that are asked for by name.

use super::{Describer, ExportedConstant};
use crate::flaw::{Flaw, FlawId};
use crate::lex::symbol::Symbol;
use crate::lex::token::TokenId;
use crate::preprocess::Query;
use crate::resolve::{Answer, Binding, Meaning, why_no_layout};
use crate::typed::CType;
use crate::typed::types::Node;
use crate::{Constant, Export, Scalar, closest};

impl Describer<'_> {
    pub(super) fn export(&mut self, query: &Query, answer: Answer) -> Result<Export, String> {
        let name = self.text.symbols.text(query.symbol);
        if let Some(token) = self.exported_function(query) {
            return self.export_function(name, token);
        }
        let Some((token, ty)) = self.exported_type(query, answer) else {
            let constant = self.constant(query, answer);
            let (token, constant) = constant.ok_or_else(|| self.unknown(name))??;
            self.note_exported(query, token, constant.clone());
            return Ok(Export::Constant(constant));
        };
        if !matches!(self.types.node(ty), Node::Flawed(_) | Node::Tagged(_))
            && let Err(why) = self.types.measure(ty)
        {
            return Err(match why_no_layout(self.text, self.types, ty, why, token) {
                Ok(flaw) => self.explain(name, &flaw),
                Err(known) => self.explain_known(name, known),
            });
        }

        let lowered = self.lower(ty, token, name);
        let lowered = lowered.ok_or(format!("type `{name}` has a mistake"))?;
        self.reached.exports.push((token, ty));
        Ok(Export::Type(self.name(token), lowered))
    }

    fn note_exported(&mut self, query: &Query, token: TokenId, constant: Constant) {
        let reads_float_variable =
            (self.expansion(query)).any(|token| self.is_float_without_const(token));

        self.reached.exported_constants.push(ExportedConstant {
            token,
            constant,
            ingredients: self.ingredients(query),
            reads_float_variable,
        });
    }

    /// The tokens that a queried name expands to.
    pub(super) fn expansion(&self, query: &Query) -> impl Iterator<Item = TokenId> {
        let tokens = self.text.stream.start_of(query.expansion)..;
        tokens.take_while(|&token| !self.text.token(token).is_end())
    }

    /// The type that a typedef, a tag or a macro such as `#define real float` stands for.
    fn exported_type(&self, query: &Query, answer: Answer) -> Option<(TokenId, CType)> {
        let (scope, symbol) = (&self.resolved.scope, query.symbol);
        if let Some(definition) = query.definition {
            let Answer::Type(ty) = answer else {
                return None;
            };
            let is_sound = !matches!(self.types.node(ty), Node::Flawed(_));
            return is_sound.then_some((self.text.stream.start_of(definition), ty));
        }
        match (self.declared(symbol), scope.tags.get(symbol)) {
            (Some((Meaning::Type(ty), token)), _) => Some((token, ty)),
            (
                None,
                Some(&Binding {
                    meaning: Meaning::Type(ty),
                    ..
                }),
            ) => Some((self.types.tagged[self.types.innermost(ty)?].tag?, ty)),
            _ => None,
        }
    }

    /// What the program has made of a name, unless that is a function.
    fn declared(&self, symbol: Symbol) -> Option<(Meaning, TokenId)> {
        let binding = self.resolved.scope.names.get(symbol)?;
        let is_function = matches!(binding.meaning, Meaning::Function);
        (!is_function).then_some((binding.meaning, binding.token?))
    }

    /// A constant on whose value the host's safety rests.
    pub(super) fn relied_constant(
        &mut self,
        query: &Query,
        answer: Answer,
    ) -> Option<Result<Constant, String>> {
        let (text, name) = (self.text, self.text.symbols.text(query.symbol));
        let macros = query.macros.iter().map(|definition| definition.name.symbol);
        let changes = |name: &Symbol| {
            text.untaken.undefined.contains(name) || text.changed.get(*name).is_some()
        };
        if let Some(changed) = macros.chain([query.symbol]).find(changes) {
            let changed = text.symbols.text(changed);
            return Some(Err(format!(
                "`{name}` may have more than one value in this program, since `{changed}` is undefined or defined again"
            )));
        }

        let variable = (self.expansion(query)).find(|&token| self.is_float_without_const(token));
        if let Some(variable) = variable {
            let variable = self.text(variable);
            return Some(Err(format!(
                "NVIDIA's compiler cannot confirm the value of `{variable}`; add `const` to its declaration"
            )));
        }
        Some(self.constant(query, answer)?.map(|(token, constant)| {
            self.reached.constants.push((token, constant.clone()));
            constant
        }))
    }

    fn is_float_without_const(&self, name: TokenId) -> bool {
        let Some((Meaning::Variable(variable), _)) = self.declared(self.text.symbol(name)) else {
            return false;
        };
        self.resolved.constant_type(variable).is_some_and(|ty| {
            !ty.qualifiers.constant && self.types.scalar(ty).is_some_and(Scalar::is_float)
        })
    }

    fn constant(
        &self,
        query: &Query,
        answer: Answer,
    ) -> Option<Result<(TokenId, Constant), String>> {
        let (text, name) = (self.text, self.text.symbols.text(query.symbol));
        let definition = text.macros.get(query.symbol).zip(query.definition);
        let (token, doc) = match (definition, self.declared(query.symbol)) {
            (Some((found, _)), _) if found.parameters.is_some() || found.is_builtin() => {
                return Some(Err(format!(
                    "`{name}` is a macro without a value of its own"
                )));
            }
            (Some((found, name)), _) => (text.stream.start_of(name), text.doc(found.span, false)),
            (_, Some((Meaning::Variable(_) | Meaning::Enumerator(_), token))) => {
                let doc = self.resolved.docs.get(&token);
                (token, doc.cloned().unwrap_or_default())
            }
            _ => return None,
        };

        let number = match answer {
            Answer::Value(value) => value.map(|(ty, value)| Some((self.types.scalar(ty)?, value))),
            Answer::Type(ty) => self.types.flaw(ty).map_or(Ok(None), Err),
        };
        Some(match number {
            Ok(Some((ty, value))) => {
                let name = self.name(token);
                Ok((
                    token,
                    Constant {
                        name,
                        doc,
                        ty,
                        value,
                    },
                ))
            }
            Ok(None) => Err(format!("`{name}` is not a number")),
            Err(flaw) => Err(self.explain_known(name, flaw)),
        })
    }

    fn explain_known(&self, name: &str, flaw: FlawId) -> String {
        self.explain(name, &self.resolved.flaws[flaw])
    }

    fn explain(&self, name: &str, flaw: &Flaw) -> String {
        let help = self.resolved.help(self.text, flaw);
        format!(
            "`{name}` is neither a number nor a type that the host can hold: {}{}",
            flaw.message,
            help.map(|help| format!("; {help}")).unwrap_or_default()
        )
    }

    fn unknown(&self, name: &str) -> String {
        let (text, scope) = (self.text, &self.resolved.scope);
        let spelled = |symbol| text.symbols.text(symbol);
        if text
            .changed
            .iter()
            .any(|(symbol, _)| spelled(symbol) == name)
        {
            return format!("`{name}` is undefined before the end of the program");
        }

        let declared = scope.names.iter().map(|(symbol, _)| symbol);
        let symbols = (declared.filter(|&symbol| self.declared(symbol).is_some()))
            .chain(scope.tags.iter().map(|(symbol, _)| symbol))
            .chain(text.macros.iter().map(|(symbol, _)| symbol));
        let hint = closest(name, symbols.map(spelled));
        let hint = hint.map(|meant| format!("; did you mean `{meant}`?"));
        format!(
            "the program has no constant or type `{name}`{}",
            hint.unwrap_or_default()
        )
    }
}
