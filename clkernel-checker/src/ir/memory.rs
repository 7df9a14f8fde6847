//! Objects, and the places where they are accessed.

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{AddressSpace, Extent, Id};

use super::{Axis, ExprId, Hazard, Step, Type, VariableId};

pub type ObjectId = Id<Object>;
pub type SiteId = Id<Site>;

/// Bytes that a pointer may move within.
#[derive(Clone)]
pub struct Object {
    /// As the user knows it.
    pub name: String,
    pub home: Home,
    pub space: AddressSpace,
    /// That of the elements for an argument, and else that of the whole.
    pub ty: Type,
    pub writable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    /// What this parameter of the kernel points to.
    Argument(u32),
    /// A variable, or a member of one that is sealed.
    Variable(VariableId, Vec<Step>),
    /// A member of some sealed value, which a `Point` statement finds.
    Member,
}

/// A place in the user's text where something may go wrong.
#[derive(Clone)]
pub struct Site {
    pub kind: SiteKind,
    pub extent: Extent,
    /// The global ids that a fault names, where a thread does several work-items or another one.
    pub work_item: Option<[ExprId; 3]>,
    /// It is an access of an asynchronous copy. That belongs to no work-item, so it can race even
    /// with the one that happens to make it.
    pub is_async: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum SiteKind {
    Memory,
    Pixel,
    /// A read through a sampler, which cannot leave its image.
    Sample,
    /// A loop that is not known to end.
    Loop,
    Hazard(Hazard),
    /// With the function that the group must reach together.
    Vote(Group, String),
    /// A loop, or a call that reaches one, on a driver that limits their iterations.
    LoopLimit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub site: SiteId,
    pub region: ExprId,
    pub offset: Offset,
    /// What lies at the offset. Never an array.
    pub ty: Type,
    pub path: Vec<Step>,
    /// The bytes from the offset on that must lie within the object.
    pub extent: u64,
    /// What the address must be a multiple of.
    pub align: u64,
    pub writes: bool,
    pub volatile: bool,
    /// The pointer is advanced in bytes before it is cast, and not indexed after the cast.
    pub steps_in_bytes: bool,
}

/// A sum of bytes, modulo 2⁶⁴.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offset {
    pub terms: Vec<Term>,
    pub constant: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// Of any integer type.
    pub index: ExprId,
    pub stride: i64,
}

/// Where an image is read without a sampler, or written. The image is a call's first operand,
/// and the coordinate its second.
#[derive(Clone, Debug, PartialEq)]
pub struct Pixel {
    pub site: SiteId,
    /// What each lane of the coordinate runs along.
    pub axes: &'static [Axis],
    pub writes: bool,
}

impl Site {
    pub fn new(kind: SiteKind, extent: Extent) -> Self {
        Self {
            kind,
            extent,
            work_item: None,
            is_async: false,
        }
    }
}

impl Offset {
    pub fn of(index: ExprId, stride: u64) -> Self {
        let stride = stride.cast_signed();
        Self {
            terms: vec![Term { index, stride }],
            constant: 0,
        }
    }

    pub fn is_multiple_of(&self, unit: u64) -> bool {
        let strides = self.terms.iter().map(|term| term.stride);
        let mut all = strides.chain([self.constant]);
        unit != 0 && all.all(|bytes| bytes.unsigned_abs().is_multiple_of(unit))
    }
}
