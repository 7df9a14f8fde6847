//! What attributes say.

use super::Resolver;
use crate::flaw::{Flaw, FlawId};
use crate::lex::token::TokenId;
use crate::tree::{Attribute, AttributeKind as Kind, Operand, Parsed};
use crate::typed::{AddressSpace, CType, KernelAttributes};
use crate::{Scalar, limits};

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub packed: bool,
    pub aligned: Option<u64>,
    pub overloadable: bool,
    pub inline: Option<bool>,
    pub kernel: KernelAttributes,
    space: Option<AddressSpace>,
    reshape: Option<(TokenId, Reshape)>,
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

impl Resolver<'_> {
    pub(super) fn attributes(&mut self, written: &[Attribute], into: &mut Attributes) {
        for attribute in written {
            match attribute.kind {
                Kind::Packed => into.packed = true,
                Kind::Overloadable => into.overloadable = true,
                Kind::Inline(always) => into.inline = Some(always),
                Kind::Space(space) => into.space = Some(space),
                Kind::Aligned | Kind::Alignas => self.alignment(attribute, into),
                Kind::Lanes | Kind::Bytes => self.vector_attribute(attribute, into),
                Kind::RequiredSize | Kind::SizeHint | Kind::TypeHint | Kind::SubGroupSize => {
                    self.kernel_attribute(attribute, into);
                }
                Kind::Unroll => {}
                Kind::Opaque => {
                    let name = self.text.text(attribute.name).trim_matches('_');
                    let message = format!("what `{name}` does to a type depends on the device");
                    let what = format!("the attribute `{name}`");
                    into.flaw = Some(self.flaw(Flaw::new(attribute.name, message).opaque(what)));
                }
            }
        }
    }

    /// The operands as sizes. A type stands for its alignment.
    fn sizes(&mut self, attribute: &Attribute) -> Parsed<Vec<u64>> {
        let operands = attribute.operands.as_ref();
        let mut sizes = Vec::new();
        for operand in operands.map_err(|&flaw| self.depend(flaw))? {
            sizes.push(match *operand {
                Operand::Expr(size) => self.size(size)?,
                Operand::Type(written) => {
                    let ty = self.type_name(written);
                    let first = self.tree.type_names[written].specifiers.first;
                    self.layout(ty, first)?.align
                }
            });
        }
        Ok(sizes)
    }

    fn alignment(&mut self, attribute: &Attribute, into: &mut Attributes) {
        match self.sizes(attribute).as_deref() {
            Ok([]) => into.aligned = into.aligned.max(Some(16)),
            Ok([0]) if attribute.kind == Kind::Alignas => {}
            Ok(&[align]) if align.is_power_of_two() && align <= limits::ALIGNMENT => {
                into.aligned = into.aligned.max(Some(align));
            }
            Ok(_) => {
                let most = limits::ALIGNMENT;
                let message = format!("an alignment must be a power of two up to {most}");
                into.flaw = Some(self.mistake(attribute.name, message));
            }
            Err(flaw) => into.flaw = Some(*flaw),
        }
    }

    fn vector_attribute(&mut self, attribute: &Attribute, into: &mut Attributes) {
        let token = attribute.name;
        match (self.sizes(attribute).as_deref(), attribute.kind) {
            (Ok(&[bytes]), Kind::Bytes) => into.reshape = Some((token, Reshape::Bytes(bytes))),
            (Ok(&[lanes]), _) => into.reshape = Some((token, Reshape::Lanes(lanes))),
            (Ok(_), _) => into.flaw = Some(self.mistake(token, "expected one size")),
            (Err(flaw), _) => into.flaw = Some(*flaw),
        }
    }

    fn kernel_attribute(&mut self, attribute: &Attribute, into: &mut Attributes) {
        if attribute.kind == Kind::TypeHint {
            if let Ok(&[Operand::Type(written)]) = attribute.operands.as_deref() {
                into.kernel.type_hint = Some(self.type_name(written));
            }
            return;
        }
        // The built kernel is asked for its size, so the interface can do without.
        let Ok(sizes) = self.sizes(attribute) else {
            return;
        };
        let three = <[u64; 3]>::try_from(&sizes[..]).ok();
        match (attribute.kind, three.filter(|sizes| !sizes.contains(&0))) {
            (Kind::SubGroupSize, _) => into.kernel.sub_group_size = sizes.first().copied(),
            (Kind::SizeHint, sizes) => into.kernel.size_hint = sizes,
            (_, sizes @ Some(_)) => into.kernel.required_size = sizes,
            (_, None) => {
                let message = "`reqd_work_group_size` takes three sizes above zero";
                let help = "write 1 for a dimension that is not used";
                into.kernel_flaw = Some(self.flaw(Flaw::new(attribute.name, message).help(help)));
            }
        }
    }

    /// The type that a declaration starts from, as its attributes change it.
    pub(super) fn reshape(&mut self, mut ty: CType, attributes: &Attributes) -> CType {
        ty.qualifiers.space = attributes.space.or(ty.qualifiers.space);
        let Some((token, reshape)) = attributes.reshape else {
            return ty;
        };
        let lanes = |scalar: Scalar| match reshape {
            Reshape::Lanes(lanes) => (scalar, lanes),
            Reshape::Bytes(bytes) => (scalar, bytes / scalar.size()),
        };
        match self.types.scalar(ty).map(lanes) {
            Some((scalar, lanes @ (2 | 3 | 4 | 8 | 16))) => {
                CType::vector(scalar, lanes as u8).qualified(ty.qualifiers)
            }
            _ => self.refuse_type(
                Flaw::new(token, "a vector must hold 2, 3, 4, 8 or 16 numbers")
                    .opaque("a vector of a kind that OpenCL C lacks"),
            ),
        }
    }
}
