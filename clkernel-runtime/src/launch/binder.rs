//! Giving a kernel object its arguments.

use std::sync::Arc;

use opencl_sys::{CL_INVALID_ARG_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};

use super::argument::Argument;
use crate::driver::{self, Kernel, Mem};
use crate::memory::Region;
use crate::order::Access;
use crate::{Device, Error, Queue, Result, Sampler};

/// A driver's kernel object, and the arguments that were last set on it.
pub(super) struct KernelObject {
    pub kernel: Kernel,
    /// The most work-items in a work-group, as the driver gives it for this kernel.
    pub group_limit: usize,
    /// The bytes of the kernel's own `local` variables.
    own_local: usize,
    /// The bytes of local memory that `run` adds to those, for votes.
    ballot: usize,
    /// For each parameter, what identifies the argument that was last set.
    held: Box<[Option<u128>]>,
    /// Sub-buffers that no view holds, from being set until the launch is enqueued.
    borrowed: Vec<Arc<Mem>>,
}

impl KernelObject {
    pub(super) fn new(
        kernel: Kernel,
        arguments: usize,
        ballot: u64,
        device: &Device,
    ) -> Result<Self> {
        driver::exit::register_handler();
        // This counts `Local` arguments too, so it is asked before any is set.
        let own_local: u64 = kernel.work_group_info(device.id(), CL_KERNEL_LOCAL_MEM_SIZE)?;
        Ok(Self {
            group_limit: kernel.work_group_info(device.id(), CL_KERNEL_WORK_GROUP_SIZE)?,
            own_local: own_local
                .saturating_sub(ballot)
                .try_into()
                .unwrap_or(usize::MAX),
            ballot: ballot as usize,
            held: vec![None; arguments].into(),
            borrowed: Vec::new(),
            kernel,
        })
    }

    pub(super) fn argument_count(&self) -> usize {
        self.held.len()
    }
}

/// Takes a launch's arguments in order, and passes on those that differ from the last launch's.
/// It lives until the launch has been enqueued.
pub(super) struct Binder<'a> {
    queue: &'a Queue,
    pub object: &'a mut KernelObject,
    /// The next parameter; after a failure, the one that failed.
    pub index: usize,
    /// The local memory that a work-group needs so far, without the ballot and with it.
    local_bytes: usize,
    local_with_ballot: usize,
}

impl Drop for Binder<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.object.borrowed.is_empty() {
            self.object.borrowed.clear();
        }
    }
}

impl<'a> Binder<'a> {
    #[inline(always)]
    pub(super) fn new(queue: &'a Queue, object: &'a mut KernelObject) -> Result<Self> {
        check_local(object.own_local, queue.device())?;
        Ok(Self {
            queue,
            index: 0,
            local_bytes: object.own_local,
            local_with_ballot: object.own_local + object.ballot,
            object,
        })
    }

    #[inline(always)]
    pub(super) fn bind(&mut self, argument: &Argument<'_>) -> Result<()> {
        match *argument {
            Argument::Value(bytes, alignment) => self.value(bytes, alignment),
            Argument::Buffer(region, access) => self.region(region, access),
            Argument::Enclosing(region, role) => self.enclosing(region, role.access()),
            Argument::Local {
                len,
                size,
                alignment,
            } => self.local(len, size, alignment),
            Argument::Image(image, access) => {
                image.check_access(access)?;
                image.allocation().acquire(self.queue, access)?;
                self.mem(Some(image.mem()))
            }
            Argument::Sampler(sampler) => self.sampler(sampler),
        }
    }

    /// Comes after the last argument, so that none is blamed for what `run` itself needs.
    #[inline(always)]
    pub(super) fn check_ballot(&self) -> Result<()> {
        let (device, added) = (
            self.queue.device(),
            self.local_with_ballot - self.local_bytes,
        );
        if added == 0 || self.local_with_ballot <= device.info().local_memory {
            return Ok(());
        }
        Err(no_room_for_ballot(self.local_bytes, added, device))
    }

