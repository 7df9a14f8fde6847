//! The drivers whose compilers need treatment of their own.

use crate::Device;

/// This goes by platform, not by vendor: PoCL drives NVIDIA's GPUs too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Driver {
    /// Answers from its own cache with a blank log, and alone takes `-cl-nv-` flags.
    Nvidia,
    /// Calls every source `input.cl`, as a user may call a file too.
    Oclgrind,
    /// Compiles every kernel once more when asked for a binary.
    Pocl,
    Other,
}

impl Driver {
    pub(super) fn of(device: &Device) -> Self {
        match device.platform() {
            "NVIDIA CUDA" => Self::Nvidia,
            "Oclgrind" => Self::Oclgrind,
            "Portable Computing Language" => Self::Pocl,
            _ => Self::Other,
        }
    }
}

/// What the driver needs beside a `-cl-std` flag. PoCL 7 declares the image functions only under a
/// feature macro of OpenCL C 3.0, which it leaves undefined for the older standards.
pub(super) fn companion_flag(device: &Device, standard: &str) -> Option<&'static str> {
    let major = device
        .driver_version()
        .split('.')
        .next()?
        .parse::<u32>()
        .ok()?;
    let hides_images =
        Driver::of(device) == Driver::Pocl && major >= 7 && standard.starts_with("-cl-std=CL1.");
    (hides_images && device.supports_images()).then_some("-D__opencl_c_images=1")
}

/// Names a device's driver in a message.
pub(super) fn describe(device: &Device) -> String {
    format!(
        "{} {} on {device}",
        device.platform(),
        device.driver_version()
    )
}
