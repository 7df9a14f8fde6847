//! `CLKERNEL_DUMP_DIR`: each build's source, options, log and binary, for a person to read.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

use super::recipe::Recipe;
use crate::Device;

/// Leaves room for the digest and the extension in any file system's limit on names.
const LONGEST_NAME: usize = 60;

pub(super) fn write(folder: &Path, recipe: &Recipe, device: &Device, log: &str, binary: &[u8]) {
    let mut hasher = DefaultHasher::new();
    (&recipe.source, &recipe.flags, device.with_driver()).hash(&mut hasher);
    let name = recipe.spec.name.chars().take(LONGEST_NAME);
    let name: String = name
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .collect();
    let stem = folder.join(format!("{name}-{:016x}", hasher.finish()));

    let written = (|| -> io::Result<()> {
        fs::create_dir_all(folder)?;
        fs::write(stem.with_extension("cl"), &*recipe.source)?;
        fs::write(
            stem.with_extension("options"),
            format!("{}\n", recipe.flags),
        )?;
        fs::write(stem.with_extension("log"), log)?;
        if !binary.is_empty() {
            fs::write(stem.with_extension("bin"), binary)?;
        }
        Ok(())
    })();
    if let Err(error) = written {
        let folder = folder.display();
        tracing::warn!(target: "clkernel", "cannot write to CLKERNEL_DUMP_DIR {folder}: {error}");
    }
}
