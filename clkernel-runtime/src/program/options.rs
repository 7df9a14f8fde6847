//! Defines, files and flags that are chosen at run time.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::path::Path;

use super::literal::c_text;
use crate::frontend::{self, Files, REPLACED, RUN_TIME_DEFINES};
use crate::{Error, Result};

/// Defines, files and compiler flags that are chosen at run time.
///
/// A program is built once for each distinct value, and keeps the builds of the 512 that were last
/// used. A name, value or flag that cannot work is
/// reported by that build.
///
/// ```
/// use clkernel::{BuildOptions, Device, Queue, cl_kernel};
///
/// cl_kernel! {
///     #![options = "-DFACTOR=2"]
///     kernel void scale(global int *x) { x[get_global_id(0)] *= FACTOR; }
/// }
///
/// let queue = Queue::new(&Device::preferred()?)?;
/// let mut x = queue.upload(&[1, 2, 3])?;
/// let options = BuildOptions::new().define("FACTOR", 10).flag("-cl-mad-enable");
/// scale(&mut x).options(&options).run(&queue, 3)?;
/// assert_eq!(queue.download(&x)?, [10, 20, 30]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BuildOptions {
    /// By name: the name with any parameters, and the value.
    defines: BTreeMap<String, (String, String)>,
    files: Files,
    flags: Vec<String>,
}

impl BuildOptions {
    /// No defines, files or flags.
    pub const fn new() -> Self {
        Self {
            defines: BTreeMap::new(),
            files: Files::new(),
            flags: Vec::new(),
        }
    }

    /// Defines the macro `name`, in place of any earlier define or `-D` of that name. It may have
    /// parameters, as in `define("load(p, i)", "p[i]")`.
    ///
    /// The value is the macro's text, as `Display` writes it. It needs no quoting, may have several
    /// lines and comments, and cannot act as an option or a directive. A number keeps its type: a
    /// `u64` becomes a `ulong`, and an `f32` a `float`, also when it is whole, infinite or NaN. A
    /// `usize` becomes a `long`, and a `bool` 1 or 0.
    ///
    /// The build fails, and says why, if a define changes a kernel's signature or a shared type, if
    /// the source overrides it, or if nothing reads it and it looks like a misspelt `-D` default.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        let head = name.into();
        let name = head.split('(').next().unwrap_or_default().to_owned();
        self.defines.insert(name, (head, c_text(value)));
        self
    }

    /// Gives other text for a file that the program includes. The typed functions stay, so if it
    /// changes a kernel's signature or a shared type, the build fails and says which.
    ///
    /// `path` leads from the crate's folder, as in messages. The text may include the program's
    /// other files, and further ones that are given here. No file is read from disk.
    #[must_use]
    pub fn file(mut self, path: impl AsRef<Path>, text: impl AsRef<str>) -> Self {
        let path = path.as_ref().to_string_lossy().replace('\\', "/");
        let name = path.trim_start_matches("./").to_owned();
        self.files.insert(name, text.as_ref().as_bytes().into());
        self
    }

    /// Adds a compiler flag such as `-cl-fast-relaxed-math`, or several with spaces between them.
    ///
    /// Flags that define macros or read files are refused: the cache could not see through them.
    #[must_use]
    pub fn flag(mut self, text: impl AsRef<str>) -> Self {
        self.flags
            .extend(text.as_ref().split_whitespace().map(str::to_owned));
        self
    }

    pub(super) fn files(&self) -> &Files {
        &self.files
    }

    /// These options, with `files` for those that they do not replace themselves.
    pub(super) fn over(&self, files: &Files) -> Self {
        let mut options = self.clone();
        options.files = files.clone();
        options.files.extend(self.files.clone());
        options
    }

    /// The defines as lines of source.
    pub(super) fn directives(&self) -> Result<String> {
        let mut text = String::new();
        for (name, (head, value)) in &self.defines {
            text += &frontend::directives(head, value).map_err(|fault| {
                Error::invalid(format_args!("cannot define {head:?} as {value:?}: {fault}"))
            })?;
            let _ = writeln!(text, "#define {REPLACED}{name} 1");
        }
        if !text.is_empty() {
            let _ = writeln!(text, "#define {RUN_TIME_DEFINES} 1");
        }
        Ok(text)
    }

    pub(super) fn flags(&self) -> Result<&[String]> {
        match self
            .flags
            .iter()
            .find_map(|flag| Some((flag, flag_fault(flag)?)))
        {
            Some((flag, fault)) => Err(Error::invalid(format_args!(
                "cannot pass the flag {flag:?}: {fault}"
            ))),
            None => Ok(&self.flags),
        }
    }

    /// The defines as a command line would give them, for people to read.
    pub(super) fn shown_defines(&self) -> impl Iterator<Item = String> {
        self.defines
            .values()
            .map(|(head, value)| format!("-D{head}={value}"))
    }
}

fn flag_fault(flag: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| flag.starts_with(prefix));
    if starts(&["-D", "-U", "--define-macro", "--undefine-macro"]) {
        Some("use `BuildOptions::define` for macros")
    } else if starts(&[
        "-I",
        "-include",
        "-imacros",
        "-isystem",
        "-iquote",
        "-idirafter",
        "--include",
        "--imacros",
        "-Wp,",
        "-Xclang",
        "-Xpreprocessor",
    ]) {
        Some("includes are embedded when the crate compiles; put `-I` in `#![options]`")
    } else if !flag.starts_with('-') {
        Some("a flag starts with `-`; write a value as `-name=value`")
    } else if flag.contains(|c: char| !c.is_ascii_graphic() || "\"'\\".contains(c)) {
        Some("drivers disagree on quotes, backslashes and characters beyond ASCII")
    } else {
        None
    }
}
