//! What `#![unsafe(contract(…))]` says.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Token};

pub struct Contract {
    pub kernel: Ident,
    pub clauses: Vec<Clause>,
}

pub struct Clause {
    /// The clause as an error quotes it.
    pub text: String,
    pub expr: syn::Result<Expr>,
    pub tokens: TokenStream,
}

impl Parse for Contract {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let kernel = input.call(Ident::parse_any)?;
        input.parse::<Token![:]>()?;
        let trees: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        let clauses = trees
            .split(|tree| matches!(tree, TokenTree::Punct(comma) if comma.as_char() == ','))
            .filter(|trees| !trees.is_empty())
            .map(|trees| {
                let tokens: TokenStream = trees.iter().cloned().collect();
                Clause {
                    text: crate::source::spell(tokens.clone()),
                    expr: syn::parse2(tokens.clone()),
                    tokens,
                }
            });
        Ok(Self {
            kernel,
            clauses: clauses.collect(),
        })
    }
}

impl Contract {
    /// The names that stand alone as operands, and so may be constants of the C source.
    pub fn names(&self) -> Vec<String> {
        self.paths()
            .filter_map(|path| path.path.get_ident())
            .map(|name| name.unraw().to_string())
            .collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &syn::ExprPath> {
        let mut pending: Vec<_> = self
            .clauses
            .iter()
            .flat_map(|clause| &clause.expr)
            .collect();
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Expr::Path(path) => return Some(path),
                    Expr::Binary(binary) => pending.extend([&*binary.left, &*binary.right]),
                    Expr::Unary(unary) => pending.push(&unary.expr),
                    Expr::Paren(paren) => pending.push(&paren.expr),
                    Expr::Group(group) => pending.push(&group.expr),
                    _ => {}
                }
            }
        })
    }
}
