//! The `Program` statics, and the trait that picks one for a type.

use std::path::Path;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::description::Describer;
use super::values::{borrowed, include, option};
use super::{Context, Items, allowances, original};
use crate::program::Program;
use crate::source::in_ide;

impl Context<'_> {
    /// The static that holds the program, or an array of a generic one's instances.
    fn storage(&self) -> Ident {
        let attributes = &self.program.attributes;
        match &attributes.program {
            Some(name) if !self.in_module && attributes.generics.is_empty() => name.clone(),
            _ => self.hidden("PROGRAM"),
        }
    }

    /// A `&'static Program` for the instance with this index.
    pub(super) fn program_at(&self, instance: &TokenStream) -> TokenStream {
        let storage = self.storage();
        if !self.program.attributes.generics.is_empty() {
            quote!(&#storage[#instance])
        } else {
            quote!(&#storage)
        }
    }
}

/// Only code that is `sound` will run, so other code is spared the text for the device.
pub fn expand(context: &Context, spirv: Option<&Path>, sound: bool, items: &mut Items) {
    let program = context.program;
    let public = program.attributes.program.as_ref();
    let first_kernel = program
        .interface()
        .kernels
        .first()
        .map(|kernel| kernel.name.text.clone());
    let first_function = (program.interface().exports.iter()).find_map(|export| match export {
        Ok(clkernel_syntax::Export::Function(name, ..)) => Some(name.text.clone()),
        _ => None,
    });
    let label = public.map(|name| name.unraw().to_string());
    let label = label.or(first_kernel).or(first_function);
    let (storage, allow) = (context.storage(), allowances());
    let Some(label) = label else { return };
    let (generics, runs) = (&program.attributes.generics, sound && !in_ide());
    let original = original::expand(program).filter(|_| runs).map(|value| {
        let name = context.hidden("ORIGINAL");
        let item = quote!(#allow static #name: ::clkernel::__private::Original = #value;);
        items.inner.extend(item);
        borrowed(quote!(&#name))
    });
    let mut describer = Describer::new(context, option(spirv.map(include)), option(original), runs);
    if generics.is_empty() {
        let (value, visibility) = (describer.instance(0, &label), public.map(|_| quote!(pub)));
        items.inner.extend(quote! {
            /// The OpenCL program that holds these kernels.
            #allow
            #visibility static #storage: ::clkernel::Program = #value;
        });
        items
            .public
            .extend(public.map(|name| quote!(#storage as #name)));
        return;
    }

    let count = generics.count();
    let values: Vec<_> = (0..count)
        .map(|number| describer.instance(number, &label))
        .collect();
    let lists = describer.lists;
    items.inner.extend(quote! {
        #lists
        #allow
        static #storage: [::clkernel::Program; #count] = [#(#values),*];
    });
    if let Some(name) = public {
        let all: Vec<_> = (0..generics.params.len()).collect();
        let (params, chosen) = (
            context.bounded(&all),
            context.program_at(&context.instance_of(&all)),
        );
        let function = quote! {
            /// The OpenCL program that holds these kernels, for one choice of types.
            #allow
            #[must_use]
            pub fn #name<#(#params),*>() -> &'static ::clkernel::Program { #chosen }
        };
        items.add(name, function);
    }
}

/// Items that make cargo compile the crate again when a header or `CLKERNEL_CLANG` changes.
pub fn dependencies(program: &Program) -> TokenStream {
    let mut paths: Vec<_> = program
        .instances
        .iter()
        .flat_map(|instance| instance.sources.paths())
        .collect();
    paths.sort_unstable();
    paths.dedup();
    let (files, variable) = (paths.into_iter().map(include), crate::clang::VARIABLE);
    quote! {
        #(const _: &[::core::primitive::u8] = #files;)*
        const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#variable);
    }
}
