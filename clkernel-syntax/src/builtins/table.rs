//! Every builtin function of OpenCL C and of the Khronos extensions.
//!
//! `signature.rs` explains the notation of overloads, and `name.rs` that of names.
//! `scripts/compare-builtins` holds the table against clang's declarations.

use super::Class::{self, *};
use super::Group::{SubGroup, WorkGroup};
use super::{ImageQuery as Asked, Query};

pub struct Row {
    /// The first version of the language that has it. Drivers offer extensions in any version.
    pub since: u32,
    pub class: Class,
    pub names: &'static str,
    pub overloads: &'static [&'static str],
}

const fn row(
    since: u32,
    class: Class,
    names: &'static str,
    overloads: &'static [&'static str],
) -> Row {
    Row {
        since,
        class,
        names,
        overloads,
    }
}

const CONVERT: Class = Convert {
    saturated: false,
    rounding: None,
};
const MIPMAP: Class = Unchecked("a level of a mipmap");
const MULTISAMPLE: Class = Unchecked("a multi-sample image");
const PIPE: Class = Unchecked("a pipe");
const ENQUEUE: Class = Unchecked("enqueueing from the device");
const SPACE_TEST: Class = Unchecked("a test of a generic pointer's address space");
const BLOCK_COPY: Class = Unchecked("an asynchronous copy of rows");

