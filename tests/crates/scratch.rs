//! A crate outside the workspace that depends on `clkernel` alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Scratch {
    folder: tempfile::TempDir,
}

impl Scratch {
    /// Crates that share a build folder need different names.
    pub fn new(name: &str, edition: u32) -> Self {
        let scratch = Self {
            folder: tempfile::Builder::new()
                .prefix("a crate ")
                .tempdir()
                .unwrap(),
        };
        let clkernel = Path::new(env!("CARGO_MANIFEST_DIR"));
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"{edition}\"\n[workspace]\n\
             [dependencies]\nclkernel.path = {clkernel:?}\n\
             [profile.dev]\ndebug = \"line-tables-only\"\nincremental = false\n"
        );
        scratch.write("Cargo.toml", manifest);
        scratch.write("Cargo.lock", fs::read(clkernel.join("Cargo.lock")).unwrap());
        scratch
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Runs `program` in the crate, with a build folder that outlives the test.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path())
            .env(
                "CARGO_TARGET_DIR",
                PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("scratch"),
            )
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TERM_COLOR", "never")
            .env_remove("CLKERNEL_CLANG");
        command
    }
}
