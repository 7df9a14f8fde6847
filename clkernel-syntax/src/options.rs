//! The options of `clBuildProgram`.

use std::path::PathBuf;

use crate::lex::symbol::{self as sym, Symbols};
use crate::lex::token::SPACED;
use crate::{FileId, closest, lex};

const STANDARDS: [(&str, u32); 5] = [
    ("CL1.0", 100),
    ("CL1.1", 110),
    ("CL1.2", 120),
    ("CL2.0", 200),
    ("CL3.0", 300),
];

const FLAGS: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    "-Werror",
    "-g",
    "-w",
];

/// Vendors add options all the time, so theirs are known by how they start.
const VENDOR_PREFIXES: &[&str] = &[
    "-cl-amd-",
    "-cl-arm-",
    "-cl-ext=",
    "-cl-img-",
    "-cl-intel-",
    "-cl-nv-",
    "-cl-qcom-",
    "-cl-auto-",
    "-cl-no-prera-",
    "-cl-std=",
    "-igc_opts",
    "-nv-",
    "-qcom-",
    "-save-temps",
    "-ze-",
    "-profiling",
    "-legacy",
    "-auto-prefetch-level=",
    "-gline-tables-only",
    "-O",
    "-W",
    "-f",
    "-m",
];

/// Vendors' options whose value is the next word.
const WITH_VALUE: &[&str] = &[
    "-mllvm",
    "-Xclang",
    "-s",
    "-igc_opts",
    "-cl-nv-maxrregcount",
    "-cl-nv-opt-level",
    "-cl-nv-arch",
    "-cl-nv-cstd",
];

/// Compiler options, split and checked.
///
/// ```
/// let (_, errors) = clkernel_syntax::Options::parse("-DTILE=16 -cl-mad-enabel");
/// assert!(errors[0].message.ends_with("did you mean `-cl-mad-enable`?"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-D` and `-U`, as lines of C.
    pub(crate) directives: String,
    pub(crate) folders: Vec<PathBuf>,
    flags: Vec<String>,
    standard: Option<u32>,
}

/// An option that is malformed or unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptionError {
    /// What is wrong, and what to write instead.
    pub message: String,
}

impl Options {
    /// Splits `text` as a shell would. The errors come beside the options that are sound, so that
    /// one misspelt word leads to no further errors.
    pub fn parse(text: &str) -> (Self, Vec<OptionError>) {
        let mut options = Self::default();
        // A shell would take a word that starts with `#` for a comment, and drop the rest unseen.
        // NUL, which no option may hold, stands in for it meanwhile.
        let words = match shlex::split(&text.replace('#', "\0").replace("\r\n", "\n")) {
            _ if text.contains('\0') => Err("the options hold a NUL character"),
            None => Err("the options end within quotes or after a backslash"),
            Some(words) => Ok(words),
        };
        let mut messages = Vec::from_iter(words.as_ref().err().map(|&message| message.to_owned()));
        let mut words = words
            .into_iter()
            .flatten()
            .map(|word| word.replace('\0', "#"));
        while let Some(word) = words.next() {
            messages.extend(options.add(&word, &mut words).err());
        }
        (
            options,
            messages
                .into_iter()
                .map(|message| OptionError { message })
                .collect(),
        )
    }

    /// Whether there is a `-I`.
    pub fn has_folders(&self) -> bool {
        !self.folders.is_empty()
    }

    /// The version of OpenCL C, as `__OPENCL_C_VERSION__` gives it.
    pub(crate) fn version(&self) -> u32 {
        self.standard.unwrap_or(120)
    }

    /// What a driver is given. The version is always named, since PoCL would otherwise take 3.0.
    pub(crate) fn driver_flags(&self) -> Vec<String> {
        let default = self.standard.is_none().then(|| "-cl-std=CL1.2".to_owned());
        default
            .into_iter()
            .chain(self.flags.iter().cloned())
            .collect()
    }

