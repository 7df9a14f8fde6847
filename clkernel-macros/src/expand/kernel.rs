//! The function for a kernel.

use std::collections::HashMap;

use clkernel_syntax::{Access, Fault, Kernel, ParamKind, Space};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::contract::{self, Check};
use super::{Context, LARGE, allowances, refusal};
use crate::attributes::Contract;
use crate::names::Scope;
use crate::report::Report;
use crate::source::in_ide;
use crate::{bodies, docs};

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
    let held = program.held.by_kernel(kernel);
    generics.extend(context.bounded(&held));
    let instance = context.instance_of(&held);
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
    let count = kernel.params.len();
    let target = context.program_at(&instance);
    let Verdict {
        items,
        body_type,
        bound,
        doc,
    } = verdict(context, index);
    let (returned, body) = match contract {
        None => (
            "Launch",
            quote!(::clkernel::__private::launch::<#body_type, _, #count>(#target, #index, #args)),
        ),
        Some(contract) => {
            let Check {
                captures,
                contract,
                holds,
            } = contract::lower(contract, index, &params, &instance, program, report);
            let checked = super::variable("checked");
            // The author's `unsafe(contract(…))` vouches for the kernel under these clauses.
            let body = quote! {
                #captures
                let #checked = ::clkernel::__private::Checked { args: #args, contract: #contract, holds: #holds };
                unsafe { ::clkernel::__private::checked::<#body_type, _, _, #count>(#target, #index, #checked) }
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
    let returned = context.library(&quote!(::clkernel), returned);
    let (name, allow, doc) = (
        context.ident(&kernel.name),
        allowances(),
        documentation(kernel, contract) + &doc,
    );
    quote! {
        #items

        #[doc = #doc]
        #allow
        #[inline]
        pub fn #name #generics(#(#params: #types),*) -> #returned<#lifetime, impl #bound + #lifetime> {
            #body
        }
    }
}

/// What a kernel's function says of whether `run` takes it.
struct Verdict {
    items: TokenStream,
    body_type: TokenStream,
    /// The trait of the launch's arguments.
    bound: TokenStream,
    doc: String,
}

fn verdict(context: &Context, index: usize) -> Verdict {
    let kernel = &context.program.interface().kernels[index];
    let library = |name| context.library(&quote!(::clkernel), name);
    let obstacles = bodies::obstacles(context.program, kernel);
    let Some((_, first)) = obstacles.first() else {
        return Verdict {
            items: TokenStream::new(),
            body_type: quote!(()),
            bound: library("Runnable"),
            doc: String::new(),
        };
    };

    // Instances with the same obstacle share a module.
    let (mut items, mut types) = (TokenStream::new(), HashMap::new());
    for (number, obstacle) in &obstacles {
        let (owner, _) = obstacles
            .iter()
            .find(|other| other.1 == *obstacle)
            .unwrap_or(&obstacles[0]);
        let module = context.hidden(&format!("{index}_{owner}"));
        if owner == number {
            items.extend(refusal::unsound_body(
                context,
                &module,
                &kernel.name.text,
                obstacle,
            ));
        }
        types.insert(*number, quote!(#module::Body));
    }
    let held = context.program.held.by_kernel(kernel);
    let body_type = context.picked(&held, &|number| {
        types.get(&number).cloned().unwrap_or(quote!(()))
    });

    let all = obstacles.len() == context.program.launchable(kernel).len();
    let which = if all { "it" } else { "it for every type" };
    let doc = format!("`run` does not take {which}, because it {}", first.reason);
    let args = library("Args");
    Verdict {
        items,
        bound: quote!(#args<Body = #body_type>),
        body_type,
        doc: format!("\n\n{}", docs::markdown(&doc)),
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

/// A function that is an error where it is called.
fn uncallable(context: &Context, index: usize, params: &[Ident], reason: &str) -> TokenStream {
    let kernel = &context.program.interface().kernels[index];
    let (name, allow) = (context.ident(&kernel.name), allowances());
    let module = context.hidden(&index.to_string());
    let items = refusal::uncallable(&module, &kernel.name.text, reason);
    let doc = format!(
        "{}\n\n{}",
        documentation(kernel, None),
        docs::markdown(&format!("It cannot be called from Rust: {reason}"))
    );
    quote! {
        #items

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
