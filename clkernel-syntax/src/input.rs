//! What the front end is asked to read.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Numeric, Options};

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
    /// A build script's folder, which is searched after the `-I` folders. Messages call it
    /// `$OUT_DIR`, which is the same on every machine.
    pub generated: Option<PathBuf>,
    /// The file that `text` was read from. Without one, its includes are relative to `base`.
    pub path: Option<PathBuf>,
    /// The contents of files, by the names that messages give them. They come before the disk's.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// Whether an include that is not among `files` is looked for on disk.
    pub reads_disk: bool,
    /// The compiler options.
    pub options: Options,
    /// Macros to define as types, for one instance of a generic program: at most
    /// [`Input::MAX_GENERICS`]. Where an interface names one, the type is
    /// [`Type::Generic`](crate::Type::Generic).
    pub generics: Vec<(String, Numeric)>,
    /// Constants and types to look up, for [`Analysis::exports`](crate::Analysis::exports).
    pub exports: Vec<String>,
    /// Constants whose values the host relies on, for
    /// [`Analysis::constants`](crate::Analysis::constants). Those that exist get a guard.
    pub constants: Vec<String>,
    /// Which function bodies to read.
    pub bodies: Bodies,
    /// The device's address bits: 32 or 64.
    pub address_bits: u32,
    /// What is known of the device's macros: the text of each, or that it is undefined. This
    /// overrides what would be guessed.
    /// A name may also be a question such as `__has_builtin(__builtin_clz)`, with its answer.
    pub device_macros: Vec<(String, Option<String>)>,
}

/// Which function bodies are read. Declarations always are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Bodies {
    /// Every one.
    #[default]
    All,
    /// Those of the kernels, and of the functions that they name, however indirectly.
    Reached,
    /// The same for the kernel of this name alone.
    Kernel(String),
    /// None.
    None,
}

impl Input {
    /// The most type parameters that a program can have.
    pub const MAX_GENERICS: usize = 15;

    /// A text that starts at line 1, column 1, with default options.
    pub fn new(name: impl Into<String>, text: impl Into<String>, base: impl Into<PathBuf>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            line: 1,
            column: 1,
            base: base.into(),
            generated: None,
            path: None,
            files: BTreeMap::new(),
            reads_disk: true,
            options: Options::default(),
            generics: Vec::new(),
            exports: Vec::new(),
            constants: Vec::new(),
            bodies: Bodies::All,
            address_bits: 64,
            device_macros: Vec::new(),
        }
    }

    /// The contents of a file, with `-I` folders relative to the working directory.
    pub fn file(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let text = crate::source::read(path)?;
        let mut input = Self::new(path.to_string_lossy(), text, std::env::current_dir()?);
        input.path = Some(path.to_owned());
        Ok(input)
    }

    /// The directives that come before the user's text.
    pub(crate) fn defines(&self) -> String {
        let mut text = self.options.directives.clone();
        for (name, ty) in &self.generics {
            text += &format!("#undef {name}\n#define {name} {ty}\n");
        }
        text
    }
}
