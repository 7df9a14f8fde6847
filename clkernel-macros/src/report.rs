//! Errors and warnings, gathered so that all of an invocation's mistakes show at once.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// A run of Rust tokens. Stable Rust cannot join two spans, but an error can cover both.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: Span,
    pub last: Span,
}

impl Extent {
    pub fn of(tokens: &impl ToTokens) -> Self {
        let mut spans = tokens.to_token_stream().into_iter().map(|tree| tree.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        let last = spans.last().unwrap_or(first);
        Self { first, last }
    }
}

impl From<Span> for Extent {
    fn from(span: Span) -> Self {
        Self {
            first: span,
            last: span,
        }
    }
}

#[derive(Default)]
pub struct Report {
    errors: Vec<(Extent, String)>,
    warnings: Vec<(Span, String)>,
}

impl Report {
    pub fn error(&mut self, at: impl Into<Extent>, message: impl Display) {
        self.errors.push((at.into(), message.to_string()));
    }

    pub fn warn(&mut self, at: Span, message: String) {
        self.warnings.push((at, message));
    }

    pub fn append(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.warnings.extend(other.warnings);
    }

    /// Whether it has no error.
    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    /// Items that warn. On stable Rust, a macro can do that only by using something deprecated.
    pub fn warnings(&self) -> TokenStream {
        let warning = |(span, message): &(Span, String)| {
            let name = Ident::new("OPENCL_C", *span);
            quote! {
                const _: () = {
                    #[deprecated = #message]
                    const #name: () = ();
                    #name
                };
            }
        };
        self.warnings.iter().map(warning).collect()
    }

    /// One `compile_error!` for each mistake, without a closing semicolon.
    pub fn into_calls(self) -> impl Iterator<Item = TokenStream> {
        self.errors.into_iter().map(|(at, message)| {
            let mut call = quote_spanned!(at.first=> ::core::compile_error!);
            call.extend(quote_spanned!(at.last=> { #message }));
            call
        })
    }
}

/// The end of a message about an unknown `word`: the likely spelling, or else all the choices.
pub fn suggest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.into_iter().collect();
    match clkernel_syntax::closest(word, choices.iter().copied()) {
        Some(choice) => format!("\nhelp: did you mean `{choice}`?"),
        None if choices.is_empty() || choices.len() > 12 => String::new(),
        None => format!("\nhelp: write one of `{}`", choices.join("`, `")),
    }
}
