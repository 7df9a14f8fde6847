//! `CLKERNEL_DUMP_DIR`: each build's source, options, log and binary, for a person to read.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use super::recipe::Recipe;
use crate::Device;

/// Leaves room for the digest and the extension in any file system's limit on names.
const LONGEST_NAME: usize = 60;

/// The files of one build.
pub(super) struct Dump<'a> {
    folder: &'a Path,
    stem: PathBuf,
}

impl<'a> Dump<'a> {
    /// Writes what the driver is about to get, so that it is there even if the driver crashes.
    pub(super) fn begin(folder: &'a Path, recipe: &Recipe, device: &Device) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        (&recipe.source, &recipe.flags, device.with_driver()).hash(&mut hasher);
        let name = recipe.spec.name.chars().take(LONGEST_NAME);
        let name: String = name
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
            .collect();
        let stem = folder.join(format!("{name}-{:016x}", hasher.finish()));

        let dump = Self { folder, stem };
        let written = fs::create_dir_all(folder)
            .and_then(|()| dump.write("cl", recipe.source.as_bytes()))
            .and_then(|()| dump.write("options", format!("{}\n", recipe.flags).as_bytes()));
        written.inspect_err(|error| dump.warn(error)).ok()?;
        Some(dump)
    }

    pub(super) fn finish(self, log: &str, binary: &[u8]) {
        let mut written = self.write("log", log.as_bytes());
        if !binary.is_empty() {
            written = written.and_then(|()| self.write("bin", binary));
        }
        if let Err(error) = written {
            self.warn(&error);
        }
    }

    fn write(&self, extension: &str, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.stem.with_extension(extension), bytes)
    }

    fn warn(&self, error: &io::Error) {
        let folder = self.folder.display();
        tracing::warn!(target: "clkernel", "cannot write to CLKERNEL_DUMP_DIR {folder}: {error}");
    }
}
