//! A queue's kernel objects.
//!
//! Arguments are state of the kernel object, so threads cannot share one between setting them and
//! enqueuing. Each queue has its own, and so threads with their own queues never meet.

use std::sync::{Arc, Mutex, MutexGuard};

use opencl3::kernel as cl;

use super::grouping::Grouping;
use crate::lock::lock;
use crate::program::Keeper;
use crate::spec::KernelSpec;
use crate::{BuildOptions, Device, Program, Result, driver};

/// A kernel object with all that a launch needs to know about it.
pub(super) struct Prepared {
    options: BuildOptions,
    /// Whether `options` is empty, which puts the entry first in its list.
    is_plain: bool,
    pub kernel: driver::Kernel,
    /// For each parameter, what identifies the argument that the kernel object holds.
    pub held: Box<[Option<u128>]>,
    /// Sub-buffers that nothing else holds, from being set until the launch is enqueued.
    pub borrowed: Vec<Arc<driver::Mem>>,
    pub required_group: Option<[usize; 3]>,
    pub grouping: Grouping,
    /// The bytes of the kernel's own `local` variables.
    pub own_local: usize,
}

/// Indexed by program and then by kernel, with one entry for each set of options.
#[derive(Default)]
pub(crate) struct KernelTable(Mutex<Rows>);

#[derive(Default)]
pub(super) struct Rows(Vec<Vec<Vec<Prepared>>>);

/// One kernel of one build.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub program: &'a Program,
    pub kernel: usize,
    pub options: Option<&'a BuildOptions>,
}

impl<'a> Key<'a> {
    pub(super) fn spec(&self) -> &'a KernelSpec {
        &self.program.spec().kernels[self.kernel]
    }
}

impl Rows {
    #[inline]
    pub(super) fn find(&mut self, key: &Key<'_>) -> Option<&mut Prepared> {
        let variants = self
            .0
            .get_mut(key.program.id().number)?
            .get_mut(key.kernel)?;
        match key.options {
            None => variants.first_mut().filter(|first| first.is_plain),
            Some(options) => variants
                .iter_mut()
                .find(|prepared| prepared.options == *options),
        }
    }
}

impl KernelTable {
    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Rows> {
        lock(&self.0)
    }

    /// Builds without holding the lock, so that other kernels can be launched meanwhile.
    #[cold]
    pub(super) fn prepare(self: &Arc<Self>, device: &Device, key: &Key<'_>) -> Result<()> {
        crate::program::check_address_bits(device, key.spec())?;
        let prepared = Prepared::new(device, key)?;
        key.program.id().kept_by(self);
        let mut rows = self.lock();
        if rows.find(key).is_none() {
            let variants = grown(grown(&mut rows.0, key.program.id().number), key.kernel);
            let position = if prepared.is_plain { 0 } else { variants.len() };
            variants.insert(position, prepared);
        }
        Ok(())
    }
}

impl Keeper for KernelTable {
    fn forget(&self, program: usize) {
        // The releases, which may block, come after the unlocking.
        let _kernels = self.lock().0.get_mut(program).map(std::mem::take);
    }
}

fn grown<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.resize_with(list.len().max(index + 1), T::default);
    &mut list[index]
}

impl Prepared {
    fn new(device: &Device, key: &Key<'_>) -> Result<Self> {
        let options = key.options.cloned().unwrap_or_default();
        let kernel = key.program.kernel(device, &options, key.kernel)?;
        driver::exit::register_handler();
        let required =
            kernel.work_group_info(device.id(), cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        // This counts `Local` arguments too, so it is asked before any is set.
        let own_local: u64 = kernel.work_group_info(device.id(), cl::CL_KERNEL_LOCAL_MEM_SIZE)?;
        let is_plain = options == BuildOptions::new();
        // A define may change the size of an array.
        let private_bytes = if is_plain {
            key.spec().private_bytes
        } else {
            0
        };
        Ok(Self {
            is_plain,
            options,
            grouping: Grouping::new(device, &kernel, private_bytes)?,
            kernel,
            held: vec![None; key.spec().params.len()].into(),
            borrowed: Vec::new(),
            required_group: Some(required).filter(|&required| required != [0; 3]),
            own_local: own_local.try_into().unwrap_or(usize::MAX),
        })
    }
}
