//! Structs and unions.

use std::ops::Range;

use clkernel_syntax::{Body, Definition, DefinitionId};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

use super::layout::{self, Member, Shape};
use super::types::bytes;
use super::{Context, LARGE, allowances, members, variable};
use crate::docs;
use crate::names::{self, Scope};
use crate::report::Report;

struct Record<'a> {
    context: &'a Context<'a>,
    definition: &'a Definition,
    shape: Shape,
    members: Vec<Member<'a>>,
    name: Ident,
}

pub fn expand(context: &Context, id: DefinitionId, report: &mut Report) -> TokenStream {
    let interface = context.program.interface();
    let definition = interface.definition(id);
    let mut record = Record {
        context,
        definition,
        shape: context.shapes[id.0],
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
    let (name, allow, traits) = (&record.name, allowances(), record.traits());
    let fingerprint = record.shape.fingerprint;
    quote! {
        #declaration
        #allow
        impl #name {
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
}

impl Record<'_> {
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
        let (name, declared) = (&self.name, self.context.ident(&self.definition.name));
        let visibility = (!self.is_union()).then(|| quote!(#[doc(hidden)] pub));
        let fields = slots.iter().map(|slot| match slot {
            Slot::Field(member) => {
                let (name, ty) = (self.context.ident(member.name), self.context.ty(member.ty));
                let doc = docs::attribute(
                    member.doc,
                    &format!("The field at offset {}.", member.offset),
                );
                quote!(#doc pub #name: #ty)
            }
            Slot::Bytes(name, range) => {
                let ty = bytes(range.end - range.start);
                quote!(#visibility #name: #ty)
            }
        });
        let offsets = slots.iter().map(|slot| {
            let (field, offset) = match slot {
                Slot::Field(member) => (
                    names::ident(&member.name.text, Span::call_site()),
                    member.offset,
                ),
                Slot::Bytes(name, range) => (name.clone(), range.start),
            };
            let offset = Literal::u64_unsuffixed(offset);
            quote!(::core::assert!(::core::mem::offset_of!(#name, #field) == #offset);)
        });
        let packed = self.shape.packed.map(Literal::u64_unsuffixed).into_iter();
        let raised = self.shape.raised.map(Literal::u64_unsuffixed).into_iter();
        let size = Literal::u64_unsuffixed(self.definition.layout.size);
        let kind = if self.is_union() { "union" } else { "struct" };
        let doc = docs::attribute(
            &self.definition.doc,
            &format!("An OpenCL C {kind} of {size} bytes."),
        );
        let allow = allowances();
        quote! {
            #doc
            #allow
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::clkernel::bytemuck::Pod, ::clkernel::bytemuck::Zeroable)]
            #[bytemuck(crate = "::clkernel::bytemuck")]
            #[repr(C #(, packed(#packed))* #(, align(#raised))*)]
            pub struct #declared { #(#fields),* }

            const _: () = {
                ::core::assert!(::core::mem::size_of::<#name>() == #size);
                #(#offsets)*
            };
        }
    }

    fn methods(&self, slots: &[Slot], report: &mut Report) -> TokenStream {
        let mut scope = Scope::default();
        let mut methods = if self.is_large() {
            scope.reserve("boxed", "the constructor");
            quote! {
                /// A value of all zeros on the heap, since it is too large for the stack.
                #[must_use]
                pub fn boxed() -> ::clkernel::__private::Box<Self> {
                    ::clkernel::bytemuck::zeroed_box()
                }
            }
        } else if self.is_union() {
            TokenStream::new()
        } else {
            scope.reserve("new", "the constructor");
            self.constructor(slots)
        };
        for member in self
            .members
            .iter()
            .filter(|member| self.has_accessors(member))
        {
            let name = &member.name.text;
            let names = [name.clone(), format!("from_{name}"), format!("set_{name}")];
            if names.iter().all(|rust| {
                scope.claim_as(
                    names::spelling(rust),
                    "an accessor of",
                    member.name,
                    self.context.program,
                    report,
                )
            }) {
                methods.extend(self.accessors(member));
            }
        }
        methods
    }

    fn constructor(&self, slots: &[Slot]) -> TokenStream {
        let given: Vec<_> = self
            .members
            .iter()
            .filter(|member| member.union.is_none())
            .collect();
        let params = self
            .context
            .parameters(given.iter().map(|member| member.name));
        let types = given.iter().map(|member| self.context.ty(member.ty));
        let mut values = given
            .iter()
            .zip(&params)
            .filter(|(member, _)| !self.has_accessors(member))
            .map(|(_, param)| param);
        let fields = slots.iter().map(|slot| match slot {
            Slot::Field(member) => {
                let (name, value) = (
                    names::ident(&member.name.text, Span::call_site()),
                    values.next(),
                );
                quote!(#name: #value)
            }
            Slot::Bytes(name, range) => {
                let len = Literal::u64_unsuffixed(range.end - range.start);
                quote!(#name: [0; #len])
            }
        });
        let mut body = quote!(Self { #(#fields),* });
        let value = variable("value");
        let written = given
            .iter()
            .zip(&params)
            .filter(|(member, _)| self.has_accessors(member));
        let writes: Vec<_> = written
            .map(|(member, param)| {
                let offset = Literal::u64_unsuffixed(member.offset);
                quote!(::clkernel::__private::write(&mut #value, #offset, &#param);)
            })
            .collect();
        let constness = writes.is_empty().then(|| quote!(const));
        if !writes.is_empty() {
            body = quote!(let mut #value = #body; #(#writes)* #value);
        }
        quote! {
            /// A value with these fields, and zeros in all other bytes.
            #[must_use]
            #[allow(clippy::redundant_field_names)]
            pub #constness fn new(#(#params: #types),*) -> Self { #body }
        }
    }

    fn accessors(&self, member: &Member) -> TokenStream {
        let getter = self.context.ident(member.name);
        let prefixed =
            |prefix| names::ident(&format!("{prefix}_{}", member.name.text), getter.span());
        let (from, set) = (prefixed("from"), prefixed("set"));
        let (ty, offset) = (
            self.context.ty(member.ty),
            Literal::u64_unsuffixed(member.offset),
        );
        let param = &self.context.parameters([member.name].into_iter())[0];
        let (taken, given, read, borrow) = if member.size > LARGE {
            (
                quote!(&#ty),
                quote!(::clkernel::__private::Box<#ty>),
                format_ident!("read_boxed"),
                None,
            )
        } else {
            (ty.clone(), ty, format_ident!("read"), Some(quote!(&)))
        };
        let (made, zeros) = if self.is_large() {
            (
                quote!(::clkernel::__private::Box<Self>),
                quote!(Self::boxed()),
            )
        } else {
            (
                quote!(Self),
                quote!(<Self as ::clkernel::bytemuck::Zeroable>::zeroed()),
            )
        };
        let name = &member.name.text;
        let doc = docs::attribute(member.doc, &format!("Reads `{name}`."));
        let (from_doc, set_doc) = (
            format!("A value with this `{name}`, and zeros in all other bytes."),
            format!("Writes `{name}`."),
        );
        let value = variable("value");
        quote! {
            #[doc = #from_doc]
            #[must_use]
            pub fn #from(#param: #taken) -> #made {
                let mut #value = #zeros;
                Self::#set(&mut #value, #param);
                #value
            }

            #doc
            #[must_use]
            pub fn #getter(&self) -> #given {
                ::clkernel::__private::#read(self, #offset)
            }

            #[doc = #set_doc]
            pub fn #set(&mut self, #param: #taken) {
                ::clkernel::__private::write(self, #offset, #borrow #param);
            }
        }
    }

    /// An expression for `member` of `*owner` that can be borrowed.
    fn value(&self, member: &Member, owner: &TokenStream) -> TokenStream {
        let (ty, offset) = (
            self.context.ty(member.ty),
            Literal::u64_unsuffixed(member.offset),
        );
        if self.shape.packed.is_none() && member.union.is_none() {
            let name = names::ident(&member.name.text, Span::call_site());
            quote!(#owner.#name)
        } else if member.size > LARGE {
            quote!(*::clkernel::__private::read_boxed::<#ty, _>(#owner, #offset))
        } else {
            quote!(::clkernel::__private::read::<#ty, _>(#owner, #offset))
        }
    }

    /// `Debug` and `PartialEq`, which leave out the padding, and `Default`.
    fn traits(&self) -> TokenStream {
        let (name, text) = (&self.name, &self.definition.name.text);
        let (formatter, other, fields) =
            (variable("formatter"), variable("other"), variable("fields"));
        let (this, that) = (quote!(self), quote!(#other));
        let shown = self.members.iter().map(|member| {
            let (name, value) = (&member.name.text, self.value(member, &this));
            quote!(#fields.field(#name, &#value);)
        });
        // Which member of a union holds is unknown, so its bytes are compared.
        let mut unions: Vec<_> = self
            .members
            .iter()
            .filter_map(|member| member.union.clone())
            .collect();
        unions.dedup();
        let plain = || self.members.iter().filter(|member| member.union.is_none());
        let same_fields = plain().map(|member| {
            let (ours, theirs) = (self.value(member, &this), self.value(member, &that));
            quote!(::core::cmp::PartialEq::eq(&#ours, &#theirs))
        });
        let same_unions = unions.iter().map(|bytes| {
            let (start, end) = (
                Literal::u64_unsuffixed(bytes.start),
                Literal::u64_unsuffixed(bytes.end),
            );
            quote!(::clkernel::__private::same_bytes(self, #other, #start, #end))
        });
        let mut same: Vec<_> = same_fields.chain(same_unions).collect();
        if same.is_empty() {
            same.push(quote!(true));
        }
        // A bound with a `for` is checked where the trait is used, so that a bound type may lack it.
        let foreign = |member: &&Member| self.member_shape(member).foreign;
        let shown_types = self
            .members
            .iter()
            .filter(foreign)
            .map(|member| self.context.ty(member.ty));
        let compared_types = plain()
            .filter(foreign)
            .map(|member| self.context.ty(member.ty));
        let default = (!self.is_large()).then(|| {
            quote! {
                #[automatically_derived]
                impl ::core::default::Default for #name {
                    fn default() -> Self {
                        ::clkernel::bytemuck::Zeroable::zeroed()
                    }
                }
            }
        });
        quote! {
            #default

            #[automatically_derived]
            impl ::core::fmt::Debug for #name where #(for<'a> #shown_types: ::core::fmt::Debug,)* {
                fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    let mut #fields = #formatter.debug_struct(#text);
                    #(#shown)*
                    #fields.finish()
                }
            }

            #[automatically_derived]
            impl ::core::cmp::PartialEq for #name where #(for<'a> #compared_types: ::core::cmp::PartialEq,)* {
                fn eq(&self, #other: &Self) -> ::core::primitive::bool {
                    #(#same)&&*
                }
            }
        }
    }
}
