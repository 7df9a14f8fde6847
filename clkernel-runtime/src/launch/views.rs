//! Passes views as their whole buffers and an offset, so that they may start at any element.

use std::sync::Arc;

use super::argument::Argument;
use super::binder::KernelObject;
use crate::driver::Mem;
use crate::frontend::Plan;
use crate::memory::{Allocation, Region};
use crate::order::Access;
use crate::spec::KernelSpec;
use crate::{Device, Error, Queue, Result};

/// The views of a form that takes offsets.
pub(super) struct ViewArguments {
    parameters: Box<[Parameter]>,
    /// The largest buffer that one `constant` parameter is given whole.
    constant_share: usize,
    plan: Arc<Plan>,
}

struct Parameter {
    is_constant: bool,
    /// Where the view of the latest launch starts in the memory object that was set for it.
    offset: u64,
    /// A device limits the memory objects that `constant` pointers get. So a view of a larger one is
    /// copied here before each launch.
    copy: Option<(Mem, usize)>,
}

impl ViewArguments {
    pub(super) fn new(spec: &KernelSpec, plan: &Arc<Plan>, device: &Device) -> Self {
        let parameters = spec.params.iter().map(|param| Parameter {
            is_constant: param.is_constant,
            offset: 0,
            copy: None,
        });
        let constants = spec.params.iter().filter(|param| param.is_constant).count();
        Self {
            parameters: parameters.collect(),
            constant_share: device.info().constant_memory / constants.max(1),
            plan: plan.clone(),
        }
    }

    #[inline]
    pub(super) fn offset(&self, parameter: u32) -> u64 {
        self.parameters[parameter as usize].offset
    }

    /// Like `KernelObject::bind`.
    #[inline(never)]
    pub(super) fn bind(
        &mut self,
        object: &mut KernelObject,
        queue: &Queue,
        arguments: &[Argument<'_>],
    ) -> Result<(), (usize, Error)> {
        for (index, argument) in arguments.iter().enumerate() {
            let bound = match *argument {
                Argument::Buffer(region, access) => self.view(object, index, region, access, queue),
                _ => object.bind_one(index, argument, queue),
            };
            bound.map_err(|cause| (index, cause))?;
        }
        Ok(())
    }

    fn view(
        &mut self,
        object: &mut KernelObject,
        index: usize,
        region: &Region,
        access: Access,
        queue: &Queue,
    ) -> Result<()> {
        let parameter = &mut self.parameters[index];
        parameter.offset = 0;
        let Some(allocation) = region.allocation() else {
            return object.mem(index, None);
        };
        allocation.acquire(queue, access)?;

        let (offset, alignment) = (region.offset as u64, self.plan.alignments[index].element);
        if offset & (alignment - 1) != 0 {
            return Err(Error::invalid(format_args!(
                "the view starts at byte {offset} of its buffer, but the kernel's elements have an \
                 alignment of {alignment} bytes"
            )));
        }
        if parameter.is_constant && allocation.bytes() > self.constant_share && !region.is_whole() {
            parameter.offset = offset % self.plan.alignments[index].proved;
            return object.mem(index, Some(parameter.copy_of(allocation, region, queue)?));
        }
        parameter.offset = offset;
        object.mem(index, Some(allocation.mem()))
    }
}

impl Parameter {
    /// The copy starts as far from an aligned address as the view does, so that casts fare alike.
    /// The queue is in order, so the last launch has read it by the time that it is replaced.
    fn copy_of(&mut self, allocation: &Allocation, region: &Region, queue: &Queue) -> Result<&Mem> {
        let (context, start) = (queue.context(), self.offset as usize);
        let bytes = start + region.bytes;
        let (copy, _) = match self.copy.take() {
            Some(copy) if copy.1 >= bytes => self.copy.insert(copy),
            _ => {
                let new = || Mem::buffer(&context.handle, bytes);
                self.copy
                    .insert((context.pool.retry_when_full(new)?, bytes))
            }
        };
        queue.command(&[(allocation, Access::Read)], |queue| {
            queue.copy(
                (copy, start),
                (allocation.mem(), region.offset),
                region.bytes,
            )
        })?;
        Ok(copy)
    }
}