#[rustfmt::skip]
pub static TABLE: &[Row] = &[
    // Work-items
    row(100, WorkItem(Query::WorkDim), "get_work_dim", &["uint ()"]),
    row(100, WorkItem(Query::GlobalId), "get_global_id", &["size_t (uint)"]),
    row(100, WorkItem(Query::GlobalSize), "get_global_size", &["size_t (uint)"]),
    row(100, WorkItem(Query::GlobalOffset), "get_global_offset", &["size_t (uint)"]),
    row(100, WorkItem(Query::LocalId), "get_local_id", &["size_t (uint)"]),
    row(100, WorkItem(Query::LocalSize), "get_local_size", &["size_t (uint)"]),
    row(100, WorkItem(Query::GroupId), "get_group_id", &["size_t (uint)"]),
    row(100, WorkItem(Query::NumGroups), "get_num_groups", &["size_t (uint)"]),
    row(200, WorkItem(Query::EnqueuedLocalSize), "get_enqueued_local_size", &["size_t (uint)"]),
    row(200, WorkItem(Query::GlobalLinearId), "get_global_linear_id", &["size_t ()"]),
    row(200, WorkItem(Query::LocalLinearId), "get_local_linear_id", &["size_t ()"]),
    row(100, WorkItem(Query::SubGroupSize), "get_sub_group_size", &["uint ()"]),
    row(100, WorkItem(Query::MaxSubGroupSize), "get_max_sub_group_size", &["uint ()"]),
    row(100, WorkItem(Query::NumSubGroups), "get_num_sub_groups", &["uint ()"]),
    row(200, WorkItem(Query::EnqueuedNumSubGroups), "get_enqueued_num_sub_groups", &["uint ()"]),
    row(100, WorkItem(Query::SubGroupId), "get_sub_group_id", &["uint ()"]),
    row(100, WorkItem(Query::SubGroupLocalId), "get_sub_group_local_id", &["uint ()"]),
    row(100, WorkItem(Query::SubGroupMask), "get_sub_group_{eq,ge,gt,le,lt}_mask", &["uint4 ()"]),
    row(100, WorkItem(Query::Clock), "clock_read_{device,work_group,sub_group}", &["ulong ()"]),
    row(100, WorkItem(Query::Clock), "clock_read_hilo_{device,work_group,sub_group}", &["uint2 ()"]),

    // Mathematics
    row(100, Pure, "{,a}{cos,sin,tan}{,h,pi} cbrt ceil erf erfc exp exp2 exp10 expm1 fabs floor \
        lgamma log log2 log10 log1p logb rint round rsqrt sqrt tgamma trunc degrees radians sign",
        &["T (T) for floats"]),
    row(100, Pure, "atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder",
        &["T (T, T) for floats"]),
    row(100, Pure, "fmax fmin", &["T (T, T) for floats", "T (T, S) for vector floats"]),
    row(100, Pure, "fma mad", &["T (T, T, T) for floats"]),
    row(100, Pure, "ilogb", &["intN (T) for floats"]),
    row(100, Pure, "ldexp", &["T (T, intN) for floats", "T (T, int) for vector floats"]),
    row(100, Pure, "pown rootn", &["T (T, intN) for floats"]),
    row(100, Pure, "nan", &["T (U) for floats"]),
    row(100, Memory, "fract modf sincos", &["T (T, write T *) for floats"]),
    row(100, Memory, "frexp lgamma_r", &["T (T, write intN *) for floats"]),
    row(100, Memory, "remquo", &["T (T, T, write intN *) for floats"]),
    row(100, Pure, "{half,native}_{cos,exp,exp2,exp10,log,log2,log10,recip,rsqrt,sin,sqrt,tan}",
        &["T (T) for float"]),
    row(100, Pure, "{half,native}_{divide,powr}", &["T (T, T) for float"]),

    // Integers
    row(100, Pure, "abs", &["U (T) for integers"]),
    row(100, Pure, "abs_diff", &["U (T, T) for integers"]),
    row(100, Pure, "add_sat sub_sat hadd rhadd mul_hi rotate", &["T (T, T) for integers"]),
    row(100, Pure, "mad_hi mad_sat", &["T (T, T, T) for integers"]),
    row(100, Pure, "clz bit_reverse", &["T (T) for integers"]),
    row(120, Pure, "popcount", &["T (T) for integers"]),
    row(200, Pure, "ctz", &["T (T) for integers"]),
    row(100, Pure, "upsample", &["W (T, U) for char uchar short ushort int uint"]),
    row(100, Pure, "mul24", &["T (T, T) for int uint"]),
    row(100, Pure, "mad24", &["T (T, T, T) for int uint"]),
    row(100, Pure, "bitfield_insert", &["T (T, T, uint, uint) for integers"]),
    row(100, Pure, "bitfield_extract_signed", &["I (T, uint, uint) for integers"]),
    row(100, Pure, "bitfield_extract_unsigned", &["U (T, uint, uint) for integers"]),
    row(100, Pure, "dot_acc_sat", &[
        "uint (uchar4, uchar4, uint)", "int (char4, char4, int)",
        "int (uchar4, char4, int)", "int (char4, uchar4, int)",
    ]),
    row(100, Pure, "dot_4x8packed_uu_uint", &["uint (uint, uint)"]),
    row(100, Pure, "dot_4x8packed_{ss,us,su}_int", &["int (uint, uint)"]),
    row(100, Pure, "dot_acc_sat_4x8packed_uu_uint", &["uint (uint, uint, uint)"]),
    row(100, Pure, "dot_acc_sat_4x8packed_{ss,us,su}_int", &["int (uint, uint, int)"]),

    // Common and geometric functions
    row(100, Pure, "min max", &["T (T, T) for numbers", "T (T, S) for vector numbers"]),
    row(100, Pure, "clamp", &["T (T, T, T) for numbers", "T (T, S, S) for vector numbers"]),
    row(100, Pure, "mix", &["T (T, T, T) for floats", "T (T, T, S) for vector floats"]),
    row(100, Pure, "step", &["T (T, T) for floats", "T (S, T) for vector floats"]),
    row(100, Pure, "smoothstep", &["T (T, T, T) for floats", "T (S, S, T) for vector floats"]),
    row(100, Pure, "cross", &["T (T, T) for 3 4 floats"]),
    row(100, Pure, "dot", &[
        "S (T, T) for 1 2 3 4 floats",
        "uint (uchar4, uchar4)", "int (char4, char4)", "int (uchar4, char4)", "int (char4, uchar4)",
    ]),
    row(100, Pure, "distance", &["S (T, T) for 1 2 3 4 floats"]),
    row(100, Pure, "length", &["S (T) for 1 2 3 4 floats"]),
    row(100, Pure, "normalize", &["T (T) for 1 2 3 4 floats"]),
    row(100, Pure, "fast_distance", &["S (T, T) for 1 2 3 4 float"]),
    row(100, Pure, "fast_length", &["S (T) for 1 2 3 4 float"]),
    row(100, Pure, "fast_normalize", &["T (T) for 1 2 3 4 float"]),

    // Relations and lanes
    row(100, Pure, "is{equal,notequal,greater,greaterequal,less,lessequal,lessgreater,ordered,unordered}",
        &["int (T, T) for scalar floats", "I (T, T) for vector floats"]),
    row(100, Pure, "is{finite,inf,nan,normal} signbit",
        &["int (T) for scalar floats", "I (T) for vector floats"]),
    row(100, Pure, "any all", &["int (T) for char short int long"]),
    row(100, Pure, "bitselect", &["T (T, T, T) for numbers"]),
    row(100, Pure, "select", &["T (T, T, I) for numbers", "T (T, T, U) for numbers"]),
    row(100, Pure, "shuffle", &[
        "T (S2, U) for 2 4 8 16 numbers", "T (S4, U) for 2 4 8 16 numbers",
        "T (S8, U) for 2 4 8 16 numbers", "T (S16, U) for 2 4 8 16 numbers",
    ]),
    row(100, Pure, "shuffle2", &[
        "T (S2, S2, U) for 2 4 8 16 numbers", "T (S4, S4, U) for 2 4 8 16 numbers",
        "T (S8, S8, U) for 2 4 8 16 numbers", "T (S16, S16, U) for 2 4 8 16 numbers",
    ]),
    row(100, CONVERT, "convert_X~", &["X (T) for numbers"]),
    row(100, Reinterpret, "as_X", &["X (any)"]),
    row(100, Reinterpret, "as_{size_t,uintptr_t}", &["size_t (any)"]),
    row(100, Reinterpret, "as_{ptrdiff_t,intptr_t}", &["long (any)"]),

    // Loads and stores
    row(100, Memory, "vloadN", &["T (offset, read S *) for numbers"]),
    row(100, Memory, "vstoreN", &["void (T, offset, write S *) for numbers"]),
    row(100, Memory, "vload{,a}_half", &["float (offset, read half *)"]),
    row(100, Memory, "vload_halfN", &["T (offset, read half *) for float"]),
    row(100, Memory, "vloada_halfN", &["T (offset, read aligned half *) for float"]),
    row(100, Memory, "vstore{,a}_half~", &["void (T, offset, write half *) for scalar float double"]),
    row(100, Memory, "vstore_halfN~", &["void (T, offset, write half *) for float double"]),
    row(100, Memory, "vstorea_halfN~", &["void (T, offset, write aligned half *) for float double"]),

    // Barriers and fences
    row(100, Barrier(WorkGroup), "barrier", &["void (uint)"]),
    row(200, Barrier(WorkGroup), "work_group_barrier", &["void (uint)", "void (uint, uint)"]),
    row(100, Barrier(SubGroup), "sub_group_barrier", &["void (uint)", "void (uint, uint)"]),
    row(100, Fence, "{,read_,write_}mem_fence", &["void (uint)"]),
    row(200, Fence, "atomic_work_item_fence", &["void (uint, uint, uint)"]),

    // Copies
    row(100, AsyncCopy { strided: false }, "async_work_group_copy", &[
        "event_t (local T *, global const T *, size_t, event_t) for numbers",
        "event_t (global T *, local const T *, size_t, event_t) for numbers",
    ]),
    row(100, AsyncCopy { strided: true }, "async_work_group_strided_copy", &[
        "event_t (local T *, global const T *, size_t, size_t, event_t) for numbers",
        "event_t (global T *, local const T *, size_t, size_t, event_t) for numbers",
    ]),
    row(100, BLOCK_COPY, "async_work_group_copy_{2D2D,3D3D}", &["event_t (any, size_t, any, size_t, ...)"]),
    row(100, Wait, "wait_group_events", &["void (int, private generic event_t *)"]),
    row(100, Wait, "async_work_group_copy_fence", &["void (uint)"]),
    row(100, Prefetch, "prefetch", &["void (global const T *, size_t) for numbers"]),

    // The atomics of OpenCL C 1
    row(100, Memory, "atomic_{add,sub,min,max,and,or,xor}",
        &["T (atomic global local T *, T) for scalar int uint"]),
    row(100, Memory, "atomic_xchg", &["T (atomic global local T *, T) for scalar int uint float"]),
    row(100, Memory, "atomic_{inc,dec}", &["T (atomic global local T *) for scalar int uint"]),
    row(100, Memory, "atomic_cmpxchg", &["T (atomic global local T *, T, T) for scalar int uint"]),
    row(100, Memory, "atom_{add,sub,min,max,and,or,xor,xchg}",
        &["T (atomic global local T *, T) for scalar int uint long ulong"]),
    row(100, Memory, "atom_{inc,dec}", &["T (atomic global local T *) for scalar int uint long ulong"]),
    row(100, Memory, "atom_cmpxchg",
        &["T (atomic global local T *, T, T) for scalar int uint long ulong"]),

    // The atomics of C11
    row(200, Memory, "atomic_init", &["void (atomic A *, T) for scalar int uint long ulong float double"]),
    row(200, Memory, "atomic_load", &["T (load A *) for scalar int uint long ulong floats"]),
    row(200, Memory, "atomic_load_explicit", &[
        "T (load A *, uint) for scalar int uint long ulong floats",
        "T (load A *, uint, uint) for scalar int uint long ulong floats",
    ]),
    row(200, Memory, "atomic_store", &["void (atomic A *, T) for scalar int uint long ulong floats"]),
    row(200, Memory, "atomic_store_explicit", &[
        "void (atomic A *, T, uint) for scalar int uint long ulong floats",
        "void (atomic A *, T, uint, uint) for scalar int uint long ulong floats",
    ]),
    row(200, Memory, "atomic_exchange atomic_fetch_{add,sub,min,max}",
        &["T (atomic A *, T) for scalar int uint long ulong floats"]),
    row(200, Memory, "atomic_exchange_explicit atomic_fetch_{add,sub,min,max}_explicit", &[
        "T (atomic A *, T, uint) for scalar int uint long ulong floats",
        "T (atomic A *, T, uint, uint) for scalar int uint long ulong floats",
    ]),
    row(200, Memory, "atomic_fetch_{and,or,xor}", &["T (atomic A *, T) for scalar int uint long ulong"]),
    row(200, Memory, "atomic_fetch_{and,or,xor}_explicit", &[
        "T (atomic A *, T, uint) for scalar int uint long ulong",
        "T (atomic A *, T, uint, uint) for scalar int uint long ulong",
    ]),
    row(200, Memory, "atomic_compare_exchange_{strong,weak}",
        &["bool (atomic A *, update T *, T) for scalar int uint long ulong float double"]),
    row(200, Memory, "atomic_compare_exchange_{strong,weak}_explicit", &[
        "bool (atomic A *, update T *, T, uint, uint) for scalar int uint long ulong float double",
        "bool (atomic A *, update T *, T, uint, uint, uint) for scalar int uint long ulong float double",
    ]),
    row(200, Memory, "atomic_flag_test_and_set", &["bool (atomic A *) for scalar int"]),
    row(200, Memory, "atomic_flag_test_and_set_explicit",
        &["bool (atomic A *, uint) for scalar int", "bool (atomic A *, uint, uint) for scalar int"]),
    row(200, Memory, "atomic_flag_clear", &["void (atomic A *) for scalar int"]),
    row(200, Memory, "atomic_flag_clear_explicit",
        &["void (atomic A *, uint) for scalar int", "void (atomic A *, uint, uint) for scalar int"]),

    // Images
    row(100, ImageRead { sampler: true }, "read_imageC", &[
        "C (read_only G, sampler_t, intN) for 1d 1d_array 2d 2d_array 3d 2d_depth 2d_array_depth",
        "C (read_only G, sampler_t, floatN) for 1d 1d_array 2d 2d_array 3d 2d_depth 2d_array_depth",
    ]),
    row(100, ImageRead { sampler: false }, "read_imageC",
        &["C (read_only read_write G, intN) for 1d 1d_buffer 1d_array 2d 2d_array 3d 2d_depth 2d_array_depth"]),
    row(100, MULTISAMPLE, "read_imageC",
        &["C (read_only read_write G, intN, int) for 2d_msaa 2d_array_msaa 2d_msaa_depth 2d_array_msaa_depth"]),
    row(100, MIPMAP, "read_imageC", &[
        "C (read_only read_write G, sampler_t, floatN, float) for 1d 1d_array 2d 2d_array 3d 2d_depth 2d_array_depth",
        "C (read_only read_write G, sampler_t, floatN, float, float) for 1d 1d_array",
        "C (read_only read_write G, sampler_t, floatN, float2, float2) for 2d 2d_array 2d_depth 2d_array_depth",
        "C (read_only read_write G, sampler_t, floatN, float4, float4) for 3d",
    ]),
    row(100, ImageWrite, "write_imageC",
        &["void (write_only read_write G, intN, C) for 1d 1d_buffer 1d_array 2d 2d_array 3d 2d_depth 2d_array_depth"]),
    row(100, MIPMAP, "write_imageC",
        &["void (write_only read_write G, intN, int, C) for 1d 1d_array 2d 2d_array 3d 2d_depth 2d_array_depth"]),
    row(100, ImageQuery(Asked::Width), "get_image_width", &["int (G) for images"]),
    row(100, ImageQuery(Asked::Height), "get_image_height", &["int (G) for planes 3d"]),
    row(100, ImageQuery(Asked::Depth), "get_image_depth", &["int (G) for 3d"]),
    row(100, ImageQuery(Asked::Dim), "get_image_dim", &["int2 (G) for planes", "int4 (G) for 3d"]),
    row(100, ImageQuery(Asked::ArraySize), "get_image_array_size",
        &["size_t (G) for 1d_array 2d_array 2d_array_depth 2d_array_msaa 2d_array_msaa_depth"]),
    row(100, ImageQuery(Asked::Format), "get_image_channel_{data_type,order}", &["int (G) for images"]),
    row(100, ImageQuery(Asked::Format), "get_image_num_samples",
        &["int (G) for 2d_msaa 2d_array_msaa 2d_msaa_depth 2d_array_msaa_depth"]),
    row(100, ImageQuery(Asked::Format), "get_image_num_mip_levels",
        &["int (G) for 1d 1d_array 2d 2d_array 3d 2d_depth 2d_array_depth"]),

    // Work-groups
    row(200, Collective(WorkGroup),
        "work_group_{all,any} work_group_{reduce,scan_exclusive,scan_inclusive}_logical_{and,or,xor}",
        &["int (int)"]),
    row(200, Collective(WorkGroup), "work_group_{reduce,scan_exclusive,scan_inclusive}_{add,min,max,mul}",
        &["T (T) for scalar int uint long ulong floats"]),
    row(200, Collective(WorkGroup), "work_group_{reduce,scan_exclusive,scan_inclusive}_{and,or,xor}",
        &["T (T) for scalar int uint long ulong"]),
    row(200, Exchange(WorkGroup), "work_group_broadcast", &[
        "T (T, size_t) for scalar int uint long ulong floats",
        "T (T, size_t, size_t) for scalar int uint long ulong floats",
        "T (T, size_t, size_t, size_t) for scalar int uint long ulong floats",
    ]),

    // Sub-groups
    row(100, Collective(SubGroup), "sub_group_{all,any}", &["int (int)"]),
    row(100, Collective(SubGroup), "sub_group_{reduce,scan_exclusive,scan_inclusive}_{add,min,max}",
        &["T (T) for scalar numbers"]),
    row(100, Exchange(SubGroup), "sub_group_broadcast", &["T (T, uint) for numbers"]),
    row(100, Shuffle, "sub_group_non_uniform_broadcast", &["T (T, uint) for numbers"]),
    row(100, Shuffle, "sub_group_shuffle{,_xor,_up,_down}", &["T (T, uint) for scalar numbers"]),
    row(100, Shuffle, "sub_group_rotate", &["T (T, int) for scalar numbers"]),
    row(100, Shuffle, "sub_group_clustered_rotate", &["T (T, int, uint) for scalar numbers"]),
    row(100, Active, "sub_group_elect", &["int ()"]),
    row(100, Active, "sub_group_non_uniform_{all,any} \
        sub_group_non_uniform_{reduce,scan_exclusive,scan_inclusive}_logical_{and,or,xor}",
        &["int (int)"]),
    row(100, Active, "sub_group_non_uniform_all_equal", &["int (T) for scalar numbers"]),
    row(100, Active, "sub_group_broadcast_first \
        sub_group_non_uniform_{reduce,scan_exclusive,scan_inclusive}_{add,min,max,mul}",
        &["T (T) for scalar numbers"]),
    row(100, Active, "sub_group_non_uniform_{reduce,scan_exclusive,scan_inclusive}_{and,or,xor}",
        &["T (T) for scalar integers"]),
    row(100, Active, "sub_group_clustered_reduce_{add,min,max,mul}", &["T (T, uint) for scalar numbers"]),
    row(100, Active, "sub_group_clustered_reduce_{and,or,xor}", &["T (T, uint) for scalar integers"]),
    row(100, Active, "sub_group_clustered_reduce_logical_{and,or,xor}", &["int (int, uint)"]),
    row(100, Active, "sub_group_ballot", &["uint4 (int)"]),
    row(100, Active, "sub_group_inverse_ballot", &["int (uint4)"]),
    row(100, Active, "sub_group_ballot_bit_extract", &["int (uint4, uint)"]),
    row(100, Active, "sub_group_ballot_{bit_count,inclusive_scan,exclusive_scan,find_lsb,find_msb}",
        &["uint (uint4)"]),

    // Generic pointers
    row(200, SPACE_TEST, "to_global", &["global void * (any)"]),
    row(200, SPACE_TEST, "to_local", &["local void * (any)"]),
    row(200, SPACE_TEST, "to_private", &["private void * (any)"]),
    row(200, SPACE_TEST, "get_fence", &["uint (generic void *)", "uint (generic const void *)"]),

    // Pipes
    row(200, PIPE, "{read,write}_pipe", &["int (pipe, any)", "int (pipe, reserve_id_t, uint, any)"]),
    row(200, PIPE, "{,work_group_,sub_group_}reserve_{read,write}_pipe", &["reserve_id_t (pipe, uint)"]),
    row(200, PIPE, "{,work_group_,sub_group_}commit_{read,write}_pipe", &["void (pipe, reserve_id_t)"]),
    row(200, PIPE, "is_valid_reserve_id", &["bool (reserve_id_t)"]),
    row(200, PIPE, "get_pipe_{num,max}_packets", &["uint (pipe)"]),

    // Enqueueing
    row(200, ENQUEUE, "enqueue_kernel", &["int (queue_t, int, ndrange_t, any, ...)"]),
    row(200, ENQUEUE, "get_kernel_{work_group_size,preferred_work_group_size_multiple}", &["uint (any)"]),
    row(200, ENQUEUE, "get_kernel_{sub_group_count,max_sub_group_size}_for_ndrange", &["uint (ndrange_t, any)"]),
    row(200, ENQUEUE, "enqueue_marker",
        &["int (queue_t, uint, generic const clk_event_t *, generic clk_event_t *)"]),
    row(200, ENQUEUE, "{retain,release}_event", &["void (clk_event_t)"]),
    row(200, ENQUEUE, "create_user_event", &["clk_event_t ()"]),
    row(200, ENQUEUE, "is_valid_event", &["bool (clk_event_t)"]),
    row(200, ENQUEUE, "set_user_event_status", &["void (clk_event_t, int)"]),
    row(200, ENQUEUE, "capture_event_profiling_info", &["void (clk_event_t, int, global void *)"]),
    row(200, ENQUEUE, "get_default_queue", &["queue_t ()"]),
    row(200, ENQUEUE, "ndrange_1D",
        &["ndrange_t (size_t)", "ndrange_t (size_t, size_t)", "ndrange_t (size_t, size_t, size_t)"]),
    row(200, ENQUEUE, "ndrange_{2D,3D}", &[
        "ndrange_t (generic const size_t *)",
        "ndrange_t (generic const size_t *, generic const size_t *)",
        "ndrange_t (generic const size_t *, generic const size_t *, generic const size_t *)",
    ]),

    // The rest
    row(100, Printf, "printf", &["int (constant const char *, ...)"]),
    row(100, Pure, "__builtin_{inff,huge_valf}", &["float ()"]),
    row(100, Pure, "__builtin_{inf,huge_val}", &["double ()"]),
    row(100, Pure, "__builtin_{popcount,parity,clz,ctz}", &["int (uint)"]),
    row(100, Pure, "__builtin_{popcount,parity,clz,ctz}l", &["int (ulong)"]),
    row(100, Pure, "__builtin_{clz,ctz}s", &["int (ushort)"]),
    // The compiler itself widens the argument to `long long`, for which we have no type.
    row(100, Pure, "__builtin_{popcount,parity,clz,ctz,ffs}ll", &["int (T) for scalar integers"]),
    row(100, Pure, "__builtin_{abs,ffs,clrsb}", &["int (int)"]),
    row(100, Pure, "__builtin_{ffs,clrsb}l", &["int (long)"]),
    row(100, Pure, "__builtin_labs", &["long (long)"]),
    row(100, Pure, "__builtin_bitreverse8", &["uchar (uchar)"]),
    row(100, Pure, "__builtin_{bswap,bitreverse}16", &["ushort (ushort)"]),
    row(100, Pure, "__builtin_{bswap,bitreverse}32", &["uint (uint)"]),
    row(100, Pure, "__builtin_{bswap,bitreverse}64", &["ulong (ulong)"]),
    row(100, Pure, "__builtin_rotate{left,right}8", &["uchar (uchar, uchar)"]),
    row(100, Pure, "__builtin_rotate{left,right}16", &["ushort (ushort, ushort)"]),
    row(100, Pure, "__builtin_rotate{left,right}32", &["uint (uint, uint)"]),
    row(100, Pure, "__builtin_rotate{left,right}64", &["ulong (ulong, ulong)"]),
    row(100, Pure, "__builtin_{fabs,sqrt,floor,ceil,trunc,rint,round}f", &["float (float)"]),
    row(100, Pure, "__builtin_{fabs,sqrt,floor,ceil,trunc,rint,round}", &["double (double)"]),
    row(100, Pure, "__builtin_{copysign,fmin,fmax}f", &["float (float, float)"]),
    row(100, Pure, "__builtin_{copysign,fmin,fmax}", &["double (double, double)"]),
    row(100, Pure, "__builtin_fmaf", &["float (float, float, float)"]),
    row(100, Pure, "__builtin_fma", &["double (double, double, double)"]),
    row(100, Pure, "__builtin_{isnan,isinf,isfinite,isnormal,signbit}", &["int (T) for scalar floats"]),
    row(100, Hint, "__builtin_expect", &["long (long, long)"]),
    row(100, Hint, "__builtin_expect_with_probability", &["long (long, long, double)"]),
    row(100, Hint, "__builtin_unpredictable", &["long (long)"]),
    row(100, Hint, "__builtin_assume", &["void (bool)"]),
    row(100, Hint, "__builtin_unreachable", &["void ()"]),
];
