//! The buffer in which one queue's kernels leave their first fault, and the readings of it.
//!
//! A reading is a copy to the host that nobody waits for. It is enqueued before something that is
//! waited for anyway, and the queue is in order, so when that has ended the reading has too.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::slot::{Slot, Words};
use crate::context::Context;
use crate::driver::{self, Mem};
use crate::frontend::{Plan, RECORD_WORDS};
use crate::lock::lock;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Record {
    /// Whether anything has yet to be read or reported.
    is_open: AtomicBool,
    state: Mutex<State>,
    mem: Mem,
    queue: Arc<driver::Queue>,
    context: Weak<Context>,
}

#[derive(Default)]
struct State {
    /// Whether a kernel that can fault has been enqueued since the last reading.
    needs_reading: bool,
    /// The number of the latest reading. The first has 1.
    latest: u64,
    readings: VecDeque<Reading>,
    /// Those not yet reported, each with the number of its reading.
    faults: VecDeque<(u64, Error)>,
    /// The faults of the readings up to this number have been logged.
    logged: u64,
    /// A fault that stayed on the device after it was read, and the last reading that may repeat it.
    lingering: Option<(Words, u64)>,
    free_slots: Vec<Slot>,
    /// Indexed by a tag's number less one.
    tags: Vec<Arc<Tag>>,
}

struct Reading {
    number: u64,
    slot: Slot,
    /// A reading that the host is not about to wait for has an event, and is followed by a command
    /// that empties the record, so that a later kernel's fault finds room.
    event: Option<driver::Event>,
}

/// The number by which a kernel signs the record, and what it takes to read its entry.
pub(crate) struct Tag {
    pub number: u32,
    kernel: String,
    plan: Arc<Plan>,
}

impl Record {
    pub(super) fn new(context: &Arc<Context>, queue: &Arc<driver::Queue>) -> Result<Self> {
        Ok(Self {
            is_open: AtomicBool::new(false),
            state: Mutex::default(),
            mem: Mem::copy_of(&context.handle, &[0; size_of::<Words>()])?,
            queue: queue.clone(),
            context: Arc::downgrade(context),
        })
    }

    #[inline]
    pub(crate) fn mem(&self) -> &Mem {
        &self.mem
    }

    /// A tag for a kernel. Its number is used again once it is dropped and cannot be on its way back.
    pub(crate) fn tag(&self, kernel: &str, plan: &Arc<Plan>) -> Arc<Tag> {
        let mut state = lock(&self.state);
        let all_read = !state.needs_reading && state.readings.is_empty();
        let unused = |tag: &Arc<Tag>| all_read && Arc::strong_count(tag) == 1;
        let index = (state.tags.iter().position(unused)).unwrap_or(state.tags.len());
        let tag = Arc::new(Tag {
            number: index as u32 + 1,
            kernel: kernel.into(),
            plan: plan.clone(),
        });
        match state.tags.get_mut(index) {
            Some(place) => *place = tag.clone(),
            None => state.tags.push(tag.clone()),
        }
        tag
    }

