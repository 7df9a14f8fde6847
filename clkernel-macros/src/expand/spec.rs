//! The `Program` statics, and the trait that picks one for a type.

use std::path::Path;

use clkernel_syntax::{Analysis, Guards, Kernel, Numeric, ParamKind, Space};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use super::{Context, Items, allowances, original};
use crate::program::Program;
use crate::source::in_ide;

impl Context<'_> {
    /// The static that holds the program, or an array of a generic one's instances.
    fn storage(&self) -> Ident {
        let attributes = &self.program.attributes;
        match &attributes.program {
            Some(name) if !self.in_module && attributes.generics.is_empty() => name.clone(),
            _ => self.hidden("PROGRAM"),
        }
    }

    /// A `&'static Program` for the instance with this index.
    pub(super) fn program_at(&self, instance: &TokenStream) -> TokenStream {
        let storage = self.storage();
        if !self.program.attributes.generics.is_empty() {
            quote!(&#storage[#instance])
        } else {
            quote!(&#storage)
        }
    }
}

/// Only code that is `sound` will run, so other code is spared the text for the device.
pub fn expand(context: &Context, spirv: Option<&Path>, sound: bool, items: &mut Items) {
    let program = context.program;
    let public = program.attributes.program.as_ref();
    let first_kernel = program
        .interface()
        .kernels
        .first()
        .map(|kernel| kernel.name.text.clone());
    let label = public.map(|name| name.unraw().to_string()).or(first_kernel);
    let (storage, allow) = (context.storage(), allowances());
    let Some(label) = label else { return };
    let (generics, runs) = (&program.attributes.generics, sound && !in_ide());
    let original = original::expand(program).filter(|_| runs).map(|value| {
        let name = context.hidden("ORIGINAL");
        let item = quote!(#allow static #name: ::clkernel::__private::Original = #value;);
        items.inner.extend(item);
        borrowed(quote!(&#name))
    });
    let shared = Shared {
        spirv: option(spirv.map(include)),
        original: option(original),
        runs,
    };
    if generics.is_empty() {
        let (value, visibility) = (
            instance(program.interface(), &label, &[], &shared),
            public.map(|_| quote!(pub)),
        );
        items.inner.extend(quote! {
            /// The OpenCL program that holds these kernels.
            #allow
            #visibility static #storage: ::clkernel::Program = #value;
        });
        items
            .public
            .extend(public.map(|name| quote!(#storage as #name)));
        return;
    }

    let count = generics.count();
    let values = program
        .instances
        .iter()
        .enumerate()
        .map(|(number, analysis)| {
            let arguments = generics.arguments(number);
            let types: Vec<_> = arguments.iter().map(|(_, ty)| ty.to_string()).collect();
            let label = format!("{label}<{}>", types.join(", "));
            instance(analysis, &label, &arguments, &shared)
        });
    items
        .inner
        .extend(quote!(#allow static #storage: [::clkernel::Program; #count] = [#(#values),*];));
    if let Some(name) = public {
        let all: Vec<_> = (0..generics.params.len()).collect();
        let (params, chosen) = (
            context.bounded(&all),
            context.program_at(&context.instance_of(&all)),
        );
        let function = quote! {
            /// The OpenCL program that holds these kernels, for one choice of types.
            #allow
            #[must_use]
            pub fn #name<#(#params),*>() -> &'static ::clkernel::Program { #chosen }
        };
        items.add(name, function);
    }
}

/// What is the same in each instance's description.
struct Shared {
    spirv: TokenStream,
    original: TokenStream,
    runs: bool,
}

fn instance(
    analysis: &Analysis,
    label: &str,
    arguments: &[(String, Numeric)],
    shared: &Shared,
) -> TokenStream {
    let Shared {
        spirv,
        original,
        runs,
    } = shared;
    let source = runs.then(|| analysis.device_source(Guards::With));
    let (text, defines_end) = source
        .as_ref()
        .map_or(("", 0), |source| (&source.text, source.defines_end));
    let flags = list(source.iter().flat_map(|source| &source.flags).map(borrowed));
    let guards = list(
        source
            .iter()
            .flat_map(|source| &source.guards)
            .map(borrowed),
    );
    let lines = list(source.iter().flat_map(|source| &source.lines).map(|run| {
        let (start, file, line) = (run.start, borrowed(&run.file), run.line);
        quote!(::clkernel::__private::LineRun { start: #start, file: #file, line: #line })
    }));
    let kernels = list(
        analysis
            .kernels
            .iter()
            .map(|kernel| kernel_spec(analysis, kernel)),
    );
    let type_arguments = list(arguments.iter().map(|(parameter, ty)| {
        let (parameter, ty) = (borrowed(parameter), borrowed(ty.to_string()));
        quote!((#parameter, #ty))
    }));
    let (name, text) = (borrowed(label), borrowed(text));
    quote! {
        ::clkernel::__private::program(::clkernel::__private::ProgramSpec {
            name: #name,
            source: #text,
            defines_end: #defines_end,
            flags: #flags,
            lines: #lines,
            guards: #guards,
            kernels: #kernels,
            spirv: #spirv,
            type_arguments: #type_arguments,
            original: #original,
        })
    }
}

fn kernel_spec(analysis: &Analysis, kernel: &Kernel) -> TokenStream {
    let (name, signature) = (borrowed(&kernel.name.text), borrowed(&kernel.signature));
    let params = list(kernel.params.iter().map(|param| {
        let name = borrowed(&param.name.text);
        let is_constant = matches!(
            param.kind,
            ParamKind::Pointer {
                space: Space::Constant,
                ..
            }
        );
        let needs_64_bits = param.needs_64_bits;
        quote!(::clkernel::__private::ParamSpec {
            name: #name,
            is_constant: #is_constant,
            needs_64_bits: #needs_64_bits,
        })
    }));
    let condition = option(kernel.condition.as_ref().map(borrowed));
    let function = analysis.program.kernel(&kernel.name.text);
    let private_bytes = function.map_or(0, |id| {
        clkernel_checker::private_bytes(&analysis.program, id)
    });
    quote! {
        ::clkernel::__private::KernelSpec {
            name: #name,
            signature: #signature,
            params: #params,
            condition: #condition,
            private_bytes: #private_bytes,
        }
    }
}

pub(super) fn borrowed(value: impl ToTokens) -> TokenStream {
    quote!(::clkernel::__private::Borrowed(#value))
}

pub(super) fn list(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    borrowed(quote!(&[#(#items),*]))
}

/// Items that make cargo compile the crate again when a header or `CLKERNEL_CLANG` changes.
pub fn dependencies(program: &Program) -> TokenStream {
    let mut paths: Vec<_> = program
        .instances
        .iter()
        .flat_map(|instance| instance.sources.paths())
        .collect();
    paths.sort_unstable();
    paths.dedup();
    let (files, variable) = (paths.into_iter().map(include), crate::clang::VARIABLE);
    quote! {
        #(const _: &[::core::primitive::u8] = #files;)*
        const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#variable);
    }
}

pub(super) fn include(path: &Path) -> TokenStream {
    let path = path.to_string_lossy();
    quote!(::core::include_bytes!(#path))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(
        quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}
