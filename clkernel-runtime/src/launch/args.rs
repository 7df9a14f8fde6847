//! What can be passed to a kernel.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::binder::Binder;
use super::contract::{Checked, Geometry};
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

pub trait Bind {
    /// Checks the contract, if there is one.
    #[inline]
    fn check(&self, _: &Binder<'_>) -> Result<()> {
        Ok(())
    }

    /// Comes before the launch is enqueued.
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()>;

    /// Comes after it.
    #[inline]
    fn record(&self, _: Enqueued<'_>) {}

    /// Gives each argument's size in bytes if it is a buffer, else zero.
    fn sizes(&self, note: &mut dyn FnMut(usize)) {
        note(0);
    }
}

/// The queue that a launch went to. Users cannot make one, and so cannot call `record`.
#[derive(Clone, Copy)]
pub struct Enqueued<'a>(pub(super) &'a Queue);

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
/// // SAFETY: one work-group, with an element of `data` and of `tile` for each work-item.
/// unsafe { reverse(&mut data, Local::new(3)).launch(&queue, NdRange::new(3).local(3))? };
/// assert_eq!(queue.download(&data)?, [3, 2, 1]);
/// # Ok::<(), clkernel::Error>(())
/// ```
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T> Local<T> {
    /// Room for this many elements, whose first values are undefined.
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
    fn bind(&self, _: &mut Binder<'_>) -> Result<()> {
        Ok(())
    }

    fn sizes(&self, _: &mut dyn FnMut(usize)) {}
}

impl<A: Bind, B> Bind for Arguments<A, B> {
    #[inline]
    fn check(&self, binder: &Binder<'_>) -> Result<()> {
        self.0.check(binder)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.0.bind(binder)
    }

    #[inline]
    fn record(&self, on: Enqueued<'_>) {
        self.0.record(on);
    }

    fn sizes(&self, note: &mut dyn FnMut(usize)) {
        self.0.sizes(note);
    }
}

impl<A: Bind, B: Bind> Bind for (A, B) {
    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.0.bind(binder)?;
        self.1.bind(binder)
    }

    #[inline]
    fn record(&self, on: Enqueued<'_>) {
        self.0.record(on);
        self.1.record(on);
    }

    fn sizes(&self, note: &mut dyn FnMut(usize)) {
        self.0.sizes(note);
        self.1.sizes(note);
    }
}

impl<A: Bind, F: Fn(usize, &Geometry) -> Option<bool>> Bind for Checked<A, F> {
    #[inline]
    fn check(&self, binder: &Binder<'_>) -> Result<()> {
        self.contract.check(binder.work, &self.holds)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.args.bind(binder)
    }

    #[inline]
    fn record(&self, on: Enqueued<'_>) {
        self.args.record(on);
    }

    fn sizes(&self, note: &mut dyn FnMut(usize)) {
        self.args.sizes(note);
    }
}

impl<T: Pod> Bind for Value<T> {
    #[inline(always)]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        binder.value(bytemuck::bytes_of(&self.0), align_of::<T>())
    }
}

impl<T> Bind for Local<T> {
    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        binder.local(self.len, size_of::<T>(), align_of::<T>())
    }
}

impl Bind for &Sampler {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        binder.sampler(self)
    }
}

macro_rules! borrowed_memory {
    ($access:ident $($mut:tt)?) => {
        impl<T> Bind for &$($mut)? DeviceSlice<T> {
            #[inline]
            fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
                binder.region(self.region(), Access::$access)
            }

            #[inline]
            fn record(&self, on: Enqueued<'_>) {
                if let Some(allocation) = self.region().allocation() {
                    allocation.record(on.0, Access::$access);
                }
            }

            fn sizes(&self, note: &mut dyn FnMut(usize)) {
                note(self.region().bytes);
            }
        }

        impl<I: Image> Bind for &$($mut)? I {
            fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
                let image = self.storage();
                image.check_access(Access::$access)?;
                binder.image(image.mem(), image.allocation(), Access::$access)
            }

            fn record(&self, on: Enqueued<'_>) {
                self.storage().allocation().record(on.0, Access::$access);
            }
        }
    };
}

borrowed_memory!(Read);
borrowed_memory!(Write mut);
