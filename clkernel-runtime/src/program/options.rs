//! Defines and flags that are chosen at run time.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use super::literal::c_text;
use crate::frontend::RUN_TIME_DEFINES;
use crate::{Error, Result};

/// Defines and compiler flags that are chosen at run time.
///
/// A program is built once for each distinct value. A name, value or flag that cannot work is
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
    defines: BTreeMap<String, String>,
    flags: Vec<String>,
}

impl BuildOptions {
    /// No defines and no flags.
    pub const fn new() -> Self {
        Self {
            defines: BTreeMap::new(),
            flags: Vec::new(),
        }
    }

    /// Defines the macro `name`, in place of any earlier define or `-D` of that name.
    ///
    /// The value becomes one line of the source, as `Display` writes it, so it needs no quoting and
    /// cannot act as an option. An `f32`, `f64` or `f16` becomes a `float`, `double` or `half`,
    /// also when it is whole, infinite or NaN. If a define changes a kernel's signature or a shared
    /// type, the build fails and says which.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.defines.insert(name.into(), c_text(value));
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

    /// The defines as lines of source.
    pub(super) fn directives(&self) -> Result<String> {
        let mut text = String::new();
        for (name, value) in &self.defines {
            if let Some(fault) = name_fault(name).or_else(|| value_fault(value)) {
                return Err(Error::invalid(format_args!(
                    "cannot define {name:?} as {value:?}: {fault}"
                )));
            }
            let _ = writeln!(text, "#undef {name}\n#define {name} {value}");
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
            .iter()
            .map(|(name, value)| format!("-D{name}={value}"))
    }
}

fn name_fault(name: &str) -> Option<&'static str> {
    let identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !identifier {
        Some("a name is made of ASCII letters, digits and `_`, and does not start with a digit")
    } else if name == "defined" || name.starts_with("__clkernel") {
        Some("that name is reserved")
    } else {
        None
    }
}

fn value_fault(value: &str) -> Option<&'static str> {
    let end = value.trim_end();
    if value.chars().any(|c| c.is_control() && c != '\t') {
        Some("a value must be one line, without control characters")
    } else if end.ends_with('\\') || end.ends_with("??/") {
        Some("a backslash at the end would join the next line to the value")
    } else if value
        .rsplit_once("/*")
        .is_some_and(|(_, rest)| !rest.contains("*/"))
    {
        Some("a comment that is left open would swallow the lines after it")
    } else {
        None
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
