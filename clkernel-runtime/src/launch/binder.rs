//! Giving a kernel object its arguments.

use std::sync::Arc;

use opencl_sys::{CL_INVALID_ARG_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};

use super::argument::Argument;
use super::local::LocalMemory;
use crate::driver::{self, Kernel, Mem};
use crate::memory::Region;
use crate::order::Access;
use crate::{Device, Error, Queue, Result};

/// Identifies an argument: its bytes, its size or its serial number.
type Identity = u128;

/// Identifies nothing, so that an argument which has it is always set.
const UNKNOWN: Identity = Identity::MAX;

/// A driver's kernel object, and the arguments that were last set on it.
pub(super) struct KernelObject {
    pub kernel: Kernel,
    /// The most work-items in a work-group, as the driver gives it for this kernel.
    pub group_limit: usize,
    pub local: LocalMemory,
    held: Box<[Identity]>,
    /// Sub-buffers that no view holds, from being set until the launch is enqueued.
    borrowed: Vec<Arc<Mem>>,
}

impl KernelObject {
    /// `ballot_bytes` is the local memory that `run` has added to the kernel's own.
    pub(super) fn new(
        kernel: Kernel,
        arguments: usize,
        ballot_bytes: u64,
        device: &Device,
    ) -> Result<Self> {
        driver::exit::register_handler();
        // This counts `Local` arguments too, so it is asked before any is set.
        let local_bytes = kernel.work_group_info(device.id(), CL_KERNEL_LOCAL_MEM_SIZE)?;
        Ok(Self {
            group_limit: kernel.work_group_info(device.id(), CL_KERNEL_WORK_GROUP_SIZE)?,
            local: LocalMemory::new(local_bytes, ballot_bytes),
            held: vec![UNKNOWN; arguments].into(),
            borrowed: Vec::new(),
            kernel,
        })
    }

    pub(super) fn argument_count(&self) -> usize {
        self.held.len()
    }

