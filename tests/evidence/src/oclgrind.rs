//! Reads what Oclgrind says of the kernels that it simulates.

use std::ffi::OsString;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::{env, fs};

const LOG: &str = "OCLGRIND_LOG";

/// How its reports of harm begin.
const HARM: [&str; 8] = [
    "Invalid read",
    "Invalid write",
    "Invalid memory load",
    "Invalid memory store",
    "Unaligned address",
    "Work-group divergence",
    "Work-item finished without waiting",
    "OCLGRIND FATAL ERROR",
];

/// The variables with which a process must start so that a [`Bench`](crate::Bench) can hear
/// Oclgrind. Other drivers ignore them.
pub fn variables(log: &Path) -> [(&'static str, OsString); 3] {
    [
        // It misreads some optimised code, such as a switch on two bits, and should see every access.
        ("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable".into()),
        (LOG, log.into()),
        ("OCLGRIND_MAX_ERRORS", i32::MAX.to_string().into()),
    ]
}

pub struct Log {
    path: PathBuf,
    bytes_read: u64,
}

impl Log {
    pub fn open() -> Result<Self, String> {
        let path = env::var_os(LOG).ok_or(format!("under Oclgrind, {LOG} must name a file"))?;
        Ok(Self {
            path: path.into(),
            bytes_read: 0,
        })
    }

    /// The first report of harm since the last call.
    pub fn news(&mut self) -> Result<Option<String>, String> {
        let mut text = Vec::new();
        let read = fs::File::open(&self.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.bytes_read))?;
            file.read_to_end(&mut text)
        });
        self.bytes_read += read.map_err(|error| format!("Oclgrind's log: {error}"))? as u64;

        let text = String::from_utf8_lossy(&text);
        let start = HARM.iter().filter_map(|words| text.find(words)).min();
        Ok(start.map(|start| Vec::from_iter(text[start..].lines().take(7)).join("\n")))
    }
}
