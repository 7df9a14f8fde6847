//! Holds tokens against a text that may be where they came from.

use std::ops::Range;

use super::leaves::{Kind, Leaf};

/// The white space and comments at the start of a text, as Rust's lexer sees them.
pub struct Blank {
    pub len: usize,
    /// Where the first line break outside a block comment is. It would end a directive.
    pub line_end: Option<usize>,
}

pub fn blank(text: &str) -> Blank {
    let mut rest = text;
    let mut line_end = None;
    loop {
        if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if rest.starts_with("/*") {
            rest = &rest[block_comment_len(rest)..];
        } else {
            let len = text.len() - rest.len();
            match rest.chars().next() {
                Some(c) if c.is_whitespace() => {
                    if c == '\n' {
                        line_end.get_or_insert(len);
                    }
                    rest = &rest[c.len_utf8()..];
                }
                _ => return Blank { len, line_end },
            }
        }
    }
}

fn block_comment_len(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while at < text.len() {
        match text.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}

/// Where `leaf` stands, if it is the next token of `text` from `at` on. Doc comments count as blank.
pub fn next(text: &str, at: usize, leaf: &Leaf) -> Option<Range<usize>> {
    if leaf.kind == Kind::Doc {
        return Some(at..at);
    }
    let start = at + blank(&text[at..]).len;
    let after = text[start..].strip_prefix(&leaf.text)?;
    let goes_on = matches!(leaf.kind, Kind::Word | Kind::Literal)
        && after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    (!goes_on && !matches!(leaf.kind, Kind::Enter | Kind::Leave))
        .then(|| start..start + leaf.text.len())
}

/// Where each leaf stands, if `text[within]` is exactly these tokens.
pub fn all(text: &str, within: Range<usize>, leaves: &[Leaf]) -> Option<Vec<Range<usize>>> {
    let text = &text[..within.end];
    let mut at = within.start;
    let mut ranges = Vec::with_capacity(leaves.len());
    for leaf in leaves {
        let range = next(text, at, leaf)?;
        at = range.end;
        ranges.push(range);
    }
    (at + blank(&text[at..]).len == text.len()).then_some(ranges)
}

/// The text between the delimiters of `path::name! { … }`.
pub fn arguments(call: &str) -> Option<Range<usize>> {
    let bang = call.find('!')? + 1;
    let open = bang + blank(&call[bang..]).len;
    let call = call.trim_end_matches(';').trim_end();
    let delimited =
        call.get(open..)?.starts_with(['{', '(', '[']) && call.ends_with(['}', ')', ']']);
    delimited.then(|| open + 1..call.len() - 1)
}

/// A Rust file as the compiler reads it, without a byte order mark or carriage returns.
pub fn read(path: &std::path::Path) -> Option<String> {
    let text = std::fs::read_to_string(path).ok()?;
    Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::leaves::flatten;

    fn aligns(text: &str, tokens: &str) -> bool {
        let tokens: proc_macro2::TokenStream = tokens.parse().unwrap();
        all(text, 0..text.len(), &flatten(tokens)).is_some()
    }

    #[test]
    fn a_text_aligns_only_with_its_own_tokens() {
        let text = "/// é\n#define A 1.f /* a /* b */ */ // c\n x->y 'a";
        assert!(aligns(text, text));
        assert!(!aligns("ab", "a b"));
        assert!(!aligns("a b c", "a b"));
        assert!(!aligns("a $b", "a b"));
    }

    #[test]
    fn a_line_break_in_a_block_comment_ends_no_line() {
        assert_eq!(blank(" /* \n */ x").line_end, None);
        assert_eq!(blank(" // c\n x").line_end, Some(5));
    }
}
