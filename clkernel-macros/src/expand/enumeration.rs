//! Enums, as structs, since C lets them hold any value.

use clkernel_syntax::{DefinitionId, Enumerator, Scalar};
use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::{Context, allowances, scalar_type, variable};
use crate::docs;
use crate::names::{self, Scope};
use crate::report::Report;

pub fn expand(
    context: &Context,
    id: DefinitionId,
    scalar: Scalar,
    enumerators: &[Enumerator],
    report: &mut Report,
) -> TokenStream {
    let definition = context.program.interface().definition(id);
    let text = &definition.name.text;
    let (name, declared) = (
        names::ident(text, Span::call_site()),
        context.ident(&definition.name),
    );
    let mut scope = Scope::default();
    let unique = enumerators.iter().filter(|enumerator| {
        scope.claim("the enumerator", &enumerator.name, context.program, report)
    });
    let constants: Vec<_> = unique
        .map(|enumerator| {
            let (name, value) = (
                context.ident(&enumerator.name),
                Literal::i128_unsuffixed(enumerator.value),
            );
            let doc = docs::attribute(&enumerator.doc, &format!("The value {value}."));
            quote!(#doc pub const #name: Self = Self { value: #value };)
        })
        .collect();
    let values = enumerators
        .iter()
        .map(|enumerator| Literal::i128_unsuffixed(enumerator.value));
    let labels = enumerators.iter().map(|enumerator| &enumerator.name.text);
    let (integer, allow, formatter) = (scalar_type(scalar), allowances(), variable("formatter"));
    let doc = docs::attribute(
        &definition.doc,
        "An OpenCL C enum, which can hold any value of its integer type.",
    );
    let fingerprint = context.shapes[id.0].fingerprint;
    quote! {
        #doc
        #allow
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::default::Default, ::core::cmp::PartialEq,
            ::core::cmp::Eq, ::core::hash::Hash,
        )]
        #[repr(transparent)]
        pub struct #declared {
            /// The number that the device sees.
            pub value: #integer,
        }

        // An enum is a plain integer, so any bytes are valid for it.
        unsafe impl ::clkernel::bytemuck::Zeroable for #name {}
        unsafe impl ::clkernel::bytemuck::Pod for #name {}

        #allow
        impl #name {
            #(#constants)*
            #[doc(hidden)]
            pub const __CLKERNEL_FINGERPRINT: ::core::option::Option<::core::primitive::u64> =
                ::core::option::Option::Some(#fingerprint);
        }

        impl<__Field> ::clkernel::__private::Holds<#integer, __Field> for #name {}

        #[automatically_derived]
        impl ::core::fmt::Debug for #name {
            fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::clkernel::__private::debug_enum(#formatter, #text, self.value, &[#((#values, #labels)),*])
            }
        }
    }
}
