//! All that is known of a device's driver beyond what it says itself, worked out once.
//!
//! A driver is told by its platform, not by the device's vendor: PoCL drives NVIDIA's GPUs too.

use std::num::NonZero;
use std::thread;

use super::info::{DeviceKind, Info, POCL, Vendor};
use crate::driver::CallRules;
use crate::frontend::Rounding;

/// Memory that we allocate for a driver is freed by a callback, and Wine passes on no callbacks.
const HAS_CALLBACKS: bool = !cfg!(windows);

/// The default is a driver that follows the specification.
#[derive(Clone, Debug, Default)]
pub(crate) struct DriverProfile {
    pub calls: CallRules,

    // Building.
    /// It takes `-cl-nv-` flags, which other drivers refuse.
    pub takes_nv_flags: bool,
    /// Its compiler takes inline PTX.
    pub takes_ptx: bool,
    /// It answers from its own cache with a blank log.
    pub caches_without_log: bool,
    /// It compiles every kernel once more when asked for a binary.
    pub exports_slowly: bool,
    /// It declares the image functions only under a feature macro of OpenCL C 3.0, which it leaves
    /// undefined for the older standards.
    pub hides_images: bool,
    pub log: LogStyle,

    // Launching.
    /// It goes on compiling after a launch has returned.
    pub compiles_in_background: bool,
    /// It leaves the padding at a struct's end out of its size, and takes no other size.
    pub trims_structs: bool,
    /// When a launch names no work-group size, it tries sizes downwards from the kernel's limit.
    /// For a very small range, that search takes as long as the rest of the launch.
    pub searches_for_group: bool,
    /// It gives 256 as every kernel's largest work-group, but runs larger ones if the registers
    /// suffice, and refuses the launch otherwise.
    pub understates_group_limit: bool,
    /// A branch that depends on the work-item makes its vectoriser use masked stores, which can
    /// take four times as long as plain ones.
    pub masks_slowly: bool,
    /// It compiles a kernel anew for each work-group that it is launched in.
    pub compiles_for_each_group: bool,
    /// A padded range takes longer in work-groups of several rows.
    pub prefers_one_row: bool,
    /// Its compiler is clang, and makes faster loops if told which branches are rare.
    pub gains_by_hints: bool,
    /// After a conditional barrier, or a barrier that the compiler itself adds to a loop, all
    /// work-items may wrongly take the branch that the group's first work-item takes.
    pub follows_first_item: bool,
    /// With `restrict` it no longer turns a test of a work-item's id into the bounds of its loop,
    /// and such a kernel takes three to ten times as long.
    pub stumbles_on_restrict: bool,
    /// It runs the loops of neighbouring work-items in the lanes of a vector.
    pub vectorizes_loops: bool,
    /// After a global id is compared for equality, code that uses a later call of `get_global_id`
    /// is hoisted out of its conditions, even if it is a store.
    pub hoists_later_ids: bool,
    /// After a loop with a barrier, it can give a read of local memory an earlier value.
    pub reads_stale_locals: bool,
    pub rounding: Rounding,
    /// It fuses `sum += a * b` in some loops and not in others.
    pub splits_fused_sums: bool,
    /// It misreads an image at an integer coordinate that is a small constant minus a variable.
    pub misreads_coordinates: bool,
    /// Its vectoriser can reorder a work-item's accesses if some have a short stride.
    pub reorders_strided: bool,
    /// The compiler may reload a value after a barrier instead of keeping it in a register.
    pub loads_again: bool,
    /// In code that can lead to either of two barriers, `get_global_id` wrongly gives the group's
    /// first work-item the id of its last work-item plus one.
    pub misnumbers_first_item: bool,
    /// It indexes wrongly from a pointer to a struct that is cast to its first member's type.
    pub loses_strides: bool,
    /// It cannot run the intrinsic into which its optimiser folds an absolute value.
    pub lacks_abs_intrinsic: bool,
    /// It silently ends a work-item's loops after 65,535 iterations in all.
    pub limits_loops: bool,
    /// It counts the `local` variables of a kernel twice against the device's local memory.
    pub counts_locals_twice: bool,
    /// The most work-groups that it can count in one launch.
    pub max_groups: Option<u64>,
    /// The most work-items that it can count along one dimension.
    pub max_extent: Option<u64>,
    /// The highest global id that it gives correctly in a range with an offset.
    pub max_offset_id: Option<u64>,
    /// If it fails to generate code for a launch, it drops that and the commands behind it, and
    /// only their events say so.
    pub fails_silently: bool,
    /// The bytes of the stack that holds the private memory of a whole work-group.
    pub group_stack: Option<u64>,
    /// That stack holds the private memory of this many work-items, whatever the group's size.
    pub stack_lanes: Option<u64>,

