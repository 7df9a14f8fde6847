//! The expressions that the static descriptions are built from.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub(super) fn borrowed(value: impl ToTokens) -> TokenStream {
    quote!(::clkernel::__private::Borrowed(#value))
}

pub(super) fn list(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    borrowed(quote!(&[#(#items),*]))
}

pub(super) fn include(path: &Path) -> TokenStream {
    let path = path.to_string_lossy();
    quote!(::core::include_bytes!(#path))
}

pub(super) fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(
        quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}
