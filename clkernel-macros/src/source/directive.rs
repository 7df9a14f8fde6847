//! Where a preprocessor directive ends, as far as its tokens tell.

use std::ops::Range;

use super::leaves::{Kind, Leaf, continues_token};

const NAMES: [&str; 14] = [
    "define",
    "undef",
    "include",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "pragma",
    "error",
    "warning",
    "line",
    "include_next",
];

/// Words that start a declaration, and seldom go on with a directive.
const OPENERS: [&str; 13] = [
    "kernel",
    "__kernel",
    "typedef",
    "struct",
    "union",
    "enum",
    "static",
    "inline",
    "void",
    "constant",
    "__constant",
    "extern",
    "__attribute__",
];

/// How many leaves spell the `#` or `%:` at the start of `leaves`.
pub fn hash(leaves: &[Leaf]) -> Option<usize> {
    match leaves {
        [hash, ..] if hash.is("#") => Some(1),
        [percent, colon, ..] if percent.is("%") && percent.kind == Kind::Joint && colon.is(":") => {
            Some(2)
        }
        _ => None,
    }
}

/// The length of the directive that starts `leaves`, if C's grammar allows only one.
pub fn fixed_len(leaves: &[Leaf]) -> Option<usize> {
    let name = hash(leaves)?;
    let is = |at: usize, text| leaves.get(name + at).is_some_and(|leaf| leaf.is(text));
    let operands = match leaves.get(name)?.text.as_str() {
        "else" | "endif" => 0,
        "ifdef" | "ifndef" | "undef" => 1,
        "include" if is(1, "<") => leaves[name..].iter().position(|leaf| leaf.is(">"))?,
        "include" if leaves.get(name + 1)?.kind == Kind::Literal => 1,
        "pragma" if is(1, "once") => 1,
        "pragma" if is(1, "OPENCL") && is(2, "EXTENSION") && is(4, ":") => 5,
        "pragma" if is(1, "OPENCL") && is(2, "FP_CONTRACT") => 3,
        "pragma" if is(1, "pack") && is(2, "(") => 1 + tree_len(&leaves[name + 2..]),
        _ => return None,
    };
    Some(name + 1 + operands).filter(|&len| len <= leaves.len())
}

/// The likely shape of a directive.
#[derive(Debug, PartialEq, Eq)]
pub struct Guess {
    pub len: usize,
    /// The leaves with no space before them: the `(` of a macro's parameters, or a path in `<>`.
    pub attached: Range<usize>,
    /// Whether no other reading would be sensible C.
    pub sure: bool,
}

/// For an IDE alone, which hides line breaks.
pub fn guess(leaves: &[Leaf]) -> Guess {
    if let Some(len) = fixed_len(leaves) {
        let path = leaves[..len].iter().position(|leaf| leaf.is("<"));
        return Guess {
            len,
            attached: path.map_or(0..0, |path| path + 1..len),
            sure: true,
        };
    }
    let name = hash(leaves).unwrap_or(1);
    let is = |at: usize, text| leaves.get(at).is_some_and(|leaf| leaf.is(text));
    let is_word = |at: usize| leaves.get(at).is_some_and(|leaf| leaf.kind == Kind::Word);
    let mut body = (name + 1).min(leaves.len());
    let mut attached = 0..0;
    let mut sure = is(name, "if") || is(name, "elif");
    if is(name, "define") && is_word(body) {
        body += 1;
        if is(body, "(") {
            let end = body + tree_len(&leaves[body..]);
            let inside = &leaves[body + 1..end - 1];
            if inside
                .iter()
                .all(|leaf| leaf.kind == Kind::Word || leaf.is(",") || leaf.is("."))
            {
                attached = body..body + 1;
                body = end;
            }
        }
        // A word may as well start the next line, and `(A) - 1` has no parameters.
        let opens_value = |leaf: &Leaf| {
            leaf.kind == Kind::Literal || leaf.is("(") || leaf.is("-") && attached.is_empty()
        };
        sure = leaves.get(body).is_some_and(opens_value);
    } else if is(name, "pragma") && is(body, "unroll") {
        let counted = leaves
            .get(body + 1)
            .is_some_and(|next| !["for", "while", "do"].contains(&&*next.text));
        let count = if counted {
            operands_len(&leaves[body + 1..])
        } else {
            0
        };
        let len = body + 1 + count;
        return Guess {
            len,
            attached,
            sure: true,
        };
    }
    let len = body + operands_len(&leaves[body..]);
    let bare = len == body && attached.is_empty() && starts_directive(&leaves[len..]);
    Guess {
        len,
        attached,
        sure: bare || sure && (leaves[len - 1].is_number() || is_boundary(&leaves[len..])),
    }
}

