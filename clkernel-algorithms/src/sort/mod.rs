//! Sorts.
//!
//! Some drivers allocate a buffer only at its first use. So every temporary has been used by the
//! first launch that writes to the caller's buffers, and a lack of memory leaves those whole.

mod passes;
mod runs;

use std::alloc::Layout;
use std::panic::Location;

use bytemuck::Pod;
use clkernel_runtime::__private::library::Memory;
use clkernel_runtime::{DeviceSlice, Queue, Result};

use crate::Number;
use crate::job::{Job, Values, require_len, word};
use crate::launch::Given::{self, Buffer, View};
use crate::launch::{Launcher, ulong};
use crate::number::Format;
use crate::shape::{Parts, Path};
use crate::step::Step;

/// Larger values are gathered once at the end.
const MAX_CARRIED: usize = 16;

/// Sorts into ascending order, without waiting. Floats sort as by `total_cmp`.
pub fn sort<K: Number>(queue: &Queue, keys: &mut DeviceSlice<K>) -> Result<()> {
    let len = keys.len();
    let keys = Memory::updating(queue, "keys", keys)?;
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
    let keys = Memory::updating(queue, "keys", keys)?;
    let values = Memory::updating(queue, "values", values)?;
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
    let sorter = |values| {
        let launcher = Launcher::new(queue, Job::Sort { key, values }, len, Location::caller());
        launcher.map(|launcher| Sorter {
            launcher,
            key_size: key.size,
        })
    };
    match values.filter(|(_, layout)| layout.size() > 0) {
        None => sorter(Values::None)?.sort(keys, None),
        Some((values, layout)) if layout.size() <= MAX_CARRIED => {
            sorter(Values::Carried(layout))?.sort(keys, Some(values))
        }
        Some((values, layout)) => {
            let words = layout.size() / word(layout).size();
            sorter(Values::Gathered(word(layout)))?.sort_and_gather(keys, values, words)
        }
    }
}

struct Sorter<'a> {
    launcher: Launcher<'a>,
    key_size: usize,
}

/// Where keys are, with what moves beside them.
#[derive(Clone, Copy)]
struct Side<'a> {
    keys: &'a Memory<'a>,
    payloads: Option<&'a Memory<'a>>,
}

/// What a kernel's `SORT_PARAMETERS` take.
fn sort_arguments<'a>(from: Side<'a>, to: Side<'a>, parts: Parts) -> [Given<'a>; 6] {
    [
        View(from.keys),
        View(to.keys),
        // A program for bare keys does not touch these two.
        View(from.payloads.unwrap_or(from.keys)),
        View(to.payloads.unwrap_or(to.keys)),
        ulong(parts.len),
        ulong(parts.span),
    ]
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
                &[Buffer(&indices), ulong(len), ulong(span)],
            )
        }?;

        self.sort(keys, Some(&indices))?;
        let given = [
            View(values),
            Buffer(&unsorted),
            Buffer(&indices),
            ulong(words),
            ulong(len),
            ulong(span),
        ];
        // SAFETY: all three have `len` elements, and the sort has only reordered the indices.
        unsafe { launcher.launch(Step::Gather, count, &given) }
    }

    fn sort(&self, keys: &Memory, payloads: Option<&Memory>) -> Result<()> {
        let launcher = &self.launcher;
        let twin = |memory: &Memory| Memory::temporary(launcher.queue, memory.bytes());
        let (spare_keys, spare_payloads) = (twin(keys)?, payloads.map(twin).transpose()?);
        let own = Side { keys, payloads };
        let spare = Side {
            keys: &spare_keys,
            payloads: spare_payloads.as_ref(),
        };
        match launcher.shape.path {
            Path::Runs => runs::sort(launcher, own, spare),
            Path::Portable => passes::sort_portably(launcher, own, spare, self.key_size),
            Path::Nvidia => passes::sort_looking_back(launcher, own, spare, self.key_size),
        }
    }
}
