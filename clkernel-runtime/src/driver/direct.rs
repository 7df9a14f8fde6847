//! The fast path into the driver, for the calls of a launch.
//!
//! These calls are brief, so they are not counted as in progress, and launching threads share no
//! counter. Loading one pointer, which is null after a fork or an exit, replaces the usual checks.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use super::CallRules;
use super::api::Api;

static API: AtomicPtr<Api> = AtomicPtr::new(ptr::null_mut());

pub(super) fn open(api: &'static Api) {
    API.store(ptr::from_ref(api).cast_mut(), SeqCst);
}

/// Sends all later calls down the slow path, which refuses them.
pub(super) fn close() {
    API.store(ptr::null_mut(), SeqCst);
}

#[inline(always)]
pub(super) fn api(rules: CallRules) -> Option<&'static Api> {
    if rules.one_thread {
        return None;
    }
    // SAFETY: the pointer is null or was a static reference.
    unsafe { API.load(SeqCst).as_ref() }
}

/// Keeps the slow path from being inlined into a launch.
#[cold]
#[inline(never)]
pub(super) fn detour<R>(call: impl FnOnce() -> R) -> R {
    call()
}
