//! The constants, type names and functions of `#![export]`.

use std::collections::HashSet;

use clkernel_syntax::{Constant, Export, Name, Number, Scalar, Type};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::{Context, Items, allowances, scalar_type};
use crate::docs;
use crate::names::Scope;
use crate::report::Report;

pub fn expand(
    context: &Context,
    types: &mut Scope,
    values: &mut Scope,
    items: &mut Items,
    report: &mut Report,
) {
    let program = context.program;
    let interface = program.interface();
    let allow = allowances();
    let is_named = |name: &Name, ty: &Type| matches!(ty, Type::Defined(id) if interface.definition(*id).name.text == name.text);
    let mut seen = HashSet::new();
    for (index, asked) in program.attributes.exports.iter().enumerate() {
        if !seen.insert(asked.unraw().to_string()) {
            continue;
        }
        let varies = program.instances.iter().any(|instance| {
            match (&instance.exports[index], &interface.exports[index]) {
                (Ok(Export::Constant(theirs)), Ok(Export::Constant(ours))) => {
                    theirs.ty != ours.ty || value(theirs).to_string() != value(ours).to_string()
                }
                (Ok(Export::Type(_, theirs)), Ok(Export::Type(name, ours))) => {
                    theirs != ours || !is_named(name, ours) && !program.held.by([ours]).is_empty()
                }
                (theirs, ours) => theirs.is_ok() != ours.is_ok(),
            }
        });
        let failure = match &interface.exports[index] {
            Err(why) => why.clone(),
            Ok(_) if varies => {
                format!("`{asked}` depends on the type parameter, so it cannot be exported")
            }
            Ok(Export::Function(..)) if !program.attributes.generics.is_empty() => format!(
                "function `{asked}` cannot be exported from an invocation with type parameters\n\
                 help: define it in an invocation of its own"
            ),
            Ok(Export::Function(name, parameters, result)) => {
                if values.claim("the function", name, program, report) {
                    function(context, name, parameters, result, items);
                }
                continue;
            }
            // Outside the module, where it cannot capture a parameter of the same name.
            Ok(Export::Constant(constant)) => {
                if values.claim("the constant", &constant.name, program, report) {
                    let (name, ty, value) = (
                        context.ident(&constant.name),
                        scalar_type(constant.ty),
                        value(constant),
                    );
                    let doc = docs::attribute(&constant.doc, "A constant of the OpenCL C source.");
                    items
                        .outer
                        .extend(quote!(#doc #allow pub const #name: #ty = #value;));
                }
                continue;
            }
            Ok(Export::Type(name, ty)) => {
                if !is_named(name, ty) && types.claim("the type", name, program, report) {
                    let (name, ty) = (context.ident(name), context.ty(ty));
                    items.add(&name, quote!(#[doc = "A type of the OpenCL C source."] #allow pub type #name = #ty;));
                }
                continue;
            }
        };
        if !program.has_errors() {
            report.error(asked.span(), failure);
        }
        if !values.has(&asked.unraw().to_string()) && !types.has(&asked.unraw().to_string()) {
            items.broken_values.push(asked.clone());
            items.broken_types.push((asked.clone(), 0));
        }
    }
}

fn function(context: &Context, name: &Name, parameters: &[Type], result: &Type, items: &mut Items) {
    let passed = |ty: &Type| match ty {
        Type::Mapped("bool", _) => quote!(::core::primitive::bool),
        _ => context.ty(ty),
    };
    let (parameters, result) = (parameters.iter().map(passed), passed(result));
    // In the module it has another name, which cannot capture a parameter.
    let (public, text) = (context.ident(name), &name.text);
    let own = if context.in_module {
        context.hidden(&format!("FUNCTION_{}", items.public.len()))
    } else {
        public.clone()
    };
    let (program, allow) = (context.program_at(&quote!(0)), allowances());
    items.inner.extend(quote! {
        /// A function of the OpenCL C source, to `call` or to give to `clkernel::algorithms`.
        #allow
        pub const #own: ::clkernel::algorithms::Function<fn(#(#parameters),*) -> #result> =
            ::clkernel::algorithms::__private::function(|| #program, #text);
    });
    items.public.push(quote!(#own as #public));
}

fn value(constant: &Constant) -> TokenStream {
    let float = match constant.value {
        Number::Int(value) => {
            let value = Literal::i128_unsuffixed(value);
            return quote!(#value);
        }
        Number::Float(value) => value,
    };
    let ty = scalar_type(constant.ty);
    let literal = match constant.ty {
        _ if float.is_nan() => return quote!(#ty::NAN),
        _ if float == f64::INFINITY => return quote!(#ty::INFINITY),
        _ if float == f64::NEG_INFINITY => return quote!(#ty::NEG_INFINITY),
        Scalar::Float => Literal::f32_suffixed((float as f32).clamp(f32::MIN, f32::MAX)),
        _ => Literal::f64_suffixed(float),
    };
    if constant.ty == Scalar::Half {
        quote!(#ty::from_f64_const(#literal))
    } else {
        quote!(#literal)
    }
}
