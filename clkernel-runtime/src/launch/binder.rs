//! Giving a kernel object its arguments.

use opencl3::error_codes::CL_INVALID_ARG_SIZE;

use super::table::Prepared;
use crate::driver::{Kernel, Mem, WorkSize};
use crate::memory::{Allocation, Region};
use crate::order::Access;
use crate::{Device, Error, Queue, Result, Sampler};

/// Takes a launch's arguments in order, and passes on those that differ from the last launch's.
pub struct Binder<'a> {
    pub(super) queue: &'a Queue,
    pub(super) work: &'a WorkSize,
    pub(super) prepared: &'a mut Prepared,
    /// The next parameter; after a failure, the one that failed.
    pub(super) index: usize,
    /// The local memory that a work-group needs so far.
    pub(super) local_bytes: usize,
}

impl Binder<'_> {
    /// A `key` of `None` identifies nothing, so that argument is always set.
    #[inline(always)]
    fn set(
        &mut self,
        key: Option<u128>,
        set: impl FnOnce(&mut Kernel, u32) -> Result<()>,
    ) -> Result<()> {
        let held = &mut self.prepared.held[self.index];
        if key.is_none() || *held != key {
            *held = key;
            if let Err(error) = set(&mut self.prepared.kernel, self.index as u32) {
                *held = None;
                return Err(error);
            }
        }
        self.index += 1;
        Ok(())
    }

    // Inlining makes the length a constant, and the key a register.
    #[inline(always)]
    pub(super) fn value(&mut self, bytes: &[u8], alignment: usize) -> Result<()> {
        let mut key = [0; size_of::<u128>()];
        let fits = key
            .get_mut(..bytes.len())
            .map(|key| key.copy_from_slice(bytes));
        let device = self.queue.device();
        self.set(
            fits.map(|()| u128::from_ne_bytes(key)),
            #[inline(always)]
            |kernel, index| {
                // SAFETY: the guards made the device's compiler confirm that the parameter is a value.
                match unsafe { kernel.set_value(index, bytes) } {
                    // SAFETY: the same.
                    Err(error) => unsafe {
                        without_padding(device, error, kernel, index, bytes, alignment)
                    },
                    done => done,
                }
            },
        )
    }

    #[inline(always)]
    pub(super) fn region(&mut self, region: &Region, access: Access) -> Result<()> {
        if let Some(allocation) = region.allocation() {
            allocation.acquire(self.queue, access)?;
        }
        let Some(sub_buffer) = region.borrowed_sub_buffer().transpose()? else {
            return self.mem(region.exact_mem()?);
        };
        self.mem(Some(&sub_buffer))?;
        self.prepared.borrowed.push(sub_buffer);
        Ok(())
    }

    pub(super) fn image(
        &mut self,
        image: &Mem,
        allocation: &Allocation,
        access: Access,
    ) -> Result<()> {
        allocation.acquire(self.queue, access)?;
        self.mem(Some(image))
    }

    #[inline(always)]
    fn mem(&mut self, mem: Option<&Mem>) -> Result<()> {
        let key = mem.map_or(0, Mem::serial);
        self.set(
            Some(key.into()),
            #[inline(always)]
            |kernel, index| kernel.set_mem(index, mem),
        )
    }

    pub(super) fn sampler(&mut self, sampler: &Sampler) -> Result<()> {
        self.queue.check_owner("sampler", sampler.device())?;
        let sampler = sampler.handle();
        self.set(Some(sampler.serial().into()), |kernel, index| {
            kernel.set_sampler(index, sampler)
        })
    }

    #[inline]
    pub(super) fn local(&mut self, len: usize, size: usize, alignment: usize) -> Result<()> {
        // Drivers refuse an empty argument.
        let bytes = len.max(1).checked_mul(size.max(1));
        let start = self.local_bytes.checked_next_multiple_of(alignment);
        let Some((bytes, end)) = bytes.and_then(|bytes| Some((bytes, start?.checked_add(bytes)?)))
        else {
            return Err(Error::invalid(format_args!(
                "the size of {len} elements of local memory overflows"
            )));
        };
        self.local_bytes = end;
        self.check_local()?;
        self.set(Some(bytes as u128), |kernel, index| {
            kernel.set_local(index, bytes)
        })
    }

    /// PoCL aborts the process where other drivers return an error.
    #[inline]
    pub(super) fn check_local(&self) -> Result<()> {
        let device = self.queue.device();
        let (needed, available) = (self.local_bytes, device.info().local_memory);
        if needed <= available {
            return Ok(());
        }
        Err(Error::invalid(format_args!(
            "a work-group needs {needed} bytes of local memory, but {device} has {available}"
        )))
    }
}

/// Tries each size that a struct may have without the padding at its end.
///
/// # Safety
/// As for `Kernel::set_value`.
#[cold]
unsafe fn without_padding(
    device: &Device,
    error: Error,
    kernel: &mut Kernel,
    index: u32,
    bytes: &[u8],
    alignment: usize,
) -> Result<()> {
    let mut shorter = (bytes.len().saturating_sub(alignment) + 1..bytes.len()).rev();
    if device.profile().trims_structs
        && error.code() == Some(CL_INVALID_ARG_SIZE)
        // SAFETY: the caller's condition is passed on.
        && shorter.any(|len| unsafe { kernel.set_value(index, &bytes[..len]) }.is_ok())
    {
        return Ok(());
    }
    Err(error)
}
