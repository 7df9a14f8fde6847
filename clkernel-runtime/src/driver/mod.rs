//! Every call into the OpenCL driver.
//!
//! The calls go through cl3's function table rather than its wrappers, which allocate, always ask
//! for an event and panic when a release fails. The table's functions are not marked `unsafe`,
//! but are. What makes the calls sound is that a handle owns a reference, so it is valid while it
//! can be borrowed, and that pointers and lengths come from one slice. A function that needs more
//! than that of its caller is `unsafe`.

/// Calls a driver function and gives what it returns.
macro_rules! call {
    ($name:ident($($arg:expr),* $(,)?)) => {
        $crate::driver::api().and_then(|api| {
            let kind = const { $crate::driver::call::Kind::of(stringify!($name)) };
            kind.around(|| api.$name($($arg),*))
                .ok_or_else(|| $crate::driver::missing(stringify!($name)))
        })
    };
}

/// Calls a driver function that returns a status.
macro_rules! check {
    ($name:ident($($arg:expr),* $(,)?)) => {
        call!($name($($arg),*)).and_then(|code| $crate::driver::status(stringify!($name), code))
    };
}

/// Like `check!`, by the shortest way, for the calls of a launch. The arguments are plain variables.
macro_rules! direct {
    ($name:ident($($arg:ident),*)) => {
        match $crate::driver::direct::api().and_then(|api| api.$name($($arg),*)) {
            Some(code) => $crate::driver::status(stringify!($name), code),
            None => $crate::driver::direct::detour(move || check!($name($($arg),*))),
        }
    };
}

/// Calls a driver function that returns a pointer, supplying its last parameter, the status.
macro_rules! create {
    ($name:ident($($arg:expr),* $(,)?)) => {{
        let mut code = 0;
        call!($name($($arg,)* &mut code))
            .and_then(|made| $crate::driver::status(stringify!($name), code).map(|()| made))
    }};
}

/// Calls a `clGet…Info` function, supplying its last three parameters, for a `Vec` of its answer.
macro_rules! query_all {
    ($name:ident($($arg:expr),*)) => {
        $crate::driver::sized(|size, value, needed| check!($name($($arg,)* size, value, needed)))
    };
}

/// Like `query_all!`, for an answer of a known size.
macro_rules! query {
    ($name:ident($($arg:expr),*)) => {
        $crate::driver::fixed(|size, value| check!($name($($arg,)* size, value, std::ptr::null_mut())))
    };
}

mod call;
mod direct;
mod event;
mod handle;
mod kernel;
mod memory;
mod platform;
mod process;
mod program;
mod queue;

use std::ffi::c_void;

use bytemuck::Pod;
use once_cell::sync::OnceCell;

pub(crate) use call::{busy, take_turns};
pub(crate) use event::in_callback;
pub(crate) use handle::{Context, Event, Kernel, Mem, Program, Queue, Raw, Sampler};
pub(crate) use memory::{ImageShape, MemInfo};
pub(crate) use platform::{DeviceId, PlatformId};
pub(crate) use process::{ExitRole, at_exit, begin_exit, gone, take_exit_role, usable};
pub(crate) use queue::{Box3, WorkSize};

use crate::{Error, ErrorKind, Result};

#[inline]
fn api() -> Result<&'static cl3::OpenCl> {
    static API: OnceCell<&'static cl3::OpenCl> = OnceCell::new();
    usable()?;
    API.get_or_try_init(load).copied()
}

#[cold]
fn load() -> Result<&'static cl3::OpenCl> {
    match cl3::load_library() {
        Ok(library) => {
            direct::open(library);
            process::watch_forks();
            Ok(library)
        }
        Err(cause) => Err(Error::new(
            ErrorKind::NoDevice,
            format_args!(
                "cannot load the OpenCL library ({cause}). Install an OpenCL loader and a driver: \
                 your GPU vendor's, or PoCL for the CPU \
                 (Debian and Ubuntu: `apt install ocl-icd-libopencl1 pocl-opencl-icd`)"
            ),
        )),
    }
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
    String::from_utf8_lossy(&bytes)
        .trim_end_matches('\0')
        .to_owned()
}
