//! Running a program's kernels.

use std::panic::Location;
use std::sync::Arc;

use clkernel_runtime::__private::library::{self, Argument, Memory};
use clkernel_runtime::{Device, ErrorKind, NdRange, Program, Queue, Result};

use crate::job::Job;
use crate::program::program;
use crate::shape::{Parts, Path, Shape};
use crate::step::{Step, portable_steps};
use crate::tiling;

/// The place where the user has called an algorithm, which a fault names.
pub(crate) type Caller = &'static Location<'static>;

/// A job's program for a queue's device and one length.
pub(crate) struct Launcher<'a> {
    pub queue: &'a Queue,
    pub shape: Shape,
    pub job: Job,
    len: usize,
    program: Arc<Program>,
    caller: Caller,
}

/// What a kernel is given. A view is two arguments.
#[derive(Clone, Copy)]
pub(crate) enum Given<'a> {
    View(&'a Memory<'a>),
    /// A temporary, which starts where its buffer does.
    Buffer(&'a Memory<'a>),
    Ulong(u64),
    Uint(u32),
    Bytes(&'a [u8]),
}

/// A `ulong`.
pub(crate) fn ulong(value: usize) -> Given<'static> {
    Given::Ulong(value as u64)
}

impl<'a> Launcher<'a> {
    /// `len` is not zero.
    pub(crate) fn new(queue: &'a Queue, job: Job, len: usize, caller: Caller) -> Result<Self> {
        let device = queue.device();
        if !library::traits(device).has_long {
            let message = format!(
                "cannot run `{}`: the algorithms need 64-bit integers, and {device} has no `long`",
                job.name()
            );
            return Err(library::error(ErrorKind::Unsupported, message));
        }
        let (shape, program) = fitting_program(&job, device, len)?;
        tracing::trace!(
            target: "clkernel::algorithms",
            job = job.name(), len, path = ?shape.path, tile = shape.tile.len(),
            "start"
        );
        Ok(Self {
            queue,
            shape,
            job,
            len,
            program,
            caller,
        })
    }

    pub(crate) fn few_parts(&self) -> Parts {
        tiling::few_parts(&self.job, self.shape, self.queue.device(), self.len)
    }

    /// A part for each tile.
    pub(crate) fn each_tile(&self) -> Parts {
        Parts::new(self.len, self.shape.tile.len())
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
                Given::Ulong(value) => arguments.push(Argument::value(bytemuck::bytes_of(value))),
                Given::Uint(value) => arguments.push(Argument::value(bytemuck::bytes_of(value))),
                Given::Bytes(bytes) => arguments.push(Argument::value(bytes)),
            }
        }
        let group = self.shape.tile.group;
        let range = NdRange::new(groups * group).local(group);
        let functions = match step {
            Step::Clear => Vec::new(),
            _ => self.job.faulting_functions(),
        };
        let (queue, program, kernel) = (self.queue, &self.program, step as usize);
        // SAFETY: the caller's condition is passed on.
        unsafe {
            library::launch(
                queue,
                program,
                kernel,
                &arguments,
                range,
                &functions,
                self.caller,
            )
        }
    }

    /// A temporary of zeros, on NVIDIA's path.
    pub(crate) fn cleared(&self, bytes: usize) -> Result<Memory<'static>> {
        const ROW: usize = 16;
        let rows = bytes.div_ceil(ROW);
        let memory = Memory::temporary(self.queue, rows * ROW)?;
        let groups = rows.div_ceil(self.shape.tile.group);
        // SAFETY: the kernel writes `rows` rows.
        unsafe { self.launch(Step::Clear, groups, &[Given::Buffer(&memory), ulong(rows)]) }?;
        Ok(memory)
    }

    pub(crate) fn is_single_pass(&self) -> bool {
        self.shape.path == Path::Nvidia
    }
}

/// The program with the largest work-groups that all its kernels can take. A driver such as Adreno's
/// gives a kernel that needs many registers a lower limit than the device's.
///
/// Only the portable path asks: runs have work-groups of one, and NVIDIA's compiler fits a kernel's
/// registers to its required work-group.
fn fitting_program(job: &Job, device: &Device, len: usize) -> Result<(Shape, Arc<Program>)> {
    let mut max_group = usize::MAX;
    loop {
        let shape = tiling::shape(job, device, len, max_group);
        let program = program(job, shape);
        if shape.path != Path::Portable {
            return Ok((shape, program));
        }
        for &step in portable_steps(job) {
            max_group = max_group.min(library::group_limit(&program, step as usize, device)?);
        }
        if shape.tile.group <= max_group {
            return Ok((shape, program));
        }
    }
}
