//! The Rust items for a program.

mod bind;
mod context;
mod contract;
mod description;
mod enumeration;
mod export;
mod generics;
mod kernel;
mod layout;
mod original;
mod record;
mod refusal;
mod spec;
mod types;
mod values;

use std::collections::HashSet;
use std::path::Path;

use clkernel_syntax::{Body, DefinitionId, Fault, Type};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use crate::generic::{carried, element};
use crate::names::{self, Scope};
use crate::program::Program;
use crate::report::Report;
use crate::source::in_ide;
use context::Context;
use layout::members;
use types::scalar_type;

/// The size above which a value is kept off the stack.
const LARGE: u64 = 64 * 1024;

#[derive(Default)]
pub struct Items {
    /// What goes into the module, and what is re-exported from it.
    inner: TokenStream,
    public: Vec<TokenStream>,
    outer: TokenStream,
    /// The kernels and types that have a mistake.
    broken_values: Vec<Ident>,
    /// Each with the number of its type parameters.
    broken_types: Vec<(Ident, usize)>,
    prefix: String,
}

pub fn items(program: &Program, spirv: Option<&Path>, report: &mut Report) -> Items {
    let context = Context::new(program);
    let interface = program.interface();
    let mut items = Items {
        prefix: context.prefix.to_string(),
        ..Items::default()
    };
    let (mut types, mut values) = (Scope::default(), Scope::default());
    if let Some(name) = &program.attributes.program {
        values.reserve(&name.unraw().to_string(), "the program");
    }
    for param in &program.attributes.generics.params {
        types.reserve(&param.name.unraw().to_string(), "the type parameter");
        types.reserve(
            &param.bound.unraw().to_string(),
            "the trait of the type parameter",
        );
    }
    generics::expand(&context, &mut items);

    let mut unshareable = HashSet::new();
    for id in context.generated_definitions() {
        let definition = interface.definition(id);
        let name = context.ident(&definition.name);
        if definition.generic && !can_be_generic(&context, id, &unshareable, report) {
            unshareable.insert(id);
            let params = program.held.by_definition(id).len();
            items.broken_types.push((name, params));
        } else if types.claim("the type", &definition.name, program, report) {
            let item = match &definition.body {
                Body::Enum(scalar, enumerators) => {
                    enumeration::expand(&context, id, *scalar, enumerators, report)
                }
                _ => record::expand(&context, id, report),
            };
            items.add(&name, item);
        }
    }
    for name in &interface.broken_types {
        if !types.has(&names::spelling(&name.text)) && !program.is_bound(&name.text) {
            types.reserve(&names::spelling(&name.text), "a type");
            items.broken_types.push((context.ident(name), 0));
        }
    }
    let contracts = contract::assign(program, report);
    for (index, (kernel, contract)) in interface.kernels.iter().zip(contracts).enumerate() {
        let name = context.ident(&kernel.name);
        if !values.claim("the kernel", &kernel.name, program, report) {
            continue;
        }
        let carried = kernel
            .params
            .iter()
            .filter_map(|param| carried(&param.kind));
        if kernel.fault == Some(Fault::Broken) || holds_any(carried, &unshareable) {
            items.broken_values.push(name);
        } else {
            items.add(&name, kernel::expand(&context, index, contract, report));
        }
    }
    export::expand(&context, &mut types, &mut values, &mut items, report);
    items
        .outer
        .extend((!in_ide()).then(|| spec::dependencies(program)));
    spec::expand(&context, spirv, report.is_empty(), &mut items);

    items.inner = context.place(&items.inner, &items.public);
    items.outer.extend(bind::checks(&context.at_call()));
    items
}

/// Tells whether Rust can have a struct that holds a type parameter, and reports why not.
fn can_be_generic(
    context: &Context,
    id: DefinitionId,
    unshareable: &HashSet<DefinitionId>,
    report: &mut Report,
) -> bool {
    let (program, interface) = (context.program, context.program.interface());
    let fields = members(interface, id).into_iter().map(|member| member.ty);
    if !program.is_uniform || holds_any(fields, unshareable) {
        return false;
    }
    let Err(why) = context.generic_alignment(id) else {
        return true;
    };
    let name = &interface.definition(id).name;
    let message = format!(
        "`{}` holds a type parameter and {why}, so it cannot be shared with Rust",
        name.text
    );
    let help = "make it a plain struct, or give its fields fixed types";
    program.error(name.site, message, help.into(), report);
    false
}

fn holds_any<'a>(mut types: impl Iterator<Item = &'a Type>, ids: &HashSet<DefinitionId>) -> bool {
    types.any(|ty| matches!(element(ty), Type::Defined(id) if ids.contains(id)))
}

impl Items {
    fn add(&mut self, name: &Ident, item: TokenStream) {
        self.inner.extend(item);
        self.public.push(quote!(#name));
    }

    /// All the code, with the errors and warnings.
    ///
    /// What is broken gets a type that holds the first error. rustc is silent about every use of
    /// such an item, whatever the arguments.
    pub fn with_report(self, report: Report) -> TokenStream {
        let Self {
            inner,
            outer,
            broken_values,
            broken_types,
            ..
        } = self;
        let broken = format_ident!("{}_Broken", self.prefix);
        let warnings = report.warnings();
        let mut errors = report.into_calls();
        let stubs = (!broken_values.is_empty() || !broken_types.is_empty()).then(|| {
            // An IDE shows no error inside a type, and is as silent about one that does not resolve.
            let error = (!in_ide()).then(|| errors.next()).flatten().unwrap_or_else(|| quote!(0));
            let types = broken_types.iter().map(|(name, count)| {
                let params: Vec<_> = (0..*count).map(|n| format_ident!("__T{n}")).collect();
                match count {
                    0 => quote!(#name = #broken),
                    _ => quote!(#name<#(#params = ()),*> = (#broken, #(#params),*)),
                }
            });
            quote! {
                #[allow(non_camel_case_types)]
                type #broken = <[(); #error] as ::core::ops::Deref>::Target;
                #(#[allow(non_upper_case_globals)] pub const #broken_values: #broken = ::core::unreachable!();)*
                #(#[allow(non_camel_case_types)] pub type #types;)*
            }
        });
        quote!(#stubs #(#errors)* #warnings #inner #outer)
    }
}

/// Lints that C's names and shapes would raise in any item.
fn allowances() -> TokenStream {
    quote! {
        #[allow(
            dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, private_interfaces,
            clippy::too_many_arguments, clippy::upper_case_acronyms, clippy::type_complexity,
            clippy::disallowed_names, clippy::just_underscores_and_digits, clippy::duplicate_underscore_argument,
            clippy::wrong_self_convention, clippy::should_implement_trait, clippy::approx_constant,
            clippy::derive_partial_eq_without_eq, clippy::large_stack_frames,
        )]
    }
}

/// A name for a generated variable that no item of the user's is likely to have.
fn variable(name: &str) -> Ident {
    Ident::new(&format!("__clkernel_{name}"), Span::mixed_site())
}
