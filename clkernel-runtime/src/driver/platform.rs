//! Platforms, devices and contexts.

use std::ptr::{null, null_mut};

use bytemuck::Pod;
use opencl_sys::{
    CL_DEVICE_NOT_FOUND, CL_DEVICE_PLATFORM, CL_DEVICE_TYPE_ALL, CL_INVALID_VALUE,
    CL_PLATFORM_NOT_FOUND_KHR,
};
use opencl3::device::{get_device_data, get_device_ids};
use opencl3::platform::platform::{get_platform_data, get_platform_ids};

use super::call::{Call, Kind};
use super::{CallRules, Context, Raw, text};
use crate::{Error, Result};

/// These calls come before anything is known of the driver.
const RULES: CallRules = CallRules::ORDINARY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlatformId(usize);

/// A root device, or a sub-device that a retained context keeps alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DeviceId(pub(super) usize);

impl PlatformId {
    pub(super) fn raw(self) -> Raw {
        self.0 as Raw
    }

    pub(crate) fn all() -> Result<Vec<Self>> {
        let found = discover("clGetPlatformIDs", get_platform_ids, || {
            list(|room, out, count| check!(RULES, clGetPlatformIDs(room, out, count)))
        });
        handles(found, CL_PLATFORM_NOT_FOUND_KHR, Self)
    }

    pub(crate) fn devices(self) -> Result<Vec<DeviceId>> {
        let (raw, all) = (self.raw(), CL_DEVICE_TYPE_ALL);
        let found = discover(
            "clGetDeviceIDs",
            || get_device_ids(raw, all),
            || list(|room, out, count| check!(RULES, clGetDeviceIDs(raw, all, room, out, count))),
        );
        handles(found, CL_DEVICE_NOT_FOUND, DeviceId)
    }

    pub(crate) fn text(self, what: u32) -> Result<String> {
        let bytes = discover(
            "clGetPlatformInfo",
            || get_platform_data(self.raw(), what),
            || query_all!(RULES, clGetPlatformInfo(self.raw(), what)),
        );
        bytes.map(text)
    }
}

impl DeviceId {
    pub(crate) fn raw(self) -> Raw {
        self.0 as Raw
    }

    pub(crate) fn platform(self) -> Result<PlatformId> {
        self.get(CL_DEVICE_PLATFORM).map(PlatformId)
    }

    pub(crate) fn get<T: Pod>(self, what: u32) -> Result<T> {
        let first = self.get_all(what)?.first().copied();
        first.ok_or_else(|| Error::driver("clGetDeviceInfo", CL_INVALID_VALUE))
    }

    pub(crate) fn get_all<T: Pod>(self, what: u32) -> Result<Vec<T>> {
        let bytes = discover(
            "clGetDeviceInfo",
            || get_device_data(self.raw(), what),
            || query_all!(RULES, clGetDeviceInfo(self.raw(), what)),
        )?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    pub(crate) fn text(self, what: u32) -> Result<String> {
        self.get_all(what).map(text)
    }
}

impl Context {
    pub(crate) fn new(device: DeviceId, rules: CallRules) -> Result<Self> {
        let device = device.raw();
        create!(
            rules,
            clCreateContext(null(), 1, &device, null(), null_mut())
        )
    }
}

/// Asks through opencl3, or through our own table on a system where opencl3's would be wrong.
fn discover<T>(
    name: &str,
    through_opencl3: impl FnOnce() -> Result<T, i32>,
    through_table: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if !super::api()?.suits_opencl3 {
        return through_table();
    }
    let _call = Call::begin(RULES, Kind::Other);
    through_opencl3().map_err(|code| Error::driver(name, code))
}

/// Lists handles by asking for their count and then for them.
fn list(ask: impl Fn(u32, *mut Raw, *mut u32) -> Result<()>) -> Result<Vec<Raw>> {
    let mut count = 0;
    ask(0, null_mut(), &mut count)?;
    let mut handles = vec![null_mut(); count as usize];
    if count > 0 {
        ask(count, handles.as_mut_ptr(), null_mut())?;
    }
    Ok(handles)
}

/// The error code `none` stands for an empty list.
fn handles<T>(found: Result<Vec<Raw>>, none: i32, wrap: fn(usize) -> T) -> Result<Vec<T>> {
    match found {
        Err(error) if error.code() == Some(none) => Ok(Vec::new()),
        found => Ok(found?.into_iter().map(|raw| wrap(raw as usize)).collect()),
    }
}
