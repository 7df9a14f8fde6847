//! The arguments of a generated function, with their types.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::argument::Argument;
use super::contract::{Check, Checked, Geometry};
use crate::order::Access;
use crate::{DeviceSlice, Image, Sampler};

/// The arguments that a [`Launch`](crate::Launch) holds. Only generated code makes them.
pub trait Args: Lend {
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

/// Arguments that can be lent to a launch as one slice, with their contract if they have one.
pub trait Lend {
    fn lend<R>(&self, launch: impl FnOnce(&[Argument<'_>], Option<&dyn Check>) -> R) -> R;
}

/// A kernel's `N` arguments `A`, marked with the verdict `B` on its body.
pub struct Arguments<A, B, const N: usize>(pub(super) A, pub(super) PhantomData<fn() -> B>);

impl<A: Tree, B, const N: usize> Args for Arguments<A, B, N> {
    type Body = B;
}

impl<A: Tree, B, const N: usize> Lend for Arguments<A, B, N> {
    #[inline(always)]
    fn lend<R>(&self, launch: impl FnOnce(&[Argument<'_>], Option<&dyn Check>) -> R) -> R {
        let mut arguments = [Argument::Value(&[], 0); N];
        self.0.flatten(&mut arguments);
        launch(&arguments, self.0.contract())
    }
}

impl Args for &[Argument<'_>] {
    type Body = ();
}

impl Lend for &[Argument<'_>] {
    fn lend<R>(&self, launch: impl FnOnce(&[Argument<'_>], Option<&dyn Check>) -> R) -> R {
        launch(self, None)
    }
}

impl Args for () {
    type Body = ();
}

impl Lend for () {
    fn lend<R>(&self, launch: impl FnOnce(&[Argument<'_>], Option<&dyn Check>) -> R) -> R {
        launch(&[], None)
    }
}

/// Typed arguments in nested pairs, as the macro writes them.
pub trait Tree {
    /// The number of arguments.
    const LEN: usize;

    /// Writes them to `into`, whose length is `LEN`.
    fn flatten<'a>(&'a self, into: &mut [Argument<'a>]);

    #[inline(always)]
    fn contract(&self) -> Option<&dyn Check> {
        None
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

impl Tree for () {
    const LEN: usize = 0;

    #[inline(always)]
    fn flatten(&self, _: &mut [Argument<'_>]) {}
}

impl<A: Tree, B: Tree> Tree for (A, B) {
    const LEN: usize = A::LEN + B::LEN;

    #[inline(always)]
    fn flatten<'a>(&'a self, into: &mut [Argument<'a>]) {
        let (first, second) = into.split_at_mut(A::LEN);
        self.0.flatten(first);
        self.1.flatten(second);
    }
}

impl<A: Tree, F: Fn(usize, &Geometry) -> Option<bool>> Tree for Checked<A, F> {
    const LEN: usize = A::LEN;

    #[inline(always)]
    fn flatten<'a>(&'a self, into: &mut [Argument<'a>]) {
        self.args.flatten(into);
    }

    #[inline(always)]
    fn contract(&self) -> Option<&dyn Check> {
        Some(self)
    }
}

macro_rules! single_arguments {
    ($([$($generics:tt)*] $type:ty: |$this:ident| $argument:expr;)*) => {$(
        impl<$($generics)*> Tree for $type {
            const LEN: usize = 1;

            #[inline(always)]
            fn flatten<'a>(&'a self, into: &mut [Argument<'a>]) {
                let $this = self;
                into[0] = $argument;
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
