//! The words before a declarator: storage class, qualifiers and type.

use super::attribute::Attributes;
use super::{Parsed, Parser, Word};
use crate::Scalar;
use crate::ctype::{CType, FlawId, Help, Node, Qualifiers};
use crate::symbol as sym;
use crate::token::{GENERIC, Token};

pub struct Specifiers {
    pub ty: CType,
    /// The token that names the type.
    pub type_token: Token,
    /// Whether a type is written, not left to be `int`.
    pub explicit: bool,
    pub attributes: Attributes,
    pub kernel: Option<Token>,
    pub typedef: bool,
    pub is_static: Option<Token>,
}

#[derive(Default)]
struct Written {
    base: Option<CType>,
    type_token: Option<Token>,
    qualifiers: Qualifiers,
    unsigned: Option<bool>,
    short: bool,
    longs: u8,
    pipe: bool,

    /// The first word that means nothing here.
    unknown: Option<Token>,
    flaw: Option<FlawId>,
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let first = self.token;
        let mut written = Written::default();
        let mut attributes = Attributes::default();
        let (mut kernel, mut typedef, mut is_static, mut any) = (None, false, None, false);
        loop {
            let token = self.token;
            let typed = written.type_token.is_some();
            match self.word().cloned() {
                Some(Word::Attribute | Word::Alignas | Word::Annotation) => {
                    self.attributes(&mut attributes)?;
                    continue;
                }
                Some(Word::Qualifier(qualifiers)) => self.qualify(&mut written, qualifiers),
                Some(Word::Ignored) => {}
                Some(Word::Kernel) => kernel = Some(token),
                Some(Word::Typedef) => typedef = true,
                Some(Word::Static) => is_static = Some(token),
                Some(Word::Pipe) => written.pipe = true,

                Some(Word::Type(..)) if typed || written.unknown.is_some() && !self.leads_on() => {
                    break;
                }
                Some(word) if word.starts_type() => {
                    self.type_specifier(word, &mut written)?;
                    any = true;
                    continue;
                }
                None | Some(Word::Variable(_))
                    if token.is_identifier() && self.is_unknown_specifier(typed) =>
                {
                    if !typed && self.is_misspelt_kernel() {
                        kernel = Some(token);
                    }
                    written.unknown.get_or_insert(token);
                }
                _ => break,
            }
            any = true;
            self.advance();
        }
        let type_token = written.type_token.or(written.unknown).unwrap_or(first);
        let explicit = written.type_token.or(written.unknown).is_some();
        let ty = if any {
            self.resolve(&written, type_token)
        } else {
            self.missing_type()
        };
        Ok(Specifiers {
            ty,
            type_token,
            explicit,
            attributes,
            kernel,
            typedef,
            is_static,
        })
    }

    fn missing_type(&mut self) -> CType {
        let flaw = self.expected("a type");
        self.types.add(Node::Flawed(flaw))
    }

    /// Whether more specifiers or a declarator follow the current token.
    fn leads_on(&mut self) -> bool {
        let next = self.peek();
        let attribute = matches!(
            self.words.get(next.symbol),
            Some(Word::Attribute | Word::Annotation)
        );
        next.is(sym::STAR) || next.is_identifier() && !attribute
    }

    /// Whether an undeclared word stands where only a type or a qualifier can.
    fn is_unknown_specifier(&mut self, typed: bool) -> bool {
        if !typed {
            return self.leads_on();
        }
        // After a type it is the declarator's name, unless another name or a `*` comes next.
        let next = self.peek();
        next.is(sym::STAR)
            || next.is_identifier()
                && self.words.get(next.symbol).is_none()
                && self.parameter_lists > 0
    }

    fn is_misspelt_kernel(&mut self) -> bool {
        let next = self.peek();
        let word = self
            .pp
            .text(self.token)
            .trim_matches('_')
            .to_ascii_lowercase();
        self.pp.text(next) == "void" && strsim::osa_distance(&word, "kernel") <= 1
    }

    fn qualify(&mut self, written: &mut Written, qualifiers: Qualifiers) {
        let earlier = written.qualifiers;
        written.qualifiers = earlier.join(qualifiers);
        if written.qualifiers != qualifiers.join(earlier) {
            let message = format!(
                "`{}` contradicts a qualifier before it",
                self.pp.text(self.token)
            );
            written.flaw = Some(self.types.flaw(self.token, message, Help::None));
        }
    }

    fn type_specifier(&mut self, word: Word, written: &mut Written) -> Parsed<()> {
        let token = self.advance();
        let base = match word {
            Word::Base(ty) | Word::Type(ty, _) => Some(ty),
            Word::Tag(keyword) => Some(self.nested(|this| this.tagged(keyword, token))?),
            Word::Typeof => Some(self.nested(Self::parenthesised_type)?),
            Word::Short => {
                written.short = true;
                None
            }
            Word::Long => {
                written.longs = written.longs.saturating_add(1);
                None
            }
            _ => {
                written.unsigned = Some(matches!(word, Word::Unsigned));
                None
            }
        };
        if base.is_some() && written.base.is_some() {
            let message = format!(
                "`{}` is a second type in one declaration",
                self.pp.text(token)
            );
            let help = Help::Text("a `;` or a `,` may be missing before it".into());
            written.flaw = Some(self.types.flaw(token, message, help));
        }
        written.base = base.or(written.base);
        written.type_token.get_or_insert(token);
        Ok(())
    }

    /// The operand of `__typeof__` .
    fn parenthesised_type(&mut self) -> Parsed<CType> {
        self.expect(sym::OPEN_PAREN)?;
        let ty = if self.starts_type(self.token) {
            self.type_name()?
        } else {
            self.expression()?.ty
        };
        self.expect(sym::CLOSE_PAREN)?;
        Ok(ty)
    }

    fn resolve(&mut self, written: &Written, token: Token) -> CType {
        let mut ty = match (written.flaw, written.unknown) {
            (Some(flaw), _) => self.types.add(Node::Flawed(flaw)),
            (_, Some(word)) => self.unknown(word, written.type_token.is_some()),
            _ => self.sized(written, token),
        };
        if token.flags & GENERIC != 0
            && let Some(scalar) = self.types.scalar(ty)
        {
            ty = self.types.add(Node::Generic(scalar));
        }
        if written.pipe {
            ty = self.types.derive(Node::Pipe(ty), token);
        }
        ty.qualified(written.qualifiers)
    }

    fn unknown(&mut self, word: Token, typed: bool) -> CType {
        if let Some(&flaw) = self.unread.get(word.symbol) {
            return self.types.add(Node::Flawed(flaw));
        }
        let (what, help) = if typed {
            ("qualifier", Help::SimilarQualifier)
        } else {
            ("type", Help::SimilarType)
        };
        self.types.flawed(
            word,
            format!("unknown {what} `{}`", self.pp.text(word)),
            help,
        )
    }

    /// Applies `short`, `long`, `signed` and `unsigned`.
    fn sized(&mut self, written: &Written, token: Token) -> CType {
        let base = written.base.unwrap_or(self.scalar(Scalar::Int));
        let unsigned = written.unsigned == Some(true);
        let (signed, without_sign) = match (self.types.node(base), written.short, written.longs) {
            (_, false, 0) if written.unsigned.is_none() => return base,
            (Node::Scalar(Scalar::Char), false, 0) if !unsigned => {
                return self.types.add(Node::SignedChar);
            }
            (Node::Scalar(Scalar::Char), false, 0) => (Scalar::Char, Scalar::Uchar),
            (Node::Scalar(Scalar::Int), true, 0) => (Scalar::Short, Scalar::Ushort),
            (Node::Scalar(Scalar::Int), false, 0) => (Scalar::Int, Scalar::Uint),
            (Node::Scalar(Scalar::Int), false, 1) => (Scalar::Long, Scalar::Ulong),
            (Node::Scalar(Scalar::Int), false, 2) => {
                let message = "`long long` is reserved in OpenCL C, and devices differ on its size";
                let meant = if unsigned { "ulong" } else { "long" };
                let help = Help::Text(format!("write `{meant}`, which has 64 bits"));
                return self.types.flawed(token, message, help);
            }
            (Node::Scalar(Scalar::Double), false, 1) => {
                let help = Help::Text("write `double`".into());
                return self
                    .types
                    .flawed(token, "`long double` is reserved in OpenCL C", help);
            }
            _ => {
                return self
                    .types
                    .flawed(token, "these words do not make a type", Help::None);
            }
        };
        self.scalar(if unsigned { without_sign } else { signed })
    }
}
