//! Running a program's kernels.

use std::sync::Arc;

use clkernel_runtime::__private::library::{self, Memory};
use clkernel_runtime::__private::{Argument, call};
use clkernel_runtime::{NdRange, Program, Queue, Result};

use crate::job::Job;
use crate::program::program;
use crate::step::Step;
use crate::tuning::{Parts, Path, Shape};

/// A job's program for a queue's device and one length.
pub(crate) struct Launcher<'a> {
    pub queue: &'a Queue,
    pub shape: Shape,
    pub job: Job,
    len: usize,
    program: Arc<Program>,
}

/// What a kernel is given. A view is two arguments.
#[derive(Clone, Copy)]
pub(crate) enum Given<'a> {
    View(&'a Memory<'a>),
    /// A temporary, which starts where its buffer does.
    Buffer(&'a Memory<'a>),
    Long(u64),
    Word(u32),
    Bytes(&'a [u8]),
}

/// A `ulong`.
pub(crate) fn long(value: usize) -> Given<'static> {
    Given::Long(value as u64)
}

impl<'a> Launcher<'a> {
    /// `len` is not zero.
    pub(crate) fn new(queue: &'a Queue, job: Job, len: usize) -> Self {
        let shape = Shape::of(&job, queue.device(), len);
        tracing::trace!(
            target: "clkernel::algorithms",
            job = job.name(), len, path = ?shape.path, tile = shape.tile.len(),
            "start"
        );
        Self {
            queue,
            shape,
            program: program(&job, shape),
            job,
            len,
        }
    }

    pub(crate) fn few_parts(&self) -> Parts {
        (self.shape).few_parts(&self.job, self.queue.device(), self.len)
    }

    pub(crate) fn each_tile(&self) -> Parts {
        self.shape.each_tile(self.len)
    }

    /// # Safety
    /// In `groups` work-groups, the kernel stays within what it is given, and writes only what may
    /// be written.
    pub(crate) unsafe fn launch(&self, step: Step, groups: usize, given: &[Given]) -> Result<()> {
        // SAFETY: the caller's condition is passed on.
        unsafe { self.launch_with(step, groups, given, &[]) }
    }

    /// Like [`launch`](Self::launch), with the arguments in two lists.
    pub(crate) unsafe fn launch_with(
        &self,
        step: Step,
        groups: usize,
        first: &[Given],
        further: &[Given],
    ) -> Result<()> {
        let mut arguments = Vec::with_capacity(2 * (first.len() + further.len()));
        for given in first.iter().chain(further) {
            match given {
                Given::View(memory) => arguments.extend([memory.buffer(), memory.offset()]),
                Given::Buffer(memory) => arguments.push(memory.buffer()),
                Given::Long(value) => arguments.push(Argument::value(bytemuck::bytes_of(value))),
                Given::Word(value) => arguments.push(Argument::value(bytemuck::bytes_of(value))),
                Given::Bytes(bytes) => arguments.push(Argument::value(bytes)),
            }
        }
        let group = self.shape.tile.group;
        let range = NdRange::new(groups * group).local(group);
        let kernel = library::kernel_name(&self.program, step as usize);
        // SAFETY: the caller's condition is passed on.
        unsafe { call(&self.program, kernel, &arguments)?.launch(self.queue, range) }
    }

    /// A temporary of zeros, on NVIDIA's path.
    pub(crate) fn cleared(&self, bytes: usize) -> Result<Memory<'static>> {
        const ROW: usize = 16;
        let rows = bytes.div_ceil(ROW);
        let memory = Memory::temporary(self.queue, rows * ROW)?;
        let groups = rows.div_ceil(self.shape.tile.group);
        // SAFETY: the kernel writes `rows` rows.
        unsafe { self.launch(Step::Clear, groups, &[Given::Buffer(&memory), long(rows)]) }?;
        Ok(memory)
    }

    pub(crate) fn is_single_pass(&self) -> bool {
        self.shape.path == Path::Nvidia
    }
}
