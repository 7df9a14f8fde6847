//! What a successful build tells its caller.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// How a program was built, from [`Program::build`](crate::Program::build).
#[derive(Clone, Debug)]
pub struct BuildReport {
    pub(super) log: Arc<str>,
    pub(super) origin: Origin,
    pub(super) elapsed: Duration,
}

impl BuildReport {
    /// The compiler's log, with the positions of your files. For a program from the cache, it is
    /// the log of the build that was stored.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// What the driver was given.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// How long the build took, with any time spent on the cache or waiting for another process.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

/// What a program was built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// Its OpenCL C.
    Source,
    /// The module of `#![spirv]`.
    Spirv,
    /// A binary in clkernel's cache.
    Cache,
}

/// Writes `source`, `spirv` or `cache`.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Source => "source",
            Self::Spirv => "spirv",
            Self::Cache => "cache",
        })
    }
}
