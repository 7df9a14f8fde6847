//! The named integers that go with the builtins.
//!
//! The values are clang's. The specification leaves most of them to the driver, so text that is
//! printed for a device should name them.

/// A predefined `int`.
#[derive(Clone, Copy, Debug)]
pub struct Predefined {
    /// Its name.
    pub name: &'static str,
    /// Its value.
    pub value: i32,
    /// The first version of the language that has it.
    pub since: u32,
    /// Whether it is an enumerator, and not a macro.
    pub is_enumerator: bool,
}

/// Names with their first value, each next name being one step further.
struct Run {
    since: u32,
    first: i32,
    step: i32,
    names: &'static str,
}

const fn run(since: u32, first: i32, step: i32, names: &'static str) -> Run {
    Run {
        since,
        first,
        step,
        names,
    }
}

const COORDINATES: Run = run(
    100,
    0,
    1,
    "CLK_NORMALIZED_COORDS_FALSE CLK_NORMALIZED_COORDS_TRUE",
);
const FILTERS: Run = run(100, 0x10, 0x10, "CLK_FILTER_NEAREST CLK_FILTER_LINEAR");
#[rustfmt::skip]
const ADDRESSING: Run = run(100, 0, 2, "CLK_ADDRESS_NONE CLK_ADDRESS_CLAMP_TO_EDGE \
    CLK_ADDRESS_CLAMP CLK_ADDRESS_REPEAT CLK_ADDRESS_MIRRORED_REPEAT");
const FENCES: Run = run(100, 1, 1, "CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE");
const IMAGE_FENCE: Run = run(200, 4, 1, "CLK_IMAGE_MEM_FENCE");

#[rustfmt::skip]
static RUNS: &[Run] = &[
    COORDINATES, FILTERS, ADDRESSING, FENCES, IMAGE_FENCE,
    run(100, 0x10B0, 1, "CLK_R CLK_A CLK_RG CLK_RA CLK_RGB CLK_RGBA CLK_BGRA CLK_ARGB CLK_INTENSITY \
        CLK_LUMINANCE CLK_Rx CLK_RGx CLK_RGBx CLK_DEPTH CLK_DEPTH_STENCIL"),
    run(200, 0x10BF, 1, "CLK_sRGB CLK_sRGBx CLK_sRGBA CLK_sBGRA CLK_ABGR"),
    run(100, 0x10D0, 1, "CLK_SNORM_INT8 CLK_SNORM_INT16 CLK_UNORM_INT8 CLK_UNORM_INT16 \
        CLK_UNORM_SHORT_565 CLK_UNORM_SHORT_555 CLK_UNORM_INT_101010 CLK_SIGNED_INT8 \
        CLK_SIGNED_INT16 CLK_SIGNED_INT32 CLK_UNSIGNED_INT8 CLK_UNSIGNED_INT16 CLK_UNSIGNED_INT32 \
        CLK_HALF_FLOAT CLK_FLOAT CLK_UNORM_INT24"),
    run(200, 0x10E0, 1, "CLK_UNORM_INT_101010_2"),
    run(200, 0, 1, "memory_scope_work_item memory_scope_work_group memory_scope_device \
        memory_scope_all_svm_devices memory_scope_sub_group"),
    run(300, 3, 1, "memory_scope_all_devices"),
    run(200, 0, 1, "memory_order_relaxed"),
    run(200, 2, 1, "memory_order_acquire memory_order_release memory_order_acq_rel memory_order_seq_cst"),
    run(200, 0, 0, "ATOMIC_FLAG_INIT CLK_SUCCESS CLK_NULL_QUEUE"),
    run(200, 0, 1, "CL_COMPLETE CL_RUNNING CL_SUBMITTED CL_QUEUED"),
    run(200, 0, 1, "CLK_ENQUEUE_FLAGS_NO_WAIT CLK_ENQUEUE_FLAGS_WAIT_KERNEL CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP"),
    run(200, -100, -1, "CLK_EVENT_ALLOCATION_FAILURE CLK_ENQUEUE_FAILURE CLK_INVALID_QUEUE"),
    run(200, -160, -1, "CLK_INVALID_NDRANGE CLK_DEVICE_QUEUE_FULL"),
    run(200, -57, 0, "CLK_INVALID_EVENT_WAIT_LIST"),
    run(200, -51, 0, "CLK_INVALID_ARG_SIZE"),
    run(200, -5, 0, "CLK_OUT_OF_RESOURCES"),
    run(200, 1, 0, "CLK_PROFILING_COMMAND_EXEC_TIME"),
    run(200, 3, 0, "MAX_WORK_DIM"),
];

impl Run {
    fn constants(&self) -> impl Iterator<Item = Predefined> {
        (0..)
            .zip(self.names.split(' '))
            .map(|(place, name)| Predefined {
                name,
                value: self.first + place * self.step,
                since: self.since,
                is_enumerator: name.starts_with("memory_"),
            })
    }

    fn name(&self, value: u32) -> Option<&'static str> {
        let mut constants = self.constants();
        let found = constants.find(|constant| constant.value.cast_unsigned() == value);
        found.map(|constant| constant.name)
    }
}

/// Every predefined integer that is not a limit of a type.
pub fn constants() -> impl Iterator<Item = Predefined> {
    RUNS.iter().flat_map(Run::constants)
}

/// The names of a sampler's coordinates, addressing and filter, or `None` if the bits are no
/// sampler's. Without a filter it is the nearest.
pub fn sampler_names(bits: u32) -> Option<[&'static str; 3]> {
    Some([
        COORDINATES.name(bits & 1)?,
        ADDRESSING.name(bits & 0xE)?,
        FILTERS.name((bits & !0xF).max(0x10))?,
    ])
}

/// The names of the fences among these bits.
pub fn fence_names(bits: u32) -> Vec<&'static str> {
    let fences = FENCES.constants().chain(IMAGE_FENCE.constants());
    let held = fences.filter(|fence| bits & fence.value.cast_unsigned() != 0);
    held.map(|fence| fence.name).collect()
}
