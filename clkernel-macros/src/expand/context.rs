//! Where the generated items stand, and what they call things there.
//!
//! They stand in a private module and are re-exported, because Rust reads a parameter `N` as a
//! pattern wherever a `const N` is in scope. But a module sees no item of a function's body, so
//! where an attribute names a Rust item by a relative path, they stand at the call instead.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use clkernel_syntax::Name;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::layout::{self, Shape};
use crate::names::{self, Scope};
use crate::program::Program;
use crate::source::in_ide;

pub struct Context<'a> {
    pub program: &'a Program,
    /// The module's name, and the start of every hidden name.
    pub prefix: Ident,
    pub in_module: bool,
    /// For each definition, how Rust lays it out.
    pub shapes: Vec<Shape>,
    /// The names that generated items may take.
    taken: HashSet<String>,
    imports: RefCell<BTreeMap<String, TokenStream>>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program) -> Self {
        let Program {
            source, attributes, ..
        } = program;
        let interface = program.interface();
        let kernels = interface.kernels.iter().map(|kernel| &kernel.name);
        let definitions = interface
            .definitions
            .iter()
            .map(|definition| &definition.name);
        let params = attributes.generics.params.iter();
        let generic = params.flat_map(|param| [&param.name, &param.bound]);
        let given = attributes
            .exports
            .iter()
            .chain(&attributes.program)
            .chain(generic);
        let mut taken: Vec<_> = kernels
            .chain(definitions)
            .map(|name| names::spelling(&name.text))
            .collect();
        taken.extend(given.map(|name| name.unraw().to_string()));

        Self {
            program,
            prefix: unique_name((source.line, source.column, &source.text, &taken)),
            in_module: !names_relative_path(program),
            shapes: layout::shapes(program),
            taken: taken.into_iter().collect(),
            imports: RefCell::default(),
        }
    }

    /// The context for items that stand at the call in any case.
    pub fn at_call(self) -> Self {
        Self {
            in_module: false,
            ..self
        }
    }

    /// `items` in their place, with the `public` ones visible at the call.
    pub fn place(&self, items: &TokenStream, public: &[TokenStream]) -> TokenStream {
        if !self.in_module {
            return items.clone();
        }
        let (prefix, imports) = (&self.prefix, self.imports.take().into_values());
        quote! {
            #[allow(unused_imports)]
            mod #prefix {
                #(use #imports;)*
                #items
            }
            #[allow(unused_imports)]
            pub use #prefix::{#(#public),*};
        }
    }

    /// The item `name` of `module`, for a signature. An IDE shows those as they are written, so it
    /// is imported where nothing else can have its name.
    pub fn library(&self, module: &TokenStream, name: &str) -> TokenStream {
        let ident = format_ident!("{name}");
        let path = quote!(#module::#ident);
        if !self.in_module || self.taken.contains(name) {
            return path;
        }
        self.imports.borrow_mut().insert(name.to_owned(), path);
        quote!(#ident)
    }

    pub fn ident(&self, name: &Name) -> Ident {
        names::ident(&name.text, self.program.source.span(name.site))
    }

    pub fn hidden(&self, suffix: &str) -> Ident {
        format_ident!("{}_{suffix}", self.prefix)
    }

    /// Names for a function's parameters that Rust does not read as patterns.
    pub fn parameters<'n>(&self, names: impl Iterator<Item = &'n Name> + Clone) -> Vec<Ident> {
        let mut scope = Scope::default();
        let is_pattern = |name: &str| {
            matches!(name, "None" | "Some" | "Ok" | "Err")
                || !self.in_module
                    && (name.starts_with(char::is_uppercase) || self.taken.contains(name))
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

/// A name for this invocation alone. rustc refuses a generated name that an outer scope or a glob
/// has too, and a wrapper can make the very same invocation in both.
fn unique_name(invocation: impl Hash) -> Ident {
    static USED: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
    let mut hasher = DefaultHasher::new();
    invocation.hash(&mut hasher);
    let mut number = hasher.finish() as u32;
    // An IDE expands one invocation many times, and has no such rule.
    while !in_ide() && USED.lock().is_ok_and(|mut used| !used.insert(number)) {
        number = number.wrapping_add(1);
    }
    format_ident!("__clkernel_{number:08x}")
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
