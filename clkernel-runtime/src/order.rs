//! Keeps the commands on one allocation in program order, across queues.
//!
//! An allocation lists the queues that may still be working on it. Before a command, its queue is
//! made to wait, on the device, for those that conflict. A queue that has nothing to wait for gets
//! a *ticket*, with which its later commands skip all of this at the cost of two loads. So events
//! exist only where an allocation really changes hands.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use crate::fault::{Failures, Horizon, Watch};
use crate::lock::lock;
use crate::{Result, driver};

/// Queues that share a lane evict each other's tickets, which is slower but no less correct.
const LANES: usize = 16;

/// For this many commands after an allocation changes hands, each is followed by an event. The
/// next queue can then wait for just that command, where a late marker would make it wait for
/// unrelated work too, and undo the overlap of a double-buffered pipeline.
const WATCHED_COMMANDS: u32 = 16;

static EPOCHS: AtomicU64 = AtomicU64::new(1);

/// It is as wide as a word, so that an `Argument` has no padding and is copied in whole words.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub enum Access {
    Read,
    Write,
}

/// A driver's queue, and what the host knows of its progress.
pub(crate) struct Timeline {
    pub queue: Arc<driver::Queue>,
    pub faults: Arc<Watch>,
    lane: usize,
    /// Changes whenever the host starts to wait for the queue. No two queues ever share a value.
    epoch: AtomicU64,
    /// The commands of all epochs below this have ended, and their launches have been judged.
    ended_below: AtomicU64,
    /// Whether a command has been enqueued since the host last began to wait. It is only a hint.
    is_busy: AtomicBool,
    /// How many threads are waiting for the queue, which is busy for as long as they do.
    waiters: AtomicUsize,
    /// Whether a wait has timed out, and none has succeeded since.
    has_timed_out: AtomicBool,
}

/// A point in a queue. The records of the launches before it have been read when it is reached.
pub(crate) struct Checkpoint {
    pub event: driver::Event,
    pub horizon: Horizon,
}

impl Checkpoint {
    fn share(&self) -> Option<Self> {
        Some(Self {
            event: self.event.share().ok()?,
            horizon: self.horizon,
        })
    }
}

impl Timeline {
    pub(crate) fn new(queue: driver::Queue, failures: Arc<Failures>) -> Self {
        static QUEUES: AtomicUsize = AtomicUsize::new(0);
        Self {
            queue: Arc::new(queue),
            faults: Arc::new(Watch::new(failures)),
            lane: QUEUES.fetch_add(1, SeqCst) % LANES,
            epoch: AtomicU64::new(EPOCHS.fetch_add(1, SeqCst)),
            ended_below: AtomicU64::new(0),
            is_busy: AtomicBool::new(false),
            waiters: AtomicUsize::new(0),
            has_timed_out: AtomicBool::new(false),
        }
    }

    /// Runs a driver call that returns only after every earlier command has ended, and judges the
    /// launches among them. It reports nothing, and gives what a report would cover.
    #[inline]
    pub(crate) fn wait(&self, call: impl FnOnce(&driver::Queue) -> Result<()>) -> Result<Horizon> {
        let horizon = self.faults.before_wait()?;
        self.block_on(call)?;
        self.queue.note_wait();
        self.set_timed_out(false);
        // SAFETY: the call has waited for all that was enqueued before it.
        unsafe { self.faults.after_wait(horizon) };
        Ok(horizon)
    }

    /// Like `wait`, and notes that other queues need no longer wait for those commands.
    pub(crate) fn drain(&self, call: impl FnOnce(&driver::Queue) -> Result<()>) -> Result<Horizon> {
        let next = self.next_epoch();
        let horizon = self.wait(call)?;
        self.ended_below.fetch_max(next, SeqCst);
        Ok(horizon)
    }