fn starts_directive(leaves: &[Leaf]) -> bool {
    hash(leaves)
        .and_then(|name| leaves.get(name))
        .is_some_and(|name| NAMES.contains(&&*name.text))
}

fn is_boundary(leaves: &[Leaf]) -> bool {
    leaves.first().is_none_or(|leaf| {
        matches!(leaf.kind, Kind::Doc | Kind::Close)
            || OPENERS.contains(&&*leaf.text)
            || starts_directive(leaves)
    })
}

/// The length of the expression that starts `leaves`: it ends where two operands meet.
fn operands_len(leaves: &[Leaf]) -> usize {
    let mut at = 0;
    let mut after_operand = false;
    while !is_boundary(&leaves[at..]) {
        let leaf = &leaves[at];
        let is_operand = matches!(leaf.kind, Kind::Word | Kind::Literal | Kind::Enter);
        if is_operand && after_operand && !continues_token(leaves, at) {
            break;
        }
        let is_prefix = [
            "defined", "unsigned", "signed", "const", "do", "global", "__global",
        ]
        .contains(&&*leaf.text);
        after_operand =
            !is_prefix && !matches!(leaf.kind, Kind::Punct | Kind::Joint) && !leaf.is("{")
                || leaf.is(";");
        at += tree_len(&leaves[at..]);
    }
    at
}

/// The length of the first leaf, with all that it encloses.
fn tree_len(leaves: &[Leaf]) -> usize {
    let mut depth = 0;
    let last = leaves.iter().position(|leaf| {
        match leaf.kind {
            Kind::Open | Kind::Enter => depth += 1,
            Kind::Close | Kind::Leave => depth -= 1,
            _ => {}
        }
        depth <= 0
    });
    last.map_or(leaves.len(), |last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::leaves::flatten;

    fn leaves(text: &str) -> Vec<Leaf> {
        flatten(text.parse::<proc_macro2::TokenStream>().unwrap())
    }

    #[test]
    fn some_directives_have_one_length() {
        for line in [
            "#endif",
            "#ifdef A",
            "#include \"a.h\"",
            "#include <a/b.h>",
            "%:undef A",
            "#pragma pack(push, 1)",
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
        ] {
            assert_eq!(
                fixed_len(&leaves(&format!("{line}\nint x;"))),
                Some(leaves(line).len()),
                "{line}"
            );
        }
        assert_eq!(fixed_len(&leaves("#define A 1\nint x;")), None);
        assert_eq!(fixed_len(&leaves("#ifdef")), None);
    }

    #[test]
    fn a_guess_knows_when_it_may_be_wrong() {
        for (line, rest, sure) in [
            ("#define A 1.f + 2", "kernel void k() {}", true),
            ("#define F(x) ((x) * 2)", "#define B", true),
            ("#define A", "#endif", true),
            ("#define A 4", "float f(void);", true),
            ("#if defined A && !defined(B)", "typedef int t;", true),
            ("#pragma unroll 4", "for (;;) {}", true),
            ("#pragma unroll", "for (;;) {}", true),
            ("#define REAL float", "kernel void k() {}", false),
            ("#define A", "kernel void k() {}", false),
            ("#define A (float) x", "y", false),
        ] {
            let guess = guess(&leaves(&format!("{line}\n{rest}")));
            assert_eq!(
                (guess.len, guess.sure),
                (leaves(line).len(), sure),
                "{line}"
            );
        }
    }

    #[test]
    fn an_unfinished_directive_is_guessed_too() {
        for line in [
            "#",
            "#define",
            "#define A(",
            "#if",
            "#pragma unroll",
            "#pragma pack",
            "#include <",
        ] {
            let leaves = leaves(&line.replace('(', "()"));
            assert!(guess(&leaves).len <= leaves.len());
        }
    }
}
