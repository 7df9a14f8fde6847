<<<<<<< Updated upstream
//! The code that checks a contract at each launch.

mod lower;
mod operand;
mod place;

use syn::ext::IdentExt;

pub use lower::{Check, lower};

use crate::attributes::Contract;
use crate::program::Program;
use crate::report::{Report, suggest};

/// For each kernel, its contract.
pub fn assign<'a>(program: &'a Program, report: &mut Report) -> Vec<Option<&'a Contract>> {
    let names = || {
        program
            .interface()
            .kernels
            .iter()
            .map(|kernel| &*kernel.name.text)
    };
    let mut assigned = vec![None; names().count()];
    for contract in &program.attributes.contracts {
        let name = contract.kernel.unraw().to_string();
        let span = contract.kernel.span();
        match names().position(|kernel| kernel == name) {
            Some(index) if assigned[index].is_some() => {
                report.error(
                    span,
                    format!("`{name}` has two contracts\nhelp: list all its clauses in one"),
                );
            }
            Some(index) => assigned[index] = Some(contract),
            None if program.has_errors() => {}
            None => {
                report.error(
                    span,
                    format!(
                        "the source has no kernel `{name}`{}",
                        suggest(&name, names())
                    ),
                );
                // Its launches are written as safe ones, which should add no errors.
                let meant = clkernel_syntax::closest(&name, names());
                if let Some(index) = names().position(|kernel| Some(kernel) == meant) {
                    assigned[index].get_or_insert(contract);
                }
            }
        }
    }
    assigned
=======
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
>>>>>>> Stashed changes
}
