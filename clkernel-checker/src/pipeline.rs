//! The one list of passes, which take a proved module to one that can be printed.

#[cfg(test)]
pub mod tests;

use crate::Refusal;
use crate::ir::Module;
use crate::plan::CHANNELS_BIT;
use crate::safeguard::Context;
use crate::variant::{Safeguard, Variant, Views};
use crate::{optimize, safeguard, undefined, workaround};

#[derive(Clone, Copy)]
pub struct Pass {
    name: &'static str,
    run: fn(&mut Module, &mut Context),
    applies: fn(&Variant) -> bool,
}

macro_rules! passes {
    ($($stage:ident::$pass:ident if $applies:expr,)*) => {
        &[$(Pass { name: stringify!($pass), run: $stage::$pass::run, applies: $applies }),*]
    };
}

/// The passes up to `llvmpipe_loop_limit` add the sites that a fault may name, and do so alike for all launches.
pub const PASSES: &[Pass] = passes![
    safeguard::views if |v| v.launch.views != Views::None,
    workaround::pocl_partial_sub_groups if |v| v.driver.workarounds.follows_first_item,
    optimize::restrict if |v| v.launch.disjoint && !v.driver.avoids_restrict,
    workaround::pocl_interleaved_accesses if |v| v.driver.workarounds.reorders_strided,
    undefined::values if |v| v.has(Safeguard::UndefinedValues),
    safeguard::loop_exits if |v| v.has(Safeguard::LoopExits),
    safeguard::cancellation if |v| v.driver.cancels,
    safeguard::votes if |v| v.has(Safeguard::Votes),
    safeguard::copy_marks if always,
    workaround::llvmpipe_loop_limit if |v| v.driver.workarounds.limits_loops,

    undefined::channels if |v| v.launch.doubted & 1 << CHANNELS_BIT != 0,
    undefined::members if |v| v.launch.sanitize.elements,
    undefined::elements if |v| v.launch.sanitize.elements,
    undefined::nans if |v| v.launch.sanitize.nan,

    safeguard::single_loads if always,
    optimize::invariant_loads if always,
    workaround::intel_stale_locals if |v| v.driver.workarounds.reads_stale_locals,
    workaround::pocl_repeated_loads if |v| v.driver.workarounds.repeats_loads,

    optimize::hoist if always,
    safeguard::fences if always,
    safeguard::shadow if |v| v.launch.sanitize.races,
    safeguard::arithmetic if always,
    safeguard::checks if always,
    optimize::hints if |v| v.driver.gains_by_hints,
    safeguard::zeroing if always,
    optimize::padding if |v| v.launch.padded,
    safeguard::report if always,
    optimize::rare_polls if |v| v.driver.cancels,
    optimize::packed_numbers if |v| !v.driver.cpu,

    workaround::pocl_divergent_joins if follows_first_item,
    workaround::pocl_false_uniformity if follows_first_item,
    workaround::pocl_merged_barriers if follows_first_item,
    workaround::pocl_first_item_id if |v| v.driver.workarounds.misnumbers_first_item,
    workaround::pocl_static_printf if always,
    workaround::intel_reported_ids if |v| v.driver.vectorizes_loops,
    workaround::intel_hoisted_ids if |v| v.driver.workarounds.hoists_later_ids,
    workaround::intel_split_sums if |v| v.driver.workarounds.splits_fused_sums,
    workaround::nvidia_image_coordinates if |v| v.driver.workarounds.misreads_coordinates,
    workaround::oclgrind_abs if |v| v.driver.workarounds.lacks_abs_intrinsic,
    workaround::rusticl_array_initializers if always,
    workaround::rusticl_cast_strides if |v| v.driver.workarounds.loses_strides,
];

fn always(_: &Variant) -> bool {
    true
}

/// The barriers that these workarounds add are safe only after the votes.
fn follows_first_item(variant: &Variant) -> bool {
    variant.driver.workarounds.follows_first_item && variant.has(Safeguard::Votes)
}

/// Runs the passes that apply, and then confirms that they have left no access unguarded.
pub fn run(module: &mut Module, context: &mut Context, passes: &[Pass]) -> Result<(), Refusal> {
    let variant = context.variant;
    validate(module, variant, "lowering and transforming");
    for pass in passes.iter().filter(|pass| (pass.applies)(variant)) {
        (pass.run)(module, context);
        validate(module, variant, pass.name);
    }
    confirm(module, context)
}

fn validate(module: &Module, variant: &Variant, after: &str) {
    if variant.switches.validate
        && let Err(flaw) = module.validate()
    {
        panic!("the module is malformed after {after}: {flaw}\n{module}");
    }
}

fn confirm(module: &Module, context: &Context) -> Result<(), Refusal> {
    match context.clearances.uncleared(module).first() {
        None => Ok(()),
        Some(&(_, extent)) => Err(Refusal {
            what: "an access that was left neither checked nor proved, which is a bug in clkernel"
                .into(),
            extent,
        }),
    }
}
