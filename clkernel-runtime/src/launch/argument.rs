//! The one shape in which arguments reach a launch.

use crate::fault::Footprint;
use crate::image::Storage;
use crate::memory::{Allocation, Region};
use crate::order::Access;
use crate::{DeviceSlice, Image, Sampler};

/// One argument, whatever its type in Rust.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "other crates go through the functions")]
pub enum Argument<'a> {
    /// The bytes, and their type's alignment.
    Value(&'a [u8], usize),
    Buffer(&'a Region, Access),
    /// The whole buffer that a region lies in, for a kernel that is told the offset and stays within
    /// the region.
    Enclosing(&'a Region, Role),
    Local {
        len: usize,
        size: usize,
        alignment: usize,
    },
    Image(&'a Storage, Access),
    Sampler(&'a Sampler),
}

/// What a kernel does with some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub enum Role {
    /// It only reads it.
    Input,
    /// It only writes it.
    Output,
    /// It may do both.
    Update,
    /// It may do both, but what it finds there has no bearing on its results.
    Scratch,
}

impl Role {
    #[inline]
    pub(crate) fn access(self) -> Access {
        match self {
            Self::Input => Access::Read,
            _ => Access::Write,
        }
    }
}

impl<'a> Argument<'a> {
    /// A value with these bytes.
    pub fn value(bytes: &'a [u8]) -> Self {
        // No type is aligned beyond the largest power of two in its size.
        Self::Value(bytes, 1 << bytes.len().trailing_zeros().min(7))
    }

    /// A buffer that the kernel only reads.
    pub fn buffer<T>(slice: &'a DeviceSlice<T>) -> Self {
        Self::Buffer(slice.region(), Access::Read)
    }

    /// A buffer that it may write.
    pub fn buffer_mut<T>(slice: &'a mut DeviceSlice<T>) -> Self {
        Self::Buffer(slice.region(), Access::Write)
    }

    /// This many bytes of local memory.
    pub fn local(bytes: usize) -> Self {
        Self::Local {
            len: bytes,
            size: 1,
            alignment: 128,
        }
    }

    /// An image that the kernel only reads.
    pub fn image(image: &'a impl Image) -> Self {
        Self::Image(image.storage(), Access::Read)
    }

    /// An image that it may write.
    pub fn image_mut(image: &'a mut impl Image) -> Self {
        Self::Image(image.storage(), Access::Write)
    }

    /// The bytes of a buffer or of local memory, else zero.
    #[inline]
    pub(super) fn memory_bytes(&self) -> usize {
        match *self {
            Self::Buffer(region, _) => region.bytes,
            Self::Local { len, size, .. } => len.saturating_mul(size),
            _ => 0,
        }
    }

    /// The allocation of a buffer or an image, unless it is empty.
    #[inline(always)]
    pub(super) fn allocation(&self) -> Option<(&'a Allocation, Access)> {
        match *self {
            Self::Buffer(region, access) => Some((region.allocation()?, access)),
            Self::Enclosing(region, role) => Some((region.allocation()?, role.access())),
            Self::Image(image, access) => Some((image.allocation(), access)),
            _ => None,
        }
    }

    /// The bytes of a buffer or an image that the kernel can reach, and the most that it does there.
    #[inline(always)]
    pub(super) fn footprint(&self) -> Option<(Footprint<'a>, Role)> {
        let role_of = |access| match access {
            Access::Read => Role::Input,
            Access::Write => Role::Update,
        };
        match *self {
            Self::Buffer(region, access) => Some((region.located()?.1, role_of(access))),
            Self::Enclosing(region, role) => Some((region.located()?.1, role)),
            Self::Image(image, access) => Some((image.footprint(), role_of(access))),
            _ => None,
        }
    }
}
