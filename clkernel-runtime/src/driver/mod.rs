//! Every call into the OpenCL driver.
//!
//! opencl3 finds and queries platforms and devices. All other calls go through a table of our own,
//! since its wrappers allocate, always ask for an event and panic when a release fails.
//!
//! The macros below hold the `unsafe`, and are for this module
//! alone. What makes a call sound is that a handle owns a reference, so it is valid while it can be
//! borrowed, and that a pointer and its length come from one slice in the function that makes the
//! call. A function that needs more than that of its caller is `unsafe`.

/// Calls a driver function under the driver's `CallRules`, and gives what it returns.
macro_rules! call {
    ($rules:expr, $name:ident($($arg:expr),* $(,)?)) => {
        $crate::driver::api().and_then(|api| {
            let function = api.$name.ok_or_else(|| $crate::driver::missing(stringify!($name)))?;
            let kind = const { $crate::driver::call::Kind::of(stringify!($name)) };
            let _call = $crate::driver::call::Call::begin($rules, kind);
            // SAFETY: see the top of this file.
            Ok(unsafe { function($($arg),*) })
        })
    };
}

/// Calls a driver function that returns a status.
macro_rules! check {
    ($rules:expr, $name:ident($($arg:expr),* $(,)?)) => {
        call!($rules, $name($($arg),*))
            .and_then(|code| $crate::driver::status(stringify!($name), code))
    };
}

/// Like `check!`, by the shortest way, for the calls of a launch. The arguments are plain variables.
macro_rules! direct {
    ($rules:ident, $name:ident($($arg:ident),*)) => {
        match $crate::driver::direct::api($rules).and_then(|api| api.$name) {
            // SAFETY: see the top of this file.
            Some(function) => $crate::driver::status(stringify!($name), unsafe { function($($arg),*) }),
            None => $crate::driver::direct::detour(move || check!($rules, $name($($arg),*))),
        }
    };
}

/// Calls a driver function that returns a pointer, supplying its last parameter, the status.
macro_rules! pointer {
    ($rules:expr, $name:ident($($arg:expr),* $(,)?)) => {{
        let mut code = 0;
        call!($rules, $name($($arg,)* &mut code))
            .and_then(|made| $crate::driver::status(stringify!($name), code).map(|()| made))
    }};
}

/// Like `pointer!`, for a function that makes an object.
macro_rules! create {
    ($rules:expr, $name:ident($($arg:expr),* $(,)?)) => {
        pointer!($rules, $name($($arg),*))
            // SAFETY: the call has just returned this reference.
            .map(|raw| unsafe { $crate::driver::handle::Owned::own(raw, $rules) })
    };
}

/// Calls a `clGet…Info` function, supplying its last three parameters, for a `Vec` of its answer.
macro_rules! query_all {
    ($rules:expr, $name:ident($($arg:expr),*)) => {
        $crate::driver::sized(|size, value, needed| {
            check!($rules, $name($($arg,)* size, value, needed))
        })
    };
}

/// Like `query_all!`, for an answer of a known size.
macro_rules! query {
    ($rules:expr, $name:ident($($arg:expr),*)) => {
        $crate::driver::fixed(|size, value| {
            check!($rules, $name($($arg,)* size, value, std::ptr::null_mut()))
        })
    };
}

mod api;
mod call;
mod direct;
mod event;
pub(crate) mod exit;
mod handle;
mod host_block;
mod install;
mod kernel;
mod memory;
mod notifier;
mod observer;
mod platform;
mod process;
mod program;
mod queue;
mod queue_handle;
mod shared_word;

use std::ffi::c_void;

use bytemuck::Pod;
use once_cell::sync::OnceCell;

pub(crate) use call::CallRules;
pub(crate) use event::{Gate, Times};
pub(crate) use handle::{Context, Event, Kernel, Mem, Program, Raw, Sampler};
pub(crate) use host_block::{Contents, HostBlock};
pub(crate) use install::INSTALL_HINT;
pub(crate) use memory::{ImageShape, MemInfo};
pub(crate) use observer::{Observer, Work};
pub(crate) use platform::{DeviceId, PlatformId};
pub(crate) use process::at_exit;
pub(crate) use process::gone;
pub(crate) use queue::{Box3, Pitched, WorkSize};
pub(crate) use queue_handle::Queue;
pub(crate) use shared_word::{SharedWord, Sharing};

use self::api::Api;
use crate::{Error, ErrorKind, Result};

/// Comes before every driver call, and every lock that a vanished thread may hold.
#[inline]
pub(crate) fn usable() -> Result<()> {
    if gone() {
        return process::refusal();
    }
    exit::enlist_thread();
    Ok(())
}

#[inline]
fn api() -> Result<&'static Api> {
    static API: OnceCell<&'static Api> = OnceCell::new();
    usable()?;
    API.get_or_try_init(load).copied()
}

#[cold]
fn load() -> Result<&'static Api> {
    let api = Api::load().map_err(|cause| Error::new(ErrorKind::NoDevice, cause))?;
    let api = Box::leak(Box::new(api));
    direct::open(api);
    process::watch_forks();
    process::stay_loaded();
    Ok(api)
}

#[cold]
fn missing(call: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format_args!("the OpenCL library has no {call}; install a newer loader"),
    )
}

#[inline]
fn status(call: &'static str, code: i32) -> Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(Error::driver(call, code)),
    }
}

fn fixed<T: Pod>(ask: impl FnOnce(usize, *mut c_void) -> Result<()>) -> Result<T> {
    let mut value = T::zeroed();
    ask(size_of::<T>(), (&raw mut value).cast())?;
    Ok(value)
}

fn sized<T: Pod>(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Vec<T>> {
    let mut bytes = 0;
    ask(0, std::ptr::null_mut(), &mut bytes)?;
    let mut values = vec![T::zeroed(); bytes.div_ceil(size_of::<T>())];
    if bytes > 0 {
        ask(bytes, values.as_mut_ptr().cast(), std::ptr::null_mut())?;
    }
    Ok(values)
}

/// A C string from the driver, without its terminator.
fn text(bytes: Vec<u8>) -> String {
    // Wine shortens the list of extensions in place, and leaves the rest as it was.
    let end = bytes.iter().position(|&byte| byte == 0);
    String::from_utf8_lossy(&bytes[..end.unwrap_or(bytes.len())]).into_owned()
}
