//! From Rust's tokens back to the text that the user wrote, and from that text to the tokens.

mod align;
mod directive;
mod ide;
mod leaves;
mod splice;

use std::ops::Range;
use std::path::Path;

use clkernel_syntax::{Diagnostic, Site, Sources};
use proc_macro2::{Span, TokenTree};

use crate::report::{Extent, Report};
pub use ide::is_running as in_ide;
use leaves::{Kind, Leaf};
pub use leaves::{doc_after_hash, ungrouped};

/// The OpenCL C of an invocation.
pub struct Source {
    pub text: String,
    /// The Rust file, and the line and column there, at which `text` starts.
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// Whether an IDE left the end of a directive in doubt, so that errors may be false.
    pub guessed: bool,
    /// Whether the text is that of a string literal, whose parts have no spans.
    quoted: bool,
    /// The Rust token for each range of `text`, in rising order.
    tokens: Vec<(Range<usize>, Span)>,
}

impl Source {
    /// Recovers the text of the trees that follow the `attributes`.
    pub fn recover(
        attributes: &[TokenTree],
        trees: &[TokenTree],
        folder: &Path,
        report: &mut Report,
    ) -> Self {
        let leaves = leaves::flatten(trees.iter().cloned());
        if let Some(source) = Self::from_string(&leaves, trees, report) {
            return source;
        }
        if in_ide() {
            return ide::rebuild(&leaves, folder);
        }
        let call = Span::call_site().source_text();
        let attributes = leaves::flatten(attributes.iter().cloned());
        if let Some(source) = call
            .as_ref()
            .and_then(|call| Self::from_call(call, &attributes, &leaves))
        {
            return source;
        }
        splice::rebuild(&leaves, call).unwrap_or_else(|directive| {
            let message = "cannot tell where this directive ends, because another macro put its tokens together\n\
                 help: pass the OpenCL C as one string literal, `r#\"…\"#`, or `#include` it from a file";
            let name = leaves.get(directive + 1).unwrap_or(&leaves[directive]);
            report.error(Extent { first: leaves[directive].span, last: name.span }, message);
            Self { guessed: true, ..ide::rebuild(&leaves, folder) }
        })
    }

    fn at(file: String, line: usize, column: usize) -> Self {
        Self {
            text: String::new(),
            file: if file.is_empty() {
                "<source>".into()
            } else {
                file
            },
            line: u32::try_from(line).unwrap_or(u32::MAX).max(1),
            column: u32::try_from(column).unwrap_or(u32::MAX).max(1),
            guessed: false,
            quoted: false,
            tokens: Vec::new(),
        }
    }

    fn push(&mut self, token: &str, span: Span) {
        let start = self.text.len();
        self.text += token;
        if !token.is_empty() {
            self.tokens.push((start..self.text.len(), span));
        }
    }

    fn from_string(leaves: &[Leaf], trees: &[TokenTree], report: &mut Report) -> Option<Self> {
        let mut visible = leaves
            .iter()
            .filter(|leaf| !matches!(leaf.kind, Kind::Enter | Kind::Leave | Kind::Doc));
        let first = visible.next()?;
        let second = visible.next();
        let at = first.span.unwrap();
        let prefix = first.text.find('"').map_or(0, |quote| quote + 1);
        let mut source = Self::at(at.file(), at.line(), at.column() + prefix);
        source.quoted = true;
        if first.kind == Kind::Word && second.is_some_and(|leaf| leaf.is("!")) {
            let message = format!(
                "`{}!` is not expanded here, since the source is needed first\n\
                 help: write OpenCL C, one string literal, or `#include \"kernels/file.cl\"`",
                first.text
            );
            report.error(first.span, message);
            return Some(source);
        }
        if first.kind != Kind::Literal || prefix == 0 {
            return None;
        }
        if let Some(extra) = second.or(leaves.iter().find(|leaf| leaf.kind == Kind::Doc)) {
            report.error(
                extra.span,
                "a source in quotes is one string literal\nhelp: move this into the string",
            );
        }
        let literal = ungrouped(trees.iter().cloned().collect())
            .into_iter()
            .find_map(|tree| match tree {
                TokenTree::Literal(literal) => Some(syn::Lit::new(literal)),
                _ => None,
            });
        match literal {
            Some(syn::Lit::Str(text)) => source.push(&text.value(), first.span),
            _ => report.error(first.span, "expected an ordinary or raw string literal"),
        }
        Some(source)
    }

