//! The driver's threads do not survive a `fork`, so a child that called it would wait for ever.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorKind, Result};

static FORKED: AtomicBool = AtomicBool::new(false);

/// Whether this process is a fork of one that had loaded the driver.
#[inline]
pub(crate) fn forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}

/// Comes before every driver call and every lock, which a vanished thread may hold.
#[inline]
pub(crate) fn usable() -> Result<()> {
    if forked() {
        return Err(Error::new(
            ErrorKind::Forked,
            "OpenCL cannot be used in a process that was forked after its first use: \
             fork earlier, or start a new program",
        ));
    }
    Ok(())
}

pub(super) fn watch_forks() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            FORKED.store(true, Ordering::Relaxed);
        }
        // SAFETY: the handler only stores to an atomic, which is async-signal-safe.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}
