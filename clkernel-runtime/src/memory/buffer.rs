//! The owners and borrowers that dereference to a `DeviceSlice`.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};

use bytemuck::Pod;

use super::slice::Elements;
use super::{DeviceSlice, Region};
use crate::Result;

/// Elements on a device: what `Box<[T]>` is to host memory.
///
/// [`Queue::upload`](crate::Queue::upload) and [`Queue::zeros`](crate::Queue::zeros) make one, and
/// its methods are those of [`DeviceSlice`]. It may be dropped while commands still use it.
///
/// ```
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut buffer = queue.zeros::<f32>(3)?;
/// queue.write(&mut buffer.slice_mut(1..)?, &[0.5, 2.0])?;
/// assert_eq!(queue.download(&buffer)?, [0.0, 0.5, 2.0]);
/// # Ok::<(), clkernel::Error>(())
/// ```
pub struct Buffer<T>(Elements, PhantomData<T>);

/// A part of a buffer, for reading. See [`DeviceSlice::slice`].
pub struct View<'a, T>(Elements, PhantomData<&'a [T]>);

/// A part of a buffer, for reading and writing. See [`DeviceSlice::slice_mut`].
pub struct ViewMut<'a, T>(Elements, PhantomData<&'a mut [T]>);

impl<T> Buffer<T> {
    /// `region` is the size of `len` elements.
    pub(crate) fn new(region: Region, len: usize) -> Self {
        Self(Elements { region, len }, PhantomData)
    }
}

impl<T> View<'_, T> {
    pub(super) fn new(elements: Elements) -> Self {
        Self(elements, PhantomData)
    }
}

impl<T> ViewMut<'_, T> {
    pub(super) fn new(elements: Elements) -> Self {
        Self(elements, PhantomData)
    }
}

impl<'a, T: Pod> View<'a, T> {
    /// Like [`DeviceSlice::slice`], but the result borrows the buffer and not this view, so that a
    /// function can return it.
    ///
    /// ```
    /// use clkernel::{DeviceSlice, Result, View};
    ///
    /// fn row(bytes: &DeviceSlice<u8>, index: usize) -> Result<View<'_, u16>> {
    ///     bytes.cast::<u16>()?.into_slice(2 * index..2 * index + 2)
    /// }
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let bytes = queue.upload(&[0, 0, 0, 0, 1, 1, 2, 2])?;
    /// assert_eq!(queue.download(&row(&bytes, 1)?)?, [257, 514]);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `slice`.
    pub fn into_slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.within(range).map(Self::new)
    }

    /// Like [`DeviceSlice::cast`], but the result borrows the buffer and not this view.
    ///
    /// # Errors
    /// As for `cast`.
    pub fn into_cast<U: Pod>(self) -> Result<View<'a, U>> {
        self.as_elements_of::<U>().map(View::new)
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// Like [`View::into_slice`].
    ///
    /// # Errors
    /// As for [`DeviceSlice::slice`].
    pub fn into_slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.within(range).map(Self::new)
    }

    /// Like [`View::into_cast`].
    ///
    /// # Errors
    /// As for [`DeviceSlice::cast`].
    pub fn into_cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        self.as_elements_of::<U>().map(ViewMut::new)
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        let Elements { region, len } = &self.0;
        Self::new(Elements {
            region: region.part(0, region.bytes),
            len: *len,
        })
    }
}

macro_rules! slices {
    ($($holder:ty),*) => {$(
        impl<T> Deref for $holder {
            type Target = DeviceSlice<T>;

            #[inline]
            fn deref(&self) -> &DeviceSlice<T> {
                DeviceSlice::of(&self.0)
            }
        }

        impl<T> fmt::Debug for $holder {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    )*};
}

slices!(Buffer<T>, View<'_, T>, ViewMut<'_, T>);

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        DeviceSlice::of_mut(&mut self.0)
    }
}

impl<T> DerefMut for ViewMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        DeviceSlice::of_mut(&mut self.0)
    }
}