    /// The text of the call itself, unless a wrapper changed the tokens.
    fn from_call(call: &str, attributes: &[Leaf], leaves: &[Leaf]) -> Option<Self> {
        let arguments = align::arguments(call)?;
        let mut start = arguments.start;
        for leaf in attributes {
            start = align::next(call, start, leaf)?.end;
        }
        let ranges = align::all(call, start..arguments.end, leaves)?;
        let site = Span::call_site().unwrap();
        let skipped = &call[..start];
        let column = match skipped.rsplit_once('\n') {
            Some((_, last)) => 1 + last.chars().count(),
            None => site.column() + skipped.chars().count(),
        };
        let mut source = Self::at(
            site.file(),
            site.line() + skipped.matches('\n').count(),
            column,
        );
        source.text = call[start..arguments.end].to_owned();
        let tokens = ranges
            .into_iter()
            .zip(leaves)
            .filter(|(range, _)| !range.is_empty());
        source.tokens = tokens
            .map(|(range, leaf)| (range.start - start..range.end - start, leaf.span))
            .collect();
        Some(source)
    }

    /// The Rust tokens that spell `site`, or that lead to it.
    pub fn extent(&self, site: Site) -> Extent {
        let range = site.root.range();
        let Some(end) = self.tokens.len().checked_sub(1) else {
            return Span::call_site().into();
        };
        let first = self
            .tokens
            .partition_point(|(token, _)| token.end <= range.start)
            .min(end);
        let last = self
            .tokens
            .partition_point(|(token, _)| token.start < range.end)
            .saturating_sub(1)
            .max(first);
        Extent {
            first: self.tokens[first].1,
            last: self.tokens[last].1,
        }
    }

    /// The span for an item that stands for `site`. It leads an IDE to the C token, while lints and
    /// hygiene treat the item as generated.
    pub fn span(&self, site: Site) -> Span {
        Span::call_site().located_at(self.extent(site).first)
    }

    /// Reports a mistake in the C text as an error.
    pub fn report(&self, diagnostic: &Diagnostic, sources: &Sources, report: &mut Report) {
        let (at, message) = self.describe(diagnostic, sources);
        report.error(at, message);
    }

    /// The tokens and the message for a mistake. Where rustc cannot point at it, the message does.
    pub fn describe(&self, diagnostic: &Diagnostic, sources: &Sources) -> (Extent, String) {
        let site = diagnostic.site;
        let mut diagnostic = diagnostic.clone();
        if in_ide() && !self.quoted {
            // The lines and columns of a rebuilt text are not those of the editor.
            diagnostic.notes.retain(|(site, _)| site.span != site.root);
        }
        let message = if site.span == site.root && !self.quoted {
            diagnostic.brief(sources)
        } else {
            diagnostic.render(sources)
        };
        (self.extent(site), message.trim_end().to_owned())
    }
}

/// Tokens on one line, with spaces where the user wrote some.
pub fn spell(tokens: proc_macro2::TokenStream) -> String {
    let leaves = leaves::flatten(tokens);
    let mut text = String::new();
    let mut end = None;
    for leaf in leaves.iter().filter(|leaf| !leaf.text.is_empty()) {
        let span = leaf.span.unwrap();
        let apart = end.is_some_and(|end| end != (span.line(), span.column()));
        if apart && !text.ends_with(['(', '[', '.']) && !leaf.text.starts_with([')', ']', '.']) {
            text.push(' ');
        }
        text += &leaf.text;
        end = Some((span.end().line(), span.end().column()));
    }
    text
}
