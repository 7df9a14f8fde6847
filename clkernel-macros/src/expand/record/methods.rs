//! Constructors, and accessors for the members that cannot be Rust fields.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Record, Slot};
use crate::docs;
use crate::expand::layout::Member;
use crate::expand::{LARGE, variable};
use crate::names::{self, Scope};
use crate::report::Report;

impl Record<'_> {
    pub(super) fn methods(&self, slots: &[Slot], report: &mut Report) -> TokenStream {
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
            // It is an array of bytes in every instance.
            Slot::Gap(name, _) => quote!(#name: unsafe { ::core::mem::zeroed() }),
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
}
