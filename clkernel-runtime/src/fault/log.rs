//! A queue's records on the device, and the readings of them.
//!
//! Each launch that can fault has a record of its own. A reading copies those of a batch of
//! launches to the host, and the next batch uses the same records again. Nobody waits for a
//! reading: it is enqueued before something that is waited for anyway, or when a batch is full.

use std::collections::VecDeque;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::{mem, ptr};

use super::batch::{BATCH_LEN, Batch, Reader, Suspects};
use super::copies::{Copies, HostCopy};
use super::incident::{Incident, Unreported, now};
use super::report::{Record, Reporters, explain};
use crate::driver::{self, Event, Mem};
use crate::frontend::RECORD_WORDS;
use crate::lock::lock;
use crate::staging::PinnedBlock;
use crate::{Error, Result};

/// With this many launches or readings unfinished, the host is far enough ahead of the device to
/// wait for the oldest. That bounds the bookkeeping without ever mixing two launches up.
const MAX_UNFINISHED_LAUNCHES: usize = 32 * BATCH_LEN;
const MAX_UNFINISHED_READINGS: usize = 4096;

const RECORDS_BYTES: usize = BATCH_LEN * size_of::<Record>();

pub(crate) struct Log {
    /// Whether any launch has yet to be judged.
    has_unjudged: AtomicBool,
    has_unreported: AtomicBool,
    state: Mutex<State>,
    /// The records, and after them as many zeros to empty them with. Apple's fill is unreliable.
    mem: Mem,
    queue: Arc<driver::Queue>,
}

struct State {
    /// The launches since the last reading.
    open: Option<Launches>,
    /// Oldest first.
    readings: VecDeque<Reading>,
    /// How many launches they have together.
    unfinished: usize,
    /// How many records may still hold a fault of the last batch.
    dirty: usize,
    spare: Vec<Launches>,
    copies: Copies,
    unreported: Unreported,
}

struct Launches {
    batch: Arc<Batch>,
    number: u64,
    len: usize,
    /// One for each run of launches of the same kernel from the same place.
    calls: Vec<Call>,
}

struct Call {
    first: usize,
    reporters: Reporters,
    caller: &'static Location<'static>,
}

struct Reading {
    launches: Launches,
    enqueued_at: u64,
    copy: HostCopy,
    /// A reading needs none if the host is about to wait for the queue.
    event: Option<Event>,
}

/// The record for a launch that is about to be enqueued. It holds the log's lock, so that no reading
/// comes in between.
pub(crate) struct Claim<'a> {
    log: &'a Log,
    state: MutexGuard<'a, State>,
}

impl Log {
    pub(crate) fn new(
        context: &driver::Context,
        queue: Arc<driver::Queue>,
        pinned: Option<PinnedBlock>,
    ) -> Result<Self> {
        Ok(Self {
            has_unjudged: AtomicBool::new(false),
            has_unreported: AtomicBool::new(false),
            state: Mutex::new(State {
                open: None,
                readings: VecDeque::new(),
                unfinished: 0,
                dirty: 0,
                spare: Vec::new(),
                copies: Copies::new(pinned),
                unreported: Unreported::default(),
            }),
            mem: Mem::copy_of(context, &vec![0; 2 * RECORDS_BYTES])?,
            queue,
        })
    }

    #[inline]
    pub(super) fn has_unjudged(&self) -> bool {
        self.has_unjudged.load(SeqCst)
    }

    #[inline]
    pub(super) fn has_unreported(&self) -> bool {
        self.has_unreported.load(SeqCst)
    }

    pub(super) fn is_locked(&self) -> bool {
        matches!(
            self.state.try_lock(),
            Err(std::sync::TryLockError::WouldBlock)
        )
    }

