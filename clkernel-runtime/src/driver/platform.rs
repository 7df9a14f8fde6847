//! Platforms, devices and contexts.

use std::ptr::{null, null_mut};

use bytemuck::Pod;
use cl3::error_codes::{CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR};

use super::{Context, Raw, text};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlatformId(usize);

/// A root device, or a sub-device that a retained context keeps alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DeviceId(pub(super) usize);

/// Lists handles by the count-then-fill protocol, in which the code `none` means an empty list.
fn list(none: i32, ask: impl Fn(u32, *mut Raw, *mut u32) -> Result<()>) -> Result<Vec<usize>> {
    let mut count = 0;
    match ask(0, null_mut(), &mut count) {
        Err(error) if error.code() == Some(none) => return Ok(Vec::new()),
        other => other?,
    }
    let mut handles = vec![0; count as usize];
    if count > 0 {
        ask(count, handles.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(handles)
}

impl PlatformId {
    pub(crate) fn all() -> Result<Vec<Self>> {
        let found = list(CL_PLATFORM_NOT_FOUND_KHR, |room, out, count| {
            check!(clGetPlatformIDs(room, out, count))
        })?;
        Ok(found.into_iter().map(Self).collect())
    }

    pub(crate) fn devices(self) -> Result<Vec<DeviceId>> {
        let all = cl3::device::CL_DEVICE_TYPE_ALL;
        let found = list(CL_DEVICE_NOT_FOUND, |room, out, count| {
            check!(clGetDeviceIDs(self.0 as Raw, all, room, out, count))
        })?;
        Ok(found.into_iter().map(DeviceId).collect())
    }

    pub(crate) fn text(self, what: u32) -> Result<String> {
        query_all!(clGetPlatformInfo(self.0 as Raw, what)).map(text)
    }
}

impl DeviceId {
    pub(crate) fn raw(self) -> Raw {
        self.0 as Raw
    }

    pub(crate) fn platform(self) -> Result<PlatformId> {
        self.get(cl3::device::CL_DEVICE_PLATFORM).map(PlatformId)
    }

    pub(crate) fn get<T: Pod>(self, what: u32) -> Result<T> {
        query!(clGetDeviceInfo(self.raw(), what))
    }

    pub(crate) fn get_all<T: Pod>(self, what: u32) -> Result<Vec<T>> {
        query_all!(clGetDeviceInfo(self.raw(), what))
    }

    pub(crate) fn text(self, what: u32) -> Result<String> {
        self.get_all(what).map(text)
    }
}

impl Context {
    pub(crate) fn new(device: DeviceId) -> Result<Self> {
        create!(clCreateContext(null(), 1, &device.raw(), None, null_mut())).map(Self::own)
    }
}
