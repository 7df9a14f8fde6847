//! The environment variables that steer builds and launches. An empty one counts as unset.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use once_cell::sync::Lazy;

use crate::frontend::Sanitize;
use crate::{Error, Result};

const DEFAULT_CAPACITY: u64 = 512 << 20;

/// What `CLKERNEL_OPTIONS` may hold; `N` stands for a number. None of these changes a type, a
/// layout or a constant, so none can void a guard or a contract.
const ALLOWED_FLAGS: [&str; 15] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-nv-maxrregcount=N",
    "-cl-nv-opt-level=N",
    "-cl-nv-verbose",
    "-cl-opt-disable",
    "-cl-unsafe-math-optimizations",
    "-g",
    "-w",
    "-Werror",
];

pub(crate) struct Variables {
    pub mode: CacheMode,
    pub cache: CacheSettings,
    pub flags: Vec<String>,
    pub dump: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CacheMode {
    Off,
    Deliberate,
    Always,
}

#[derive(Clone, Copy)]
pub(crate) enum TuneMode {
    Off,
    Now,
}

pub(crate) struct CacheSettings {
    pub folder: Option<PathBuf>,
    pub capacity: u64,
}

impl Variables {
    pub(crate) fn read() -> Result<Self> {
        Ok(Self {
            mode: parse("CLKERNEL_CACHE", mode)?.unwrap_or(CacheMode::Deliberate),
            cache: CacheSettings::read()?,
            flags: parse("CLKERNEL_OPTIONS", flags)?.unwrap_or_default(),
            dump: variable("CLKERNEL_DUMP_DIR").map(PathBuf::from),
        })
    }
}

impl CacheSettings {
    pub(crate) fn read() -> Result<Self> {
        Ok(Self {
            folder: variable("CLKERNEL_CACHE_DIR").map(PathBuf::from),
            capacity: parse("CLKERNEL_CACHE_SIZE", size)?.unwrap_or(DEFAULT_CAPACITY),
        })
    }
}

/// `CLKERNEL_CHECK`, as it was at the first launch.
pub(crate) fn checks_all_launches() -> Result<bool> {
    static SETTING: Lazy<Result<Option<bool>>> = Lazy::new(|| parse("CLKERNEL_CHECK", switch));
    Ok(SETTING.clone()?.unwrap_or(false))
}

/// `CLKERNEL_SANITIZE`, as it was at the first checked launch.
pub(crate) fn sanitize() -> Result<Option<Sanitize>> {
    static SETTING: Lazy<Result<Option<Sanitize>>> =
        Lazy::new(|| parse("CLKERNEL_SANITIZE", checks));
    SETTING.clone()
}

/// `CLKERNEL_TUNE`, as it was at the first checked launch.
pub(crate) fn tune() -> Result<Option<TuneMode>> {
    static SETTING: Lazy<Result<Option<TuneMode>>> =
        Lazy::new(|| parse("CLKERNEL_TUNE", tune_mode));
    SETTING.clone()
}

pub(crate) fn profile_file() -> Option<PathBuf> {
    variable("CLKERNEL_PROFILE").map(PathBuf::from)
}

pub(crate) fn reload_folder() -> Option<PathBuf> {
    variable("CLKERNEL_RELOAD").map(PathBuf::from)
}

fn switch(text: &str) -> Result<bool, String> {
    match text {
        "1" => Ok(true),
        "0" => Ok(false),
        _ => Err("set it to `1` or `0`, or leave it unset".into()),
    }
}

fn checks(text: &str) -> Result<Sanitize, String> {
    let text = text.to_ascii_lowercase();
    if text == "off" {
        return Ok(Sanitize::NONE);
    }
    let mut checks = Sanitize::USUAL;
    for word in text.split(',') {
        match word.trim() {
            "on" => {}
            "nan" => checks.nan = true,
            "overflow" => checks.overflow = true,
            _ => {
                return Err(
                    "set it to `on`, `off`, `nan`, `overflow` or `nan,overflow`, or leave \
                            it unset"
                        .into(),
                );
            }
        }
    }
    Ok(checks)
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn parse<T>(name: &str, parser: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
    let parsed = variable(name).map(|value| {
        let value = value.to_string_lossy();
        parser(value.trim())
            .map_err(|why| Error::invalid(format_args!("{name} is {value:?}: {why}")))
    });
    parsed.transpose()
}

fn mode(text: &str) -> Result<CacheMode, String> {
    match text.to_ascii_lowercase().as_str() {
        "off" => Ok(CacheMode::Off),
        "always" => Ok(CacheMode::Always),
        _ => Err("set it to `off` or `always`, or leave it unset".into()),
    }
}

fn tune_mode(text: &str) -> Result<TuneMode, String> {
    match text.to_ascii_lowercase().as_str() {
        "off" => Ok(TuneMode::Off),
        "now" => Ok(TuneMode::Now),
        _ => Err("set it to `off` or `now`, or leave it unset".into()),
    }
}

fn size(text: &str) -> Result<u64, String> {
    parse_size::parse_size(text)
        .map_err(|_| "set it to a number of bytes, or a size such as `200MB` or `2GiB`".into())
}

fn flags(text: &str) -> Result<Vec<String>, String> {
    let check = |word: &str| {
        let allowed = ALLOWED_FLAGS
            .iter()
            .any(|flag| match flag.strip_suffix('N') {
                Some(name) => word
                    .strip_prefix(name)
                    .is_some_and(|n| n.parse::<u16>().is_ok()),
                None => word == *flag,
            });
        if allowed {
            Ok(word.to_owned())
        } else {
            Err(format!(
                "`{word}` is not allowed there; choose from {}",
                ALLOWED_FLAGS.join(" ")
            ))
        }
    };
    text.split_whitespace().map(check).collect()
}
