//! The cache of binaries and logs on disk.
//!
//! Nothing in here can fail a build: trouble with the folder is one warning, and a bad entry is a
//! miss. Readers take no lock, since an entry is checksummed and appears by an atomic rename.

mod claim;
mod draft;
mod entry;
mod folder;
mod format;
mod key;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

pub(crate) use claim::Claim;
use draft::Draft;
pub(crate) use entry::Entry;
use folder::Folder;
pub(crate) use key::Key;

use crate::variables::{CacheMode, CacheSettings, Variables};
use crate::{Error, Result};

const TARGET: &str = "clkernel::cache";

/// The place of one build in the cache.
pub(crate) struct Slot {
    folder: Folder,
    key: Key,
    path: PathBuf,
    capacity: u64,
}

impl Slot {
    /// `None` if the cache is off or cannot be used.
    pub(crate) fn open(variables: &Variables, key: Key) -> Option<Self> {
        let settings = &variables.cache;
        if variables.mode == CacheMode::Off {
            return None;
        }
        if key.bytes().len() as u64 >= settings.capacity {
            tracing::debug!(target: TARGET, "the source alone is larger than CLKERNEL_CACHE_SIZE");
            return None;
        }
        let folder = Folder::locate(settings).and_then(Folder::prepare);
        let folder = folder.inspect_err(complain).ok()?;
        Some(Self {
            path: folder.entry(key.digest()),
            folder,
            key,
            capacity: settings.capacity,
        })
    }

    pub(crate) fn load(&self) -> Option<Entry> {
        let decode = |bytes: Vec<u8>| match Entry::decode(&bytes) {
            Some((key, entry)) if key == self.key.bytes() => Ok(entry),
            _ => Err(io::Error::other(
                "it is damaged, or belongs to another build",
            )),
        };
        match folder::read(&self.path, self.capacity).and_then(decode) {
            Ok(entry) => {
                // Eviction orders entries by this time. If it cannot be set, the entry is still served.
                let file = File::options().write(true).open(&self.path);
                let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
                Some(entry)
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => {
                let path = self.path.display();
                tracing::info!(target: TARGET, %path, "ignoring a cache entry: {error}");
                None
            }
        }
    }

    /// Waits until no other process is building this entry. `None` if nothing can be written.
    pub(crate) fn claim(&self, announce: bool) -> Option<Claim> {
        let claim = Claim::wait(&self.path, announce);
        claim.map_err(|cause| self.complain(cause)).ok()
    }

    pub(crate) fn store(&self, entry: &Entry) {
        let mut bytes = entry.encode(&self.key);
        if bytes.len() as u64 > self.capacity {
            tracing::debug!(target: TARGET, "the binary is larger than CLKERNEL_CACHE_SIZE");
            bytes = Entry {
                binary: Vec::new(),
                ..entry.clone()
            }
            .encode(&self.key);
        }
        if bytes.len() as u64 <= self.capacity
            && let Err(cause) = self.write(&bytes)
            // Somebody cleared the cache meanwhile.
            && cause.kind() != io::ErrorKind::NotFound
        {
            self.complain(cause);
        }
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        // Room is made first, so that the cap holds even if this process is killed.
        self.folder
            .shrink(self.capacity - bytes.len() as u64, &self.path)?;
        let mut draft = Draft::beside(&self.path)?;
        draft.file.write_all(bytes)?;
        draft.file.set_modified(SystemTime::now())?;
        draft.replace(&self.path)
    }

    fn complain(&self, cause: io::Error) {
        complain(&self.folder.trouble("write to", cause));
    }
}

fn complain(trouble: &Error) {
    static WARNED: AtomicBool = AtomicBool::new(false);
    if WARNED.swap(true, Ordering::Relaxed) {
        tracing::debug!(target: TARGET, "{trouble}");
    } else {
        tracing::warn!(
            target: TARGET,
            "{trouble}. Builds go on without being cached; set CLKERNEL_CACHE_DIR to another \
             folder, or CLKERNEL_CACHE=off"
        );
    }
}

/// What the cache holds, for the `clkernel` command.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listing {
    /// Where the cache lives.
    pub folder: PathBuf,
    /// Its cap, in bytes.
    pub capacity: u64,
    /// The entries, most recently used first.
    pub entries: Vec<Listed>,
}

/// One entry of a [`Listing`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Listed {
    /// The size of its file.
    pub bytes: u64,
    /// When it was last written or served.
    pub used: SystemTime,
    /// `None` if it is damaged, or in another version's format.
    pub contents: Option<Contents>,
}

/// What a sound entry is for.
#[derive(Debug)]
#[non_exhaustive]
pub struct Contents {
    /// The program's name.
    pub program: String,
    /// The device's name.
    pub device: String,
    /// Whether a binary is stored beside the log.
    pub has_binary: bool,
}

/// Lists the cache that the variables select.
///
/// # Errors
/// If a variable has a bad value, or the folder cannot be read.
pub fn list() -> Result<Listing> {
    let settings = CacheSettings::read()?;
    let folder = Folder::locate(&settings)?;
    let mut files = folder
        .files()
        .map_err(|cause| folder.trouble("read", cause))?;
    files.retain(|file| file.is_entry);
    let entries = files.into_iter().map(|file| {
        let entry = fs::read(&file.path)
            .ok()
            .and_then(|bytes| Some(Entry::decode(&bytes)?.1));
        let contents = entry.map(|entry| Contents {
            has_binary: !entry.binary.is_empty(),
            program: entry.program,
            device: entry.device,
        });
        Listed {
            bytes: file.bytes,
            used: file.modified,
            contents,
        }
    });
    let entries = entries.collect();
    Ok(Listing {
        folder: folder.into_path(),
        capacity: settings.capacity,
        entries,
    })
}

/// Deletes clkernel's files from the cache folder, and gives how many entries went.
///
/// # Errors
/// As for [`list`], or if a file cannot be deleted.
pub fn clear() -> Result<usize> {
    let folder = Folder::locate(&CacheSettings::read()?)?;
    let trouble = |cause| folder.trouble("clear", cause);
    let files = folder.files().map_err(trouble)?;
    files
        .iter()
        .try_for_each(|file| folder::remove(&file.path))
        .map_err(trouble)?;
    Ok(files.iter().filter(|file| file.is_entry).count())
}
