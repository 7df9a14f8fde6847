//! The traits that cannot be derived, since they must pass over padding and the stack.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::Record;
use crate::expand::layout::Member;
use crate::expand::{LARGE, allowances, variable};
use crate::names;

impl Record<'_> {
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
    pub(super) fn traits(&self) -> TokenStream {
        let ((header, name), text) = (self.generics(), &self.definition.name.text);
        let (formatter, other, fields) =
            (variable("formatter"), variable("other"), variable("fields"));
        let (this, that) = (quote!(self), quote!(#other));
        let shown = self.members.iter().map(|member| {
            let (name, value) = (&member.name.text, self.value(member, &this));
            quote!(#fields.field(#name, &#value);)
        });
        // A union's active member is unknown, so its bytes are compared.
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
        let allow = allowances();
        let default = (!self.is_large()).then(|| {
            quote! {
                #[automatically_derived]
                #allow
                impl #header ::core::default::Default for #name {
                    fn default() -> Self {
                        ::clkernel::bytemuck::Zeroable::zeroed()
                    }
                }
            }
        });
        quote! {
            #default

            #[automatically_derived]
            #allow
            impl #header ::core::fmt::Debug for #name where #(for<'a> #shown_types: ::core::fmt::Debug,)* {
                fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    let mut #fields = #formatter.debug_struct(#text);
                    #(#shown)*
                    #fields.finish()
                }
            }

            #[automatically_derived]
            #allow
            impl #header ::core::cmp::PartialEq for #name where #(for<'a> #compared_types: ::core::cmp::PartialEq,)* {
                fn eq(&self, #other: &Self) -> ::core::primitive::bool {
                    #(#same)&&*
                }
            }
        }
    }
}
