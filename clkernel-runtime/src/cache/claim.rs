//! Lets one process build an entry while the others wait for it.
//!
//! The lock only saves work: entries are sound without it. The system releases it when its holder
//! dies. A holder that is merely stopped keeps it, so a running holder appends to the lock file as
//! a heartbeat, and the others stop waiting for one that has none.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use fs2::{FileExt, lock_contended_error};

use super::TARGET;
use super::folder::{LOCK_EXTENSION, WAIT_EXTENSION, private, remove};

const POLL: Duration = Duration::from_millis(10);
const PULSE: Duration = Duration::from_millis(250);
const LONGEST_SILENCE: Duration = Duration::from_secs(5);
/// Bounds the wait for a holder that is alive but stuck in its compiler.
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);

/// The right to build and store one entry, until it is dropped.
pub(crate) struct Claim {
    waiters: PathBuf,
    _lock: Option<Lock>,
}

impl Claim {
    /// With `announce`, a holder learns that somebody is waiting for its result.
    pub(super) fn wait(entry: &Path, mut announce: bool) -> io::Result<Self> {
        let path = entry.with_extension(LOCK_EXTENSION);
        let waiters = entry.with_extension(WAIT_EXTENSION);
        let start = Instant::now();
        let (mut pulse, mut heard) = (None, start);
        let lock = loop {
            // Opened anew each time, since a holder deletes the file when it is done.
            let file = open(&path)?;
            match file.try_lock_exclusive() {
                Ok(()) => break Some(Lock::hold(file, path)?),
                Err(cause) if is_contended(&cause) && start.elapsed() < LONGEST_WAIT => {}
                Err(cause) => {
                    tracing::debug!(target: TARGET, "building without the lock: {cause}");
                    break None;
                }
            }
            if std::mem::take(&mut announce) {
                tracing::debug!(target: TARGET, "waiting for another process to build the program");
                open(&waiters)?;
            }
            let metadata = file.metadata()?;
            let now = Some((metadata.len(), metadata.modified().ok()));
            if now != pulse {
                (pulse, heard) = (now, Instant::now());
            } else if heard.elapsed() >= LONGEST_SILENCE {
                tracing::info!(target: TARGET, "taking over a build from a stopped process");
                remove(&path)?;
            }
            thread::sleep(POLL);
        };
        Ok(Self {
            waiters,
            _lock: lock,
        })
    }

    /// Whether other processes are waiting for this build.
    pub(crate) fn is_awaited(&self) -> bool {
        self.waiters.exists()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = remove(&self.waiters);
    }
}

struct Lock {
    path: PathBuf,
    pulse: Option<(Sender<()>, JoinHandle<()>)>,
    _file: File,
}

impl Lock {
    fn hold(file: File, path: PathBuf) -> io::Result<Self> {
        let mut writer = file.try_clone()?;
        let mut lock = Self {
            path,
            pulse: None,
            _file: file,
        };
        // Writing the first heartbeat now finds a full disk before time is spent on an export.
        writer.write_all(b".")?;
        let (stop, stopped) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("clkernel-cache".into())
            .spawn(move || {
                while stopped.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
                    let _ = writer.write_all(b".");
                }
            });
        lock.pulse = thread.ok().map(|thread| (stop, thread));
        Ok(lock)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.pulse.take() {
            drop(stop);
            let _ = thread.join();
        }
        let _ = remove(&self.path);
    }
}

fn is_contended(cause: &io::Error) -> bool {
    cause.raw_os_error() == lock_contended_error().raw_os_error()
}

fn open(path: &Path) -> io::Result<File> {
    // Windows cannot lock a file that is open only for appending.
    private().read(true).append(true).create(true).open(path)
}
