//! The types of values, with their layouts.

use std::collections::HashMap;

use clkernel_syntax::typed::{AddressSpace, Arena, Id, ImageType};
use clkernel_syntax::{Access, Layout, Scalar};

use super::Step;

pub type RecordId = Id<Record>;

/// The printed form of a region has this layout on every device.
const REGION: Layout = Layout { size: 32, align: 8 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// A scalar if it has one lane. A `bool` is a `uchar`.
    Number(Scalar, u8),
    /// The element is kept in [`Types`].
    Array(Id<Type>, u64),
    Record(RecordId),
    /// An object: where it starts, how long it is, and whether it may be written.
    Region(AddressSpace),
    Image(ImageType, Access),
    Sampler,
}

#[derive(Clone)]
pub struct Record {
    pub name: String,
    pub union: bool,
    pub fields: Vec<Field>,
    pub layout: Layout,
    /// A region lies in it, so its bytes may never be reached as another type.
    pub sealed: bool,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub offset: u64,
}

#[derive(Clone, Default)]
pub struct Types {
    /// Each after those that it holds.
    pub records: Arena<Record>,
    /// Whether some type has bytes that a store leaves undefined.
    pub has_gaps: bool,
    elements: Arena<Type>,
    element_ids: HashMap<Type, Id<Type>>,
    pointers: HashMap<AddressSpace, RecordId>,
    narrow_addresses: bool,
}

impl Type {
    pub const INT: Self = Self::Number(Scalar::Int, 1);
    pub const UINT: Self = Self::Number(Scalar::Uint, 1);
    pub const LONG: Self = Self::Number(Scalar::Long, 1);
    pub const ULONG: Self = Self::Number(Scalar::Ulong, 1);
    pub const BYTE: Self = Self::Number(Scalar::Uchar, 1);

    /// The type of each lane, if it is an integer or a vector of them.
    pub fn integer(self) -> Option<Scalar> {
        match self {
            Self::Number(scalar, _) if !scalar.is_float() => Some(scalar),
            _ => None,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Number(scalar, _) if scalar.is_float())
    }

    pub fn lanes(self) -> u8 {
        match self {
            Self::Number(_, lanes) => lanes,
            _ => 1,
        }
    }

    pub fn with_lanes(self, lanes: u8) -> Self {
        match self {
            Self::Number(scalar, _) => Self::Number(scalar, lanes),
            other => other,
        }
    }

    pub fn is_signed(self) -> bool {
        self.integer().is_some_and(|scalar| !scalar.is_unsigned())
    }

    /// The unsigned type of the same width.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Number(Scalar::Char, lanes) => Self::Number(Scalar::Uchar, lanes),
            Self::Number(Scalar::Short, lanes) => Self::Number(Scalar::Ushort, lanes),
            Self::Number(Scalar::Int, lanes) => Self::Number(Scalar::Uint, lanes),
            Self::Number(Scalar::Long, lanes) => Self::Number(Scalar::Ulong, lanes),
            other => other,
        }
    }

    /// The least and the greatest value of an integer type.
    pub fn limits(scalar: Scalar) -> (i128, i128) {
        let values = 1i128 << (8 * scalar.size());
        if scalar.is_unsigned() {
            (0, values - 1)
        } else {
            (-values / 2, values / 2 - 1)
        }
    }

    /// The value of an integer type that has the low bits of `value`.
    pub fn wrap(scalar: Scalar, value: i128) -> i128 {
        let (least, greatest) = Self::limits(scalar);
        value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least
    }
}

impl Types {
    pub fn new(address_bits: u32) -> Self {
        Self {
            narrow_addresses: address_bits == 32,
            ..Self::default()
        }
    }

    pub fn size_t(&self) -> Type {
        if self.narrow_addresses {
            Type::UINT
        } else {
            Type::ULONG
        }
    }

    pub fn array(&mut self, element: Type, length: u64) -> Type {
        let id = self.element_ids.entry(element);
        Type::Array(*id.or_insert_with(|| self.elements.add(element)), length)
    }

    pub fn element(&self, id: Id<Type>) -> Type {
        self.elements[id]
    }

    /// How a pointer is kept in memory: a region, and an offset.
    pub fn pointer(&mut self, space: AddressSpace) -> Type {
        let record = *self.pointers.entry(space).or_insert_with(|| {
            let field = |name: &str, ty, offset| Field {
                name: name.into(),
                ty,
                offset,
            };
            self.records.add(Record {
                name: format!("{}_pointer", space.c_name()),
                union: false,
                fields: vec![
                    field("region", Type::Region(space), 0),
                    field("offset", Type::LONG, REGION.size),
                ],
                layout: Layout {
                    size: REGION.size + 8,
                    align: 8,
                },
                sealed: true,
            })
        });
        Type::Record(record)
    }

    pub fn layout(&self, ty: Type) -> Layout {
        match ty {
            Type::Number(scalar, lanes) => {
                let size = scalar.size() * u64::from(lanes).next_power_of_two();
                Layout { size, align: size }
            }
            Type::Array(element, length) => {
                let Layout { size, align } = self.layout(self.element(element));
                let size = size.saturating_mul(length);
                Layout { size, align }
            }
            Type::Record(id) => self.records[id].layout,
            Type::Region(_) => REGION,
            Type::Void | Type::Image(..) | Type::Sampler => Layout { size: 1, align: 1 },
        }
    }

    pub fn size(&self, ty: Type) -> u64 {
        self.layout(ty).size
    }

    /// The element at the bottom of arrays of arrays.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(element, _) = ty {
            ty = self.element(element);
        }
        ty
    }

    pub fn is_sealed(&self, ty: Type) -> bool {
        match self.innermost(ty) {
            Type::Record(id) => self.records[id].sealed,
            other => matches!(other, Type::Region(_)),
        }
    }

    /// The type of a part of `ty`, and its offset. For several lanes that is the first one's.
    pub fn part(&self, ty: Type, step: &Step) -> (Type, u64) {
        match (ty, step) {
            (Type::Record(id), &Step::Field(index)) => {
                let field = &self.records[id].fields[index as usize];
                (field.ty, field.offset)
            }
            (Type::Array(element, _), &Step::Element(index)) => {
                let element = self.element(element);
                (element, index * self.size(element))
            }
            (Type::Number(scalar, _), Step::Lanes(lanes)) => (
                Type::Number(scalar, lanes.len() as u8),
                u64::from(lanes[0]) * scalar.size(),
            ),
            _ => unreachable!("{ty:?} has no part {step:?}"),
        }
    }

    /// The same for a whole path.
    pub fn follow(&self, ty: Type, path: &[Step]) -> (Type, u64) {
        path.iter().fold((ty, 0), |(ty, offset), step| {
            let (part, within) = self.part(ty, step);
            (part, offset + within)
        })
    }
}
