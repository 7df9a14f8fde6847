//! Sizes, alignments and offsets, by clang's rules.

use super::{CType, Keyword, Kind, Length, Member, Node, Tagged, Types};
use crate::flaw::FlawId;
use crate::{Layout, limits};

#[derive(Clone, Copy, Debug)]
pub enum NoLayout {
    /// It is `void`, a function, a handle, or not yet defined.
    Incomplete,
    TooLarge,
    Flawed(FlawId),
}

impl Types {
    /// The size and alignment of `ty`. `void`, handles, and types that are undefined or unknown
    /// have none.
    pub fn layout(&self, ty: CType) -> Option<Layout> {
        self.measure(ty).ok()
    }

    pub(crate) fn measure(&self, ty: CType) -> Result<Layout, NoLayout> {
        let natural = |size| Layout { size, align: size };
        let layout = match (self.node(ty), self.kind(ty)) {
            (Node::Flawed(flaw), _) => return Err(NoLayout::Flawed(flaw)),
            (Node::Tagged(id), _) => self.tagged[id].layout?,
            (Node::Array(element, length), _) => self.measure_array(element, length)?,
            (_, Kind::Bool) => natural(1),
            (_, Kind::Scalar(scalar) | Kind::Atomic(scalar)) => natural(scalar.size()),
            (_, Kind::Vector(scalar, lanes)) => {
                natural(scalar.size() * u64::from(lanes.next_power_of_two()))
            }
            (_, Kind::Pointer(_)) => natural(self.size_t().size()),
            _ => return Err(NoLayout::Incomplete),
        };
        Ok(Layout {
            align: ty.align.map_or(layout.align, |bits| 1 << (bits.get() - 1)),
            ..layout
        })
    }

    fn measure_array(&self, element: CType, length: Length) -> Result<Layout, NoLayout> {
        let Layout { size, align } = self.measure(element)?;
        let length = match length {
            Length::Known(length) => length,
            Length::Open => 0,
            Length::Flawed(flaw) => return Err(NoLayout::Flawed(flaw)),
        };
        let size = size
            .checked_mul(length)
            .filter(|&size| size <= limits::TYPE_BYTES);
        Ok(Layout {
            size: size.ok_or(NoLayout::TooLarge)?.next_multiple_of(align),
            align,
        })
    }

    /// Sets the offsets of a struct's or union's members. `pack` is that of `#pragma pack`.
    pub(crate) fn place(
        &self,
        record: &Tagged,
        members: &mut [Member],
        pack: Option<u64>,
    ) -> Result<Layout, NoLayout> {
        let (mut size, mut align) = (0u64, record.aligned.unwrap_or(1));
        for member in members {
            let own = self.measure(member.ty)?;
            let natural = if record.packed || member.packed {
                1
            } else {
                own.align
            };
            member.align = natural
                .max(member.aligned.unwrap_or(1))
                .min(pack.unwrap_or(u64::MAX));
            member.offset = match record.keyword {
                Keyword::Union => 0,
                _ => size.next_multiple_of(member.align),
            };

            size = size.max(member.offset + own.size);
            align = align.max(member.align);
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
