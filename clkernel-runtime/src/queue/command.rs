//! Enqueues commands on memory, in order with those of other queues.

use std::sync::atomic::Ordering;

use super::Queue;
use crate::memory::Allocation;
use crate::order::{Access, Checkpoint};
use crate::{Result, driver};

impl Queue {
    /// Enqueues a command on these allocations, in order with their commands on other queues.
    pub(crate) fn command<R>(
        &self,
        uses: &[(&Allocation, Access)],
        mut enqueue: impl FnMut(&driver::Queue) -> Result<R>,
    ) -> Result<R> {
        self.acquire(uses)?;
        let result = self
            .context
            .pool
            .retry_when_full(|| enqueue(&self.timeline.queue));
        self.timeline.note_command();
        // A command of several steps may have failed after its first.
        uses.iter()
            .for_each(|&(allocation, access)| allocation.record(self, access));
        result
    }

    /// Like `command`, for a single one that gives its event. With `is_split`, other threads may be
    /// using other parts of the allocation.
    pub(crate) fn command_with_event(
        &self,
        allocation: &Allocation,
        access: Access,
        is_split: bool,
        mut enqueue: impl FnMut(&driver::Queue) -> Result<driver::Event>,
    ) -> Result<Checkpoint> {
        self.acquire(&[(allocation, access)])?;
        let end = self.context.pool.retry_when_full(|| {
            let horizon = self.timeline.faults.before_event()?;
            let event = enqueue(&self.timeline.queue)?;
            Ok(Checkpoint { event, horizon })
        });
        self.timeline.note_command();
        // Only if no other thread can have added a command is this one the allocation's last.
        let is_last = access == Access::Write && !is_split;
        allocation.record_until(self, access, end.as_ref().ok().filter(|_| is_last));
        end
    }

    /// Like `command`, for a read into host memory, which has ended when it returns.
    pub(crate) fn blocking_read(
        &self,
        allocation: &Allocation,
        mut read: impl FnMut(&driver::Queue) -> Result<()>,
    ) -> Result<()> {
        driver::usable()?;
        let (pool, timeline) = (&self.context.pool, &self.timeline);
        if self.is_alone() {
            self.check_owner("memory", allocation.device())?;
            return pool.retry_when_full(|| timeline.wait(&mut read).map(drop));
        }
        self.acquire(&[(allocation, Access::Read)])?;
        pool.retry_when_full(|| timeline.drain(&mut read).map(drop))
    }

    /// Like `command`, for a write from host memory.
    pub(crate) fn blocking_write(
        &self,
        allocation: &Allocation,
        write: impl FnMut(&driver::Queue) -> Result<()>,
    ) -> Result<()> {
        self.command(&[(allocation, Access::Write)], write)?;
        // Before OpenCL 2.2 such a write may return once the driver has its own copy. Seeing it
        // out costs little now, and spares other queues a wait behind this one's later commands.
        if self.is_alone() {
            self.timeline.note_idle();
            Ok(())
        } else {
            self.timeline.finish_quietly()
        }
    }

    /// Whether every other queue of the device has been dropped, and has finished.
    fn is_alone(&self) -> bool {
        self.context.queues.load(Ordering::Acquire) == 1
    }

    fn acquire(&self, uses: &[(&Allocation, Access)]) -> Result<()> {
        driver::usable()?;
        uses.iter()
            .try_for_each(|&(allocation, access)| allocation.acquire(self, access))
    }
}
