//! Compile-time checks that a bound Rust type has the layout of its C type.

use clkernel_syntax::{Body, DefinitionId, Type};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Context, members, scalar_type, variable};
use crate::generic::element;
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
                _ => self.field_type(ty, &path, &name),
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

    /// A marker type stands for the field, so that the message of the unmet bound can name it.
    fn field_type(&mut self, ty: &Type, path: &TokenStream, field: &Ident) {
        let program = self.context.program;
        let wanted = match ty {
            Type::Defined(id) if !program.bound.contains_key(id) => {
                match program.interface().definition(*id).body {
                    Body::Enum(scalar, _) => scalar_type(scalar),
                    _ => return,
                }
            }
            _ => self.context.ty(ty),
        };
        let (bound, value, module) = (self.ty, variable("value"), quote!(__field));
        let mut arrays = TokenStream::new();
        if let Type::Vector(scalar, lanes) = ty {
            let lane = scalar_type(*scalar);
            for len in usize::from(*lanes)..=usize::from(lanes.next_power_of_two()) {
                arrays.extend(quote!(impl ::clkernel::__private::Holds<#wanted, #module::#field> for [#lane; #len] {}));
            }
        }
        let call = quote_spanned!(field.span()=> ::clkernel::__private::holds::<#wanted, #module::#field, _>(&raw const (*#value) #path));
        self.types.extend(quote! {
            #[allow(non_camel_case_types)]
            const _: () = {
                mod #module { pub(super) enum #field {} }
                #arrays
                let _ = |#value: &#bound| #call;
            };
        });
    }
}
