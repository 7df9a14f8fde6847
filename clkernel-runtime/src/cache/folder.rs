//! The cache's folder: whether to trust it, which files in it are ours, and which to evict.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::variables::CacheSettings;
use crate::{Error, Result};

const EXTENSION: &str = "clkernel";
pub(super) const LOCK_EXTENSION: &str = "clkernel-lock";
pub(super) const WAIT_EXTENSION: &str = "clkernel-wait";
pub(super) const TEMPORARY_EXTENSION: &str = "clkernel-tmp";
const DIGEST_LENGTH: usize = 32;

/// A lock or temporary file that nobody has touched for this long belongs to a dead process.
const ABANDONED: Duration = Duration::from_secs(10 * 60);

pub(super) struct Folder(PathBuf);

/// A file that clkernel made.
pub(super) struct OurFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
    /// False for locks and temporary files.
    pub is_entry: bool,
}

impl Folder {
    pub(super) fn locate(settings: &CacheSettings) -> Result<Self> {
        let default = || Some(dirs::cache_dir()?.join("clkernel"));
        let path = settings.folder.clone().or_else(default);
        path.map(Self)
            .ok_or_else(|| Error::invalid("there is no home folder to hold the cache"))
    }

    /// Creates the folder if need be, and makes sure that nobody else can put code in it.
    pub(super) fn prepare(self) -> Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let created = builder.recursive(true).create(&self.0);
        created.map_err(|cause| self.trouble("create", cause))?;
        let trusted = fs::metadata(&self.0).and_then(|metadata| trust(&metadata));
        trusted.map_err(|cause| self.trouble("trust", cause))?;
        Ok(self)
    }

    pub(super) fn trouble(&self, action: &str, cause: io::Error) -> Error {
        let path = self.0.display();
        Error::io(
            format_args!("cannot {action} the cache folder {path}"),
            cause,
        )
    }

    pub(super) fn into_path(self) -> PathBuf {
        self.0
    }

    pub(super) fn entry(&self, digest: u128) -> PathBuf {
        self.0
            .join(format!("{digest:0DIGEST_LENGTH$x}.{EXTENSION}"))
    }

    /// Our files, most recently used first.
    pub(super) fn files(&self) -> io::Result<Vec<OurFile>> {
        let listing = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing?,
        };
        let mut files: Vec<_> = listing.filter_map(|item| recognise(&item.ok()?)).collect();
        files.sort_unstable_by_key(|file| Reverse(file.modified));
        Ok(files)
    }

    /// Deletes what dead processes left, and the least recently used entries until the rest fit in
    /// `room` bytes. The entry that is about to be replaced does not count.
    pub(super) fn shrink(&self, room: u64, replaced: &Path) -> io::Result<()> {
        let mut total = 0u64;
        for file in self.files()?.iter().filter(|file| file.path != replaced) {
            let unwanted = if file.is_entry {
                total = total.saturating_add(file.bytes);
                total > room
            } else {
                file.modified.elapsed().is_ok_and(|age| age > ABANDONED)
            };
            if unwanted {
                remove(&file.path)?;
            }
        }
        Ok(())
    }
}

fn recognise(item: &fs::DirEntry) -> Option<OurFile> {
    let name = item.file_name();
    let (stem, extension) = name.to_str()?.split_once('.')?;
    let (digest, random) = stem.split_at_checked(DIGEST_LENGTH)?;
    let known = match extension {
        EXTENSION | LOCK_EXTENSION | WAIT_EXTENSION => random.is_empty(),
        TEMPORARY_EXTENSION => true,
        _ => false,
    };
    if !known
        || !digest
            .bytes()
            .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    {
        return None;
    }
    let metadata = item.metadata().ok().filter(Metadata::is_file)?;
    Some(OurFile {
        path: item.path(),
        bytes: metadata.len(),
        modified: metadata.modified().ok()?,
        is_entry: extension == EXTENSION,
    })
}

/// Reads an entry that only this user can have written, of at most `limit` bytes.
pub(super) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a named pipe would block.
    if !fs::symlink_metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    // The open file is checked too, since whoever can write a parent folder can swap ours.
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    trust(&metadata)?;
    if metadata.len() > limit {
        return Err(io::Error::other("it is larger than CLKERNEL_CACHE_SIZE"));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Options for a file that only this user can open.
pub(super) fn private() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Deletes a file, unless another process was quicker.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

#[cfg(unix)]
fn trust(metadata: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    // SAFETY: `geteuid` has no preconditions and cannot fail.
    if metadata.uid() != unsafe { libc::geteuid() } {
        Err(io::Error::other(
            "it belongs to another user, and binaries are code",
        ))
    } else if metadata.mode() & 0o022 != 0 {
        Err(io::Error::other(
            "other users can write to it, and binaries are code",
        ))
    } else {
        Ok(())
    }
}

/// Access lists are not examined: the default folder is inside the user's private profile.
#[cfg(not(unix))]
fn trust(_: &Metadata) -> io::Result<()> {
    Ok(())
}