    /// Orders `queue` after other queues' use of the arguments, and sets those that differ from the
    /// last launch's. An error comes with the index of its argument.
    #[inline(never)]
    pub(super) fn bind(
        &mut self,
        queue: &Queue,
        arguments: &[Argument<'_>],
    ) -> Result<(), (usize, Error)> {
        for (index, argument) in arguments.iter().enumerate() {
            let bound = match *argument {
                Argument::Value(bytes, alignment) => self.value(index, bytes, alignment, queue),
                Argument::Buffer(region, access) if region.is_whole() => {
                    self.enclosing(index, region, access, queue)
                }
                _ => self.bind_one(index, argument, queue),
            };
            bound.map_err(|cause| (index, cause))?;
        }
        Ok(())
    }

    /// Comes once the launch has been enqueued, or has failed.
    #[inline(always)]
    pub(super) fn release_borrowed(&mut self) {
        if !self.borrowed.is_empty() {
            self.borrowed.clear();
        }
    }

    #[inline(never)]
    pub(super) fn bind_one(
        &mut self,
        index: usize,
        argument: &Argument<'_>,
        queue: &Queue,
    ) -> Result<()> {
        match *argument {
            Argument::Value(bytes, alignment) => self.value(index, bytes, alignment, queue),
            Argument::Buffer(region, access) => self.sub_buffer(index, region, access, queue),
            Argument::Enclosing(region, role) => {
                self.enclosing(index, region, role.access(), queue)
            }
            Argument::Local {
                len,
                size,
                alignment,
            } => {
                let bytes = self.local.add(len, size, alignment, queue.device())?;
                self.set(index, bytes as Identity, |kernel, index| {
                    kernel.set_local(index, bytes)
                })
            }
            Argument::Image(image, access) => {
                image.check_access(access)?;
                image.allocation().acquire(queue, access)?;
                self.mem(index, Some(image.mem()))
            }
            Argument::Sampler(sampler) => {
                queue.check_owner("sampler", sampler.device())?;
                let sampler = sampler.handle();
                self.set(index, sampler.serial().into(), |kernel, index| {
                    kernel.set_sampler(index, sampler)
                })
            }
        }
    }

    /// Calls `set` unless the parameter already has the argument with this identity.
    #[inline(always)]
    fn set(
        &mut self,
        index: usize,
        identity: Identity,
        set: impl FnOnce(&mut Kernel, u32) -> Result<()>,
    ) -> Result<()> {
        let held = &mut self.held[index];
        if *held == identity && identity != UNKNOWN {
            return Ok(());
        }
        let result = set(&mut self.kernel, index as u32);
        *held = if result.is_ok() { identity } else { UNKNOWN };
        result
    }

    #[inline(always)]
    fn value(&mut self, index: usize, bytes: &[u8], alignment: usize, queue: &Queue) -> Result<()> {
        self.set(
            index,
            identity_of(bytes),
            #[inline(always)]
            // SAFETY: the guards made the device's compiler confirm that the parameter is a value.
            |kernel, index| unsafe {
                match kernel.set_value(index, bytes) {
                    Err(error) => {
                        without_padding(queue.device(), error, kernel, index, bytes, alignment)
                    }
                    done => done,
                }
            },
        )
    }

    /// A hidden argument, whose caller knows if it differs from the last one.
    #[inline(always)]
    pub(super) fn numbers(&mut self, index: usize, lanes: &[u64], is_changed: bool) -> Result<()> {
        if is_changed {
            self.held[index] = UNKNOWN;
        }
        // SAFETY: the checker printed this parameter as a value.
        self.set(index, 0, |kernel, index| unsafe {
            kernel.set_value(index, bytemuck::cast_slice(lanes))
        })
    }

    /// Sets the whole buffer that `region` lies in.
    #[inline(always)]
    fn enclosing(
        &mut self,
        index: usize,
        region: &Region,
        access: Access,
        queue: &Queue,
    ) -> Result<()> {
        let allocation = region.allocation();
        if let Some(allocation) = allocation {
            allocation.acquire(queue, access)?;
        }
        self.mem(index, allocation.map(|allocation| allocation.mem()))
    }

    fn sub_buffer(
        &mut self,
        index: usize,
        region: &Region,
        access: Access,
        queue: &Queue,
    ) -> Result<()> {
        if let Some(allocation) = region.allocation() {
            allocation.acquire(queue, access)?;
        }
        let Some(sub_buffer) = region.borrowed_sub_buffer().transpose()? else {
            return self.mem(index, region.exact_mem()?);
        };
        self.mem(index, Some(&sub_buffer))?;
        self.borrowed.push(sub_buffer);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn mem(&mut self, index: usize, mem: Option<&Mem>) -> Result<()> {
        self.set(
            index,
            mem.map_or(0, Mem::serial).into(),
            #[inline(always)]
            |kernel, index| kernel.set_mem(index, mem),
        )
    }
}

#[inline(always)]
fn identity_of(bytes: &[u8]) -> Identity {
    // The commonest sizes are spared a copy through memory.
    if let Ok(word) = bytes.try_into() {
        return u32::from_ne_bytes(word).into();
    }
    if let Ok(long) = bytes.try_into() {
        return u64::from_ne_bytes(long).into();
    }
    let mut padded = [0; size_of::<Identity>()];
    match padded.get_mut(..bytes.len()) {
        Some(start) => start.copy_from_slice(bytes),
        None => return UNKNOWN,
    }
    Identity::from_ne_bytes(padded)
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
    if device.driver_profile().trims_structs
        && error.code() == Some(CL_INVALID_ARG_SIZE)
        // SAFETY: the caller's condition is passed on.
        && shorter.any(|len| unsafe { kernel.set_value(index, &bytes[..len]) }.is_ok())
    {
        return Ok(());
    }
    Err(error)
}
