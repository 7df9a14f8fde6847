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

pub(crate) struct CancelFlag(SharedWord);

impl CancelFlag {
    pub(super) fn new(word: SharedWord) -> Arc<Self> {
        word.word().store(0, SeqCst);
        let flag = Arc::new(Self(word));
        let mut flags = lock(&FLAGS);
        flags.retain(|flag| flag.strong_count() > 0);
        flags.push(Arc::downgrade(&flag));
        driver::exit::begin_with(cancel_all);
        flag
    }

    #[inline]
    pub(crate) fn mem(&self) -> &Mem {
        self.0.mem()
    }

    /// What a launch that is enqueued now has in its tag.
    #[inline]
    pub(crate) fn tag_bits(&self) -> u64 {
        u64::from(self.0.word().load(SeqCst)) << REPORTER_BITS
    }

    /// It takes no lock and makes no call, since a waiting thread may hold the driver.
    pub(super) fn raise(&self) {
        let next = |count: u32| Some((count + 1) & u32::MAX >> REPORTER_BITS);
        let _ = self.0.word().fetch_update(SeqCst, SeqCst, next);
    }
}

fn cancel_all() {
    let flags = lock(&FLAGS);
    flags
        .iter()
        .filter_map(Weak::upgrade)
        .for_each(|flag| flag.raise());
}
