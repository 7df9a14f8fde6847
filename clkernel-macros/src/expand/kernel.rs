//! The function for a kernel.

use clkernel_syntax::{Access, Fault, Kernel, ParamKind, Space};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::contract::{self, Check};
use super::{Context, LARGE, allowances};
use crate::attributes::Contract;
use crate::docs;
use crate::names::Scope;
use crate::report::Report;
use crate::source::in_ide;

pub fn expand(
    context: &Context,
    index: usize,
    contract: Option<&Contract>,
    report: &mut Report,
) -> TokenStream {
    let program = context.program;
    let kernel = &program.interface().kernels[index];
    let mut scope = Scope::default();
    for param in &kernel.params {
        scope.claim("the parameter", &param.name, program, report);
    }
    let params = context.parameters(kernel.params.iter().map(|param| &param.name));
    if let Some(reason) = obstacle(context, kernel) {
        return uncallable(context, index, &params, &reason);
    }

    let borrows = kernel.params.iter().any(|param| {
        !matches!(
            param.kind,
            ParamKind::Value(_)
                | ParamKind::Pointer {
                    space: Space::Local,
                    ..
                }
        )
    });
    let lifetime = if borrows { quote!('a) } else { quote!('static) };
    let mut generics: Vec<_> = borrows.then(|| lifetime.clone()).into_iter().collect();
    let mut instance = quote!(0);
    if let Some(generic) = program
        .attributes
        .generic
        .as_ref()
        .filter(|_| kernel.generic)
    {
        let (param, bound) = (&generic.param, &generic.bound);
        generics.push(quote!(#param: #bound));
        instance = context.instance_of(param);
    }
    let generics = (!generics.is_empty()).then(|| quote!(<#(#generics),*>));

    let types = kernel
        .params
        .iter()
        .map(|param| parameter_type(context, &param.kind));
    let args = kernel
        .params
        .iter()
        .zip(&params)
        .map(|(param, name)| match param.kind {
            ParamKind::Value(_) => quote!(::clkernel::__private::Value(#name)),
            _ => quote!(#name),
        });
    let args = tree(&args.collect::<Vec<_>>());
    let target = context.program_at(&instance);
    let (returned, body) = match contract {
        None => (
            "Launch",
            quote!(::clkernel::__private::launch::<(), _>(#target, #index, #args)),
        ),
        Some(contract) => {
            let Check {
                captures,
                contract,
                holds,
            } = contract::lower(contract, kernel, &params, &instance, program, report);
            let checked = super::variable("checked");
            // The author's `unsafe(contract(…))` vouches for the kernel under these clauses.
            let body = quote! {
                #captures
                let #checked = ::clkernel::__private::Checked { args: #args, contract: #contract, holds: #holds };
                unsafe { ::clkernel::__private::checked::<(), _, _>(#target, #index, #checked) }
            };
            ("CheckedLaunch", body)
        }
    };
    // rust-analyzer misjudges `impl Trait` in a function that is declared inside another one.
    let body = if in_ide() {
        quote!(let _ = (#(#params,)*); loop {})
    } else {
        body
    };
    let [returned, sealed] =
        [returned, "Runnable"].map(|name| context.library(&quote!(::clkernel), name));
    let (name, allow, doc) = (
        context.ident(&kernel.name),
        allowances(),
        documentation(kernel, contract),
    );
    quote! {
        #[doc = #doc]
        #allow
        #[inline]
        pub fn #name #generics(#(#params: #types),*) -> #returned<#lifetime, impl #sealed + #lifetime> {
            #body
        }
    }
}

fn parameter_type(context: &Context, kind: &ParamKind) -> TokenStream {
    let library = |name: &str| context.library(&quote!(::clkernel), name);
    match kind {
        ParamKind::Value(ty) => context.ty(ty),
        ParamKind::Pointer {
            space,
            read_only,
            pointee,
        } => {
            let element = context.ty(pointee);
            let holder = library(if *space == Space::Local {
                "Local"
            } else {
                "DeviceSlice"
            });
            match (space, read_only) {
                (Space::Local, _) => quote!(#holder<#element>),
                (_, true) => quote!(&'a #holder<#element>),
                (_, false) => quote!(&'a mut #holder<#element>),
            }
        }
        ParamKind::Image(image, access) => {
            let image = library(&format!("{image:?}"));
            let mutable = (*access != Access::ReadOnly).then(|| quote!(mut));
            quote!(&'a #mutable #image)
        }
        ParamKind::Sampler => {
            let sampler = library("Sampler");
            quote!(&'a #sampler)
        }
        ParamKind::Pipe(_) | ParamKind::Handle(..) | ParamKind::Invalid => quote!(()),
    }
}

/// Nested pairs of least depth, so that hundreds of arguments stay under rustc's recursion limit.
fn tree(args: &[TokenStream]) -> TokenStream {
    match args {
        [] => quote!(()),
        [only] => only.clone(),
        _ => {
            let (left, right) = args.split_at(args.len() / 2);
            let (left, right) = (tree(left), tree(right));
            quote!((#left, #right))
        }
    }
}

/// Why the host cannot call a kernel that is sound C.
fn obstacle(context: &Context, kernel: &Kernel) -> Option<String> {
    if let Some(Fault::Uncallable(reason)) = &kernel.fault {
        return Some(reason.clone());
    }
    kernel.params.iter().find_map(|param| {
        let ParamKind::Value(ty) = &param.kind else { return None };
        let size = context.program.interface().layout(ty).size;
        (size > LARGE).then(|| format!("parameter `{}` is a value of {size} bytes, too large for the stack; pass a `global` pointer to it", param.name.text))
    })
}

/// A function with a bound that never holds. With `for`, rustc checks it only where it is called.
fn uncallable(context: &Context, index: usize, params: &[Ident], reason: &str) -> TokenStream {
    let kernel = &context.program.interface().kernels[index];
    let (name, allow) = (context.ident(&kernel.name), allowances());
    let module = context.hidden(&index.to_string());
    let message = format!(
        "kernel `{}` cannot be called from Rust: {reason}",
        kernel.name.text
    );
    let doc = format!(
        "{}\n\n{}",
        documentation(kernel, None),
        docs::markdown(&format!("It cannot be called from Rust: {reason}"))
    );
    let message = message.replace('{', "{{").replace('}', "}}");
    quote! {
        mod #module {
            #[diagnostic::on_unimplemented(message = #message, label = "called here")]
            pub trait Callable {}
        }

        #[doc = #doc]
        #allow
        #[allow(unused_variables)]
        pub fn #name(#(#params: impl ::core::marker::Sized),*) -> ::clkernel::Launch<'static, ()>
        where
            for<'a> (): #module::Callable,
        {
            ::core::unreachable!()
        }
    }
}

fn documentation(kernel: &Kernel, contract: Option<&Contract>) -> String {
    let mut parts = vec![docs::markdown(&kernel.doc)];
    if parts[0].is_empty() {
        parts[0] = "Prepares a launch of this kernel.".into();
    }
    parts.push(docs::code_block("c", &kernel.signature));
    let documented = kernel
        .params
        .iter()
        .filter(|param| !param.doc.trim().is_empty());
    let params = documented.map(|param| {
        format!(
            "- `{}`: {}",
            param.name.text,
            param.doc.split_whitespace().collect::<Vec<_>>().join(" ")
        )
    });
    parts.push(docs::markdown(&params.collect::<Vec<_>>().join("\n")));
    if let Some(condition) = &kernel.condition {
        parts.push(format!(
            "A device has it only under this condition:\n\n{}",
            docs::code_block("c", condition)
        ));
    }
    if let Some(contract) = contract.filter(|contract| !contract.clauses.is_empty()) {
        let clauses: Vec<_> = contract
            .clauses
            .iter()
            .map(|clause| &*clause.text)
            .collect();
        parts.push(format!(
            "Each launch checks its contract:\n\n{}",
            docs::code_block("text", &clauses.join("\n"))
        ));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}
