//! The taint of each range of an allocation.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::failures::Failures;
use super::taint::Taint;
use crate::Result;
use crate::lock::lock;

/// This many ranges are kept even if they are clean, so that warm launches allocate nothing.
const FEW_RANGES: usize = 8;
/// Beyond this many different ranges, neighbours share their taints.
const MAX_RANGES: usize = 1 << 16;

pub(crate) struct Marks {
    /// False only if no range has any taint.
    may_be_tainted: AtomicBool,
    ranges: Mutex<Ranges>,
    failures: Arc<Failures>,
}

struct Ranges {
    /// Each range runs from its start to that of the next. If there are any, the first starts at 0.
    starts: Vec<(usize, Taint)>,
    /// How many there were after they were last compacted.
    compact_len: usize,
    /// How many failures of the driver came before the allocation, or are marked in it.
    failures_seen: usize,
}

/// The bytes of an allocation that a command reads or writes: rows of one length, in layers.
#[derive(Clone, Copy)]
pub(crate) struct Footprint<'a> {
    marks: &'a Marks,
    start: usize,
    row_bytes: usize,
    /// The number of rows and the bytes from one to the next, and the same for layers.
    repeats: [(usize, usize); 2],
}

/// What some bytes depended on when a transfer of them was enqueued.
pub(crate) struct Snapshot {
    taint: Taint,
    failures: Arc<Failures>,
    failures_seen: usize,
}

impl Marks {
    pub(crate) fn new(failures: &Arc<Failures>) -> Self {
        Self {
            may_be_tainted: AtomicBool::new(false),
            ranges: Mutex::new(Ranges {
                starts: Vec::new(),
                compact_len: 0,
                failures_seen: failures.count(),
            }),
            failures: failures.clone(),
        }
    }

    #[inline]
    pub(crate) fn is_clean(&self) -> bool {
        !self.may_be_tainted.load(Ordering::Acquire) && self.failures.count() == 0
    }

    #[inline]
    pub(crate) fn bytes(&self, start: usize, len: usize) -> Footprint<'_> {
        Footprint {
            marks: self,
            start,
            row_bytes: len,
            repeats: [(1, 0); 2],
        }
    }

    #[inline]
    pub(crate) fn rows(
        &self,
        start: usize,
        row_bytes: usize,
        repeats: [(usize, usize); 2],
    ) -> Footprint<'_> {
        let mut footprint = Footprint {
            marks: self,
            start,
            row_bytes,
            repeats,
        };
        // Rows that touch are one range.
        for (count, pitch) in &mut footprint.repeats {
            if *pitch == footprint.row_bytes {
                footprint.row_bytes *= std::mem::replace(count, 1);
            }
        }
        footprint
    }

    /// A failure of the driver poisons all memory that existed when it was noticed.
    fn lock(&self) -> MutexGuard<'_, Ranges> {
        let mut ranges = lock(&self.ranges);
        if ranges.starts.is_empty() {
            ranges.starts.push((0, Taint::default()));
        }
        if let Some((count, failure)) = self.failures.since(ranges.failures_seen) {
            ranges.failures_seen = count;
            (ranges.starts.iter_mut()).for_each(|(_, taint)| taint.add_fault(&failure));
        }
        ranges
    }

    fn unlock(&self, mut ranges: MutexGuard<'_, Ranges>, visited: usize) {
        let len = ranges.starts.len();
        // Either condition spreads the cost of compacting over as much other work.
        if len > FEW_RANGES && (len > 2 * ranges.compact_len || 2 * visited > len) {
            ranges.compact();
        }
        let starts = &ranges.starts;
        let is_clean = starts.len() <= FEW_RANGES && starts.iter().all(|(_, it)| it.is_empty());
        self.may_be_tainted.store(!is_clean, Ordering::Release);
    }
}

impl Ranges {
    /// The index of the range that holds this byte.
    fn holding(&self, byte: usize) -> usize {
        self.starts.partition_point(|(start, _)| *start <= byte) - 1
    }

    /// Makes a range start at this byte, and gives its index.
    fn split_at(&mut self, byte: usize) -> usize {
        let index = self.holding(byte);
        let (start, taint) = &self.starts[index];
        if *start == byte {
            return index;
        }
        self.starts.insert(index + 1, (byte, taint.clone()));
        index + 1
    }

