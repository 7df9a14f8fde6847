//! The short way into the driver, for the calls of a launch.
//!
//! They are brief, and are not counted as in progress, so that launching threads share no counter.
//! One load stands for all the checks of an ordinary call.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use super::CallRules;
use super::api::Api;

static API: AtomicPtr<Api> = AtomicPtr::new(ptr::null_mut());

pub(super) fn open(api: &'static Api) {
    API.store(ptr::from_ref(api).cast_mut(), SeqCst);
}

/// Sends all later calls the ordinary way, where they are refused.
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

/// Keeps the ordinary way out of a launch's code.
#[cold]
#[inline(never)]
pub(super) fn detour<R>(call: impl FnOnce() -> R) -> R {
    call()
}
