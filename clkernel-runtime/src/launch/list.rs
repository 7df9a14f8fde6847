//! Arguments whose number and types are known only at run time.

use std::any::{TypeId, type_name};
use std::fmt;

use bytemuck::Pod;

use super::argument::Argument;
use crate::{
    Buffer, DeviceSlice, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d,
    Local, Sampler, View, ViewMut,
};

/// Makes an [`ArgList`], for [`Module::call`](crate::Module::call).
///
/// It takes what a generated function would: values, `&` and `&mut` of buffers, views and images,
/// [`Local`] and `&Sampler`. Give each number its type, since Rust would take `2.0` for an `f64`.
#[macro_export]
macro_rules! args {
    ($($argument:expr),* $(,)?) => {
        $crate::ArgList::new()$(.with($argument))*
    };
}

/// The arguments for a kernel of a [`Module`](crate::Module).
///
/// ```
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let inputs = [queue.upload(&[1, 2])?, queue.upload(&[3, 4])?];
/// let mut sum = queue.zeros::<i32>(2)?;
/// let mut list = clkernel::args![&mut sum];
/// for input in &inputs {
///     list.push(input);
/// }
/// # Ok::<(), clkernel::Error>(())
/// ```
#[derive(Default)]
pub struct ArgList<'a> {
    pub(crate) items: Vec<ListItem<'a>>,
    /// The bytes of all values, one after another.
    values: Vec<u8>,
}

pub(crate) struct ListItem<'a> {
    /// A value's bytes are in the list's `values` instead.
    pub argument: Argument<'a>,
    /// The type of the value or of the elements.
    pub ty: RustType,
}

pub(crate) struct RustType {
    pub id: TypeId,
    pub name: &'static str,
    pub size: usize,
}

/// What can be an argument in an [`ArgList`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's argument",
    note = "pass a `Pod` value, `&` or `&mut` of a buffer or an image, a `Local` or a `&Sampler`"
)]
pub trait IntoArg<'a>: Listable<'a> {}

impl<'a, T: Listable<'a>> IntoArg<'a> for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's argument",
    note = "pass a `Pod` value, `&` or `&mut` of a buffer or an image, a `Local` or a `&Sampler`"
)]
pub trait Listable<'a> {
    fn join(self, list: &mut ArgList<'a>);
}

impl<'a> ArgList<'a> {
    /// No arguments.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an argument at the end.
    #[inline]
    pub fn push(&mut self, argument: impl IntoArg<'a>) {
        argument.join(self);
    }

    /// Like [`push`](Self::push), for a chain of calls.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn with(mut self, argument: impl IntoArg<'a>) -> Self {
        self.push(argument);
        self
    }

    #[inline]
    fn add<T: 'static>(&mut self, argument: Argument<'a>) {
        /// Most kernels' arguments then take one allocation.
        const USUAL: usize = 8;

        if self.items.capacity() == 0 {
            self.items = Vec::with_capacity(USUAL);
        }
        let ty = RustType {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            size: size_of::<T>(),
        };
        self.items.push(ListItem { argument, ty });
    }
}

impl<'a, A: IntoArg<'a>> Extend<A> for ArgList<'a> {
    fn extend<I: IntoIterator<Item = A>>(&mut self, arguments: I) {
        arguments
            .into_iter()
            .for_each(|argument| self.push(argument));
    }
}

impl fmt::Debug for ArgList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArgList")
            .field("len", &self.items.len())
            .finish_non_exhaustive()
    }
}

/// A complete list, whose values point to their bytes.
pub(super) struct SealedList<'a> {
    arguments: Vec<Argument<'a>>,
    _values: Vec<u8>,
}

impl<'a> SealedList<'a> {
    #[inline]
    pub(super) fn new(ArgList { items, values }: ArgList<'a>) -> Self {
        // SAFETY: the bytes stay on the heap, unchanged, for as long as the list lives, and
        // `arguments` lends them for no longer than that.
        let mut rest = unsafe { std::slice::from_raw_parts(values.as_ptr(), values.len()) };
        let complete = |item: ListItem<'a>| match item.argument {
            Argument::Value(_, alignment) => {
                let bytes;
                (bytes, rest) = rest.split_at(item.ty.size);
                Argument::Value(bytes, alignment)
            }
            other => other,
        };
        Self {
            arguments: items.into_iter().map(complete).collect(),
            _values: values,
        }
    }

    #[inline]
    pub(super) fn arguments(&self) -> &[Argument<'_>] {
        &self.arguments
    }
}

impl<'a, T: Pod> Listable<'a> for T {
    #[inline]
    fn join(self, list: &mut ArgList<'a>) {
        /// Most kernels' values then take one allocation.
        const USUAL: usize = 64;

        if list.values.capacity() == 0 {
            list.values = Vec::with_capacity(USUAL);
        }
        list.values.extend_from_slice(bytemuck::bytes_of(&self));
        list.add::<T>(Argument::Value(&[], align_of::<T>()));
    }
}

impl<'a, T: Pod> Listable<'a> for Local<T> {
    fn join(self, list: &mut ArgList<'a>) {
        list.add::<T>(Argument::Local {
            len: self.len(),
            size: size_of::<T>(),
            alignment: align_of::<T>(),
        });
    }
}

impl<'a> Listable<'a> for &'a Sampler {
    fn join(self, list: &mut ArgList<'a>) {
        list.add::<()>(Argument::Sampler(self));
    }
}

macro_rules! buffers {
    ($($constructor:ident: $type:ty,)*) => {$(
        impl<'a, T: Pod> Listable<'a> for $type {
            #[inline]
            fn join(self, list: &mut ArgList<'a>) {
                list.add::<T>(Argument::$constructor::<T>(self));
            }
        }
    )*};
}

buffers! {
    buffer: &'a Buffer<T>,
    buffer: &'a DeviceSlice<T>,
    buffer: &'a View<'_, T>,
    buffer: &'a ViewMut<'_, T>,
    buffer_mut: &'a mut Buffer<T>,
    buffer_mut: &'a mut DeviceSlice<T>,
    buffer_mut: &'a mut ViewMut<'_, T>,
}

macro_rules! images {
    ($($type:ty),*) => {$(
        impl<'a> Listable<'a> for &'a $type {
            fn join(self, list: &mut ArgList<'a>) {
                list.add::<()>(Argument::image(self));
            }
        }

        impl<'a> Listable<'a> for &'a mut $type {
            fn join(self, list: &mut ArgList<'a>) {
                list.add::<()>(Argument::image_mut(self));
            }
        }
    )*};
}

images!(
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d
);
