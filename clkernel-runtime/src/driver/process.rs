//! When the driver may be called: not in a forked child, where its threads are gone and a call
//! would wait for ever, and not once the process has begun to exit.

use std::cell::Cell;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use crate::{Error, ErrorKind, Result};

const RUNNING: u8 = 0;
const EXITING: u8 = 1;
const FORKED: u8 = 2;

/// A thread that calls in during the exit is held this long, so that the process normally ends
/// first. It is not held for ever, since an exit handler may be waiting for it.
const HOLD: Duration = Duration::from_secs(15);

static STATE: AtomicU8 = AtomicU8::new(RUNNING);

/// What a thread does once the process is exiting.
#[derive(Clone, Copy)]
pub(super) enum ExitRole {
    Held,
    Refused,
    Admitted,
}

thread_local! {
    static EXIT_ROLE: Cell<ExitRole> = const { Cell::new(ExitRole::Held) };
}

/// Whether destructors must leave the driver, and every lock, alone.
#[inline]
pub(crate) fn gone() -> bool {
    STATE.load(SeqCst) != RUNNING
}

#[cold]
pub(super) fn refusal() -> Result<()> {
    if STATE.load(SeqCst) == FORKED {
        return Err(Error::new(
            ErrorKind::Forked,
            "OpenCL cannot be used in a process that was forked after its first use: \
             fork earlier, or start a new program",
        ));
    }
    match EXIT_ROLE.get() {
        ExitRole::Admitted => return Ok(()),
        ExitRole::Held => thread::sleep(HOLD),
        ExitRole::Refused => {}
    }
    take_exit_role(ExitRole::Refused);
    Err(Error::new(
        ErrorKind::Driver,
        "OpenCL cannot be used while the process exits",
    ))
}

/// Keeps further calls from the driver. False if that was so already.
pub(super) fn begin_exit() -> bool {
    take_exit_role(ExitRole::Refused);
    let first = STATE
        .compare_exchange(RUNNING, EXITING, SeqCst, SeqCst)
        .is_ok();
    super::direct::close();
    first
}

pub(super) fn take_exit_role(role: ExitRole) {
    EXIT_ROLE.set(role);
}

/// Has `handler` run at exit, before the destructors of all that has been set up so far.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(crate) fn at_exit(handler: extern "C" fn()) {
    #[cfg(unix)]
    // SAFETY: the call has no conditions.
    unsafe {
        libc::atexit(handler);
    }
}

pub(super) fn watch_forks() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            STATE.store(FORKED, SeqCst);
            super::direct::close();
        }
        // SAFETY: the handler only stores to atomics, which is async-signal-safe.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}

/// Keeps a plugin that holds this code from being unloaded. From its first use of OpenCL on, exit
/// handlers, the drivers' callbacks and our own threads point into it.
pub(super) fn stay_loaded() {
    let address = stay_loaded as *const std::ffi::c_void;

    #[cfg(unix)]
    // SAFETY: `dladdr` fills the plain struct with a C string, and the flags load nothing new. The
    // handle is never closed, which is what keeps the library.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address, &mut found) != 0 {
            libc::dlopen(found.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        }
    }

    #[cfg(windows)]
    {
        use std::ffi::c_void;

        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn GetModuleHandleExW(flags: u32, at: *const c_void, module: *mut *mut c_void) -> i32;
        }
        const PIN: u32 = 1;
        const FROM_ADDRESS: u32 = 4;
        // SAFETY: with `FROM_ADDRESS` the address is only looked up, and the place is writable.
        unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, address, &mut std::ptr::null_mut()) };
    }
}