    // Memory.
    /// It computes in host memory, and crashes if it cannot allocate some. So we allocate the
    /// memory of its buffers and images.
    pub needs_host_memory: bool,
    /// It corrupts the heap if a sub-buffer, or its parent, is freed while a command uses either.
    pub races_on_sub_buffers: bool,
    /// It crashes in releasing a sub-buffer that a newer one overlaps.
    pub stacks_sub_buffers: bool,
    /// Its fill may read the pattern after the call has returned, and has given wrong data.
    pub fills_wrongly: bool,
    /// How far into a buffer its fill reaches without hanging or losing the context.
    pub max_fill_end: Option<usize>,
    /// It refuses every copy between a buffer and a 1D image array.
    pub no_1d_array_copies: bool,
    /// A large transfer of ordinary memory blocks its caller even if asked not to, unless it has
    /// to wait for an event of the host's. Then a thread of the driver's makes it.
    pub blocks_on_ordinary_memory: bool,
    /// It moves ordinary memory more slowly than this many threads can through pinned memory.
    pub staging_threads: Option<usize>,
    /// Its kernels can write to a buffer on the host. Mapping that takes 4 to 10 µs less than
    /// reading one of the device's.
    pub has_host_buffers: bool,
}

/// How a compiler's log departs from clang's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LogStyle {
    /// It reports from its preprocessor and again from its compiler.
    pub repeats_messages: bool,
    /// What it calls every source, where a user may call a file so too.
    pub source_name: Option<&'static str>,
    /// Its reports of a running kernel take a line's number from `#line`, and its text from the
    /// whole source.
    pub quotes_by_number: bool,
}

impl DriverProfile {
    pub(super) fn of(info: &Info) -> Self {
        match info.platform.as_str() {
            "Apple" => Self::apple(info),
            "NVIDIA CUDA" => Self {
                has_host_buffers: info.extensions.contains("cl_nv_create_buffer"),
                ..Self::nvidia()
            },
            "Oclgrind" => Self::oclgrind(),
            POCL => Self::pocl(info),
            "rusticl" => Self::rusticl(info),
            "Intel(R) OpenCL" if info.kind != DeviceKind::Gpu => Self::intel(info),
            _ if info.kind == DeviceKind::Gpu => Self::other_gpu(info),
            _ => Self::ordinary(info),
        }
    }

    /// AMD's and Intel's drivers cut a range to 32 bits with no error, and Intel's an offset too.
    fn other_gpu(info: &Info) -> Self {
        let limit = u64::from(u32::MAX);
        Self {
            max_extent: matches!(info.vendor, Vendor::Amd | Vendor::Intel).then_some(limit),
            max_offset_id: (info.vendor == Vendor::Intel).then_some(limit),
            ..Self::ordinary(info)
        }
    }

    fn ordinary(info: &Info) -> Self {
        Self {
            group_stack: (info.kind == DeviceKind::Cpu).then(thread_stack),
            ..Self::default()
        }
    }

    fn apple(info: &Info) -> Self {
        Self {
            calls: CallRules {
                counts_ticks: info.vendor == Vendor::Apple && info.kind == DeviceKind::Gpu,
                ..CallRules::ORDINARY
            },
            fills_wrongly: true,
            ..Self::ordinary(info)
        }
    }

    /// Its CPU device makes room for any private memory by itself.
    fn intel(info: &Info) -> Self {
        Self {
            stumbles_on_restrict: info.kind == DeviceKind::Cpu,
            vectorizes_loops: info.kind == DeviceKind::Cpu,
            hoists_later_ids: info.kind == DeviceKind::Cpu,
            reads_stale_locals: info.kind == DeviceKind::Cpu,
            rounding: Rounding::VectorsDiffer,
            splits_fused_sums: info.kind == DeviceKind::Cpu && has_fma_instructions(),
            ..Self::default()
        }
    }

    pub(crate) fn nvidia() -> Self {
        Self {
            takes_nv_flags: true,
            takes_ptx: true,
            rounding: Rounding::FusesSingleUses,
            misreads_coordinates: true,
            caches_without_log: true,
            searches_for_group: true,
            understates_group_limit: true,
            max_offset_id: Some(i32::MAX as u64),
            stacks_sub_buffers: true,
            max_fill_end: Some(i32::MAX as usize),
            no_1d_array_copies: true,
            blocks_on_ordinary_memory: true,
            staging_threads: Some(thread::available_parallelism().map_or(1, NonZero::get)),
            ..Self::default()
        }
    }

