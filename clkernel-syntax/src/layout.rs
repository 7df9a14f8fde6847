//! Sizes, alignments and offsets, by clang's rules for a 64-bit device.

use crate::ctype::{CType, Length, Member, NoLayout, Node, Tagged, Types};
use crate::{Layout, limits};

impl Types {
    pub fn layout(&self, ty: CType) -> Result<Layout, NoLayout> {
        let natural = |size| Layout { size, align: size };
        let layout = match self.node(ty) {
            Node::Scalar(scalar)
            | Node::Generic(scalar)
            | Node::DeviceSized(_, scalar)
            | Node::Atomic(_, scalar) => natural(scalar.size()),
            Node::SignedChar => natural(1),
            Node::Vector(scalar, lanes) => {
                natural(scalar.size() * u64::from(lanes.next_power_of_two()))
            }
            Node::Pointer(_) => natural(8),
            Node::Array(element, length) => {
                let Layout { size, align } = self.layout(*element)?;
                let length = match *length {
                    Length::Known(length) => length,
                    Length::Open => 0,
                    Length::Flawed(flaw) => return Err(NoLayout::Flawed(flaw)),
                };
                let size = size
                    .checked_mul(length)
                    .filter(|&size| size <= limits::TYPE_BYTES);
                Layout {
                    size: size.ok_or(NoLayout::TooLarge)?.next_multiple_of(align),
                    align,
                }
            }
            Node::Tagged(id) => self.tagged[*id].layout?,
            Node::Flawed(flaw) => return Err(NoLayout::Flawed(*flaw)),
            Node::Void
            | Node::Function(..)
            | Node::Image(_)
            | Node::Sampler
            | Node::Handle(_)
            | Node::Pipe(_) => return Err(NoLayout::Incomplete),
        };
        Ok(Layout {
            align: ty.align.map_or(layout.align, u64::from),
            ..layout
        })
    }

    /// Sets the offsets of a struct's or union's members. `pack` is that of `#pragma pack`.
    pub fn place(
        &self,
        record: &Tagged,
        members: &mut [Member],
        pack: Option<u64>,
    ) -> Result<Layout, NoLayout> {
        let (mut size, mut align) = (0u64, record.aligned.unwrap_or(1));
        for member in members {
            let own = self.layout(member.ty)?;
            let natural = if record.packed || member.packed {
                1
            } else {
                own.align
            };
            let wanted = natural
                .max(member.aligned.unwrap_or(1))
                .min(pack.unwrap_or(u64::MAX));
            member.offset = if record.keyword == "union" {
                0
            } else {
                size.next_multiple_of(wanted)
            };
            size = size.max(member.offset + own.size);
            align = align.max(wanted);
            if size > limits::TYPE_BYTES {
                return Err(NoLayout::TooLarge);
            }
        }
        Ok(Layout {
            size: size.next_multiple_of(align),
            align,
        })
    }
}
