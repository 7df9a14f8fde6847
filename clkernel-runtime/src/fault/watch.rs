//! Which records a wait on one queue must look at: its own, and those of the queues whose results
//! it has taken over.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use super::Record;
use crate::context::Context;
use crate::lock::lock;
use crate::{Result, driver};

/// A record, and the number of the last of its readings that matters.
type Duty = (Arc<Record>, u64);

/// The readings that precede a point in a queue. Whoever has waited for it reports their faults.
#[derive(Clone)]
pub(crate) struct Duties {
    inherited: Vec<Duty>,
    own: Option<Duty>,
}

#[derive(Default)]
pub(crate) struct Watch {
    own: OnceCell<Arc<Record>>,
    /// At most one for each record.
    inherited: Mutex<Vec<Duty>>,
    has_inherited: AtomicBool,
}

impl Watch {
    /// The queue's own record, which the first kernel that can fault brings about.
    pub(crate) fn record(
        &self,
        context: &Arc<Context>,
        queue: &Arc<driver::Queue>,
    ) -> Result<&Arc<Record>> {
        self.own
            .get_or_try_init(|| Record::new(context, queue).map(Arc::new))
    }

    /// Whether a fault may be waiting to be reported.
    pub(crate) fn is_open(&self) -> bool {
        !self.open_inherited().is_empty() || self.own.get().is_some_and(|own| own.is_open())
    }

    /// Comes just before a call that blocks until the queue's commands have ended.
    #[inline]
    pub(crate) fn before_wait(&self) -> Result<Duties> {
        self.duties(true)
    }

    /// Comes just before a command whose event is waited for later, or by another queue.
    #[inline]
    pub(crate) fn before_event(&self) -> Result<Duties> {
        self.duties(false)
    }

    #[inline]
    fn duties(&self, host_waits_now: bool) -> Result<Duties> {
        let inherited = self.open_inherited();
        let own = match self.own.get().filter(|own| own.is_open()) {
            Some(own) => Some((own.clone(), own.read(host_waits_now)?)),
            None => None,
        };
        Ok(Duties { inherited, own })
    }

    #[inline]
    fn open_inherited(&self) -> Vec<Duty> {
        if !self.has_inherited.load(SeqCst) {
            return Vec::new();
        }
        let mut inherited = lock(&self.inherited);
        inherited.retain(|(record, number)| record.is_open_up_to(*number));
        self.has_inherited.store(!inherited.is_empty(), SeqCst);
        inherited.clone()
    }

    /// Comes after the queue has been made to wait for the point that `duties` precede.
    pub(crate) fn inherit(&self, duties: &Duties) {
        for (record, number) in duties.iter() {
            let mut inherited = lock(&self.inherited);
            match inherited.iter_mut().find(|(r, _)| Arc::ptr_eq(r, record)) {
                Some((_, known)) => *known = (*known).max(*number),
                None => inherited.push((record.clone(), *number)),
            }
            self.has_inherited.store(true, SeqCst);
        }
    }
}

impl Duties {
    /// The causes come before what they may have spoilt.
    fn iter(&self) -> impl Iterator<Item = &Duty> {
        self.inherited.iter().chain(&self.own)
    }

    /// Gives the first fault that nobody has been given yet.
    ///
    /// # Safety
    /// The queue has reached the point that these duties precede.
    #[inline]
    pub(crate) unsafe fn report(&self) -> Result<()> {
        // SAFETY: each reading comes before that point, or before one that the queue waited for.
        self.iter()
            .try_for_each(|(record, number)| unsafe { record.report(*number) })
    }

    /// Logs the faults that nobody has been given, and leaves them for any other queue that uses
    /// the results. Tells whether there were any.
    ///
    /// # Safety
    /// As for `report`.
    pub(crate) unsafe fn log(&self) -> Result<bool> {
        let mut found = false;
        for (record, number) in self.iter() {
            // SAFETY: as in `report`.
            found |= unsafe { record.log(*number) }?;
        }
        Ok(found)
    }
}
