//! A token tree as a flat list of spellings.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

pub struct Leaf {
    pub text: String,
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Literal,
    Punct,
    /// Punctuation that more follows directly, like the first half of `->`.
    Joint,
    Open,
    Close,
    /// A doc comment, which Rust hands over as an attribute. Its text is the comment's contents.
    Doc,
    /// The start and the end of what a `macro_rules!` fragment such as `$e:expr` stands for.
    Enter,
    Leave,
}

impl Leaf {
    fn new(text: impl Into<String>, kind: Kind, span: Span) -> Self {
        Self {
            text: text.into(),
            kind,
            span,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Doc && self.text == text
    }

    pub fn is_number(&self) -> bool {
        self.kind == Kind::Literal && self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// A doc comment as lines of C.
    pub fn comment(&self) -> String {
        if self.text.contains('\n') && !self.text.contains("*/") {
            return format!("/**{} */\n", self.text);
        }
        let lines = self.text.lines();
        let mut comment: String = lines
            .map(|line| format!("///{}\n", line.trim_end_matches(['\\', ' ', '\t'])))
            .collect();
        if comment.is_empty() {
            comment.push_str("///\n");
        }
        comment
    }
}

pub fn flatten(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<Leaf> {
    let mut leaves: Vec<Leaf> = Vec::new();
    let top = tokens.into_iter().collect::<Vec<_>>().into_iter();
    let mut stack = vec![(top, None)];
    while let Some((trees, close)) = stack.last_mut() {
        let Some(tree) = trees.next() else {
            leaves.extend(close.take());
            stack.pop();
            continue;
        };
        match tree {
            TokenTree::Ident(word) => match leaves.last_mut() {
                Some(quote) if quote.is("'") => {
                    quote.text += &word.to_string();
                    quote.kind = Kind::Literal;
                }
                _ => leaves.push(Leaf::new(word.to_string(), Kind::Word, word.span())),
            },
            TokenTree::Literal(literal) => {
                leaves.push(Leaf::new(
                    literal.to_string(),
                    Kind::Literal,
                    literal.span(),
                ));
            }
            TokenTree::Punct(punct) => {
                if punct.as_char() == '#'
                    && let Some((text, len)) = doc_after_hash(trees.as_slice())
                {
                    leaves.push(Leaf::new(text, Kind::Doc, punct.span()));
                    trees.nth(len - 1);
                    continue;
                }
                let kind = match punct.spacing() {
                    Spacing::Joint => Kind::Joint,
                    Spacing::Alone => Kind::Punct,
                };
                leaves.push(Leaf::new(punct.as_char(), kind, punct.span()));
            }
            TokenTree::Group(group) => {
                let trees: Vec<_> = group.stream().into_iter().collect();
                let (open, close) = delimiters(&group, &trees);
                leaves.push(open);
                stack.push((trees.into_iter(), Some(close)));
            }
        }
    }
    leaves
}

fn delimiters(group: &Group, trees: &[TokenTree]) -> (Leaf, Leaf) {
    let (open, close) = match group.delimiter() {
        Delimiter::Parenthesis => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Brace => ("{", "}"),
        Delimiter::None => {
            // In Rust `2 * $e` multiplies the whole fragment, so it stays one operand in C.
            let is_operator = |tree: &TokenTree| matches!(tree, TokenTree::Punct(p) if "+-*/%&|^<>=".contains(p.as_char()));
            let compound = trees.iter().skip(1).any(is_operator);
            let (open, close) = if compound { ("(", ")") } else { ("", "") };
            let leaf = |text, kind| Leaf::new(text, kind, group.span());
            return (leaf(open, Kind::Enter), leaf(close, Kind::Leave));
        }
    };
    (
        Leaf::new(open, Kind::Open, group.span_open()),
        Leaf::new(close, Kind::Close, group.span_close()),
    )
}

/// The text of `[doc = "…"]` or `![doc = "…"]` at the start of `trees`, and how many trees it takes.
pub fn doc_after_hash(trees: &[TokenTree]) -> Option<(String, usize)> {
    let (group, len) = match trees {
        [TokenTree::Group(group), ..] => (group, 1),
        [TokenTree::Punct(bang), TokenTree::Group(group), ..] if bang.as_char() == '!' => {
            (group, 2)
        }
        _ => return None,
    };
    match &ungrouped(group.stream())[..] {
        [
            TokenTree::Ident(doc),
            TokenTree::Punct(_),
            TokenTree::Literal(text),
        ] if doc == "doc" && group.delimiter() == Delimiter::Bracket => {
            match syn::Lit::new(text.clone()) {
                syn::Lit::Str(text) => Some((text.value(), len)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The trees of `tokens`, without the invisible groups that `macro_rules!` puts around fragments.
pub fn ungrouped(tokens: TokenStream) -> Vec<TokenTree> {
    let mut trees = Vec::new();
    for tree in tokens {
        match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                trees.extend(ungrouped(group.stream()));
            }
            tree => trees.push(tree),
        }
    }
    trees
}

/// Whether `leaves[at]` and the leaf before it can only be parts of one C token. Rust splits `->`,
/// `1.f`, `.5f` and `0x1p-3f`, none of which is C with a space inside.
pub fn continues_token(leaves: &[Leaf], at: usize) -> bool {
    let [.., before, leaf] = &leaves[..=at] else {
        return false;
    };
    let after_number = at >= 2 && leaves[at - 2].is_number();
    let is_sign = |leaf: &Leaf| leaf.is("-") || leaf.is("+");
    let wants_exponent = |leaf: &Leaf| leaf.is_number() && leaf.text.ends_with(['p', 'P']);
    before.kind == Kind::Joint && matches!(leaf.kind, Kind::Joint | Kind::Punct)
        || before.is_number() && leaf.is(".") && leaf.kind == Kind::Punct
        || before.is(".") && leaf.is_number() && !(at >= 2 && leaves[at - 2].is("."))
        || before.is(".") && after_number && leaf.kind == Kind::Word
        || wants_exponent(before) && is_sign(leaf)
        || is_sign(before) && at >= 2 && wants_exponent(&leaves[at - 2])
}