    #[inline]
    pub(crate) fn claim(self: &Arc<Self>) -> Result<Claim<'_>> {
        let state = lock(&self.state);
        let state = match &state.open {
            Some(open) if open.len < BATCH_LEN => state,
            _ => self.open_batch(state)?,
        };
        Ok(Claim { log: self, state })
    }

    fn open_batch<'a>(
        self: &'a Arc<Self>,
        mut state: MutexGuard<'a, State>,
    ) -> Result<MutexGuard<'a, State>> {
        loop {
            if state.open.as_ref().is_some_and(|open| open.len < BATCH_LEN) {
                return Ok(state);
            }
            self.close_batch(&mut state, true)?;
            self.judge_ended(&mut state)?;
            if state.unfinished < MAX_UNFINISHED_LAUNCHES
                && state.readings.len() < MAX_UNFINISHED_READINGS
            {
                break;
            }
            let oldest = state.readings[0].launches.number;
            drop(state);
            self.settle(oldest)?;
            state = lock(&self.state);
        }

        if state.dirty > 0 {
            let bytes = state.dirty * size_of::<Record>();
            (self.queue).copy((&self.mem, 0), (&self.mem, RECORDS_BYTES), bytes)?;
            state.dirty = 0;
        }
        let mut launches = state.spare.pop().unwrap_or_else(|| Launches {
            batch: Arc::new(Batch::new(Arc::downgrade(self) as Weak<dyn Reader>)),
            number: 0,
            len: 0,
            calls: Vec::new(),
        });
        (launches.number, launches.len) = (launches.batch.open(), 0);
        state.open = Some(launches);
        Ok(state)
    }

    /// Enqueues a reading of the launches so far, and gives a number that covers their batches.
    pub(super) fn read(&self, with_event: bool) -> Result<u64> {
        let mut state = lock(&self.state);
        self.close_batch(&mut state, with_event)?;
        Ok(now())
    }

    fn close_batch(&self, state: &mut State, with_event: bool) -> Result<()> {
        state.spare.extend(state.open.take_if(|open| open.len == 0));
        let Some(len) = state.open.as_ref().map(|open| open.len) else {
            // Another thread is waiting for this reading, and so gave it no event.
            if let Some(last) = state.readings.back_mut()
                && with_event
                && last.event.is_none()
            {
                last.event = Some(self.queue.marker()?);
            }
            return Ok(());
        };

        let copy = state.copies.take(len);
        // SAFETY: the copy stays in `readings`, untouched, until the command is known to have ended.
        let event = unsafe {
            if with_event {
                Some(self.queue.start_read(&self.mem, 0, copy.as_raw(), None)?)
            } else {
                self.queue.post_read(&self.mem, copy.as_raw())?;
                None
            }
        };
        state
            .readings
            .extend(state.open.take().map(|launches| Reading {
                launches,
                enqueued_at: now(),
                copy,
                event,
            }));
        state.unfinished += len;
        state.dirty = len;
        Ok(())
    }

    /// Judges the batches up to `number`.
    ///
    /// # Safety
    /// Their readings have ended.
    pub(super) unsafe fn judge(&self, number: u64) {
        // SAFETY: the caller's condition is passed on.
        unsafe { self.judge_locked(&mut lock(&self.state), number) }
    }

    /// Keeps readings from piling up in a program that does not wait.
    fn judge_ended(&self, state: &mut State) -> Result<()> {
        while let Some((number, event)) = state.first_event_from(0)
            && event.outcome()?.is_some()
        {
            // SAFETY: its event says that this reading has ended, and readings end in order.
            unsafe { self.judge_locked(state, number) };
        }
        Ok(())
    }

    /// # Safety
    /// As for `judge`.
    unsafe fn judge_locked(&self, state: &mut State, number: u64) {
        let is_due = |reading: &Reading| reading.launches.number <= number;
        while state.readings.front().is_some_and(is_due)
            && let Some(mut reading) = state.readings.pop_front()
        {
            // SAFETY: the caller's condition is passed on.
            let records = unsafe { reading.copy.take_faults() };
            state.judge(reading, &records);
        }
        (self.has_unreported).store(!state.unreported.is_empty(), SeqCst);
        (self.has_unjudged).store(state.oldest_unjudged().is_some(), SeqCst);
    }

    /// Reports the faults of the batches up to `number` that nobody has been given.
    pub(super) fn report(&self, number: u64) -> Result<()> {
        let unreported = &mut lock(&self.state).unreported;
        let result = unreported.report(number);
        self.has_unreported.store(!unreported.is_empty(), SeqCst);
        result
    }

    /// Blocks until all launches so far have been judged.
    pub(super) fn settle_all(&self) -> Result<()> {
        loop {
            let Some(oldest) = lock(&self.state).oldest_unjudged() else {
                return Ok(());
            };
            self.settle(oldest)?;
        }
    }

    pub(super) fn take_unprinted(&self) -> Vec<Error> {
        lock(&self.state).unreported.take_unprinted()
    }
}

