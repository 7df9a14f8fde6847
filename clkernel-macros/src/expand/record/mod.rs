//! Structs and unions.

mod generic;
mod methods;
mod traits;

use std::ops::Range;

use clkernel_syntax::{Body, Definition, DefinitionId};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::layout::{self, Member, Shape};
use super::types::bytes;
use super::{Context, LARGE, allowances, members};
use crate::docs;
use crate::names::{self, Scope};
use crate::report::Report;

struct Record<'a> {
    context: &'a Context<'a>,
    id: DefinitionId,
    definition: &'a Definition,
    /// The type parameters that it holds.
    params: &'a [usize],
    shape: Shape,
    members: Vec<Member<'a>>,
    name: Ident,
}

pub fn expand(context: &Context, id: DefinitionId, report: &mut Report) -> TokenStream {
    let interface = context.program.interface();
    let definition = interface.definition(id);
    let mut shape = context.shapes[id.0];
    if definition.generic {
        shape.raised = context.generic_alignment(id).unwrap_or_default();
    }
    let mut record = Record {
        context,
        id,
        definition,
        params: context.program.held.by_definition(id),
        shape,
        members: members(interface, id),
        name: names::ident(&definition.name.text, Span::call_site()),
    };
    let mut scope = Scope::default();
    record
        .members
        .retain(|member| scope.claim("the field", member.name, context.program, report));
    let slots = record.slots(&mut scope);
    let declaration = record.declaration(&slots);
    let methods = record.methods(&slots, report);
    let ((header, this), allow, traits) = (record.generics(), allowances(), record.traits());
    let fingerprint = record.shape.fingerprint;
    quote! {
        #declaration
        #allow
        impl #header #this {
            #methods
            #[doc(hidden)]
            pub const __CLKERNEL_FINGERPRINT: ::core::option::Option<::core::primitive::u64> =
                ::core::option::Option::Some(#fingerprint);
        }
        #traits
    }
}

/// A field of the Rust struct.
enum Slot<'a> {
    Field(&'a Member<'a>),
    /// Padding, or the storage of what has accessors.
    Bytes(Ident, Range<u64>),
    /// Padding whose type depends on the instance.
    Gap(Ident, TokenStream),
}

