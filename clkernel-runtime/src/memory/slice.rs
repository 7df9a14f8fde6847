//! The borrowed form of device memory.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::ptr;

use bytemuck::Pod;

use super::{Region, View, ViewMut};
use crate::{Device, Error, Result};

/// What a [`DeviceSlice`] refers to.
pub(crate) struct Elements {
    pub region: Region,
    pub len: usize,
}

/// A run of elements on a device: what `[T]` is to host memory.
///
/// A [`Buffer`](crate::Buffer), a [`View`] and a [`ViewMut`] all dereference to it. Kernels take
/// `&DeviceSlice<T>` where they only read and `&mut DeviceSlice<T>` where they may write.
///
/// ```
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut numbers = queue.upload(&[1u32, 2, 3, 4])?;
/// let (mut front, back) = numbers.split_at_mut(2)?;
/// queue.copy(&mut front, &back)?;
/// assert_eq!(queue.download(&numbers.slice(..3)?)?, [3, 4, 3]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[repr(C)]
pub struct DeviceSlice<T> {
    elements: Elements,
    element_type: PhantomData<T>,
    /// Makes the type unsized, so that `mem::swap` cannot move a view into a buffer's place.
    tail: [()],
}

impl<T> DeviceSlice<T> {
    #[inline]
    pub(super) fn of(elements: &Elements) -> &Self {
        let wide = ptr::slice_from_raw_parts(ptr::from_ref(elements).cast::<()>(), 0);
        // SAFETY: the type is `repr(C)`, and `elements` is its only field with a size.
        unsafe { &*(wide as *const Self) }
    }

    #[inline]
    pub(super) fn of_mut(elements: &mut Elements) -> &mut Self {
        let wide = ptr::slice_from_raw_parts_mut(ptr::from_mut(elements).cast::<()>(), 0);
        // SAFETY: as in `of`.
        unsafe { &mut *(wide as *mut Self) }
    }

    #[inline]
    pub(crate) fn region(&self) -> &Region {
        &self.elements.region
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.elements.len
    }

    /// The device that holds the elements, or `None` if they have no bytes and so suit any.
    pub fn device(&self) -> Option<&Device> {
        Some(self.region().allocation()?.device())
    }

    /// Whether there are no elements. A kernel gets such a slice as a null pointer.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lets the elements be read although a fault has poisoned them, or one of the launches so far
    /// yet will. They hold whatever those launches left.
    pub fn clear_poison(&self) {
        if let Some((_, footprint)) = self.region().located() {
            footprint.clear();
        }
    }
}

impl<T: Pod> DeviceSlice<T> {
    /// The elements in `range`.
    ///
    /// Transfers and `run` take any view. An unchecked `launch` takes one that starts at a multiple
    /// of [`Device::view_alignment`](crate::Device::view_alignment) bytes.
    ///
    /// # Errors
    /// If the range is reversed or ends past the slice.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.within(range).map(View::new)
    }

    /// Like [`slice`](Self::slice), for writing.
    ///
    /// # Errors
    /// As for `slice`.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.within(range).map(ViewMut::new)
    }

    /// The elements before `mid` and those from it on, which can be used at the same time.
    ///
    /// Order is kept for each buffer as a whole, so commands on the two halves do not overlap.
    ///
    /// # Errors
    /// If `mid` is greater than the length.
    pub fn split_at_mut(&mut self, mid: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        let [front, back] = [self.within(..mid)?, self.within(mid..)?].map(|mut half| {
            half.region.split = true;
            ViewMut::new(half)
        });
        Ok((front, back))
    }

    /// The same bytes as elements of another type.
    ///
    /// # Errors
    /// If the bytes are not a whole number of `U`, or do not start at `U`'s alignment.
    pub fn cast<U: Pod>(&self) -> Result<View<'_, U>> {
        self.as_elements_of::<U>().map(View::new)
    }

    /// Like [`cast`](Self::cast), for writing.
    ///
    /// # Errors
    /// As for `cast`.
    pub fn cast_mut<U: Pod>(&mut self) -> Result<ViewMut<'_, U>> {
        self.as_elements_of::<U>().map(ViewMut::new)
    }

    /// A writable view from a shared borrow: for passing one buffer as both a kernel's input and
    /// its output, or a shared buffer to a kernel that only reads it but does not say `const`.
    ///
    /// ```
    /// clkernel::cl_kernel! {
    ///     kernel void square(global const int *in, global int *out) {
    ///         out[get_global_id(0)] = in[get_global_id(0)] * in[get_global_id(0)];
    ///     }
    /// }
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let numbers = queue.upload(&[2, 3])?;
    /// // SAFETY: each work-item reads its own element before it writes it.
    /// unsafe { square(&numbers, &mut numbers.alias_mut()).launch(&queue, 2)? };
    /// assert_eq!(queue.download(&numbers)?, [4, 9]);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    ///
    /// # Safety
    /// If anything is written through the view, then while the view lives no other thread uses the
    /// elements and they are not [mapped](crate::Queue::map). A kernel that gets them twice must
    /// be correct when its parameters overlap: not `restrict`, and without a data race. A contract
    /// does not vouch for that.
    pub unsafe fn alias_mut(&self) -> ViewMut<'_, T> {
        let mut elements = self.part(0, self.len());
        elements.region.is_alias = true;
        ViewMut::new(elements)
    }

    fn part(&self, start: usize, len: usize) -> Elements {
        let region = self
            .region()
            .part(start * size_of::<T>(), len * size_of::<T>());
        Elements { region, len }
    }

    pub(super) fn within(&self, range: impl RangeBounds<usize>) -> Result<Elements> {
        let len = self.len() as u128;
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(Error::invalid(format_args!(
                "the range {start}..{end} is not within a slice of {len} elements"
            )));
        }
        Ok(self.part(start as usize, (end - start) as usize))
    }

    pub(super) fn as_elements_of<U>(&self) -> Result<Elements> {
        let Region { offset, bytes, .. } = *self.region();
        let (name, size, alignment) = (type_name::<U>(), size_of::<U>(), align_of::<U>());
        if !bytes.is_multiple_of(size) {
            return Err(Error::invalid(format_args!(
                "cannot cast {bytes} bytes to `{name}`, whose size of {size} does not divide them"
            )));
        }
        if bytes > 0 && !offset.is_multiple_of(alignment) {
            return Err(Error::invalid(format_args!(
                "cannot cast a view at byte {offset} to `{name}`, whose alignment is {alignment}"
            )));
        }
        Ok(Elements {
            region: self.region().part(0, bytes),
            len: bytes.checked_div(size).unwrap_or(0),
        })
    }
}

impl<T> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}]", type_name::<T>(), self.len())?;
        match self.region().allocation() {
            Some(allocation) => write!(f, " on {}", allocation.device()),
            None => Ok(()),
        }
    }
}
