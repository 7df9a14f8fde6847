//! Passes that keep a kernel clear of a driver's bug. Each file names the driver and the symptom.

mod empty_asm;
pub mod intel_hoisted_ids;
pub mod intel_reported_ids;
pub mod intel_split_sums;
pub mod intel_stale_locals;
pub mod llvmpipe_loop_limit;
pub mod nvidia_image_coordinates;
pub mod oclgrind_abs;
pub mod pocl_divergent_joins;
pub mod pocl_false_uniformity;
pub mod pocl_first_item_id;
pub mod pocl_interleaved_accesses;
pub mod pocl_merged_barriers;
pub mod pocl_partial_sub_groups;
pub mod pocl_repeated_loads;
pub mod pocl_static_printf;
pub mod rusticl_array_initializers;
pub mod rusticl_cast_strides;
mod volatile_loads;