impl Record<'_> {
    /// What follows `impl`, and the type with its parameters.
    fn generics(&self) -> (Option<TokenStream>, TokenStream) {
        let (name, bounded) = (&self.name, self.context.bounded(self.params));
        let arguments = self.context.type_arguments(self.params);
        let header = arguments.as_ref().map(|_| quote!(<#(#bounded),*>));
        (header, quote!(#name #arguments))
    }

    fn is_union(&self) -> bool {
        matches!(self.definition.body, Body::Union(_))
    }

    fn is_large(&self) -> bool {
        self.definition.layout.size > LARGE
    }

    fn member_shape(&self, member: &Member) -> Shape {
        layout::shape(
            &self.context.shapes,
            self.context.program.interface(),
            member.ty,
        )
    }

    fn has_accessors(&self, member: &Member) -> bool {
        member.union.is_some() || self.shape.packed.is_some() && self.member_shape(member).aligned
    }

    fn slots(&self, scope: &mut Scope) -> Vec<Slot<'_>> {
        if self.definition.generic {
            return self.generic_slots(scope);
        }
        let mut hidden = |kind, bytes: Range<u64>| {
            let name = scope.fresh(&format!("_{kind}{}", bytes.start));
            Slot::Bytes(Ident::new(&name, Span::call_site()), bytes)
        };
        let size = self.definition.layout.size;
        if self.is_union() {
            return vec![hidden("bytes", 0..size)];
        }
        let (mut slots, mut end) = (Vec::new(), 0);
        for member in &self.members {
            let bytes = member
                .union
                .clone()
                .unwrap_or(member.offset..member.offset + member.size);
            if member.union.is_some() && bytes.end <= end {
                continue;
            }
            if end < bytes.start {
                slots.push(hidden("pad", end..bytes.start));
            }
            end = bytes.end;
            slots.push(match member.union {
                Some(_) => hidden("union", bytes),
                None if self.has_accessors(member) => {
                    Slot::Bytes(names::ident(&member.name.text, Span::call_site()), bytes)
                }
                None => Slot::Field(member),
            });
        }
        slots.extend((end < size).then(|| hidden("pad", end..size)));
        slots
    }

    fn declaration(&self, slots: &[Slot]) -> TokenStream {
        let declared = self.context.ident(&self.definition.name);
        let visibility = (!self.is_union()).then(|| quote!(#[doc(hidden)] pub));
        let fields = slots.iter().map(|slot| {
            let ty = self.slot_type(slot);
            match slot {
                Slot::Field(member) => {
                    let (name, doc) = (self.context.ident(member.name), self.field_doc(member));
                    quote!(#doc pub #name: #ty)
                }
                Slot::Bytes(name, _) | Slot::Gap(name, _) => quote!(#visibility #name: #ty),
            }
        });
        let packed = self.shape.packed.map(Literal::u64_unsuffixed).into_iter();
        let raised = self.shape.raised.map(Literal::u64_unsuffixed).into_iter();
        let (kind, size) = (
            if self.is_union() { "union" } else { "struct" },
            self.definition.layout.size,
        );
        let (fallback, assertions) = if self.definition.generic {
            (
                "A generic OpenCL C struct.".into(),
                self.instance_assertions(),
            )
        } else {
            (
                format!("An OpenCL C {kind} of {size} bytes."),
                self.assertions(slots),
            )
        };
        let doc = docs::attribute(&self.definition.doc, &fallback);
        let (allow, (header, this)) = (allowances(), self.generics());
        quote! {
            #doc
            #allow
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            #[repr(C #(, packed(#packed))* #(, align(#raised))*)]
            pub struct #declared #header { #(#fields),* }

            // bytemuck's derive calls `panic!` by its bare name, which the user's scope may lack.
            // These assertions are the same: every field is `Pod`, and there is no padding.
            #allow
            unsafe impl #header ::clkernel::bytemuck::Zeroable for #this {}
            #allow
            unsafe impl #header ::clkernel::bytemuck::Pod for #this {}

            const _: () = { #assertions };
        }
    }

    fn slot_type(&self, slot: &Slot) -> TokenStream {
        match slot {
            Slot::Field(member) => self.context.ty(member.ty),
            Slot::Bytes(_, range) => bytes(range.end - range.start),
            Slot::Gap(_, ty) => ty.clone(),
        }
    }

    fn field_doc(&self, member: &Member) -> TokenStream {
        let fallback = if self.definition.generic {
            "A field of the OpenCL C struct.".into()
        } else {
            format!("The field at offset {}.", member.offset)
        };
        docs::attribute(member.doc, &fallback)
    }

    fn assertions(&self, slots: &[Slot]) -> TokenStream {
        let name = &self.name;
        let types: Vec<_> = slots.iter().map(|slot| self.slot_type(slot)).collect();
        let offsets = slots.iter().filter_map(|slot| {
            let (field, offset) = match slot {
                Slot::Field(member) => (
                    names::ident(&member.name.text, Span::call_site()),
                    member.offset,
                ),
                Slot::Bytes(name, range) => (name.clone(), range.start),
                Slot::Gap(..) => return None,
            };
            let offset = Literal::u64_unsuffixed(offset);
            Some(quote!(::core::assert!(::core::mem::offset_of!(#name, #field) == #offset);))
        });
        let size = Literal::u64_unsuffixed(self.definition.layout.size);
        quote! {
            #(::clkernel::__private::is_pod::<#types>();)*
            ::core::assert!(::clkernel::__private::total(&[#(::core::mem::size_of::<#types>()),*]) == #size);
            ::core::assert!(::core::mem::size_of::<#name>() == #size);
            #(#offsets)*
        }
    }
}