    /// Comes after the launch of a kernel that can fault.
    #[inline]
    pub(crate) fn note_launch(&self) {
        let mut state = lock(&self.state);
        if !state.needs_reading {
            state.needs_reading = true;
            self.is_open.store(true, SeqCst);
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.is_open.load(SeqCst)
    }

    /// Whether a reading up to `number` has yet to be looked at, or its fault to be reported.
    pub(super) fn is_open_up_to(&self, number: u64) -> bool {
        let state = lock(&self.state);
        let first_reading = state.readings.front().map(|reading| reading.number);
        let first_fault = state.faults.front().map(|(number, _)| *number);
        first_fault
            .or(first_reading)
            .is_some_and(|first| first <= number)
    }

    /// Gives the number of a reading that covers all launches so far, enqueuing one if need be.
    pub(super) fn read(&self, host_waits_now: bool) -> Result<u64> {
        let mut state = lock(&self.state);
        if !host_waits_now {
            self.collect_ended(&mut state)?;
        }
        if !state.needs_reading {
            return Ok(state.latest);
        }

        let slot = self.free_slot(&mut state)?;
        // SAFETY: the slot stays in `readings`, untouched, until the command is known to have ended.
        let event = unsafe {
            if host_waits_now {
                self.queue.post_read(&self.mem, slot.as_raw())?;
                None
            } else {
                Some(self.queue.start_read(&self.mem, 0, slot.as_raw(), None)?)
            }
        };
        state.needs_reading = false;
        state.latest += 1;
        let number = state.latest;
        state.readings.push_back(Reading {
            number,
            slot,
            event,
        });
        if !host_waits_now {
            self.empty()?;
        }
        Ok(number)
    }

    /// Takes the first fault in the readings up to `number`.
    ///
    /// # Safety
    /// That reading has ended.
    pub(super) unsafe fn report(&self, number: u64) -> Result<()> {
        let mut state = lock(&self.state);
        // SAFETY: the caller's condition is passed on.
        unsafe { self.collect(&mut state, number) }?;
        let is_due = state.faults.front().is_some_and(|(n, _)| *n <= number);
        let fault = is_due.then(|| state.faults.pop_front()).flatten();
        let is_open = state.needs_reading || !state.readings.is_empty() || !state.faults.is_empty();
        self.is_open.store(is_open, SeqCst);
        fault.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Logs each fault in the readings up to `number` once, and leaves it to be reported. Tells
    /// whether there is any.
    ///
    /// # Safety
    /// That reading has ended.
    pub(super) unsafe fn log(&self, number: u64) -> Result<bool> {
        let mut state = lock(&self.state);
        // SAFETY: the caller's condition is passed on.
        unsafe { self.collect(&mut state, number) }?;
        let logged = state.logged;
        state.logged = logged.max(number);
        let due = state.faults.iter().filter(|(n, _)| *n <= number);
        let due: Vec<_> = due.cloned().collect();
        drop(state);

        for (_, fault) in due.iter().filter(|(n, _)| *n > logged) {
            tracing::error!(target: "clkernel", "a queue was dropped with a fault: {fault}");
        }
        Ok(!due.is_empty())
    }

    /// Keeps readings from piling up in a program that takes events and waits for none of them.
    fn collect_ended(&self, state: &mut State) -> Result<()> {
        while let Some(oldest) = state.readings.front()
            && let Some(event) = &oldest.event
            && event.outcome()?.is_some()
        {
            let number = oldest.number;
            // SAFETY: its event says that it has ended.
            unsafe { self.collect(state, number) }?;
        }
        Ok(())
    }

    /// Looks at the readings up to `number`, and frees their slots.
    ///
    /// # Safety
    /// That reading has ended.
    unsafe fn collect(&self, state: &mut State, number: u64) -> Result<()> {
        while state.readings.front().is_some_and(|r| r.number <= number)
            && let Some(reading) = state.readings.pop_front()
        {
            // SAFETY: the readings end in order.
            let words = unsafe { reading.slot.words() };
            state.free_slots.push(reading.slot);
            let is_repeated =
                |(known, last): (Words, u64)| known == words && reading.number <= last;
            if words == [0; RECORD_WORDS] || state.lingering.is_some_and(is_repeated) {
                continue;
            }
            let error = state.explain(&words);
            state.faults.push_back((reading.number, error));
            if reading.event.is_none() {
                state.lingering = Some((words, state.latest));
                self.empty()?;
            }
        }
        Ok(())
    }

    fn empty(&self) -> Result<()> {
        self.queue.fill(&self.mem, 0, size_of::<Words>(), &[0; 4])
    }

    fn free_slot(&self, state: &mut State) -> Result<Slot> {
        if state.free_slots.is_empty()
            && let Some(context) = self.context.upgrade()
        {
            state.free_slots.extend(Slot::page(&context)?);
        }
        let released = || Error::new(ErrorKind::Driver, "the queue's context has been released");
        state.free_slots.pop().ok_or_else(released)
    }
}

impl State {
    fn explain(&self, words: &Words) -> Error {
        let tag = (words[0].checked_sub(1)).and_then(|index| self.tags.get(index as usize));
        match tag.and_then(|tag| Some((tag, tag.plan.report(words)?))) {
            Some((tag, report)) => super::error(&tag.kernel, report),
            None => Error::new(
                ErrorKind::Driver,
                format_args!(
                    "something overwrote the queue's record of faults with {words:?}, such as an \
                     unchecked kernel that left its buffers"
                ),
            ),
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        // The driver may still write to these.
        if !state.readings.is_empty() && (driver::gone() || self.queue.finish().is_err()) {
            std::mem::forget(std::mem::take(&mut state.readings));
        }
    }
}
