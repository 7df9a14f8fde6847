//! Locking without poison.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No section in this crate leaves its data half changed, so a panic in one need not spread.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
