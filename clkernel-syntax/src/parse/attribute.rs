//! `__attribute__((...))` and `_Alignas`.

use super::{Parsed, Parser, Word};
use crate::ctype::{AddressSpace, CType, FlawId, Help, Node, Qualifiers};
use crate::symbol as sym;
use crate::token::Token;
use crate::{Scalar, closest, limits};

/// Those that bear on an interface. Clang only warns of others, so they are passed over.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub packed: bool,
    pub aligned: Option<u64>,
    pub work_group_size: Option<[u64; 3]>,
    pub space: Option<AddressSpace>,
    reshape: Option<(Token, Reshape)>,
    /// Something that leaves a layout unknown.
    pub flaw: Option<FlawId>,
    /// A mistake in an attribute of a kernel.
    pub kernel_flaw: Option<FlawId>,
}

#[derive(Clone, Copy)]
enum Reshape {
    Lanes(u64),
    Bytes(u64),
}

const NAMES: [&str; 5] = [
    "aligned",
    "packed",
    "reqd_work_group_size",
    "work_group_size_hint",
    "vec_type_hint",
];

impl Parser<'_> {
    /// Reads all the attributes that come next.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        loop {
            let written = self.consumed.len();
            match self.word() {
                Some(Word::Attribute) => {
                    self.advance();
                    self.expect(sym::OPEN_PAREN)?;
                    self.expect(sym::OPEN_PAREN)?;
                    while !self.at(sym::CLOSE_PAREN) {
                        if !self.eat(sym::COMMA) {
                            self.attribute(into)?;
                        }
                    }
                    self.advance();
                    self.expect(sym::CLOSE_PAREN)?;
                }
                Some(Word::Alignas) => {
                    let keyword = self.advance();
                    self.alignment(keyword, into)?;
                }
                Some(Word::Annotation) => {
                    self.advance();
                    self.skip_parentheses()?;
                }
                _ => return Ok(()),
            }
            self.consumed.truncate(written);
        }
    }

    fn attribute(&mut self, into: &mut Attributes) -> Parsed<()> {
        let token = self.expect_name()?;
        let text = self.pp.text(token).to_owned();
        let name = text
            .strip_prefix("__")
            .and_then(|name| name.strip_suffix("__"))
            .unwrap_or(&text);
        let has_operands = self.at(sym::OPEN_PAREN);
        match name {
            "packed" => into.packed = true,
            "aligned" if has_operands => return self.alignment(token, into),
            "aligned" => into.aligned = into.aligned.max(Some(16)),
            "opencl_global" => into.space = Some(AddressSpace::Global),
            "opencl_constant" => into.space = Some(AddressSpace::Constant),
            "opencl_local" => into.space = Some(AddressSpace::Local),
            "reqd_work_group_size" => {
                // The built kernel is asked for it, so a size that only the device knows is fine.
                into.work_group_size = match self.operands()?.as_deref() {
                    Ok(&[x, y, z]) if x.min(y).min(z) > 0 => Some([x, y, z]),
                    Ok(_) => {
                        let message = "`reqd_work_group_size` takes three sizes above zero";
                        let help = Help::Text("write 1 for a dimension that is not used".into());
                        into.kernel_flaw = Some(self.types.flaw(token, message, help));
                        None
                    }
                    Err(_) => None,
                };
                return Ok(());
            }
            "ext_vector_type" | "vector_size" => {
                match self.operands()?.as_deref() {
                    Ok(&[n]) if name == "vector_size" => {
                        into.reshape = Some((token, Reshape::Bytes(n)))
                    }
                    Ok(&[n]) => into.reshape = Some((token, Reshape::Lanes(n))),
                    Ok(_) => {
                        into.flaw = Some(self.types.flaw(token, "expected one size", Help::None))
                    }
                    Err(flaw) => into.flaw = Some(*flaw),
                }
                return Ok(());
            }
            "mode" | "address_space" => {
                let message = format!("what `{name}` does to a type depends on the device");
                into.flaw = Some(self.types.flaw(token, message, Help::None));
            }
            _ if NAMES.contains(&name) => {}
            _ => {
                let near = |meant: &&str| strsim::osa_distance(meant, name) <= 2;
                if let Some(meant) = closest(name, NAMES).filter(near) {
                    let message = format!("unknown attribute `{name}`, which has no effect");
                    self.pp
                        .warn(token, message, format!("did you mean `{meant}`?"));
                }
            }
        }
        if has_operands {
            self.skip_parentheses()
        } else {
            Ok(())
        }
    }

    /// Reads sizes in parentheses. The outer result fails if the parentheses do not close.
    fn operands(&mut self) -> Parsed<Parsed<Vec<u64>>> {
        self.expect(sym::OPEN_PAREN)?;
        let depth = self.open;
        let mut sizes = Vec::new();
        let result = loop {
            let size = if self.starts_type(self.token) {
                self.type_alignment()
            } else {
                self.size()
            };
            match size {
                Ok(size) => sizes.push(size),
                Err(flaw) => break Err(flaw),
            }
            if !self.eat(sym::COMMA) {
                break Ok(sizes);
            }
        };
        if result.is_err() {
            self.recover(depth, &[]);
        }
        self.expect(sym::CLOSE_PAREN)?;
        Ok(result)
    }

    fn type_alignment(&mut self) -> Parsed<u64> {
        let token = self.token;
        let ty = self.type_name()?;
        Ok(self.layout(ty, token)?.align)
    }

    fn alignment(&mut self, token: Token, into: &mut Attributes) -> Parsed<()> {
        match self.operands()?.as_deref() {
            Ok(&[0]) if matches!(self.words.get(token.symbol), Some(Word::Alignas)) => {}
            Ok(&[align]) if align.is_power_of_two() && align <= limits::ALIGNMENT => {
                into.aligned = into.aligned.max(Some(align));
            }
            Ok(_) => {
                let message = format!(
                    "an alignment must be a power of two up to {}",
                    limits::ALIGNMENT
                );
                into.flaw = Some(self.types.flaw(token, message, Help::None));
            }
            Err(flaw) => into.flaw = Some(*flaw),
        }
        Ok(())
    }

    /// The type that a declaration starts from, as its attributes change it.
    pub(super) fn reshape(&mut self, ty: CType, attributes: &Attributes) -> CType {
        let ty = ty.qualified(Qualifiers {
            space: attributes.space,
            ..Qualifiers::default()
        });
        let Some((token, reshape)) = attributes.reshape else {
            return ty;
        };
        let lanes = |scalar: Scalar| match reshape {
            Reshape::Lanes(lanes) => (scalar, lanes),
            Reshape::Bytes(bytes) => (scalar, bytes / scalar.size()),
        };
        match self.types.scalar(ty).map(lanes) {
            Some((scalar, lanes @ (2 | 3 | 4 | 8 | 16))) => self
                .types
                .add(Node::Vector(scalar, lanes as u8))
                .qualified(ty.qualifiers),
            _ => self.types.flawed(
                token,
                "a vector must hold 2, 3, 4, 8 or 16 numbers",
                Help::None,
            ),
        }
    }
}
