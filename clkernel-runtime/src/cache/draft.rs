//! An entry that is being written, under a name of its own.
//!
//! tempfile would do, but it needs rustix, which is slow to build.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use super::folder::{TEMPORARY_EXTENSION, private};

/// Dropping it deletes the file, unless that has become the entry.
pub(super) struct Draft {
    pub file: File,
    path: PathBuf,
}

impl Draft {
    pub(super) fn beside(entry: &Path) -> io::Result<Self> {
        let random = RandomState::new().hash_one(std::process::id());
        let mut name = entry.file_stem().unwrap_or_default().to_owned();
        name.push(format!("{random:016x}.{TEMPORARY_EXTENSION}"));
        let path = entry.with_file_name(name);
        let file = private().write(true).create_new(true).open(&path)?;
        Ok(Self { file, path })
    }

    pub(super) fn replace(self, entry: &Path) -> io::Result<()> {
        fs::rename(&self.path, entry)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