    /// Calls `set` unless the parameter already has the argument that `key` identifies. An
    /// argument with no key is always set.
    #[inline(always)]
    fn set(
        &mut self,
        key: Option<u128>,
        set: impl FnOnce(&mut Kernel, u32) -> Result<()>,
    ) -> Result<()> {
        let held = &mut self.object.held[self.index];
        if key.is_none() || *held != key {
            *held = key;
            if let Err(error) = set(&mut self.object.kernel, self.index as u32) {
                *held = None;
                return Err(error);
            }
        }
        self.index += 1;
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, bytes: &[u8], alignment: usize) -> Result<()> {
        let device = self.queue.device();
        self.set(
            key_of(bytes),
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

    /// A hidden argument, whose caller knows if it differs from the last one.
    #[inline(always)]
    pub(super) fn numbers(&mut self, lanes: &[u64], is_changed: bool) -> Result<()> {
        if is_changed {
            self.object.held[self.index] = None;
        }
        // SAFETY: the checker printed this parameter as a value.
        self.set(Some(0), |kernel, index| unsafe {
            kernel.set_value(index, bytemuck::cast_slice(lanes))
        })
    }

    #[inline(always)]
    fn region(&mut self, region: &Region, access: Access) -> Result<()> {
        if let Some(allocation) = region.allocation() {
            allocation.acquire(self.queue, access)?;
        }
        let Some(sub_buffer) = region.borrowed_sub_buffer().transpose()? else {
            return self.mem(region.exact_mem()?);
        };
        self.mem(Some(&sub_buffer))?;
        self.object.borrowed.push(sub_buffer);
        Ok(())
    }

    fn enclosing(&mut self, region: &Region, access: Access) -> Result<()> {
        let Some(allocation) = region.allocation() else {
            return self.mem(None);
        };
        allocation.acquire(self.queue, access)?;
        self.mem(Some(allocation.mem()))
    }

    #[inline(always)]
    pub(super) fn mem(&mut self, mem: Option<&Mem>) -> Result<()> {
        let key = mem.map_or(0, Mem::serial);
        self.set(
            Some(key.into()),
            #[inline(always)]
            |kernel, index| kernel.set_mem(index, mem),
        )
    }

    fn sampler(&mut self, sampler: &Sampler) -> Result<()> {
        self.queue.check_owner("sampler", sampler.device())?;
        let sampler = sampler.handle();
        self.set(Some(sampler.serial().into()), |kernel, index| {
            kernel.set_sampler(index, sampler)
        })
    }

    #[inline]
    fn local(&mut self, len: usize, size: usize, alignment: usize) -> Result<()> {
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
        check_local(end, self.queue.device())?;
        self.local_with_ballot = self.local_with_ballot.next_multiple_of(alignment) + bytes;
        self.set(Some(bytes as u128), |kernel, index| {
            kernel.set_local(index, bytes)
        })
    }
}

/// What identifies a value, if it is small enough.
#[inline(always)]
fn key_of(bytes: &[u8]) -> Option<u128> {
    // The commonest sizes are spared a copy through memory.
    if let Ok(word) = bytes.try_into() {
        return Some(u32::from_ne_bytes(word).into());
    }
    if let Ok(long) = bytes.try_into() {
        return Some(u64::from_ne_bytes(long).into());
    }
    let mut key = [0; size_of::<u128>()];
    key.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(u128::from_ne_bytes(key))
}

/// PoCL aborts the process where other drivers return an error.
#[inline]
fn check_local(needed: usize, device: &Device) -> Result<()> {
    let available = device.info().local_memory;
    if needed <= available {
        return Ok(());
    }
    Err(Error::invalid(format_args!(
        "a work-group needs {needed} bytes of local memory, but {device} has {available}"
    )))
}

#[cold]
fn no_room_for_ballot(used: usize, added: usize, device: &Device) -> Error {
    let available = device.info().local_memory;
    Error::invalid(format_args!(
        "`run` itself needs {added} bytes of local memory, to check that a whole work-group \
         reaches each barrier, but the kernel uses {used} of the {available} that {device} has"
    ))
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
