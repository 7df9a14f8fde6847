//! Finding devices, and choosing one.

use once_cell::sync::OnceCell;
use opencl_sys::CL_PLATFORM_NAME;

use super::{Device, DeviceKind};
use crate::driver::{self, INSTALL_HINT, PlatformId};
use crate::{Error, ErrorKind, Result};

const VARIABLE: &str = "CLKERNEL_DEVICE";

/// Statics are never dropped, so no context is released while the process exits.
static DEVICES: OnceCell<Vec<Device>> = OnceCell::new();

impl Device {
    /// Every device of every platform, in the drivers' order. The list is never empty.
    ///
    /// A platform or device that fails to answer is logged as a warning and left out.
    ///
    /// # Errors
    /// [`ErrorKind::NoDevice`], which says what to install.
    pub fn all() -> Result<Vec<Self>> {
        driver::usable()?;
        DEVICES.get_or_try_init(discover).cloned()
    }

    /// The device that `CLKERNEL_DEVICE` names, else the first GPU, else the first device.
    ///
    /// The variable holds an index into [`Device::all`], or part of a device's name in any letter
    /// case. Failing both, it may be part of a platform's name.
    ///
    /// A device that is unavailable, has no compiler or is older than OpenCL 1.2 is chosen only if
    /// the variable names no other. Using it gives an error that says why.
    ///
    /// # Errors
    /// [`ErrorKind::NoDevice`] if there is no usable device, or none that the variable names.
    pub fn preferred() -> Result<Self> {
        let devices = Self::all()?;
        let wanted = std::env::var_os(VARIABLE).unwrap_or_default();
        match wanted.to_string_lossy().trim() {
            "" => best(&devices).ok_or_else(|| none_usable(&devices)),
            wanted => named(&devices, wanted).ok_or_else(|| no_match(&devices, wanted)),
        }
    }
}

fn best(devices: &[Device]) -> Option<Device> {
    let usable = devices.iter().filter(|device| is_usable(device));
    let best = usable.min_by_key(|device| device.kind() != DeviceKind::Gpu);
    best.cloned()
}

fn is_usable(device: &Device) -> bool {
    device.info().why_unusable.is_none()
}

fn none_usable(devices: &[Device]) -> Error {
    let devices = listing(devices);
    Error::new(
        ErrorKind::NoDevice,
        format_args!("no OpenCL device can be used. {INSTALL_HINT}{devices}"),
    )
}

fn no_match(devices: &[Device], wanted: &str) -> Error {
    Error::new(
        ErrorKind::NoDevice,
        format_args!(
            "{VARIABLE}={wanted:?} matches no device; \
             give the index, or part of the name, of one of these:{}",
            listing(devices)
        ),
    )
}

fn listing(devices: &[Device]) -> String {
    let line = |(index, device): (usize, &Device)| {
        let line = format!("\n  {index}: {device} ({})", device.platform());
        match &device.info().why_unusable {
            Some(reason) => format!("{line}: {reason}"),
            None => line,
        }
    };
    devices.iter().enumerate().map(line).collect()
}

/// The devices found so far, without looking for any.
pub(super) fn known() -> &'static [Device] {
    DEVICES.get().map_or(&[], Vec::as_slice)
}

fn named(devices: &[Device], wanted: &str) -> Option<Device> {
    // "4090" is a name, but "1" on a machine with one device is a mistake, not part of "H100".
    if let Ok(index @ ..100) = wanted.parse::<usize>() {
        return devices.get(index).cloned();
    }
    let wanted = wanted.to_lowercase();
    let search = |text: fn(&Device) -> &str| {
        let matches = |device: &&Device| text(device).to_lowercase().contains(&wanted);
        let found = devices.iter().filter(matches);
        found.min_by_key(|device| !is_usable(device)).cloned()
    };
    search(Device::name).or_else(|| search(Device::platform))
}

fn discover() -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    let mut failures = String::new();
    for platform in PlatformId::all()? {
        let found = match platform.devices() {
            Ok(ids) => ids.into_iter().map(Device::new).collect(),
            Err(error) => vec![Err(error)],
        };
        for device in found {
            match device {
                Ok(device) => devices.push(device),
                Err(error) => {
                    let platform = platform.text(CL_PLATFORM_NAME).unwrap_or_default();
                    tracing::warn!(target: "clkernel", platform, %error, "skipping a broken platform or device");
                    failures += &format!("\n  platform {platform:?} is broken: {error}");
                }
            }
        }
    }
    if devices.is_empty() {
        return Err(Error::new(
            ErrorKind::NoDevice,
            format_args!("no OpenCL platform has a device. {INSTALL_HINT}{failures}"),
        ));
    }
    Ok(devices)
}
