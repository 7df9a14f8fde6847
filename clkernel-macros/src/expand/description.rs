//! What the runtime is told of each instance of a program.

use std::collections::HashMap;

use clkernel_syntax::{Analysis, Guards, Kernel, LineRun, ParamKind, Space};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::values::{borrowed, list, option};
use super::{Context, allowances};

pub struct Describer<'a> {
    context: &'a Context<'a>,
    spirv: TokenStream,
    original: TokenStream,
    /// Whether the code will run, and so needs the text for the device.
    runs: bool,
    /// The statics for lists that instances share.
    pub lists: TokenStream,
    /// Their names, by what they hold.
    names: HashMap<String, Ident>,
}

impl<'a> Describer<'a> {
    pub fn new(
        context: &'a Context<'a>,
        spirv: TokenStream,
        original: TokenStream,
        runs: bool,
    ) -> Self {
        Self {
            context,
            spirv,
            original,
            runs,
            lists: TokenStream::new(),
            names: HashMap::new(),
        }
    }

    /// A `Program` for the instance with this number.
    pub fn instance(&mut self, number: usize, label: &str) -> TokenStream {
        let program = self.context.program;
        let (analysis, arguments) = (
            &program.instances[number],
            program.attributes.generics.arguments(number),
        );
        let types: Vec<_> = arguments.iter().map(|(_, ty)| ty.to_string()).collect();
        let name = match &types[..] {
            [] => borrowed(label),
            types => borrowed(format!("{label}<{}>", types.join(", "))),
        };
        let type_arguments = list(arguments.iter().zip(&types).map(|((parameter, _), ty)| {
            let (parameter, ty) = (borrowed(parameter), borrowed(ty));
            quote!((#parameter, #ty))
        }));

        let source = self.runs.then(|| analysis.device_source(Guards::With));
        let (text, defines_end) = source
            .as_ref()
            .map_or(("", 0), |it| (&it.text, it.defines_end));
        let flags = self.texts(source.as_ref().map_or(&[], |it| &it.flags));
        let guards = self.texts(source.as_ref().map_or(&[], |it| &it.guards));
        let lines = self.lines(source.as_ref().map_or(&[], |it| &it.lines));
        let (text, kernels) = (borrowed(text), self.kernels(analysis));
        let Self {
            spirv, original, ..
        } = self;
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

    /// A list of `ty`. Most are the same in every instance, so each is written once for its `key`.
    fn shared(
        &mut self,
        ty: &TokenStream,
        key: String,
        items: impl Iterator<Item = TokenStream>,
    ) -> TokenStream {
        if self.context.program.instances.len() == 1 {
            return list(items);
        }
        let next = self.names.len();
        let name = self.names.entry(key).or_insert_with(|| {
            let (name, allow) = (self.context.hidden(&format!("LIST{next}")), allowances());
            let items: Vec<_> = items.collect();
            let len = items.len();
            self.lists
                .extend(quote!(#allow static #name: [#ty; #len] = [#(#items),*];));
            name
        });
        borrowed(quote!(&#name))
    }

    fn texts(&mut self, texts: &[String]) -> TokenStream {
        let ty = quote!(::clkernel::__private::Text);
        self.shared(&ty, format!("texts {texts:?}"), texts.iter().map(borrowed))
    }

    fn lines(&mut self, runs: &[LineRun]) -> TokenStream {
        let ty = quote!(::clkernel::__private::LineRun);
        let items = runs.iter().map(|run| {
            let (start, file, line) = (run.start, borrowed(&run.file), run.line);
            quote!(#ty { start: #start, file: #file, line: #line })
        });
        self.shared(&ty, format!("lines {runs:?}"), items)
    }

    fn kernels(&mut self, analysis: &Analysis) -> TokenStream {
        let kernels = analysis.kernels.iter();
        let kernels: Vec<_> = kernels
            .map(|it| (it, self.private_bytes(analysis, it)))
            .collect();
        let key = kernels.iter().map(|(kernel, bytes)| {
            let wide: Vec<_> = kernel
                .params
                .iter()
                .map(|param| param.needs_64_bits)
                .collect();
            (&kernel.signature, &kernel.condition, wide, bytes)
        });
        let key = format!("kernels {:?}", key.collect::<Vec<_>>());
        let items = kernels
            .iter()
            .map(|&(kernel, bytes)| kernel_spec(kernel, bytes));
        self.shared(&quote!(::clkernel::__private::KernelSpec), key, items)
    }

    /// A safe launch must not overflow a CPU's stack. An `unsafe` one is spared the estimate, which
    /// could refuse a work-group that fits.
    fn private_bytes(&self, analysis: &Analysis, kernel: &Kernel) -> u64 {
        let mut contracts = self.context.program.attributes.contracts.iter();
        if !self.runs || !contracts.any(|contract| contract.kernel.unraw() == kernel.name.text) {
            return 0;
        }
        let function = analysis.program.kernel(&kernel.name.text);
        function.map_or(0, |id| {
            clkernel_checker::private_bytes(&analysis.program, id)
        })
    }
}

fn kernel_spec(kernel: &Kernel, private_bytes: u64) -> TokenStream {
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
            private_bytes: #private_bytes,
        }
    }
}
