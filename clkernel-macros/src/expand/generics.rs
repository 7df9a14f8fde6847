//! The traits of type parameters, and the code that depends on which types are chosen.

use clkernel_syntax::Numeric;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::types::{numeric_name, numeric_type};
use super::{Context, Items, allowances};
use crate::attributes::Parameter;

impl Context<'_> {
    fn parameter(&self, param: usize) -> &Parameter {
        &self.program.attributes.generics.params[param]
    }

    /// `T: Real`, for each of `params`.
    pub(super) fn bounded(&self, params: &[usize]) -> Vec<TokenStream> {
        let bounded = |&param| {
            let Parameter { name, bound, .. } = self.parameter(param);
            quote!(#name: #bound)
        };
        params.iter().map(bounded).collect()
    }

    /// `<T, U>`, or nothing.
    pub(super) fn type_arguments(&self, params: &[usize]) -> Option<TokenStream> {
        let names = params.iter().map(|&param| &self.parameter(param).name);
        (!params.is_empty()).then(|| quote!(<#(#names),*>))
    }

    /// The number of the instance in which the parameters other than these have their first type.
    pub(super) fn instance_of(&self, params: &[usize]) -> TokenStream {
        let mut terms = params.iter().map(|&param| {
            let sealed = self.as_sealed(param);
            let stride = self.program.attributes.generics.stride(param);
            quote!(#sealed::__CLKERNEL_CHOICE * #stride)
        });
        let first = terms.next().unwrap_or(quote!(0));
        quote!(#first #(+ #terms)*)
    }

    /// A type that is `of(instance)`, for the instance that `params` choose.
    ///
    /// Each parameter's trait picks one of as many types as it lists. Picks nest, so a type can
    /// depend on several parameters and still ask no bound of them beyond their own.
    pub(super) fn picked(
        &self,
        params: &[usize],
        of: &dyn Fn(usize) -> TokenStream,
    ) -> TokenStream {
        let [param, rest @ ..] = params else {
            return of(0);
        };
        let stride = self.program.attributes.generics.stride(*param);
        let choices: Vec<_> = (0..self.parameter(*param).types.len())
            .map(|choice| self.picked(rest, &|instance| of(instance + choice * stride)))
            .collect();

        let first = choices[0].to_string();
        if choices.iter().all(|choice| choice.to_string() == first) {
            return choices[0].clone();
        }
        let sealed = self.as_sealed(*param);
        quote!(#sealed::__ClkernelPick<#(#choices),*>)
    }

    fn as_sealed(&self, param: usize) -> TokenStream {
        let Parameter { name, bound, .. } = self.parameter(param);
        let module = self.sealed_module(bound);
        quote!(<#name as #module::Sealed>)
    }

    fn sealed_module(&self, bound: &Ident) -> Ident {
        format_ident!("{}_{}", self.prefix, bound, span = self.prefix.span())
    }
}

pub fn expand(context: &Context, items: &mut Items) {
    let params = &context.program.attributes.generics.params;
    for (index, param) in params.iter().enumerate() {
        if !params[..index]
            .iter()
            .any(|earlier| earlier.bound == param.bound)
        {
            items.add(&param.bound, sealed_trait(context, param));
        }
    }
}

fn sealed_trait(context: &Context, Parameter { name, bound, types }: &Parameter) -> TokenStream {
    let (sealed, allow) = (context.sealed_module(bound), allowances());
    let names: Vec<_> = types
        .iter()
        .map(|&ty| format!("`{}`", numeric_name(ty)))
        .collect();
    let doc = format!(
        "The types that `{name}` can be in these kernels: {}.",
        names.join(", ")
    );

    let plain =
        quote!(::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static);
    let options: Vec<_> = (0..types.len())
        .map(|n| format_ident!("__Option{n}"))
        .collect();
    let pick = quote!(type __ClkernelPick<#(#options: #plain),*>);
    let impls = types
        .iter()
        .zip(&options)
        .enumerate()
        .map(|(index, (&ty, own))| {
            let ty = numeric_type(ty);
            quote! {
                impl #sealed::Sealed for #ty {
                    const __CLKERNEL_CHOICE: ::core::primitive::usize = #index;
                    #pick = #own;
                }
                impl #bound for #ty {}
            }
        });
    let arithmetic = arithmetic(types);
    quote! {
        #allow
        mod #sealed {
            pub trait Sealed {
                const __CLKERNEL_CHOICE: ::core::primitive::usize;
                #pick: #plain;
            }
        }

        #[doc = #doc]
        #allow
        pub trait #bound:
            #sealed::Sealed + ::clkernel::bytemuck::Pod + ::core::default::Default + ::core::fmt::Debug
            + ::core::cmp::PartialEq + ::core::marker::Send + ::core::marker::Sync #arithmetic
        {}

        #(#impls)*
    }
}

/// The further supertraits that scalars have, and vectors lack.
fn arithmetic(types: &[Numeric]) -> Option<TokenStream> {
    types.iter().all(|ty| ty.lanes == 1).then(|| {
        quote! {
            + ::core::cmp::PartialOrd
            + ::core::ops::Add<Output = Self> + ::core::ops::Sub<Output = Self>
            + ::core::ops::Mul<Output = Self> + ::core::ops::Div<Output = Self>
            + ::core::ops::AddAssign + ::core::ops::SubAssign + ::core::ops::MulAssign + ::core::ops::DivAssign
        }
    })
}
