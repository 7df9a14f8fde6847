//! The `Program` statics, and the trait that picks one for a type.

use std::path::Path;

use clkernel_syntax::{Analysis, Guards, Kernel, ParamKind, Space};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use super::{Context, Items, allowances, scalar_type};
use crate::attributes::Generic;
use crate::program::Program;
use crate::source::in_ide;

impl Context<'_> {
    /// The static that holds the program, or an array of a generic one's instances.
    fn storage(&self) -> Ident {
        let attributes = &self.program.attributes;
        match &attributes.program {
            Some(name) if !self.in_module && attributes.generic.is_none() => name.clone(),
            _ => self.hidden("PROGRAM"),
        }
    }

    /// A `&'static Program` for the instance with this index.
    pub(super) fn program_at(&self, instance: &TokenStream) -> TokenStream {
        let storage = self.storage();
        if self.program.attributes.generic.is_some() {
            quote!(&#storage[#instance])
        } else {
            quote!(&#storage)
        }
    }

    /// The index of the instance for the type parameter.
    pub(super) fn instance_of(&self, param: &Ident) -> TokenStream {
        let sealed = self.hidden("sealed");
        quote!(<#param as #sealed::Sealed>::__CLKERNEL_INSTANCE)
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
    let instance = |analysis, label: &str| instance(analysis, label, spirv, sound && !in_ide());
    let Some(generic) = &program.attributes.generic else {
        let Some(label) = label else { return };
        let (value, visibility) = (
            instance(program.interface(), &label),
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
    };

    let Generic {
        param,
        bound,
        types,
    } = generic;
    items.add(bound, sealed_trait(context, generic));
    let Some(label) = label else { return };
    let count = types.len();
    let values = program
        .instances
        .iter()
        .zip(types)
        .map(|(analysis, ty)| instance(analysis, &format!("{label}<{}>", ty.c_name())));
    items
        .inner
        .extend(quote!(#allow static #storage: [::clkernel::Program; #count] = [#(#values),*];));
    if let Some(name) = public {
        let chosen = context.program_at(&context.instance_of(param));
        let function = quote! {
            /// The OpenCL program that holds these kernels, for one type.
            #allow
            #[must_use]
            pub fn #name<#param: #bound>() -> &'static ::clkernel::Program { #chosen }
        };
        items.add(name, function);
    }
}

fn instance(analysis: &Analysis, label: &str, spirv: Option<&Path>, runs: bool) -> TokenStream {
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
    let kernels = list(analysis.kernels.iter().map(kernel_spec));
    let (name, text, spirv) = (borrowed(label), borrowed(text), option(spirv.map(include)));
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
        })
    }
}

fn kernel_spec(kernel: &Kernel) -> TokenStream {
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
    quote! {
        ::clkernel::__private::KernelSpec {
            name: #name,
            signature: #signature,
            params: #params,
            condition: #condition,
            private_bytes: 0,
        }
    }
}

fn borrowed(value: impl ToTokens) -> TokenStream {
    quote!(::clkernel::__private::Borrowed(#value))
}

fn list(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    borrowed(quote!(&[#(#items),*]))
}

fn sealed_trait(context: &Context, generic: &Generic) -> TokenStream {
    let Generic {
        param,
        bound,
        types,
    } = generic;
    let (sealed, allow) = (context.hidden("sealed"), allowances());
    let names: Vec<_> = types
        .iter()
        .map(|ty| format!("`{}`", ty.rust_name()))
        .collect();
    let doc = format!(
        "The types that `{param}` can be in these kernels: {}.",
        names.join(", ")
    );
    let impls = types.iter().enumerate().map(|(index, &ty)| {
        let ty = scalar_type(ty);
        quote! {
            impl #sealed::Sealed for #ty { const __CLKERNEL_INSTANCE: ::core::primitive::usize = #index; }
            impl #bound for #ty {}
        }
    });
    quote! {
        mod #sealed {
            pub trait Sealed { const __CLKERNEL_INSTANCE: ::core::primitive::usize; }
        }

        #[doc = #doc]
        #allow
        pub trait #bound:
            #sealed::Sealed + ::clkernel::bytemuck::Pod + ::core::default::Default + ::core::fmt::Debug
            + ::core::cmp::PartialOrd + ::core::marker::Send + ::core::marker::Sync
            + ::core::ops::Add<Output = Self> + ::core::ops::Sub<Output = Self>
            + ::core::ops::Mul<Output = Self> + ::core::ops::Div<Output = Self>
            + ::core::ops::AddAssign + ::core::ops::SubAssign + ::core::ops::MulAssign + ::core::ops::DivAssign
        {}

        #(#impls)*
    }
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

fn include(path: &Path) -> TokenStream {
    let path = path.to_string_lossy();
    quote!(::core::include_bytes!(#path))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(
        quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}
