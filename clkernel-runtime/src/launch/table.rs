//! A queue's kernel objects.
//!
//! Arguments are state of the kernel object, so threads cannot share one between setting them and
//! enqueuing. Each queue has its own, and so threads with their own queues never meet.

use std::sync::{Arc, Mutex, MutexGuard};

use super::plain::Plain;
use super::run::Runner;
use crate::lock::lock;
use crate::program::Keeper;
use crate::recent::Recent;
use crate::spec::KernelSpec;
use crate::{BuildOptions, Program};

/// One kernel of one build.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub program: &'a Program,
    pub kernel: usize,
    pub options: Option<&'a BuildOptions>,
    /// Whether `CLKERNEL_RELOAD` has had its say. Such entries are kept apart, so that the next
    /// launch finds none and asks again.
    pub is_reloaded: bool,
}

impl<'a> Key<'a> {
    pub(super) fn spec(&self) -> &'a KernelSpec {
        &self.program.spec().kernels[self.kernel]
    }

    #[inline]
    fn column(&self) -> usize {
        2 * self.kernel + usize::from(self.is_reloaded)
    }

    pub(super) fn options(&self) -> &'a BuildOptions {
        static NONE: BuildOptions = BuildOptions::new();
        self.options.unwrap_or(&NONE)
    }
}

#[derive(Default)]
pub(crate) struct KernelTable(Mutex<Tables>);

#[derive(Default)]
pub(super) struct Tables {
    pub plain: Table<Plain>,
    pub checked: Table<Runner>,
}

/// Indexed by program and then by `Key::column`.
pub(super) struct Table<T>(Vec<Vec<ByOptions<T>>>);

struct ByOptions<T> {
    without: Option<T>,
    with: Recent<T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Default for ByOptions<T> {
    fn default() -> Self {
        Self {
            without: None,
            with: Recent::default(),
        }
    }
}

impl<T> Table<T> {
    #[inline]
    pub(super) fn find(&mut self, key: &Key<'_>) -> Option<&mut T> {
        let kernels = self.0.get_mut(key.program.id().number)?;
        let entries = kernels.get_mut(key.column())?;
        match key.options {
            None => entries.without.as_mut(),
            Some(options) => entries.with.get(options),
        }
    }

    /// Keeps what another thread may have put there meanwhile.
    pub(super) fn insert(&mut self, key: &Key<'_>, entry: T) {
        if self.find(key).is_some() {
            return;
        }
        let entries = grown(grown(&mut self.0, key.program.id().number), key.column());
        match key.options {
            None => entries.without = Some(entry),
            Some(options) => entries.with.insert(options, entry),
        }
    }

    fn remove(&mut self, program: usize) -> Option<Vec<ByOptions<T>>> {
        self.0.get_mut(program).map(std::mem::take)
    }
}

impl KernelTable {
    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Tables> {
        lock(&self.0)
    }

    /// Like `lock`, before something is put in for `key`.
    pub(super) fn lock_for(self: &Arc<Self>, key: &Key<'_>) -> MutexGuard<'_, Tables> {
        key.program.id().kept_by(self);
        self.lock()
    }
}

impl Keeper for KernelTable {
    fn forget(&self, program: usize) {
        let mut tables = self.lock();
        let _entries = (tables.plain.remove(program), tables.checked.remove(program));
        // The releases, which may block, come after the unlocking.
        drop(tables);
    }
}

fn grown<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.resize_with(list.len().max(index + 1), T::default);
    &mut list[index]
}
