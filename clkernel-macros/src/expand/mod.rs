//! The Rust items for a program.

mod bind;
mod context;
mod contract;
mod enumeration;
mod export;
mod kernel;
mod layout;
mod record;
mod spec;
mod types;

use std::path::Path;

use clkernel_syntax::{Body, Fault};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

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
    broken_types: Vec<Ident>,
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
    if let Some(generic) = &program.attributes.generic {
        types.reserve(&generic.param.unraw().to_string(), "the type parameter");
        types.reserve(
            &generic.bound.unraw().to_string(),
            "the trait of the type parameter",
        );
    }

    for id in context.generated_definitions() {
        let definition = interface.definition(id);
        let name = context.ident(&definition.name);
        if definition.generic {
            items.broken_types.push(name);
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
            items.broken_types.push(context.ident(name));
        }
    }
    let contracts = contract::assign(program, report);
    for (index, (kernel, contract)) in interface.kernels.iter().zip(contracts).enumerate() {
        let name = context.ident(&kernel.name);
        if !values.claim("the kernel", &kernel.name, program, report) {
            continue;
        }
        if kernel.fault == Some(Fault::Broken) || context.holds_generic_definition(kernel) {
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
            quote! {
                #[allow(non_camel_case_types)]
                type #broken = <[(); #error] as ::core::ops::Deref>::Target;
                #(#[allow(non_upper_case_globals)] pub const #broken_values: #broken = ::core::unreachable!();)*
                #(#[allow(non_camel_case_types)] pub type #broken_types = #broken;)*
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
