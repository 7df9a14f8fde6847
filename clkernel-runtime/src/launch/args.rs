//! What can be passed to a kernel.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::contract::{Checked, Geometry};
use crate::driver::WorkSize;
use crate::image::Storage;
use crate::memory::Region;
use crate::order::Access;
use crate::{DeviceSlice, Image, Queue, Result, Sampler};

/// The arguments that a [`Launch`](crate::Launch) holds. Only generated code makes them.
pub trait Args: Bind {
    /// What the macro found in the kernel's body.
    #[doc(hidden)]
    type Body;
}

/// The arguments of a kernel that `run` can check.
///
/// It lets a function take any such launch, as `Launch<'_, impl Runnable>`.
pub trait Runnable: Args {}

impl<A: Args<Body: Sound>> Runnable for A {}

/// A body that has no mistake and can be checked. For any other kernel the macro makes a type whose
/// implementation has a bound that never holds, and that bound's message says why.
pub trait Sound {}

impl Sound for () {}

/// A kernel's arguments `A`, marked with the verdict `B` on its body.
pub struct Arguments<A, B>(pub(super) A, pub(super) PhantomData<fn() -> B>);

impl<A: Bind, B> Args for Arguments<A, B> {
    type Body = B;
}

impl Args for () {
    type Body = ();
}

/// A list of arguments, with its contract if it has one.
pub trait Bind {
    fn is_under_contract(&self) -> bool {
        false
    }

    #[inline]
    fn check(&self, _: &WorkSize) -> Result<()> {
        Ok(())
    }

    fn each(&self, visit: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()>;

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        self.each(&mut visit)
    }
}

/// `Bind` for code that is compiled once, and not for each kernel.
pub(super) trait AnyArgs {
    fn has_contract(&self) -> bool;
    fn check_contract(&self, work: &WorkSize) -> Result<()>;
    fn visit(&self, visit: &mut dyn FnMut(Argument<'_>) -> Result<()>) -> Result<()>;
}

impl<A: Bind> AnyArgs for A {
    fn has_contract(&self) -> bool {
        self.is_under_contract()
    }

    fn check_contract(&self, work: &WorkSize) -> Result<()> {
        self.check(work)
    }

    fn visit(&self, visit: &mut dyn FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        self.for_each(visit)
    }
}

impl Bind for &dyn AnyArgs {
    fn is_under_contract(&self) -> bool {
        (**self).has_contract()
    }

    fn check(&self, work: &WorkSize) -> Result<()> {
        (**self).check_contract(work)
    }

    fn each(&self, visit: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        (**self).visit(visit)
    }
}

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
    pub(super) fn memory_bytes(self) -> usize {
        match self {
            Self::Buffer(region, _) => region.bytes,
            Self::Local { len, size, .. } => len.saturating_mul(size),
            _ => 0,
        }
    }

    /// Comes after the launch has been enqueued.
    #[inline]
    pub(super) fn record(self, queue: &Queue) {
        let (allocation, access) = match self {
            Self::Buffer(region, access) => (region.allocation(), access),
            Self::Image(image, access) => (Some(image.allocation()), access),
            _ => return,
        };
        if let Some(allocation) = allocation {
            allocation.record(queue, access);
        }
    }
}

/// An argument by value.
pub struct Value<T: Pod>(pub T);

/// The argument for a `local T *` parameter: scratch memory that each work-group has to itself.
///
/// ```
/// clkernel::cl_kernel! {
///     kernel void reverse(global int *data, local int *tile) {
///         size_t i = get_local_id(0);
///         tile[i] = data[i];
///         barrier(CLK_LOCAL_MEM_FENCE);
///         data[i] = tile[get_local_size(0) - 1 - i];
///     }
/// }
/// # use clkernel::{Local, NdRange};
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut data = queue.upload(&[1, 2, 3])?;
/// reverse(&mut data, Local::new(3)).run(&queue, NdRange::new(3).local(3))?;
/// assert_eq!(queue.download(&data)?, [3, 2, 1]);
/// # Ok::<(), clkernel::Error>(())
/// ```
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T> Local<T> {
    /// Room for this many elements, which `run` starts as zeros and `launch` leaves undefined.
    #[inline]
    pub const fn new(elements: usize) -> Self {
        Self {
            len: elements,
            element: PhantomData,
        }
    }

    /// The number of elements.
    #[inline]
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T> Clone for Local<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<T> {}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Local").field(&self.len).finish()
    }
}

impl Bind for () {
    #[inline]
    fn each(&self, _: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        Ok(())
    }
}

impl<A: Bind, B: Bind> Bind for (A, B) {
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        self.0.each(visit)?;
        self.1.each(visit)
    }
}

impl Bind for &[Argument<'_>] {
    fn each(&self, visit: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        self.iter().copied().try_for_each(visit)
    }
}

impl<A: Bind, B> Bind for Arguments<A, B> {
    fn is_under_contract(&self) -> bool {
        self.0.is_under_contract()
    }

    #[inline]
    fn check(&self, work: &WorkSize) -> Result<()> {
        self.0.check(work)
    }

    #[inline]
    fn each(&self, visit: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        self.0.each(visit)
    }
}

impl<A: Bind, F: Fn(usize, &Geometry) -> Option<bool>> Bind for Checked<A, F> {
    fn is_under_contract(&self) -> bool {
        true
    }

    #[inline]
    fn check(&self, work: &WorkSize) -> Result<()> {
        self.contract.check(work, &self.holds)
    }

    #[inline]
    fn each(&self, visit: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
        self.args.each(visit)
    }
}

macro_rules! single_arguments {
    ($([$($generics:tt)*] $type:ty: |$this:ident| $argument:expr;)*) => {$(
        impl<$($generics)*> Bind for $type {
            #[inline(always)]
            fn each(&self, visit: &mut impl FnMut(Argument<'_>) -> Result<()>) -> Result<()> {
                let $this = self;
                visit($argument)
            }
        }
    )*};
}

single_arguments! {
    [T: Pod] Value<T>: |value| Argument::Value(bytemuck::bytes_of(&value.0), align_of::<T>());
    [T] Local<T>: |local| Argument::Local {
        len: local.len,
        size: size_of::<T>(),
        alignment: align_of::<T>(),
    };
    [T] &DeviceSlice<T>: |slice| Argument::Buffer(slice.region(), Access::Read);
    [T] &mut DeviceSlice<T>: |slice| Argument::Buffer(slice.region(), Access::Write);
    [I: Image] &I: |image| Argument::Image(image.storage(), Access::Read);
    [I: Image] &mut I: |image| Argument::Image(image.storage(), Access::Write);
    [] &Sampler: |sampler| Argument::Sampler(sampler);
}
