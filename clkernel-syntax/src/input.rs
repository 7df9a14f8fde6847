//! What the front end is asked to read.

use std::io;
use std::path::{Path, PathBuf};

use crate::{Options, Scalar};

/// A root text, with everything that steers how it is read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    /// What diagnostics and `#line` call the root text, such as `src/main.rs`.
    pub name: String,
    /// The OpenCL C. [`Site::root`](crate::Site::root) gives byte offsets into it.
    pub text: String,
    /// The line of the file `name` on which `text` starts, counted from 1.
    pub line: u32,
    /// The column at which `text` starts, in characters, counted from 1.
    pub column: u32,
    /// The folder that `-I` folders are relative to. Files under it are named relative to it.
    pub base: PathBuf,
    /// The file that `text` was read from. Without one, its includes are relative to `base`.
    pub path: Option<PathBuf>,
    /// The compiler options.
    pub options: Options,
    /// A macro to define as a type, for one instance of a generic program. Where an interface
    /// names it, the type is [`Type::Generic`](crate::Type::Generic).
    pub generic: Option<(String, Scalar)>,
    /// Constants and types to look up, for [`Analysis::exports`](crate::Analysis::exports).
    pub exports: Vec<String>,
    /// Constants whose values the host relies on, for
    /// [`Analysis::constants`](crate::Analysis::constants). Those that exist get a guard.
    pub constants: Vec<String>,
}

impl Input {
    /// A text that starts at line 1, column 1, with default options.
    pub fn new(name: impl Into<String>, text: impl Into<String>, base: impl Into<PathBuf>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            line: 1,
            column: 1,
            base: base.into(),
            path: None,
            options: Options::default(),
            generic: None,
            exports: Vec::new(),
            constants: Vec::new(),
        }
    }

    /// The contents of a file, with `-I` folders relative to the working directory.
    pub fn file(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let text = crate::sources::read(path)?;
        let mut input = Self::new(path.to_string_lossy(), text, std::env::current_dir()?);
        input.path = Some(path.to_owned());
        Ok(input)
    }
}
