//! The flag with which the host stops a queue's loops.
//!
//! It counts cancellations. A launch is told the count when it is enqueued, and its loops stop once
//! the flag differs. So nothing is ever reset, and later launches run as usual.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, Weak};

use crate::driver::{self, Mem, SharedWord};
use crate::lock::lock;

/// The count shares the low half of a launch's tag with its reporter, which takes the lowest bits.
pub(super) const REPORTER_BITS: u32 = 8;

static FLAGS: Mutex<Vec<Weak<CancelFlag>>> = Mutex::new(Vec::new());

pub(crate) struct CancelFlag {
    shared: SharedWord,
    /// The words through which a GPU's work-items tell each other of a cancellation.
    relay: Mem,
}

impl CancelFlag {
    pub(super) fn new(shared: SharedWord, relay: Mem) -> Arc<Self> {
        shared.word().store(0, SeqCst);
        let flag = Arc::new(Self { shared, relay });
        let mut flags = lock(&FLAGS);
        flags.retain(|flag| flag.strong_count() > 0);
        flags.push(Arc::downgrade(&flag));
        driver::exit::begin_with(cancel_all);
        flag
    }

    #[inline]
    pub(crate) fn mem(&self) -> &Mem {
        self.shared.mem()
    }

    #[inline]
    pub(crate) fn relay(&self) -> &Mem {
        &self.relay
    }

    /// What a launch that is enqueued now has in its tag.
    #[inline]
    pub(crate) fn tag_bits(&self) -> u64 {
        u64::from(self.shared.word().load(SeqCst)) << REPORTER_BITS
    }

    /// It takes no lock and makes no call, since a waiting thread may hold the driver.
    pub(super) fn raise(&self) {
        let next = |count: u32| Some((count + 1) & u32::MAX >> REPORTER_BITS);
        let _ = self.shared.word().fetch_update(SeqCst, SeqCst, next);
    }
}

fn cancel_all() {
    let flags = lock(&FLAGS);
    flags
        .iter()
        .filter_map(Weak::upgrade)
        .for_each(|flag| flag.raise());
}
