//! The `#![…]` attributes at the start of an invocation.

mod contract;
mod generics;

use clkernel_syntax::Options;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token, parenthesized};

use crate::report::{Report, suggest};
use crate::source::{doc_after_hash, ungrouped};
pub use contract::Contract;
pub use generics::{Generics, Parameter};

/// Each attribute, and how it is written.
const FORMS: [(&str, &str); 8] = [
    ("options", "#![options = \"-DTILE=16\"]"),
    ("program", "#![program(NAME)]"),
    ("bind", "#![bind(Particle = crate::Particle)]"),
    ("export", "#![export(TILE, Node)]"),
    ("generic", "#![generic(T: Real = float | double)]"),
    ("spirv", "#![spirv = \"kernels/saxpy.spv\"]"),
    ("crate", "#![crate = renamed]"),
    (
        "unsafe",
        "#![unsafe(contract(saxpy: global[0] <= x.len()))]",
    ),
];

#[derive(Default)]
pub struct Attributes {
    pub options: Option<Options>,
    pub options_text: String,
    pub program: Option<Ident>,
    pub binds: Vec<Bind>,
    pub exports: Vec<Ident>,
    pub generics: Generics,
    pub contracts: Vec<Contract>,
    pub spirv: Option<LitStr>,
    /// The path of the `clkernel` crate.
    pub root: Option<syn::Path>,
    /// Whether an attribute that steers how the source is read was not understood.
    pub misread: bool,
}

pub struct Bind {
    pub name: Ident,
    pub ty: syn::Type,
}

impl Attributes {
    /// The C names that are exported, and then those that are bound.
    pub fn looked_up(&self) -> impl Iterator<Item = String> {
        let bound = self.binds.iter().map(|bind| &bind.name);
        (self.exports.iter().chain(bound)).map(|name| name.unraw().to_string())
    }

    /// Reads the attributes that start `trees`, and gives the number of trees that they take.
    pub fn parse(trees: &[TokenTree], report: &mut Report) -> (Self, usize) {
        let mut attributes = Self::default();
        let (mut at, mut end) = (0, 0);
        while let [TokenTree::Punct(hash), rest @ ..] = &trees[at..]
            && hash.as_char() == '#'
        {
            if let Some((_, len)) = doc_after_hash(rest) {
                at += 1 + len;
                continue;
            }
            let (group, inner) = match rest {
                [TokenTree::Punct(bang), TokenTree::Group(group), ..] if bang.as_char() == '!' => {
                    (group, true)
                }
                [TokenTree::Group(group), ..] => (group, false),
                _ => break,
            };
            if group.delimiter() != Delimiter::Bracket {
                break;
            }
            if attributes.read(group, report) && !inner {
                report.error(
                    hash.span(),
                    "this attribute is for the whole program\nhelp: write `#![…]`",
                );
            }
            at += 2 + usize::from(inner);
            end = at;
        }
        if let Some(path) = &attributes.spirv
            && !attributes.generics.is_empty()
        {
            let message = "`spirv` cannot stand beside `generic`: a module holds only one instance\n\
                 help: declare one program for each type";
            report.error(path.span(), message);
            attributes.spirv = None;
        }
        (attributes, end)
    }

    /// Reads one attribute, and tells whether it is sound.
    fn read(&mut self, group: &Group, report: &mut Report) -> bool {
        let trees = ungrouped(group.stream());
        let (word, span) = trees.first().map_or((String::new(), group.span()), |word| {
            (word.to_string(), word.span())
        });
        let names = FORMS.iter().map(|form| form.0).chain(["contract"]);
        let meant = clkernel_syntax::closest(&word, names.clone());
        // A misspelt attribute still takes effect, so that it leads to no further errors.
        if meant != Some(&word) {
            let help = suggest(&word, names.filter(|&name| name != "unsafe"));
            report.error(span, format!("unknown attribute `{word}`{help}"));
        } else if word == "contract" {
            let message = "a contract is a promise that the compiler cannot check\n\
                 help: write `#![unsafe(contract(…))]`";
            report.error(span, message);
        }
        let Some(meant) = meant else { return false };
        let arguments: TokenStream = trees.iter().skip(1).cloned().collect();
        let result =
            (|input: ParseStream| self.arguments(meant, span, input, report)).parse2(arguments);
        if let Err(error) = &result {
            self.misread |= matches!(meant, "options" | "generic");
            let form = FORMS
                .iter()
                .find(|form| form.0 == meant)
                .unwrap_or(&FORMS[FORMS.len() - 1])
                .1;
            let (at, text) = match error.to_string() {
                text if text.starts_with("unexpected end of input") && trees.len() < 2 => {
                    (span, text)
                }
                text => (error.span(), text),
            };
            let help = if text.contains("help:") {
                String::new()
            } else {
                format!("\nhelp: write it like `{form}`")
            };
            report.error(at, text + &help);
        }
        result.is_ok()
    }

    fn arguments(
        &mut self,
        name: &str,
        span: Span,
        input: ParseStream,
        report: &mut Report,
    ) -> syn::Result<()> {
        let repeated = match name {
            "options" => self.options.is_some(),
            "program" => self.program.is_some(),
            "generic" => !self.generics.is_empty(),
            "spirv" => self.spirv.is_some(),
            "crate" => self.root.is_some(),
            _ => false,
        };
        if repeated {
            return Err(syn::Error::new(
                span,
                format!("`{name}` is given twice\nhelp: keep one"),
            ));
        }
        if name == "crate" {
            input.parse::<Token![=]>()?;
            self.root = Some(crate_path(input)?);
            return Ok(());
        }
        if matches!(name, "options" | "spirv") {
            input.parse::<Token![=]>()?;
            let text: LitStr = input.parse()?;
            if name == "spirv" {
                self.spirv = Some(text);
            } else {
                let (options, errors) = Options::parse(&text.value());
                for error in errors {
                    report.error(text.span(), error.message);
                }
                (self.options, self.options_text) = (Some(options), text.value());
            }
            return Ok(());
        }
        let inside;
        parenthesized!(inside in input);
        match name {
            "program" => self.program = Some(inside.parse()?),
            "bind" => self
                .binds
                .extend(inside.parse_terminated(Bind::parse, Token![,])?),
            "export" => self
                .exports
                .extend(inside.parse_terminated(Ident::parse_any, Token![,])?),
            "generic" => self.generics = Generics::parse(&inside, report)?,
            "contract" => self.contracts.push(inside.parse()?),
            _ => self
                .contracts
                .extend(inside.parse_terminated(|input| vouched(input), Token![,])?),
        }
        Ok(())
    }
}

fn crate_path(input: ParseStream) -> syn::Result<syn::Path> {
    let path = input.call(syn::Path::parse_mod_style)?;
    let first = &path.segments[0].ident;
    if first == "self" || first == "super" {
        let message = "generated modules use this path too, so it cannot be relative\n\
             help: start it with `crate`, `$crate` or the name of a dependency";
        return Err(syn::Error::new(first.span(), message));
    }
    Ok(path)
}

/// The `contract(…)` inside `unsafe(…)`.
fn vouched(input: ParseStream) -> syn::Result<Contract> {
    let word = input.call(Ident::parse_any)?;
    if word != "contract" {
        return Err(syn::Error::new(
            word.span(),
            format!("expected `contract`, found `{word}`"),
        ));
    }
    let inside;
    parenthesized!(inside in input);
    inside.parse()
}

impl Bind {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = input.call(Ident::parse_any)?;
        input.parse::<Token![=]>()?;
        Ok(Self {
            name,
            ty: input.parse()?,
        })
    }
}