    /// Waits without reading any record, since the caller may hold the lock of the queue's log.
    /// Launches that have yet to be judged still count as running, so that handing their results to
    /// another queue has them read.
    pub(crate) fn finish_quietly(&self) -> Result<()> {
        let next = self.next_epoch();
        let has_unjudged = self.faults.has_unjudged();
        self.block_on(driver::Queue::finish)?;
        if !has_unjudged {
            self.ended_below.fetch_max(next, SeqCst);
        }
        Ok(())
    }

    pub(crate) fn has_timed_out(&self) -> bool {
        self.has_timed_out.load(Relaxed)
    }

    #[inline]
    pub(crate) fn set_timed_out(&self, has_timed_out: bool) {
        self.has_timed_out.store(has_timed_out, Relaxed);
    }

    /// Comes after a command that the host does not wait for.
    #[inline]
    pub(crate) fn note_command(&self) {
        self.is_busy.store(true, Relaxed);
    }

    /// Comes after a blocking command that `note_command` has counted as running.
    pub(crate) fn note_idle(&self) {
        self.is_busy.store(false, Relaxed);
    }

    /// Whether a blocking command could have to wait for an earlier one.
    pub(crate) fn may_be_busy(&self) -> bool {
        self.is_busy.load(SeqCst) || self.waiters.load(SeqCst) > 0
    }

    /// Runs a driver call that waits for all commands so far.
    #[inline]
    fn block_on(&self, call: impl FnOnce(&driver::Queue) -> Result<()>) -> Result<()> {
        self.waiters.fetch_add(1, SeqCst);
        self.is_busy.store(false, SeqCst);
        let result = call(&self.queue);
        self.waiters.fetch_sub(1, SeqCst);
        result
    }

    /// A point after all commands so far.
    pub(crate) fn checkpoint(&self) -> Result<Checkpoint> {
        let horizon = self.faults.before_event()?;
        let event = self.queue.marker()?;
        Ok(Checkpoint { event, horizon })
    }

    fn next_epoch(&self) -> u64 {
        let next = EPOCHS.fetch_add(1, SeqCst);
        self.epoch.fetch_max(next, SeqCst);
        next
    }
}

/// Who may still be working on one allocation.
#[derive(Default)]
pub(crate) struct Order {
    /// For each lane: twice an epoch, plus one if writing is allowed as well as reading.
    tickets: [AtomicU64; LANES],
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// At most one for each queue.
    uses: Vec<Use>,
    /// Counts the writes that were made without a ticket.
    version: u64,
    watched: u32,
}

/// One queue's commands on the allocation.
struct Use {
    timeline: Arc<Timeline>,
    epoch: u64,
    wrote: bool,
    /// The version whose writers this queue is already ordered after.
    seen: Option<u64>,
    after_write: Option<Checkpoint>,
    after_all: Option<Checkpoint>,
}

impl Use {
    fn has_ended(&self) -> bool {
        self.epoch < self.timeline.ended_below.load(SeqCst)
    }

    /// Makes `waiter` wait for what a command with `access` conflicts with.
    fn hold_back(&mut self, waiter: &Timeline, access: Access) -> Result<()> {
        let recorded = match access {
            Access::Read => &mut self.after_write,
            Access::Write => &mut self.after_all,
        };
        let checkpoint = match recorded {
            Some(checkpoint) => checkpoint,
            None => recorded.insert(self.timeline.checkpoint()?),
        };
        self.timeline.queue.flush()?;
        waiter.queue.barrier(&checkpoint.event)
    }
}

impl State {
    fn use_by(&mut self, timeline: &Arc<Timeline>, access: Access) -> &mut Use {
        let found = self
            .uses
            .iter()
            .position(|u| Arc::ptr_eq(&u.timeline, timeline));
        let index = found.unwrap_or_else(|| {
            self.uses.push(Use {
                timeline: timeline.clone(),
                epoch: 0,
                wrote: false,
                seen: None,
                after_write: None,
                after_all: None,
            });
            self.uses.len() - 1
        });
        let own = &mut self.uses[index];
        own.epoch = timeline.epoch.load(SeqCst);
        own.after_all = None;
        if access == Access::Write {
            own.wrote = true;
            own.after_write = None;
        }
        own
    }
}

