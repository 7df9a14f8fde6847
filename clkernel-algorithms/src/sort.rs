//! Radix sorts, from the lowest byte of the keys to the highest.
//!
//! Some drivers allocate a buffer only at its first use. So every temporary has been used before
//! the first launch that writes to the caller's buffers, and a lack of memory leaves those whole.

use std::alloc::Layout;

use bytemuck::Pod;
use clkernel_runtime::__private::library::Memory;
use clkernel_runtime::{DeviceSlice, Queue, Result};

use crate::Number;
use crate::job::{Job, Values, require_len};
use crate::launch::Given::{Buffer, View, Word};
use crate::launch::{Launcher, long};
use crate::number::Format;
use crate::source::word;
use crate::step::Step;
use crate::tuning::{DIGITS, Parts, Path};

/// Larger values are gathered once at the end.
const MAX_CARRIED: usize = 16;

/// Sorts into ascending order, without waiting. Floats sort as by `total_cmp`.
pub fn sort<K: Number>(queue: &Queue, keys: &mut DeviceSlice<K>) -> Result<()> {
    let len = keys.len();
    let keys = Memory::writing(queue, "keys", keys)?;
    run(queue, &keys, K::FORMAT, None, len)
}

/// Like [`sort`], and moves each value with its key. Values with equal keys keep their order.
pub fn sort_by_key<K: Number, V: Pod>(
    queue: &Queue,
    keys: &mut DeviceSlice<K>,
    values: &mut DeviceSlice<V>,
) -> Result<()> {
    let len = keys.len();
    require_len("values", values.len(), len, "as `keys` has")?;
    let keys = Memory::writing(queue, "keys", keys)?;
    let values = Memory::writing(queue, "values", values)?;
    run(
        queue,
        &keys,
        K::FORMAT,
        Some((&values, Layout::new::<V>())),
        len,
    )
}

fn run(
    queue: &Queue,
    keys: &Memory,
    key: Format,
    values: Option<(&Memory, Layout)>,
    len: usize,
) -> Result<()> {
    if len <= 1 {
        return Ok(());
    }
    let sorter = |values| Sorter {
        launcher: Launcher::new(queue, Job::Sort { key, values }, len),
        passes: key.size,
    };
    match values.filter(|(_, layout)| layout.size() > 0) {
        None => sorter(Values::None).sort(keys, None),
        Some((values, layout)) if layout.size() <= MAX_CARRIED => {
            sorter(Values::Carried(layout)).sort(keys, Some(values))
        }
        Some((values, layout)) => {
            let words = layout.size() / word(layout).size();
            sorter(Values::Gathered(word(layout))).sort_and_gather(keys, values, words)
        }
    }
}

struct Sorter<'a> {
    launcher: Launcher<'a>,
    passes: usize,
}

/// Where keys are, with what moves beside them.
#[derive(Clone, Copy)]
struct Side<'a> {
    keys: &'a Memory<'a>,
    payloads: Option<&'a Memory<'a>>,
}

impl Sorter<'_> {
    fn sort_and_gather(&self, keys: &Memory, values: &Memory, words: usize) -> Result<()> {
        let (launcher, queue) = (&self.launcher, self.launcher.queue);
        let Parts { len, span, count } = launcher.few_parts();
        let unsorted = Memory::temporary(queue, values.bytes())?;
        unsorted.copy_from(queue, values)?;
        let indices = Memory::temporary(queue, len.saturating_mul(launcher.shape.index_size()))?;
        // SAFETY: `indices` has `len` elements.
        unsafe {
            launcher.launch(
                Step::Number,
                count,
                &[Buffer(&indices), long(len), long(span)],
            )
        }?;

        self.sort(keys, Some(&indices))?;
        let given = [
            View(values),
            Buffer(&unsorted),
            Buffer(&indices),
            long(words),
            long(len),
            long(span),
        ];
        // SAFETY: all three have `len` elements, and the sort has only reordered the indices.
        unsafe { launcher.launch(Step::Gather, count, &given) }
    }

    fn sort(&self, keys: &Memory, payloads: Option<&Memory>) -> Result<()> {
        let queue = self.launcher.queue;
        let twin = |memory: &Memory| Memory::temporary(queue, memory.bytes());
        let (spare_keys, spare_payloads) = (twin(keys)?, payloads.map(twin).transpose()?);
        let mut from = Side { keys, payloads };
        let mut to = Side {
            keys: &spare_keys,
            payloads: spare_payloads.as_ref(),
        };

        let (parts, counts) = self.start_counts(keys)?;
        for pass in 0..self.passes as u32 {
            self.count_pass(from.keys, pass, parts, &counts)?;
            self.scatter(to, from, pass, parts, &counts)?;
            std::mem::swap(&mut from, &mut to);
        }

        if self.passes % 2 == 1 {
            keys.copy_from(queue, &spare_keys)?;
            if let Some((payloads, sorted)) = payloads.zip(spare_payloads.as_ref()) {
                payloads.copy_from(queue, sorted)?;
            }
        }
        Ok(())
    }

    /// Divides the keys, and makes the table of counts. NVIDIA's path counts here for all passes.
    fn start_counts(&self, keys: &Memory) -> Result<(Parts, Memory<'static>)> {
        let launcher = &self.launcher;
        let (few, row) = (launcher.few_parts(), DIGITS * launcher.shape.index_size());
        if launcher.shape.path != Path::Nvidia {
            let counts = Memory::temporary(launcher.queue, (1 + few.count) * row)?;
            return Ok((few, counts));
        }
        let tiles = launcher.each_tile();
        let counts = launcher.cleared((self.passes + tiles.count) * row)?;
        let given = [View(keys), long(few.len), long(few.span), Buffer(&counts)];
        // SAFETY: there are `len` keys, and a row of counts for each pass.
        unsafe { launcher.launch(Step::CountAll, few.count, &given) }?;
        Ok((tiles, counts))
    }

    fn count_pass(&self, keys: &Memory, pass: u32, parts: Parts, counts: &Memory) -> Result<()> {
        let (launcher, path) = (&self.launcher, self.launcher.shape.path);
        if path != Path::Nvidia {
            let given = [
                View(keys),
                long(parts.len),
                long(parts.span),
                Word(pass),
                Buffer(counts),
            ];
            // SAFETY: there are `len` keys, and the counts were made for these parts.
            unsafe { launcher.launch(Step::Count, parts.count, &given) }?;
        }
        if path == Path::Portable {
            let given = [Buffer(counts), Word(parts.count as u32)];
            // SAFETY: as above, and each work-group has one digit.
            unsafe { launcher.launch(Step::Place, DIGITS, &given) }?;
        }
        Ok(())
    }

    fn scatter(
        &self,
        to: Side,
        from: Side,
        pass: u32,
        parts: Parts,
        counts: &Memory,
    ) -> Result<()> {
        let given = [
            View(from.keys),
            View(to.keys),
            // A program for bare keys does not touch these two.
            View(from.payloads.unwrap_or(from.keys)),
            View(to.payloads.unwrap_or(to.keys)),
            long(parts.len),
            long(parts.span),
            Word(pass),
            Buffer(counts),
        ];
        // SAFETY: both sides have `len` elements. The counts are of these very keys, which are
        // borrowed mutably, so the places that come from them are a permutation.
        unsafe { self.launcher.launch(Step::Scatter, parts.count, &given) }
    }
}
