//! The one shape in which arguments reach a launch.

use crate::image::Storage;
use crate::memory::Region;
use crate::order::Access;
use crate::{DeviceSlice, Image, Queue, Sampler};

/// One argument, whatever its type in Rust.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "other crates go through the functions")]
pub enum Argument<'a> {
    /// The bytes, and their type's alignment.
    Value(&'a [u8], usize),
    Buffer(&'a Region, Access),
    Local {
        len: usize,
        size: usize,
        alignment: usize,
    },
    Image(&'a Storage, Access),
    Sampler(&'a Sampler),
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

    /// Comes after the launch has been enqueued.
    #[inline]
    pub(super) fn record(&self, queue: &Queue) {
        let (allocation, access) = match *self {
            Self::Buffer(region, access) => (region.allocation(), access),
            Self::Image(image, access) => (Some(image.allocation()), access),
            _ => return,
        };
        if let Some(allocation) = allocation {
            allocation.record(queue, access);
        }
    }
}
