//! Finding devices, and choosing one.

use once_cell::sync::OnceCell;
use opencl3::platform::platform::CL_PLATFORM_NAME;

use super::{Device, DeviceKind};
use crate::driver::{self, PlatformId};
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
    pub fn preferred() -> Result<Self> {
        let devices = Self::all()?;
        let wanted = std::env::var_os(VARIABLE).unwrap_or_default();
        let wanted = wanted.to_string_lossy();
        let found = match wanted.trim() {
            "" => devices
                .iter()
                .min_by_key(|device| device.kind() != DeviceKind::Gpu),
            wanted => named(&devices, wanted),
        };
        found.cloned().ok_or_else(|| {
            let choices: String = (devices.iter().enumerate())
                .map(|(n, device)| format!("\n  {n}: {} ({})", device.name(), device.platform()))
                .collect();
            Error::new(
                ErrorKind::NoDevice,
                format_args!(
                    "{VARIABLE}={wanted:?} matches no device; \
                     give the index, or part of the name, of one of these:{choices}"
                ),
            )
        })
    }
}

/// The devices found so far, without looking for any.
pub(super) fn known() -> &'static [Device] {
    DEVICES.get().map_or(&[], Vec::as_slice)
}

fn named<'a>(devices: &'a [Device], wanted: &str) -> Option<&'a Device> {
    // "4090" is a name, but "1" on a machine with one device is a mistake, not part of "H100".
    if let Ok(index @ ..100) = wanted.parse::<usize>() {
        return devices.get(index);
    }
    let wanted = wanted.to_lowercase();
    let search = |text: fn(&Device) -> &str| {
        devices
            .iter()
            .find(|device| text(device).to_lowercase().contains(&wanted))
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
            format_args!(
                "no OpenCL platform has a device. Install your GPU vendor's OpenCL driver, or PoCL \
                 for the CPU (Debian and Ubuntu: `apt install pocl-opencl-icd`){failures}"
            ),
        ));
    }
    Ok(devices)
}