impl Reader for Log {
    fn settle(&self, number: u64) -> Result<()> {
        let mut state = lock(&self.state);
        if state.oldest_unjudged().is_none_or(|oldest| number < oldest) {
            return Ok(());
        }
        if state.first_event_from(number).is_none() {
            self.close_batch(&mut state, true)?;
        }
        let Some((number, event)) = state.first_event_from(number) else {
            return Ok(());
        };
        let event = event.share()?;
        drop(state);
        event.wait()?;
        // SAFETY: that reading has ended, and readings end in order.
        unsafe { self.judge(number) };
        Ok(())
    }
}

impl State {
    fn oldest_unjudged(&self) -> Option<u64> {
        let read = self.readings.front().map(|reading| &reading.launches);
        let open = self.open.as_ref().filter(|open| open.len > 0);
        read.or(open).map(|launches| launches.number)
    }

    /// The first reading with an event from the batch `number` on, and its own number.
    fn first_event_from(&self, number: u64) -> Option<(u64, &Event)> {
        let mut later = (self.readings.iter()).filter(|reading| reading.launches.number >= number);
        later.find_map(|reading| Some((reading.launches.number, reading.event.as_ref()?)))
    }

    fn judge(&mut self, reading: Reading, records: &[(usize, Record)]) {
        let mut launches = reading.launches;
        let faults = records.iter().map(|(place, record)| {
            let calls = &launches.calls;
            let call = &calls[calls.partition_point(|call| call.first <= *place) - 1];
            let error = explain(record, &call.reporters, call.caller);
            let incident = Incident::new(error, (reading.enqueued_at, *place));
            (*place, self.unreported.add(incident, launches.number))
        });
        launches.batch.judge(faults.collect());

        self.unfinished -= launches.len;
        self.copies.put_back(reading.copy);
        if records.is_empty() {
            if self.readings.is_empty() {
                self.dirty = 0;
            }
            launches.calls.clear();
            self.spare.push(launches);
        }
    }
}

impl Claim<'_> {
    #[inline]
    pub(crate) fn mem(&self) -> &Mem {
        &self.log.mem
    }

    /// The value of `Number::Tag`. An algorithm replaces the low half for each of its functions.
    #[inline]
    pub(crate) fn tag(&self) -> u64 {
        let place = self.state.open.as_ref().map_or(0, |open| open.len);
        ((place * RECORD_WORDS) as u64) << 32 | 1
    }

    /// Comes once the launch has been enqueued.
    #[inline]
    pub(crate) fn commit(
        mut self,
        reporters: &Reporters,
        caller: &'static Location<'static>,
    ) -> Suspects {
        let open = self.state.open.as_mut().expect("a claim has an open batch");
        let place = open.len;
        open.len += 1;
        let is_same =
            |call: &Call| Arc::ptr_eq(&call.reporters, reporters) && ptr::eq(call.caller, caller);
        if !open.calls.last().is_some_and(is_same) {
            open.calls.push(Call {
                first: place,
                reporters: reporters.clone(),
                caller,
            });
        }
        if place == 0 {
            self.log.has_unjudged.store(true, SeqCst);
        }
        Suspects::one(open.batch.clone(), open.number, place)
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        // The driver may still write to these.
        if !state.readings.is_empty() && (driver::gone() || self.queue.finish().is_err()) {
            mem::forget(mem::take(&mut state.readings));
            mem::forget(mem::replace(&mut state.copies, Copies::new(None)));
        }
    }
}
