//! `__attribute__((...))` and `_Alignas`.

use super::{Parser, Word};
use crate::closest;
use crate::flaw::{Flaw, Verdict};
use crate::lex::symbol as sym;
use crate::lex::token::TokenId;
use crate::tree::{Attribute, AttributeKind as Kind, Operand, Parsed};
use crate::typed::AddressSpace;

/// Those whose near misses get a warning.
const NAMES: [&str; 5] = [
    "aligned",
    "packed",
    "reqd_work_group_size",
    "work_group_size_hint",
    "vec_type_hint",
];

fn kind(name: &str) -> Option<Kind> {
    Some(match name {
        "packed" => Kind::Packed,
        "aligned" => Kind::Aligned,
        "opencl_global" => Kind::Space(AddressSpace::Global),
        "opencl_constant" => Kind::Space(AddressSpace::Constant),
        "opencl_local" => Kind::Space(AddressSpace::Local),
        "opencl_private" => Kind::Space(AddressSpace::Private),
        "opencl_generic" => Kind::Space(AddressSpace::Generic),
        "ext_vector_type" => Kind::Lanes,
        "vector_size" => Kind::Bytes,
        "reqd_work_group_size" => Kind::RequiredSize,
        "work_group_size_hint" => Kind::SizeHint,
        "vec_type_hint" => Kind::TypeHint,
        "intel_reqd_sub_group_size" => Kind::SubGroupSize,
        "overloadable" => Kind::Overloadable,
        "always_inline" => Kind::Inline(true),
        "noinline" => Kind::Inline(false),
        "opencl_unroll_hint" => Kind::Unroll,
        "mode" | "address_space" | "cleanup" => Kind::Opaque,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Reads all the attributes that come next.
    pub(super) fn attributes(&mut self, into: &mut Vec<Attribute>) -> Parsed<()> {
        while self.word().starts_attribute() {
            let word = self.word();
            let first = self.advance();
            match word {
                Word::Attribute => self.attribute_list(into)?,
                Word::Alignas => into.push(Attribute {
                    kind: Kind::Alignas,
                    name: first,
                    operands: self.attribute_operands()?,
                }),
                _ => self.skip_parentheses()?,
            }
            if !self.in_body {
                self.attribute_tokens.push(first..self.position);
            }
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Vec<Attribute>) -> Parsed<()> {
        self.expect(sym::OPEN_PAREN)?;
        self.expect(sym::OPEN_PAREN)?;
        while !self.eat(sym::CLOSE_PAREN) {
            if !self.eat(sym::COMMA) {
                self.attribute(into)?;
            }
        }
        self.expect(sym::CLOSE_PAREN).map(drop)
    }

    fn attribute(&mut self, into: &mut Vec<Attribute>) -> Parsed<()> {
        let token = self.expect_name()?;
        let text = self.text.text(token);
        let bare = text.strip_prefix("__").and_then(|it| it.strip_suffix("__"));
        let name = bare.unwrap_or(text);

        let (kind, mut operands) = (kind(name), Ok(Vec::new()));
        if self.at(sym::OPEN_PAREN) {
            match kind {
                None | Some(Kind::Opaque) => self.skip_parentheses()?,
                Some(_) => operands = self.attribute_operands()?,
            }
        }
        match kind {
            Some(kind) => into.push(Attribute {
                kind,
                name: token,
                operands,
            }),
            None => self.warn_of_near_miss(token, name),
        }
        Ok(())
    }

    fn warn_of_near_miss(&mut self, token: TokenId, name: &str) {
        let near = |meant: &&str| strsim::osa_distance(meant, name) <= 2;
        if let Some(meant) = closest(name, NAMES).filter(near) {
            let message = format!("unknown attribute `{name}`, which has no effect");
            let flaw = Flaw::new(token, message).help(format!("did you mean `{meant}`?"));
            self.flaw(flaw.verdict(Verdict::Warning));
        }
    }

    /// Reads operands in parentheses. The outer result fails if the parentheses do not close.
    fn attribute_operands(&mut self) -> Parsed<Parsed<Vec<Operand>>> {
        self.expect(sym::OPEN_PAREN)?;
        let (from, mut operands) = (self.position, Vec::new());
        while !self.at(sym::CLOSE_PAREN) {
            match self.type_or_expression() {
                Ok(operand) => operands.push(operand),
                Err(flaw) => {
                    self.recover(from, &[sym::CLOSE_PAREN]);
                    return self.expect(sym::CLOSE_PAREN).map(|_| Err(flaw));
                }
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(sym::CLOSE_PAREN)?;
        Ok(Ok(operands))
    }
}
