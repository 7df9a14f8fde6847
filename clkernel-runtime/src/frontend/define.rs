//! A run-time define as lines of C, of which nothing can reach beyond its own macro.

const DIRECTIVES: [&str; 13] = [
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line",
    "pragma", "undef", "warning",
];

const BAD_NAME: &str = "a name is made of ASCII letters, digits and `_`, and does not start with a \
                        digit; parameters may follow it, as in `load(p, i)`";

/// The lines for a macro, whose `head` is its name with any parameters, or what is wrong with it.
pub(crate) fn directives(head: &str, value: &str) -> Result<String, &'static str> {
    let name = name(head)?;
    let value = one_line(value)?;
    Ok(format!("#undef {name}\n#define {head} {value}\n"))
}

fn name(head: &str) -> Result<&str, &'static str> {
    let (name, list) = head.split_once('(').unwrap_or((head, ")"));
    let list = list.strip_suffix(')').ok_or(BAD_NAME)?.trim_matches(' ');
    let mut parameters = list.split(',').map(|word| word.trim_matches(' '));
    let is_last_sound = parameters
        .next_back()
        .is_some_and(|last| last == "..." || is_identifier(last));
    let has_sound_list = list.is_empty() || is_last_sound && parameters.all(is_identifier);
    if !is_identifier(name) || !has_sound_list {
        return Err(BAD_NAME);
    }
    if name == "defined" || name.starts_with("__clkernel") {
        return Err("that name is reserved");
    }
    Ok(name)
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit()) && word.chars().all(is_word_character)
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The value with its lines joined. Comments go first, or a `//` would swallow the later lines.
fn one_line(value: &str) -> Result<String, &'static str> {
    let lines = value.replace("\r\n", "\n").replace('\r', "\n");
    if lines.chars().any(|c| c.is_control() && !"\t\n".contains(c)) {
        return Err("a value becomes one line, and cannot hold control characters");
    }
    let code = without_comments(&lines.replace("\\\n", ""))?;
    if code.lines().skip(1).any(is_directive) {
        return Err("a value becomes one line, and cannot hold a directive");
    }
    let line = code.replace('\n', " ");
    if ["\\", "??/"]
        .iter()
        .any(|end| line.trim_end().ends_with(end))
    {
        return Err("a backslash at the end would join the next line to the value");
    }
    Ok(line)
}

fn is_directive(line: &str) -> bool {
    let rest = line.trim_start().strip_prefix('#').unwrap_or_default();
    let word = rest.trim_start().split(|c| !is_word_character(c)).next();
    word.is_some_and(|word| DIRECTIVES.contains(&word))
}

fn without_comments(mut text: &str) -> Result<String, &'static str> {
    let mut code = String::new();
    while let Some(first) = text.chars().next() {
        let (kept, length) = if text.starts_with("//") {
            (" ", text.find('\n').unwrap_or(text.len()))
        } else if let Some(comment) = text.strip_prefix("/*") {
            let open = "a comment that is left open would swallow the lines after it";
            (" ", comment.find("*/").ok_or(open)? + "/**/".len())
        } else if let '"' | '\'' = first {
            let length = quoted_length(text, first).ok_or("a quotation is left open")?;
            (&text[..length], length)
        } else {
            (&text[..first.len_utf8()], first.len_utf8())
        };
        code += kept;
        text = &text[length..];
    }
    Ok(code)
}

/// The bytes up to and with the `quote` that closes the one at the start of `text`.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    for (at, c) in text.lines().next()?.char_indices().skip(1) {
        if c == quote && !is_escaped {
            return Some(at + 1);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_several_lines_keeps_its_tokens() {
        let cases = [
            ("a + // one\r\n b /* two\n */ + c", "a +    b   + c"),
            ("lo\\\nng", "long"),
            (r#""//" '"' "\"/*" // end"#, r#""//" '"' "\"/*"  "#),
            ("x,\n#x", "x, #x"),
        ];
        for (value, line) in cases {
            assert_eq!(one_line(value).as_deref(), Ok(line));
        }
        for value in ["1\n /**/ # undef A", "\"a\nb\"", "a \\ // b", "a \\\\\n"] {
            assert!(one_line(value).is_err(), "{value:?}");
        }
    }

    #[test]
    fn a_head_is_a_name_with_any_parameters() {
        for head in ["f", "f()", "f(a)", "f( a , b )", "f(...)", "f(a, ...)"] {
            assert_eq!(name(head), Ok("f"));
        }
        for head in [
            "f (a)",
            "f(",
            "f(a,)",
            "f(..., a)",
            "f(a) b",
            "f(a\n)",
            "(a)",
            "f(1)",
        ] {
            assert_eq!(name(head), Err(BAD_NAME), "{head:?}");
        }
    }
}
