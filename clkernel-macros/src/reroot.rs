//! `#![crate = path]`: generated code is written with `::clkernel`, and gets the path afterwards.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;

use crate::names;

pub fn reroot(code: TokenStream, root: &syn::Path) -> TokenStream {
    let mut trees = Vec::new();
    for tree in code {
        match tree {
            TokenTree::Group(group) => {
                let mut rerooted = Group::new(group.delimiter(), reroot(group.stream(), root));
                rerooted.set_span(group.span());
                trees.push(rerooted.into());
            }
            TokenTree::Ident(name) if name == "clkernel" && ends_with_root(&trees) => {
                trees.truncate(trees.len() - 2);
                trees.extend(root.to_token_stream());
            }
            tree => trees.push(tree),
        }
    }
    trees.into_iter().collect()
}

/// Whether they end with a `::` that starts a path, unlike that of a user's `deps::clkernel`.
fn ends_with_root(trees: &[TokenTree]) -> bool {
    let is = |tree: &TokenTree, mark| matches!(tree, TokenTree::Punct(it) if it.as_char() == mark);
    match trees {
        [.., first, second] if !is(first, ':') || !is(second, ':') => false,
        [.., tick, TokenTree::Ident(_), _, _] if is(tick, '\'') => true,
        [.., TokenTree::Ident(word), _, _] => names::is_keyword(&word.to_string()),
        _ => trees.len() >= 2,
    }
}
