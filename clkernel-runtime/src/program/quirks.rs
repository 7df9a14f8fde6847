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

/// Names a device's driver in a message.
pub(super) fn describe(device: &Device) -> String {
    format!(
        "{} {} on {device}",
        device.platform(),
        device.driver_version()
    )
}
