//! What a program is made from, so that the runtime can read it again with other included files.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::values::{borrowed, include, list};
use crate::program::Program;

/// An `Original`, or `None` if the program includes nothing.
pub fn expand(program: &Program) -> Option<TokenStream> {
    let included = program.instances.iter();
    let included = included.flat_map(|instance| instance.sources.included());
    let files: BTreeMap<_, _> = included.map(|file| (file.name, file.path)).collect();
    if files.is_empty() {
        return None;
    }
    let files = list(files.into_iter().map(|(name, path)| {
        let (name, bytes) = (borrowed(name), borrowed(include(path)));
        quote!(::clkernel::__private::IncludedFile { name: #name, bytes: #bytes })
    }));

    let (source, attributes) = (&program.source, &program.attributes);
    let package = borrowed(std::env::var("CARGO_PKG_NAME").unwrap_or_default());
    let (name, text) = (borrowed(&source.file), borrowed(&source.text));
    let (line, column) = (source.line, source.column);
    let options = borrowed(&attributes.options_text);
    let exports = list(attributes.looked_up().map(borrowed));
    Some(quote! {
        ::clkernel::__private::Original {
            package: #package,
            name: #name,
            text: #text,
            start: (#line, #column),
            options: #options,
            exports: #exports,
            files: #files,
        }
    })
}
