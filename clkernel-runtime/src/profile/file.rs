//! `CLKERNEL_PROFILE`: one trace of all queues, written when the process ends.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{self, PathBuf};
use std::process;
use std::sync::Mutex;

use once_cell::sync::Lazy;

use super::{Profile, Span};
use crate::lock::lock;
use crate::{Error, Result, driver, variables};

struct Wanted {
    path: PathBuf,
    /// A forked child must not write its parent's file.
    process: u32,
    profile: Mutex<Profile>,
}

static WANTED: Lazy<Result<Option<Wanted>>> =
    Lazy::new(|| variables::profile_file().map(Wanted::new).transpose());

impl Wanted {
    fn new(path: PathBuf) -> Result<Self> {
        let doing = format!("cannot write {path:?}, which CLKERNEL_PROFILE names");
        let wanted = path::absolute(path).and_then(|path| {
            let wanted = Self {
                path,
                process: process::id(),
                profile: Mutex::default(),
            };
            // A path that will not do is better found now than when the work is done.
            wanted.write().map(|()| wanted)
        });
        driver::at_exit(write);
        wanted.map_err(|cause| Error::io(doing, cause))
    }

    fn write(&self) -> io::Result<()> {
        let profile = lock(&self.profile);
        profile.write_events(&mut BufWriter::new(File::create(&self.path)?))
    }
}

fn wanted() -> Option<&'static Wanted> {
    WANTED.as_ref().ok()?.as_ref()
}

/// Whether every queue is to be profiled.
pub(crate) fn is_wanted_for_all() -> Result<bool> {
    Ok(WANTED.as_ref().map_err(Error::clone)?.is_some())
}

pub(super) fn add(span: &Span) {
    if let Some(wanted) = wanted() {
        lock(&wanted.profile).add(span.clone());
    }
}

pub(super) extern "C" fn write() {
    if let Some(wanted) = wanted().filter(|wanted| wanted.process == process::id())
        && let Err(cause) = wanted.write()
    {
        // By now no subscriber can be relied on.
        let message = format!("clkernel: cannot write {:?}: {cause}\n", wanted.path);
        let _ = io::Write::write_all(&mut io::stderr(), message.as_bytes());
    }
}
