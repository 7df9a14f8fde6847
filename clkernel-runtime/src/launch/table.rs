//! A queue's kernel objects.
//!
//! Arguments are state of the kernel object, so threads cannot share one between setting them and
//! enqueuing. Each queue has its own, and so threads with their own queues never meet.

use std::sync::{Arc, Mutex, MutexGuard};

use super::entry::Entry;
use super::request::Key;
use crate::lock::lock;
use crate::program::Keeper;
use crate::recent::Recent;

#[derive(Default)]
pub(super) struct KernelTable(Mutex<Entries>);

/// Indexed by program, and then by `column`.
#[derive(Default)]
pub(super) struct Entries(Vec<Vec<ByOptions>>);

/// Entries are boxed, since most places in a table stay empty.
#[derive(Default)]
struct ByOptions {
    without: Option<Box<Entry>>,
    with: Recent<Box<Entry>>,
}

impl Entries {
    #[inline(always)]
    pub(super) fn find(&mut self, key: &Key<'_>) -> Option<&mut Entry> {
        let kernels = self.0.get_mut(key.program.id().number)?;
        let entries = kernels.get_mut(column(key))?;
        match key.options {
            None => entries.without.as_deref_mut(),
            Some(options) => entries.with.get(options).map(|entry| &mut **entry),
        }
    }

    /// Keeps what another thread may have put there meanwhile.
    pub(super) fn insert(&mut self, key: &Key<'_>, entry: Entry) {
        if self.find(key).is_some() {
            return;
        }
        let entries = grown(grown(&mut self.0, key.program.id().number), column(key));
        match key.options {
            None => entries.without = Some(entry.into()),
            Some(options) => entries.with.insert(options, entry.into()),
        }
    }
}

impl KernelTable {
    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Entries> {
        lock(&self.0)
    }

    /// Like `lock`, before something is put in for `key`.
    pub(super) fn lock_for(self: &Arc<Self>, key: &Key<'_>) -> MutexGuard<'_, Entries> {
        key.program.id().kept_by(self);
        self.lock()
    }
}

impl Keeper for KernelTable {
    fn forget(&self, program: usize) {
        let entries = self.lock().0.get_mut(program).map(std::mem::take);
        // Releasing kernel objects may block, so it happens without the lock.
        drop(entries);
    }
}

#[inline]
fn column(key: &Key<'_>) -> usize {
    4 * key.kernel + 2 * usize::from(key.is_reloaded) + usize::from(key.is_checked)
}

fn grown<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.resize_with(list.len().max(index + 1), T::default);
    &mut list[index]
}