    fn gather(&mut self, bytes: Range<usize>, into: &mut Taint) -> usize {
        let overlapped = self.holding(bytes.start)..self.holding(bytes.end - 1) + 1;
        for (_, taint) in &mut self.starts[overlapped.clone()] {
            taint.resolve();
            into.absorb(taint);
        }
        overlapped.len()
    }

    fn edit(&mut self, bytes: Range<usize>, change: &impl Fn(&mut Taint)) -> usize {
        let covered = self.split_at(bytes.start)..self.split_at(bytes.end);
        for (_, taint) in &mut self.starts[covered.clone()] {
            taint.resolve();
            change(taint);
        }
        covered.len()
    }

    fn compact(&mut self) {
        (self.starts.iter_mut()).for_each(|(_, taint)| taint.resolve());
        self.starts.dedup_by(|(_, next), (_, taint)| next == taint);
        if self.starts.len() > MAX_RANGES {
            let mut joins = false;
            self.starts.dedup_by(|(_, next), (_, taint)| {
                joins = !joins;
                if joins {
                    taint.absorb(next);
                }
                joins
            });
        }
        self.compact_len = self.starts.len();
    }
}

impl Footprint<'_> {
    /// Locks the marks, and calls `visit` for each row. That counts the ranges which it looks at.
    #[inline(always)]
    fn each_row(&self, mut visit: impl FnMut(&mut Ranges, Range<usize>) -> usize) {
        let (mut ranges, mut visited) = (self.marks.lock(), 0);
        let [(rows, row_pitch), (layers, layer_pitch)] = self.repeats;
        for layer in 0..layers {
            for row in 0..rows {
                let start = self.start + layer * layer_pitch + row * row_pitch;
                visited += visit(&mut ranges, start..start + self.row_bytes);
            }
        }
        self.marks.unlock(ranges, visited);
    }

    /// Adds what these bytes depend on to `into`.
    #[inline]
    pub(crate) fn gather(&self, into: &mut Taint) {
        if !self.marks.is_clean() {
            self.each_row(|ranges, bytes| ranges.gather(bytes, into));
        }
    }

    /// Calls `change` on the taint of each range within these bytes.
    pub(crate) fn edit(&self, change: impl Fn(&mut Taint)) {
        self.each_row(|ranges, bytes| ranges.edit(bytes, &change));
    }

    /// Comes after a launch that reads and writes these bytes, which are one row, and whose other
    /// inputs have `taint`. It may add to that.
    pub(crate) fn update(&self, taint: &mut Taint) {
        self.each_row(|ranges, bytes| {
            if ranges.holding(bytes.start) != ranges.holding(bytes.end - 1) {
                ranges.gather(bytes.clone(), taint);
            }
            ranges.edit(bytes, &|own: &mut Taint| own.absorb(taint))
        });
    }

    /// Comes after a command that overwrites these bytes with the host's.
    #[inline]
    pub(crate) fn clear(&self) {
        if !self.marks.is_clean() {
            self.edit(Taint::clear);
        }
    }

    /// Comes after a command that overwrites these bytes with those of `source`.
    pub(crate) fn copy_from(&self, source: &Footprint<'_>) {
        let mut copied = Taint::default();
        source.gather(&mut copied);
        if copied.is_empty() {
            return self.clear();
        }
        self.edit(|taint| taint.clone_from(&copied));
    }

    /// Comes after the host has waited to read these bytes. It fails if they are poisoned.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.marks.failures.poll()?;
        if self.marks.is_clean() {
            return Ok(());
        }
        let mut taint = Taint::default();
        self.gather(&mut taint);
        taint.verdict()
    }

    /// For a transfer that is waited for later, when the bytes may have been overwritten.
    pub(crate) fn snapshot(&self) -> Snapshot {
        let failures = self.marks.failures.clone();
        let mut snapshot = Snapshot {
            taint: Taint::default(),
            failures_seen: failures.count(),
            failures,
        };
        self.gather(&mut snapshot.taint);
        snapshot
    }
}

impl Snapshot {
    /// Comes after the transfer has ended. It fails if the bytes were poisoned.
    pub(crate) fn check(&self) -> Result<()> {
        self.failures.poll()?;
        let mut taint = self.taint.clone();
        if let Some((_, failure)) = self.failures.since(self.failures_seen) {
            taint.add_fault(&failure);
        }
        taint.verdict()
    }
}
