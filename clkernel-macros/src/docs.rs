//! C comments as rustdoc that shows their text and nothing else: no doctest, link or HTML.

use proc_macro2::TokenStream;
use quote::quote;

/// The `#[doc]` attribute for an item: its C comment, or else `fallback`, which is Markdown.
pub fn attribute(comment: &str, fallback: &str) -> TokenStream {
    let text = if comment.trim().is_empty() {
        fallback.to_owned()
    } else {
        markdown(comment)
    };
    quote!(#[doc = #text])
}

/// A block that rustdoc neither runs nor reads as Rust.
pub fn code_block(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// Keeps paragraphs, lists, `code` and the layout of fenced or indented blocks. All else is escaped.
pub fn markdown(comment: &str) -> String {
    let comment = comment
        .replace('\t', "    ")
        .replace(|c: char| c.is_control() && c != '\n', " ");
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = comment
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()
        .unwrap_or(0);
    let is_fence = |line: &str| {
        line.trim_start()
            .strip_prefix("```")
            .is_some_and(|rest| !rest.trim_start_matches('`').contains('`'))
    };
    let mut lines = comment
        .lines()
        .map(|line| line.get(margin..).unwrap_or(""))
        .peekable();
    let mut blocks = Vec::new();
    while let Some(line) = lines.next() {
        if line.trim().is_empty() {
            continue;
        }
        if is_fence(line) {
            let code: Vec<_> = lines.by_ref().take_while(|line| !is_fence(line)).collect();
            blocks.push(code_block("text", &code.join("\n")));
            continue;
        }
        let mut block = vec![line];
        while let Some(next) = lines.next_if(|next| !next.trim().is_empty() && !is_fence(next)) {
            block.push(next);
        }
        blocks.push(if block.iter().all(|line| indent(line) >= 4) {
            code_block("text", &block.join("\n"))
        } else {
            paragraph(&block)
        });
    }
    blocks.join("\n\n")
}

fn paragraph(lines: &[&str]) -> String {
    let mut in_list = false;
    let lines = lines.iter().map(|line| {
        let line = line.trim();
        match line.strip_prefix("- ").or(line.strip_prefix("* ")) {
            Some(item) => {
                in_list = true;
                format!("- {}", escape(item.trim_start()))
            }
            None if in_list => format!("  {}", escape(line)),
            None => escape(line),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn escape(line: &str) -> String {
    let chars: Vec<char> = line.chars().collect();
    let mut text = String::new();
    let mut at = 0;
    while let Some(&c) = chars.get(at) {
        let (before, after) = (
            at.checked_sub(1).map(|at| chars[at]),
            chars.get(at + 1).copied(),
        );
        if c == '`'
            && before != Some('`')
            && let Some(len @ 1..) = chars[at + 1..].iter().position(|&c| c == '`')
            && chars.get(at + len + 2) != Some(&'`')
        {
            text.extend(&chars[at..at + len + 2]);
            at += len + 2;
            continue;
        }
        let between = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let special = match c {
            '\\' | '`' | '[' | ']' | '~' | '|' => true,
            '<' | '&' => after != Some(' '),
            '*' => !between(char::is_whitespace),
            '_' => !between(char::is_alphanumeric),
            '#' | '>' | '+' | '-' | '=' => at == 0,
            '.' | ')' => at > 0 && chars[..at].iter().all(char::is_ascii_digit),
            ':' => after == Some('/') || at == 0,
            _ => false,
        };
        if special {
            text.push('\\');
        }
        text.push(c);
        at += 1;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_prose_and_inline_code_are_kept() {
        let text = "Adds `a * x[i]` to my_sum, for a * b < 2.\n\n- one\n  more\n- two";
        assert_eq!(markdown(text), text);
    }

    #[test]
    fn markup_is_escaped() {
        assert_eq!(markdown("# x[i] <b> *p `a"), r"\# x\[i\] \<b> \*p \`a");
        assert_eq!(markdown("1.     code"), r"1\.     code");
        assert_eq!(
            markdown("- ~~~\n> http://a"),
            "- \\~\\~\\~\n  \\> http\\://a"
        );
    }

    #[test]
    fn blocks_are_never_rust() {
        assert_eq!(markdown("a\n```\nb(\n```\nc"), "a\n\n```text\nb(\n```\n\nc");
        assert_eq!(
            markdown("a\n\n\tb ``` c"),
            "a\n\n````text\n    b ``` c\n````"
        );
        assert_eq!(markdown("```rust\nopen"), "```text\nopen\n```");
    }
}