impl Order {
    /// Whether `timeline` may skip both `acquire` and `record`.
    ///
    /// Ask again after enqueuing. Another thread that takes the ticket away in between, by waiting
    /// for the queue or by using another part of the allocation, may have missed the command.
    #[inline]
    pub(crate) fn has_ticket(&self, timeline: &Timeline, access: Access) -> bool {
        let ticket = self.tickets[timeline.lane % LANES].load(SeqCst);
        let full = timeline.epoch.load(SeqCst) << 1 | 1;
        ticket | u64::from(access == Access::Read) == full
    }

    /// Before a command: orders `timeline` after the conflicting commands of other queues.
    pub(crate) fn acquire(&self, timeline: &Arc<Timeline>, access: Access) -> Result<()> {
        let state = &mut *lock(&self.state);
        state.uses.retain(|u| !u.has_ended());
        let is_own = |u: &Use| Arc::ptr_eq(&u.timeline, timeline);
        let version = Some(state.version);
        let current = state.uses.iter().any(|u| is_own(u) && u.seen == version);
        for other in state.uses.iter_mut().filter(|u| !is_own(u)) {
            if access == Access::Write || (other.wrote && !current) {
                self.tickets[other.timeline.lane].store(0, SeqCst);
                other.hold_back(timeline, access)?;
                state.watched = WATCHED_COMMANDS;
            }
        }
        if access == Access::Write {
            // Whoever waits for this queue now waits for the others through it.
            state.uses.retain(is_own);
        }
        state.use_by(timeline, access).seen = version;
        Ok(())
    }

    /// After a command: notes that `timeline` is working on the allocation. `end` is an event
    /// after the queue's last command on it, if there is one already. It then serves in place of a
    /// marker, which on NVIDIA would wait, after a write, for another queue's read.
    pub(crate) fn record(
        &self,
        timeline: &Arc<Timeline>,
        access: Access,
        end: Option<&Checkpoint>,
    ) {
        let state = &mut *lock(&self.state);
        let before = state.version;
        if access == Access::Write {
            state.version += 1;
            for other in state
                .uses
                .iter()
                .filter(|u| !Arc::ptr_eq(&u.timeline, timeline))
            {
                self.tickets[other.timeline.lane].store(0, SeqCst);
            }
        }
        let (version, watched) = (state.version, state.watched > 0);
        state.watched = state.watched.saturating_sub(1);
        let own = state.use_by(timeline, access);
        let current = own.seen == Some(before);
        if current {
            own.seen = Some(version);
        }
        if watched {
            // Without the event, a marker is made when one is needed.
            own.after_all = end.map_or_else(|| timeline.checkpoint().ok(), Checkpoint::share);
            if access == Access::Write {
                own.after_write = own.after_all.as_ref().and_then(Checkpoint::share);
            }
        }
        let epoch = own.epoch;
        let alone = state.uses.len() == 1;
        let ticket = match access {
            _ if watched || !current => 0,
            Access::Write if alone => epoch << 1 | 1,
            _ => epoch << 1,
        };
        self.tickets[timeline.lane].store(ticket, SeqCst);
    }

    /// Whether `timeline` could overwrite the allocation without waiting for another queue.
    pub(crate) fn is_free_for(&self, timeline: &Arc<Timeline>) -> bool {
        let state = lock(&self.state);
        state
            .uses
            .iter()
            .all(|u| Arc::ptr_eq(&u.timeline, timeline) || u.has_ended())
    }

    /// Whether no queue at all may be working on the allocation.
    pub(crate) fn is_idle(&self) -> bool {
        lock(&self.state).uses.iter().all(Use::has_ended)
    }

    /// Blocks until no queue is working on the allocation.
    pub(crate) fn finish(&self) -> Result<()> {
        let state = lock(&self.state);
        state
            .uses
            .iter()
            .filter(|u| !u.has_ended())
            .try_for_each(|u| u.timeline.finish_quietly())
    }
}
