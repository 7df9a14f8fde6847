//! Doc comments.

use super::Preprocessed;
use crate::Span;
use crate::lex::token::TokenId;
use crate::source::Step;

impl Preprocessed {
    /// The doc comment before a token, or before a macro call that starts with it.
    pub fn doc_before(&self, id: TokenId) -> String {
        let token = self.token(id);
        let earlier = id.checked_sub(1).map_or(0, |id| self.token(id).origin);
        let calls = (self.sources.trail(token.origin))
            .take_while(|(id, origin)| *id > earlier && origin.step == Step::Macro);
        let spans = std::iter::once(token.span).chain(calls.map(|(_, origin)| origin.span));
        spans
            .map(|span| self.doc(span, false))
            .filter(|doc| !doc.is_empty())
            .last()
            .unwrap_or_default()
    }

    /// `doc`, or if that is empty, a `///<` comment before the token `next`.
    pub fn or_trailing_doc(&self, doc: String, next: TokenId) -> String {
        if doc.is_empty() {
            self.doc(self.token(next).span, true)
        } else {
            doc
        }
    }

    /// The doc comment before the token at `span`. With `trailing`, the one that points back from
    /// there with `<`, as in `int n; ///< The count.`
    pub fn doc(&self, span: Span, trailing: bool) -> String {
        let docs = &self.unit(span.file).lexed.docs;
        let first = docs.partition_point(|doc| doc.before < span.start);
        if docs.get(first).is_none_or(|doc| doc.before != span.start) {
            return String::new();
        }

        let mut lines = Vec::new();
        for doc in docs[first..]
            .iter()
            .take_while(|doc| doc.before == span.start)
        {
            let Some((mark, text)) = self.sources.text(doc.span).split_at_checked(3) else {
                continue;
            };
            if text.starts_with('<') != trailing {
                continue;
            }
            let text = &text[usize::from(trailing)..];
            if mark == "///" {
                lines.push(text)
            } else {
                lines.extend(block_lines(text))
            }
        }
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let written = lines.iter().filter(|line| !line.trim().is_empty());
        let margin = written.map(|line| indent(line)).min().unwrap_or(0);
        let lines = lines
            .iter()
            .map(|line| line.get(margin..).unwrap_or_default().trim_end());
        lines
            .collect::<Vec<_>>()
            .join("\n")
            .trim_matches('\n')
            .to_owned()
    }
}

/// The lines of a block comment after its `/**`, without the stars down its side.
fn block_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text
        .trim_end_matches('/')
        .trim_end_matches('*')
        .lines()
        .collect();
    let later = lines.get_mut(1..).unwrap_or_default();
    let starred = later
        .iter()
        .all(|line| line.trim().is_empty() || line.trim().starts_with('*'));
    if starred {
        for line in later {
            *line = line.trim_start().get(1..).unwrap_or_default();
        }
    }
    lines
}
