//! What the checker is told of a device's driver, and of a test that departs from the usual.

use crate::frontend::{Driver, Safeguard, Sanitize, Switches, Variant, Workarounds};
use crate::{Device, DeviceKind};

/// Departures from how `run` works, for testing it. Some make it unsafe.
#[derive(Clone, Copy, Debug, Default)]
pub struct TestSwitches {
    /// Keeps the checks that the proof would remove.
    pub audit: bool,
    /// Validates the checker's module after each of its passes.
    pub validate: bool,
    /// Leaves out one safeguard.
    pub without: Option<Safeguard>,
    /// Never declares a parameter `restrict`.
    pub without_restrict: bool,
    /// Prints the forms for a GPU, whatever the device is.
    pub as_for_gpu: bool,
    /// Lets private memory overflow the stack.
    pub without_stack_limit: bool,
    /// Shadows even the objects that are proved free of races.
    pub without_race_proof: bool,
    /// Takes the place of `CLKERNEL_SANITIZE`.
    pub sanitize: Option<Sanitize>,
    /// Runs the tuner's candidate at this index from the first launch on, if there is one.
    pub candidate: Option<usize>,
}

impl TestSwitches {
    pub(in crate::program) const NONE: Self = Self {
        audit: false,
        validate: false,
        without: None,
        without_restrict: false,
        as_for_gpu: false,
        without_stack_limit: false,
        without_race_proof: false,
        sanitize: None,
        candidate: None,
    };
}

/// The variant for a launch that needs nothing special.
pub(super) fn for_device(device: &Device, switches: &TestSwitches) -> Variant {
    let profile = device.driver_profile();
    let workarounds = Workarounds {
        follows_first_item: profile.follows_first_item,
        misnumbers_first_item: profile.misnumbers_first_item,
        reorders_strided: profile.reorders_strided,
        repeats_loads: profile.loads_again,
        hoists_later_ids: profile.hoists_later_ids,
        reads_stale_locals: profile.reads_stale_locals,
        loses_strides: profile.loses_strides,
        limits_loops: profile.limits_loops,
        lacks_abs_intrinsic: profile.lacks_abs_intrinsic,
        splits_fused_sums: profile.splits_fused_sums,
        misreads_coordinates: profile.misreads_coordinates,
    };
    Variant {
        driver: Driver {
            cpu: device.kind() == DeviceKind::Cpu && !switches.as_for_gpu,
            // A driver that cuts every loop short leaves nothing to cancel.
            cancels: !profile.limits_loops,
            avoids_restrict: profile.stumbles_on_restrict || switches.without_restrict,
            masks_slowly: profile.masks_slowly,
            gains_by_hints: profile.gains_by_hints,
            vectorizes_loops: profile.vectorizes_loops,
            takes_register_budget: profile.takes_nv_flags,
            warp_size: device.warp_size().unwrap_or(0) as u32,
            rounding: profile.rounding,
            workarounds,
        },
        switches: Switches {
            audit: switches.audit,
            without: switches.without,
            validate: switches.validate,
        },
        ..Variant::default()
    }
}
