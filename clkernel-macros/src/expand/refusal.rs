//! Errors that show only where a kernel is used.
//!
//! Each is a bound that never holds, on a trait that carries the message. With `for<'a>`, rustc
//! tests such a bound where it is relied on, and not where it is written.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::Context;
use crate::bodies::Obstacle;

/// A module whose type `Body` is not `Sound`, so that `run` refuses a launch that has it.
pub fn unsound_body(
    context: &Context,
    module: &Ident,
    kernel: &str,
    obstacle: &Obstacle,
) -> TokenStream {
    let Obstacle {
        reason,
        help,
        site,
        place,
    } = obstacle;
    let message = literal(&format!("kernel `{kernel}` {reason}"));
    let at = format!(
        "{}:{}:{}: {}",
        place.file,
        place.line,
        place.column,
        excerpt(&place.text)
    );
    let notes = [&at].into_iter().chain(help).map(|note| literal(note));

    // rustc's own notes show these items, and so lead to the token.
    let span = context.program.source.span(*site);
    quote_spanned! {span=>
        mod #module {
            #[diagnostic::on_unimplemented(message = #message, label = "it cannot be run safely", #(note = #notes),*)]
            pub trait Checkable {}
            // With no implementation at all, rustc would advise adding one.
            #[diagnostic::do_not_recommend]
            impl Checkable for Body {}

            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            pub struct Body;
            impl ::clkernel::__private::Sound for Body where for<'a> (): Checkable {}
        }
    }
}

/// A module whose trait `Callable` no type has.
pub fn uncallable(module: &Ident, kernel: &str, reason: &str) -> TokenStream {
    let message = literal(&format!(
        "kernel `{kernel}` cannot be called from Rust: {reason}"
    ));
    quote! {
        mod #module {
            #[diagnostic::on_unimplemented(message = #message, label = "called here")]
            pub trait Callable {}
        }
    }
}

/// The attribute reads braces as a format does.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn excerpt(line: &str) -> String {
    const LONGEST: usize = 100;
    match line.trim().char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &line.trim()[..end]),
        None => line.trim().to_owned(),
    }
}
