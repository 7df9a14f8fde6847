//! The Rust items for a program.
//!
//! They stand in a private module and are re-exported, because Rust reads a parameter `N` as a
//! pattern wherever a `const N` is in scope. But a module sees no item of a function's body, so
//! where an attribute names a Rust item by a relative path, they stand at the call instead.

mod bind;
mod enumeration;
mod export;
mod kernel;
mod layout;
mod record;
mod spec;
mod types;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use clkernel_syntax::{Body, Fault, Name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use crate::names::{self, Scope};
use crate::program::Program;
use crate::report::Report;
use crate::source::in_ide;
use layout::Shape;
pub use layout::members;
pub use types::scalar_type;

/// The size above which a value is kept off the stack.
const LARGE: u64 = 64 * 1024;

struct Context<'a> {
    program: &'a Program,
    /// The module's name, and the start of every hidden name.
    prefix: Ident,
    in_module: bool,
    /// For each definition, how Rust lays it out.
    shapes: Vec<Shape>,
}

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
    let contracts = crate::contract::assign(program, report);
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
    items.outer.extend(bind::checks(&context));
    items.outer.extend(spec::dependencies(program));
    spec::expand(&context, spirv, report.is_empty(), &mut items);

    let (prefix, inner, public) = (&context.prefix, &items.inner, &items.public);
    if context.in_module {
        items.inner = quote! {
            mod #prefix { #inner }
            #[allow(unused_imports)]
            pub use #prefix::{#(#public),*};
        };
    }
    items
}

impl Items {
    fn add(&mut self, name: &Ident, item: TokenStream) {
        self.inner.extend(item);
        self.public.push(quote!(#name));
    }

    /// All the code, with the errors.
    ///
    /// What is broken gets a type that holds the first error. rustc is silent about every use of
    /// such an item, whatever the arguments.
    pub fn with_errors(self, report: Report) -> TokenStream {
        let Self {
            inner,
            outer,
            broken_values,
            broken_types,
            ..
        } = self;
        let broken = format_ident!("{}_Broken", self.prefix);
        let mut errors = report.into_calls();
        let stubs = (!broken_values.is_empty() || !broken_types.is_empty()).then(|| {
            // An IDE reports no error inside a type, and is as silent about one that it cannot find.
            let error = (!in_ide()).then(|| errors.next()).flatten().unwrap_or_else(|| quote!(0));
            quote! {
                #[allow(non_camel_case_types)]
                type #broken = <[(); #error] as ::core::ops::Deref>::Target;
                #(#[allow(non_upper_case_globals)] pub const #broken_values: #broken = ::core::unreachable!();)*
                #(#[allow(non_camel_case_types)] pub type #broken_types = #broken;)*
            }
        });
        quote!(#stubs #(#errors)* #inner #outer)
    }
}

impl<'a> Context<'a> {
    fn new(program: &'a Program) -> Self {
        let mut hasher = DefaultHasher::new();
        let source = &program.source;
        (source.line, source.column, &source.text).hash(&mut hasher);
        let kernels = program
            .interface()
            .kernels
            .iter()
            .map(|kernel| &kernel.name.text);
        let definitions = program
            .interface()
            .definitions
            .iter()
            .map(|definition| &definition.name.text);
        kernels
            .chain(definitions)
            .for_each(|name| name.hash(&mut hasher));
        let attributes = &program.attributes;
        attributes
            .program
            .iter()
            .chain(&attributes.exports)
            .for_each(|name| name.hash(&mut hasher));
        Self {
            program,
            prefix: format_ident!("__clkernel_{:08x}", hasher.finish() as u32),
            in_module: !names_relative_path(program),
            shapes: layout::shapes(program),
        }
    }

    fn ident(&self, name: &Name) -> Ident {
        names::ident(&name.text, self.program.source.span(name.site))
    }

    fn hidden(&self, suffix: &str) -> Ident {
        format_ident!("{}_{suffix}", self.prefix)
    }

    /// Names for a function's parameters that Rust does not read as patterns.
    fn parameters<'n>(&self, names: impl Iterator<Item = &'n Name> + Clone) -> Vec<Ident> {
        let mut scope = Scope::default();
        let is_pattern = |name: &str| {
            matches!(name, "None" | "Some" | "Ok" | "Err")
                || !self.in_module && name.starts_with(char::is_uppercase)
        };
        for name in names.clone().filter(|name| is_pattern(&name.text)) {
            scope.reserve(&name.text, "a pattern");
        }
        names
            .map(|name| {
                names::ident(
                    &scope.fresh(&names::spelling(&name.text)),
                    self.program.source.span(name.site),
                )
            })
            .collect()
    }
}

/// Whether an attribute names a Rust item that a nested module might not see.
fn names_relative_path(program: &Program) -> bool {
    let is_absolute = |path: &syn::Path| {
        let first = &path.segments[0].ident;
        let plain = path
            .segments
            .iter()
            .all(|segment| segment.arguments.is_none());
        plain && (path.leading_colon.is_some() || first == "crate" || first == "$crate")
    };
    let interface = program.interface();
    let bound = program.attributes.binds.iter().any(|bind| {
        let mut ty = &bind.ty;
        while let syn::Type::Group(group) = ty {
            ty = &group.elem;
        }
        !matches!(ty, syn::Type::Path(path) if path.qself.is_none() && is_absolute(&path.path))
    });
    bound
        || program.attributes.contracts.iter().any(|contract| {
            let kernel = interface
                .kernels
                .iter()
                .find(|kernel| contract.kernel.unraw() == kernel.name.text);
            contract.paths().any(|path| {
                match path.path.get_ident().map(|name| name.unraw().to_string()) {
                    Some(name) if path.qself.is_none() => {
                        let is_param = kernel.is_some_and(|kernel| {
                            kernel.params.iter().any(|param| param.name.text == name)
                        });
                        !is_param && program.constant(interface, &name).is_none()
                    }
                    _ => path.qself.is_some() || !is_absolute(&path.path),
                }
            })
        })
}

/// Lints that C's names and shapes would raise in any item.
fn allowances() -> TokenStream {
    quote! {
        #[allow(
            dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, private_interfaces,
            clippy::too_many_arguments, clippy::upper_case_acronyms, clippy::type_complexity,
            clippy::disallowed_names, clippy::just_underscores_and_digits, clippy::duplicate_underscore_argument,
            clippy::wrong_self_convention, clippy::should_implement_trait, clippy::approx_constant,
        )]
    }
}

/// A name for a generated variable that no item of the user's is likely to have.
fn variable(name: &str) -> Ident {
    Ident::new(&format!("__clkernel_{name}"), Span::mixed_site())
}