    /// It aborts on calls from two threads, and shares one LLVM context among builds and kernels.
    fn oclgrind() -> Self {
        Self {
            calls: CallRules {
                one_thread: true,
                one_thread_in_compiler: true,
                ..CallRules::ORDINARY
            },
            log: LogStyle {
                source_name: Some("input.cl"),
                quotes_by_number: true,
                ..LogStyle::default()
            },
            lacks_abs_intrinsic: true,
            rounding: Rounding::AsWritten,
            max_groups: Some(u32::MAX.into()),
            needs_host_memory: HAS_CALLBACKS,
            ..Self::default()
        }
    }

    fn pocl(info: &Info) -> Self {
        /// Half of the 2 MiB that Rust gives a new thread.
        const CALLERS_STACK: u64 = 1 << 20;

        // This device runs commands on whichever thread calls, and lets another's read return early.
        let runs_in_caller = info.name.starts_with("basic") || info.name.starts_with("cpu-minimal");
        let stack = if runs_in_caller {
            CALLERS_STACK
        } else {
            thread_stack()
        };
        let is_recent = major_version(info) >= 7;
        Self {
            calls: CallRules {
                one_thread: runs_in_caller,
                ..CallRules::ORDINARY
            },
            exports_slowly: true,
            rounding: match info.kind {
                DeviceKind::Cpu => Rounding::AsWritten,
                _ => Rounding::Unknown,
            },
            // The remedy, a work-item's test within its group's, is safe only with the remedy for
            // `follows_first_item`. Without it PoCL 7 takes the two for uniform, and runs the padding.
            masks_slowly: info.kind == DeviceKind::Cpu,
            compiles_for_each_group: info.kind == DeviceKind::Cpu,
            prefers_one_row: major_version(info) <= 3,
            gains_by_hints: info.kind == DeviceKind::Cpu,
            follows_first_item: info.kind == DeviceKind::Cpu,
            reorders_strided: info.kind == DeviceKind::Cpu,
            misnumbers_first_item: is_recent && info.kind == DeviceKind::Cpu,
            loads_again: is_recent && info.kind == DeviceKind::Cpu,
            fails_silently: is_recent,
            hides_images: is_recent && info.images,
            log: LogStyle {
                repeats_messages: true,
                ..LogStyle::default()
            },
            compiles_in_background: true,
            max_groups: Some(u32::MAX.into()),
            group_stack: (info.kind == DeviceKind::Cpu).then_some(stack),
            needs_host_memory: HAS_CALLBACKS && info.kind == DeviceKind::Cpu && info.shares_memory,
            races_on_sub_buffers: is_recent,
            ..Self::default()
        }
    }

    fn rusticl(info: &Info) -> Self {
        Self {
            calls: CallRules {
                // One thread's flush makes another's blocking transfer return early.
                one_thread: major_version(info) <= 22,
                finish_forgets_flushed: true,
                ..CallRules::ORDINARY
            },
            compiles_in_background: true,
            trims_structs: true,
            max_groups: Some(i32::MAX as u64),
            max_extent: Some(u32::MAX.into()),
            loses_strides: true,
            limits_loops: info.name.starts_with("llvmpipe"),
            counts_locals_twice: true,
            stack_lanes: Some(8),
            ..Self::ordinary(info)
        }
    }
}

/// Without them a CPU device fuses nothing, and `fma` is slow.
fn has_fma_instructions() -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return is_x86_feature_detected!("fma");
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    false
}

fn major_version(info: &Info) -> u32 {
    let major = info.driver_version.split('.').next();
    major.and_then(|major| major.parse().ok()).unwrap_or(0)
}

/// The stack of a thread that a driver starts without asking for a size.
#[cfg(unix)]
fn thread_stack() -> u64 {
    const IF_UNKNOWN: u64 = 512 << 10;

    let mut attributes = std::mem::MaybeUninit::uninit();
    let mut size = 0;
    // SAFETY: the attributes are used only once they are initialised, and are then destroyed.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) != 0 {
            return IF_UNKNOWN;
        }
        libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    size as u64
}

#[cfg(not(unix))]
fn thread_stack() -> u64 {
    1 << 20
}
