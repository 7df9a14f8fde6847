//! Launches whose records are read together, and sets of them.

use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use once_cell::sync::OnceCell;

use super::incident::{Incident, now};
use crate::{Error, ErrorKind, Result};

/// The most launches in a batch. Reading it costs about as much as three of them.
pub(super) const BATCH_LEN: usize = 512;

/// Whoever reads batches.
pub(super) trait Reader: Send + Sync + RefUnwindSafe {
    /// Blocks until the batch of this number has been judged.
    fn settle(&self, number: u64) -> Result<()>;
}

/// The verdict on a batch. One that is found clean is used again under a new number, so that
/// launches allocate nothing. One with a fault never changes again.
pub(super) struct Batch {
    number: AtomicU64,
    /// Each with the place of its launch.
    faults: OnceCell<Vec<(usize, Arc<Incident>)>>,
    reader: Weak<dyn Reader>,
}

impl Batch {
    pub(super) fn new(reader: Weak<dyn Reader>) -> Self {
        Self {
            number: AtomicU64::new(0),
            faults: OnceCell::new(),
            reader,
        }
    }

    /// Gives its new number, which no other batch has had.
    pub(super) fn open(&self) -> u64 {
        let number = now();
        self.number.store(number, SeqCst);
        number
    }

    pub(super) fn judge(&self, faults: Vec<(usize, Arc<Incident>)>) {
        if faults.is_empty() {
            self.number.store(0, SeqCst);
        } else {
            self.faults.get_or_init(|| faults);
        }
    }
}

/// Some launches of one batch.
#[derive(Clone)]
pub(crate) struct Suspects {
    batch: Arc<Batch>,
    pub(super) number: u64,
    places: [u64; BATCH_LEN / 64],
}

impl Suspects {
    #[inline]
    pub(super) fn one(batch: Arc<Batch>, number: u64, place: usize) -> Self {
        let mut places = [0; BATCH_LEN / 64];
        places[place / 64] = 1 << (place % 64);
        Self {
            batch,
            number,
            places,
        }
    }

    /// `other` is of the same batch.
    #[inline]
    pub(super) fn include(&mut self, other: &Self) {
        for (own, other) in self.places.iter_mut().zip(other.places) {
            *own |= other;
        }
    }

    /// The faults of these launches, or `None` while the batch has not been judged.
    #[inline]
    pub(super) fn faults(&self) -> Option<impl Iterator<Item = &Arc<Incident>>> {
        // The number is read second, so that faults under a later number are never taken for ours.
        let faults = self.batch.faults.get();
        let faults = match self.batch.number.load(SeqCst) == self.number {
            true => &faults?[..],
            false => &[],
        };
        let is_ours = |place: usize| self.places[place / 64] >> (place % 64) & 1 == 1;
        let ours = faults.iter().filter(move |(place, _)| is_ours(*place));
        Some(ours.map(|(_, incident)| incident))
    }

    /// Blocks until `faults` has an answer.
    pub(super) fn settle(&self) -> Result<()> {
        match self.batch.reader.upgrade() {
            _ if self.faults().is_some() => Ok(()),
            Some(reader) => reader.settle(self.number),
            None => Err(Error::new(
                ErrorKind::Driver,
                "the memory was written on a queue that failed to finish",
            )),
        }
    }
}

impl PartialEq for Suspects {
    fn eq(&self, other: &Self) -> bool {
        (self.number, self.places) == (other.number, other.places)
    }
}
