//! Compile-time checks that a bound Rust type has the layout of its C type.

use clkernel_syntax::{Body, DefinitionId, Type};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::types::{element, vector_name};
use super::{Context, members, scalar_type, variable};
use crate::names;

/// Bounds the checks for a type whose nested structs multiply. Past it, sizes are still compared.
const MAX_FIELDS: usize = 4096;

struct Checks<'a> {
    context: &'a Context<'a>,
    ty: &'a syn::Type,
    c_name: &'a str,
    rust_name: String,
    /// Statements for one constant, which stops at the first difference: the rest follow from it.
    layout: TokenStream,
    /// Items apart from that constant, so that a wrong type does not hide a wrong offset.
    types: TokenStream,
    fields: usize,
}

pub fn checks(context: &Context) -> TokenStream {
    let mut bound: Vec<_> = context.program.bound.iter().collect();
    bound.sort_unstable();
    bound
        .into_iter()
        .map(|(&id, &index)| check(context, id, &context.program.attributes.binds[index].ty))
        .collect()
}

fn check(context: &Context, id: DefinitionId, ty: &syn::Type) -> TokenStream {
    let definition = context.program.interface().definition(id);
    let (c_name, rust_name) = (
        &*definition.name.text,
        ty.to_token_stream().to_string().replace(" :: ", "::"),
    );
    let (layout, types) = Default::default();
    let mut checks = Checks {
        context,
        ty,
        c_name,
        rust_name,
        layout,
        types,
        fields: 0,
    };
    checks.fields(id, &TokenStream::new(), "", 0);
    let span = ty.span();
    let size = definition.layout.size;
    checks.compare(
        span,
        &quote!(::core::mem::size_of::<#ty>()),
        size,
        &format!("`{c_name}` has {size} bytes in OpenCL C, but "),
    );

    let Checks {
        layout,
        types,
        rust_name,
        ..
    } = checks;
    let (value, base, found) = (variable("value"), variable("base"), variable("found"));
    let fingerprint = context.shapes[id.0].fingerprint;
    let message =
        format!("`{rust_name}` was generated from another declaration than this `{c_name}`");
    let other_declaration = quote_spanned!(span=> ::core::panic!("{}", #message));
    let is_pod = quote_spanned!(span=> ::clkernel::__private::is_pod::<#ty>());
    quote! {
        #types
        const _: () = #is_pod;
        #[allow(unused_imports, unused_variables, clippy::undocumented_unsafe_blocks)]
        const _: () = {
            use ::clkernel::__private::Handwritten as _;
            let #value = ::core::mem::MaybeUninit::<#ty>::uninit();
            let #base = #value.as_ptr();
            #layout
            if ::core::matches!(<#ty>::__CLKERNEL_FINGERPRINT, ::core::option::Option::Some(#found) if #found != #fingerprint) {
                #other_declaration;
            }
        };
    }
}

impl Checks<'_> {
    /// Checks the fields of the struct at `path`. A union's members have no Rust fields to compare.
    fn fields(&mut self, id: DefinitionId, path: &TokenStream, label: &str, start: u64) {
        let program = self.context.program;
        let packed = self.context.shapes[id.0].packed.is_some();
        for member in members(program.interface(), id)
            .iter()
            .filter(|member| member.union.is_none() && member.size > 0)
        {
            self.fields += 1;
            let span = program.source.extent(member.name.site).first;
            let name = names::ident(&member.name.text, span);
            let (mut path, mut label) = (
                quote_spanned!(span=> #path.#name),
                format!("{label}{}", member.name.text),
            );
            let (base, field, offset) =
                (variable("base"), variable("field"), start + member.offset);
            let subject = format!("field `{label}` of `{}`", self.c_name);

            // Neither block reads memory, and the compiler itself checks that they stay in bounds.
            self.layout
                .extend(quote!(let #field = unsafe { &raw const (*#base) #path };));
            let found = quote!(unsafe { #field.byte_offset_from_unsigned(#base) });
            self.compare(
                span,
                &found,
                offset,
                &format!("{subject} is at offset {offset} in OpenCL C, but at offset "),
            );
            let opaque =
                packed && matches!(element(member.ty), Type::Defined(_) | Type::Vector(..));
            if opaque || matches!(member.ty, Type::Array(..) | Type::Defined(_)) {
                let found = quote!(::clkernel::__private::size_behind(#field));
                self.compare(
                    span,
                    &found,
                    member.size,
                    &format!("{subject} has {} bytes in OpenCL C, but ", member.size),
                );
            }
            if opaque {
                continue;
            }

            let mut ty = member.ty;
            while let Type::Array(inner, _) = ty {
                (path, label, ty) = (
                    quote_spanned!(span=> #path[0]),
                    format!("{label}[0]"),
                    inner,
                );
            }
            match ty {
                Type::Defined(inner)
                    if !program.bound.contains_key(inner) && !self.is_enum(*inner) =>
                {
                    if self.fields < MAX_FIELDS {
                        self.fields(*inner, &path, &format!("{label}."), offset);
                    }
                }
                _ => self.field_type(ty, &path, &label, span),
            }
        }
    }

    fn is_enum(&self, id: DefinitionId) -> bool {
        matches!(
            self.context.program.interface().definition(id).body,
            Body::Enum(..)
        )
    }

    /// Fails unless `found` is `expected`, with a message that ends in the number found.
    fn compare(&mut self, span: Span, found: &TokenStream, expected: u64, start: &str) {
        let end = format!(" in `{}`", self.rust_name);
        let capacity = start.len() + u64::MAX.to_string().len() + end.len();
        let (number, expected) = (variable("number"), Literal::u64_unsuffixed(expected));
        let message = quote!(::clkernel::__private::Message::<#capacity>::new(#start, #number, #end).as_str());
        let panic = quote_spanned!(span=> ::core::panic!("{}", #message));
        self.layout.extend(quote! {
            let #number = #found;
            if #number != #expected { #panic; }
        });
    }

    fn field_type(&mut self, ty: &Type, path: &TokenStream, label: &str, span: Span) {
        let program = self.context.program;
        let holds = variable("Holds");
        let exact = self.context.ty(ty);
        let mut impls = quote!(impl #holds for #exact {});
        let (c_type, wanted) = match ty {
            Type::Scalar(scalar) | Type::Generic(scalar) => {
                (scalar.c_name().to_owned(), scalar.rust_name().to_owned())
            }
            Type::Mapped(name, scalar) => ((*name).to_owned(), scalar.rust_name().to_owned()),
            Type::Vector(scalar, lanes) => {
                let lane = scalar_type(*scalar);
                let lens = usize::from(*lanes)..=usize::from(lanes.next_power_of_two());
                impls.extend(lens.map(|len| quote!(impl #holds for [#lane; #len] {})));
                (
                    format!("{}{lanes}", scalar.c_name()),
                    format!("clkernel::vector::{}", vector_name(*scalar, *lanes)),
                )
            }
            Type::Defined(id) => {
                let definition = program.interface().definition(*id);
                let wanted = match definition.body {
                    Body::Enum(scalar, _) if !program.bound.contains_key(id) => {
                        let integer = scalar_type(scalar);
                        impls = quote!(#[diagnostic::do_not_recommend] impl<T: ::clkernel::__private::Enum<#integer>> #holds for T {});
                        scalar.rust_name().to_owned()
                    }
                    _ => exact.to_string().replace(" :: ", "::"),
                };
                (definition.name.text.clone(), wanted)
            }
            Type::Array(..) | Type::Opaque(_) => return,
        };
        let literal = |text: &str| text.replace('{', "{{").replace('}', "}}");
        let message = format!(
            "field `{label}` of `{}` is `{c_type}` in OpenCL C, but `{{Self}}` in `{}`",
            self.c_name,
            literal(&self.rust_name)
        );
        let help = format!("give the Rust field the type `{}`", literal(&wanted));
        let (bound, check, value) = (self.ty, variable("check"), variable("value"));
        let call = quote_spanned!(span=> #check(&raw const #value #path));
        self.types.extend(quote! {
            #[allow(non_camel_case_types)]
            const _: () = {
                #[diagnostic::on_unimplemented(message = #message, label = #help)]
                trait #holds {}
                #impls
                fn #check(_: *const impl #holds) {}
                let _ = |#value: &#bound| #call;
            };
        });
    }
}
