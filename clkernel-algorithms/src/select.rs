//! Selections.

use std::alloc::Layout;
use std::panic::Location;

use bytemuck::Pod;
use clkernel_runtime::__private::library::{self, Memory};
use clkernel_runtime::{DeviceSlice, ErrorKind, Queue, Result};

use crate::folding::Folding;
use crate::job::{Criterion, Job, require_len};
use crate::launch::{Caller, Given, Launcher, ulong};
use crate::step::Step;
use crate::{Number, Predicate};

/// Copies the elements for which `predicate` holds to the start of `to`, in their order, and gives
/// their number. The rest of `to` stays as it is.
///
/// # Errors
/// If `to` is too short for them. It then holds the first that fit.
#[track_caller]
pub fn select<T: Pod>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    from: &DeviceSlice<T>,
    predicate: Predicate<T>,
) -> Result<usize> {
    Selection::by_predicate(queue, to, from, predicate)?.fetch_count()
}

/// Like [`select`], without waiting. The number goes to the one element of `count`. If it is more
/// than `to.len()`, then `to` holds the first that fit.
#[track_caller]
pub fn select_into<T: Pod>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    count: &mut DeviceSlice<u64>,
    from: &DeviceSlice<T>,
    predicate: Predicate<T>,
) -> Result<()> {
    Selection::by_predicate(queue, to, from, predicate)?.store_count(count)
}

/// Like [`select`], for the elements whose flags are not zero. `flags` is as long as `from`.
pub fn select_flagged<T: Pod, F: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    from: &DeviceSlice<T>,
    flags: &DeviceSlice<F>,
) -> Result<usize> {
    Selection::by_flags(queue, to, from, flags)?.fetch_count()
}

/// Like [`select_into`], for the elements whose flags are not zero.
pub fn select_flagged_into<T: Pod, F: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    count: &mut DeviceSlice<u64>,
    from: &DeviceSlice<T>,
    flags: &DeviceSlice<F>,
) -> Result<()> {
    Selection::by_flags(queue, to, from, flags)?.store_count(count)
}

/// A selection that lacks only the place for its count.
struct Selection<'a> {
    queue: &'a Queue,
    to: Memory<'a>,
    capacity: usize,
    from: Memory<'a>,
    flags: Option<Memory<'a>>,
    len: usize,
    element: Layout,
    by: Criterion,
    caller: Caller,
}

impl<'a> Selection<'a> {
    #[track_caller]
    fn new<T>(
        queue: &'a Queue,
        to: &'a mut DeviceSlice<T>,
        from: &'a DeviceSlice<T>,
        by: Criterion,
    ) -> Result<Self> {
        Ok(Self {
            queue,
            capacity: to.len(),
            to: Memory::writing(queue, "to", to)?,
            from: Memory::reading(queue, "from", from)?,
            flags: None,
            len: from.len(),
            element: Layout::new::<T>(),
            by,
            caller: Location::caller(),
        })
    }

    #[track_caller]
    fn by_predicate<T>(
        queue: &'a Queue,
        to: &'a mut DeviceSlice<T>,
        from: &'a DeviceSlice<T>,
        predicate: Predicate<T>,
    ) -> Result<Self> {
        let predicate = predicate.untyped.checked(queue, "predicate_")?;
        Self::new(queue, to, from, Criterion::Predicate(predicate))
    }

    fn by_flags<T, F: Number>(
        queue: &'a Queue,
        to: &'a mut DeviceSlice<T>,
        from: &'a DeviceSlice<T>,
        flags: &'a DeviceSlice<F>,
    ) -> Result<Self> {
        require_len("flags", flags.len(), from.len(), "as `from` has")?;
        Ok(Self {
            flags: Some(Memory::reading(queue, "flags", flags)?),
            ..Self::new(queue, to, from, Criterion::Flags(F::FORMAT.signless()))?
        })
    }

    fn fetch_count(self) -> Result<usize> {
        let (queue, capacity, mut kept) = (self.queue, self.capacity, 0u64);
        library::fetch(queue, bytemuck::bytes_of_mut(&mut kept), |count| {
            self.run(count)
        })?;
        if kept > capacity as u64 {
            let message =
                format!("{kept} elements were selected, but `to` has room for {capacity}");
            return Err(library::error(ErrorKind::InvalidInput, message));
        }
        Ok(kept as usize)
    }

    fn store_count(self, count: &mut DeviceSlice<u64>) -> Result<()> {
        require_len("count", count.len(), 1, "for the number that is selected")?;
        let count = Memory::writing(self.queue, "count", count)?;
        self.run(&count)
    }

    /// `count` is one `u64`.
    fn run(self, count: &Memory) -> Result<()> {
        if self.len == 0 {
            return count.fill(self.queue, &[0]);
        }
        let flags = self.flags.as_ref().unwrap_or(&self.from);
        let (from, element, capacity) = match self.element.size() {
            // There is nothing to copy, so the flags stand in, and are only counted.
            0 => (flags, Layout::new::<u8>(), 0),
            _ => (&self.from, self.element, self.capacity),
        };
        let job = Job::Select {
            element,
            by: self.by,
        };
        let launcher = Launcher::new(self.queue, job, self.len, self.caller)?;
        let zero = &[0; 8][..launcher.shape.index_size()];
        let folding = Folding::new(launcher, [from, flags], zero)?;

        let parts = folding.parts.count;
        folding.total_parts(parts)?;
        let given = [Given::View(&self.to), ulong(capacity), Given::View(count)];
        // SAFETY: the kernel writes one count, and no more than `capacity` elements.
        unsafe { folding.launch(Step::Compact, parts, &given) }
    }
}
