//! Functions that are asked for by name.

use super::Describer;
use crate::lex::token::TokenId;
use crate::preprocess::Query;
use crate::resolve::Meaning;
use crate::typed::CType;
use crate::typed::types::Node;
use crate::{Export, Type};

impl Describer<'_> {
    /// Where the function is named, if the query is for one.
    pub(super) fn exported_function(&self, query: &Query) -> Option<TokenId> {
        let binding = self.resolved.scope.names.get(query.symbol)?;
        let is_function = matches!(binding.meaning, Meaning::Function);
        (binding.token).filter(|_| is_function && query.definition.is_none())
    }

    pub(super) fn export_function(&mut self, name: &str, token: TokenId) -> Result<Export, String> {
        let refuse = |why: &str| format!("function `{name}` cannot be exported: {why}");
        let (parameters, result) = self.resolved.helper_signature(name).map_err(refuse)?;
        let parameters = (parameters.iter())
            .map(|&ty| self.passed_value(ty, token, name))
            .collect::<Result<_, _>>()
            .map_err(refuse)?;
        let result = self.passed_value(result, token, name).map_err(refuse)?;
        Ok(Export::Function(self.name(token), parameters, result))
    }

    fn passed_value(
        &mut self,
        ty: CType,
        token: TokenId,
        name: &str,
    ) -> Result<Type, &'static str> {
        match self.types.node(ty) {
            Node::Void => return Err("it returns nothing"),
            Node::Pointer(_)
            | Node::Image(..)
            | Node::Sampler
            | Node::Handle(_)
            | Node::Pipe(..) => {
                return Err("it may take and return only numbers, vectors and structs, by value");
            }
            _ => {}
        }
        let lowered = self.lower(ty, token, name);
        let lowered = lowered.ok_or("one of its types has a mistake")?;
        if matches!(lowered, Type::Defined(_)) {
            self.reached.exports.push((token, ty));
        }
        Ok(lowered)
    }
}
