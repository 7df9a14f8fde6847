//! Making buffers, and copying to, from and between them.

use std::sync::Arc;
use std::time::Instant;

use bytemuck::Pod;

use super::outbox::MAX_WRITE;
use crate::memory::{Allocation, Region, byte_size};
use crate::order::Access;
use crate::{Buffer, DeviceSlice, Error, ErrorKind, Queue, Result, driver};

impl Queue {
    /// A new buffer that holds a copy of `data`. It does not wait for earlier commands.
    ///
    /// # Errors
    /// [`ErrorKind::OutOfMemory`] if the device has no room for it.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let bytes = byte_size::<T>(self.device(), data.len())?;
        if bytes <= MAX_WRITE || !self.timeline().may_be_busy() {
            return self.allocate(data.len(), |buffer| self.write(buffer, data));
        }
        driver::usable()?;
        let began = Instant::now();
        let allocation = Allocation::holding(self, bytemuck::cast_slice(data));
        let allocation = allocation.map_err(|error| self.in_allocating(bytes, error))?;
        if let Some(recorder) = &self.lifetime.recorder {
            recorder.uploaded(bytes, began.elapsed());
        }
        Ok(Buffer::new(Region::whole(Arc::new(allocation)), data.len()))
    }

    /// A new buffer that holds a copy of `from`, made within the device.
    ///
    /// # Errors
    /// If the device has no room for it, or `from` belongs to another device.
    pub fn duplicate<T: Pod>(&self, from: &DeviceSlice<T>) -> Result<Buffer<T>> {
        self.allocate(from.len(), |buffer| self.copy(buffer, from))
    }

    /// The element at `index`, after the commands so far.
    ///
    /// # Errors
    /// If `index` is out of range, or a fault has poisoned the element.
    pub fn read_one<T: Pod>(&self, from: &DeviceSlice<T>, index: usize) -> Result<T> {
        let mut element = [T::zeroed()];
        self.read(&from.slice(index..=index)?, &mut element)?;
        Ok(element[0])
    }

    /// A new buffer of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    /// [`ErrorKind::OutOfMemory`] if the device has no room for it.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len, |buffer| self.fill_bytes(buffer.region(), &[0]))
    }

    /// A copy of `from` on the host, after the commands so far.
    ///
    /// # Errors
    /// If `from` belongs to another device, the host has no room, or a fault has poisoned an
    /// element.
    pub fn download<T: Pod>(&self, from: &DeviceSlice<T>) -> Result<Vec<T>> {
        let mut data = host_vec(from.len())?;
        self.read(from, &mut data)?;
        Ok(data)
    }

    /// Copies `data` to the device, after the commands so far. Up to 64 KiB it does not wait for
    /// them. [`write_async`](Self::write_async) never does.
    ///
    /// # Errors
    /// If the lengths differ; [`DeviceSlice::slice_mut`] selects a part.
    pub fn write<T: Pod>(&self, to: &mut DeviceSlice<T>, data: &[T]) -> Result<()> {
        same_length("write", data.len(), to.len())?;
        self.write_bytes(to.region(), bytemuck::cast_slice(data))
    }

    pub(crate) fn write_bytes(&self, region: &Region, data: &[u8]) -> Result<()> {
        let Some((allocation, footprint)) = region.located() else {
            return Ok(());
        };
        driver::usable()?;
        let (mem, offset) = (allocation.mem(), region.offset);
        let would_wait = || self.timeline().may_be_busy() || allocation.is_busy_elsewhere(self);
        if data.len() <= MAX_WRITE && would_wait() {
            self.command(&[(allocation, Access::Write)], |queue| {
                self.lifetime.outbox.write(queue, mem, offset, data)
            })?;
        } else {
            self.blocking_write(allocation, |queue| {
                self.context().write(queue, mem, offset, data)
            })?;
        }
        footprint.clear();
        Ok(())
    }

    /// Copies `from` into host memory, after the commands so far.
    ///
    /// # Errors
    /// If the lengths differ, or a fault has poisoned an element. [`DeviceSlice::slice`]
    /// selects a part.
    pub fn read<T: Pod>(&self, from: &DeviceSlice<T>, into: &mut [T]) -> Result<()> {
        same_length("read", from.len(), into.len())?;
        self.read_bytes(from.region(), bytemuck::cast_slice_mut(into))
    }

    pub(crate) fn read_bytes(&self, region: &Region, into: &mut [u8]) -> Result<()> {
        self.read_even_if_poisoned(region, into)?;
        (region.located()).map_or(Ok(()), |(_, footprint)| footprint.check())
    }

    pub(crate) fn read_even_if_poisoned(&self, region: &Region, into: &mut [u8]) -> Result<()> {
        let Some(allocation) = region.allocation() else {
            return Ok(());
        };
        self.blocking_read(allocation, |queue| {
            self.context()
                .read(queue, allocation.mem(), region.offset, into)
        })
    }

    /// Copies within the device.
    ///
    /// # Errors
    /// If the lengths differ.
    pub fn copy<T: Pod>(&self, to: &mut DeviceSlice<T>, from: &DeviceSlice<T>) -> Result<()> {
        same_length("copy", from.len(), to.len())?;
        self.copy_bytes(to.region(), from.region())
    }

    /// The regions are of one size.
    pub(crate) fn copy_bytes(&self, to: &Region, from: &Region) -> Result<()> {
        let (Some((target, written)), Some((source, read))) = (to.located(), from.located()) else {
            return Ok(());
        };
        self.command(
            &[(source, Access::Read), (target, Access::Write)],
            |queue| {
                queue.copy(
                    (target.mem(), to.offset),
                    (source.mem(), from.offset),
                    to.bytes,
                )
            },
        )?;
        written.copy_from(&read);
        Ok(())
    }

    /// `initialize` writes every element, so that nobody sees what a reused allocation held.
    pub(crate) fn allocate<T: Pod>(
        &self,
        len: usize,
        initialize: impl FnOnce(&mut Buffer<T>) -> Result<()>,
    ) -> Result<Buffer<T>> {
        let bytes = byte_size::<T>(self.device(), len)?;
        if bytes == 0 {
            return Ok(Buffer::new(Region::default(), len));
        }
        let allocating = |error| self.in_allocating(bytes, error);
        let allocation = Arc::new(Allocation::buffer(self, bytes).map_err(allocating)?);
        let mut buffer = Buffer::new(Region::whole(allocation), len);
        initialize(&mut buffer).map_err(allocating)?;
        Ok(buffer)
    }

    fn in_allocating(&self, bytes: usize, error: Error) -> Error {
        let device = self.device();
        error.context(format_args!("cannot allocate {bytes} bytes on {device}"))
    }
}

pub(crate) fn host_vec<T: Pod>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        let message = format_args!("the host has no memory for {len} elements").to_string();
        Error::new(ErrorKind::OutOfMemory, message)
    })
}

#[inline]
pub(crate) fn same_length(verb: &str, from: usize, to: usize) -> Result<()> {
    if from == to {
        return Ok(());
    }
    Err(Error::invalid(format_args!(
        "cannot {verb} {from} elements into a destination of {to}: the lengths must be equal"
    )))
}