    pub(crate) fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|found| found == flag)
    }

    fn add(&mut self, word: &str, rest: &mut impl Iterator<Item = String>) -> Result<(), String> {
        let mut value = |attached: &str, what: &str| match attached {
            "" => rest.next().ok_or(format!("`{word}` needs {what} after it")),
            _ => Ok(attached.to_owned()),
        };
        if let Some(attached) = word.strip_prefix("-D") {
            self.directives += &define(&value(attached, "a macro's name")?)?;
        } else if let Some(attached) = word.strip_prefix("-U") {
            let name = value(attached, "a macro's name")?;
            if name.contains(['(', '=']) || define(&name).is_err() {
                return Err(format!("`-U{name}` does not name a macro"));
            }
            self.directives += &format!("#undef {name}\n");
        } else if let Some(attached) = word.strip_prefix("-I") {
            self.folders.push(value(attached, "a folder")?.into());
        } else if let Some(name) = word.strip_prefix("-cl-std=") {
            let Some(&(name, version)) = STANDARDS.iter().find(|s| s.0.eq_ignore_ascii_case(name))
            else {
                let names = STANDARDS.map(|standard| standard.0).join(", ");
                return Err(format!(
                    "`{word}` is no version of OpenCL C; write one of {names}"
                ));
            };
            self.standard = Some(version);
            self.flags.retain(|flag| !flag.starts_with("-cl-std="));
            self.flags.push(format!("-cl-std={name}"));
        } else if WITH_VALUE.contains(&word) {
            let value = value("", "a value")?;
            self.flags.extend([one_word(word)?, one_word(&value)?]);
        } else {
            check_flag(word)?;
            self.flags.push(one_word(word)?);
        }
        Ok(())
    }
}

/// Drivers split their options again, each in its own way.
fn one_word(word: &str) -> Result<String, String> {
    if word.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"' || c == '\'') {
        return Err(format!(
            "{word:?} holds a space or a quote, which only `-D` and `-I` may"
        ));
    }
    Ok(word.to_owned())
}

fn check_flag(word: &str) -> Result<(), String> {
    if FLAGS.contains(&word) {
        return Ok(());
    }
    let (name, value) = word.split_at(word.find('=').unwrap_or(word.len()));
    let known = FLAGS
        .iter()
        .copied()
        .filter(|flag| flag.len() > 2)
        .chain(["-cl-std"]);
    let abridges = |flag: &&str| {
        name.len() > 3
            && name
                .split('-')
                .all(|part| flag.split('-').any(|whole| whole == part))
    };
    let meant = known
        .clone()
        .find(abridges)
        .or_else(|| closest(name, known));
    let vendor = VENDOR_PREFIXES
        .iter()
        .any(|prefix| word.starts_with(prefix));
    // The short prefixes are wide enough to hide slips such as `-Werorr` and `-mad-enable`.
    let slip = meant.is_some_and(|meant| {
        meant != name && (strsim::osa_distance(meant, name) <= 1 || meant.ends_with(name))
    });
    match meant {
        _ if vendor && !slip => Ok(()),
        Some("-cl-std") if value.is_empty() => Err(format!(
            "`{word}` is no option; write a version as in `-cl-std=CL2.0`"
        )),
        Some("-cl-std") => Err(format!(
            "unknown option `{word}`; did you mean `-cl-std{value}`?"
        )),
        Some(meant) => Err(format!("unknown option `{word}`; did you mean `{meant}`?")),
        None if word == "-include" => Err("write an `#include` line instead of `-include`".into()),
        None if word.starts_with('-') => Err(format!("unknown option `{word}`")),
        None => Err(format!(
            "`{word}` is not an option; put quotes around a value with spaces"
        )),
    }
}

/// The lines of C for `-DNAME`, `-DNAME=VALUE` or `-DNAME(PARAMETERS)=VALUE`.
fn define(operand: &str) -> Result<String, String> {
    let (head, value) = operand.split_once('=').unwrap_or((operand, "1"));
    let name = head.split('(').next().unwrap_or_default();
    let line = format!("#define {head} {value}\n");
    let mut symbols = Symbols::new();
    let lexed = lex::lex(&format!("{line};"), FileId::ROOT, &mut symbols);
    let named = lexed.line(0).get(1).is_some_and(|token| {
        token.is_identifier() && !token.is(sym::DEFINED) && symbols.text(token.symbol) == name
    });
    if !named || head != name && !head.ends_with(')') {
        return Err(format!("`-D{operand}` does not start with a macro's name"));
    }
    let after = &lexed.tokens[lexed.directives[0].end..];
    let whole = matches!(after, [last] if last.is(sym::SEMICOLON) && last.flags & SPACED != 0);
    if !whole || operand.contains(['\n', '\r']) {
        return Err(format!(
            "the value of `-D{name}` must be one line, without an open comment or a final backslash"
        ));
    }
    Ok(format!("#undef {name}\n{line}"))
}
