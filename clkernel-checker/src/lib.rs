//! Makes an OpenCL C kernel safe to launch, for [clkernel](https://docs.rs/clkernel).
//!
//! A typed kernel goes in. Out come text in which every access is checked or proved, and a
//! [`Plan`] with the conditions that the host must test for the proofs to hold.
//!
//! | Module | Takes | Gives |
//! | --- | --- | --- |
//! | `lower` | The typed tree | An `ir::Module`, in which pointers are regions and offsets |
//! | `proof` | The module | For each site, the condition under which it cannot fault |
//! | `passes` | Both, and a [`Variant`] | A module with its checks, votes and loop exits decided |
//! | `print` | That | The device's text |
//! | `plan` | | What the host evaluates at a launch, and reads after a fault |

mod ir;
mod lower;
mod passes;
mod plan;
mod print;
mod proof;
mod review;
mod stack;
mod variant;

use std::{panic, thread};

use clkernel_syntax::LineRun;
use clkernel_syntax::typed::{Extent, FunctionId, Program};

use passes::Policy;
use print::Printer;

pub use plan::{
    Hidden, Input, Location, MOST_NUMBERS, Number, Plan, RECORD_WORDS, Report, Verdict,
};
pub use review::{Remaining, Review};
pub use variant::{GlobalIds, MovedLoads, Safeguard, Variant, allows_flag};

/// Why a kernel cannot be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The construct, as a phrase that can follow "it uses": "recursion".
    pub what: String,
    /// Where it stands.
    pub extent: Extent,
}

/// What is known of a kernel that can be checked, before any proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// An upper estimate of the private memory of one work-item.
    pub private_bytes: u64,
}

/// A kernel as the device is to get it.
#[derive(Clone, Debug)]
pub struct Checked {
    /// A whole program. It tests no macro, and takes the options that [`allows_flag`] lets pass.
    pub text: String,
    /// What the `#line` directives of `text` say.
    pub lines: Vec<LineRun>,
    /// How to launch it.
    pub plan: Plan,
}

/// A function that other device code can call.
#[derive(Clone, Debug)]
pub struct CheckedFunction {
    /// Its definition, and all that this needs.
    pub text: String,
    /// Its name in that text.
    pub entry: String,
    /// The C names of its types there.
    pub result: String,
    /// The same for its parameters.
    pub parameters: Vec<String>,
    /// An upper estimate of the private memory of one call.
    pub private_bytes: u64,
    /// What explains its faults, if it can have any. It then takes two more arguments: a
    /// `global uint *` to one record, and the `uint` that a fault leaves in its first word.
    pub plan: Option<Plan>,
}

/// Tells whether a kernel can be checked, which takes far less time than [`check`].
pub fn admit(program: &Program, kernel: FunctionId) -> Result<Outline, Refusal> {
    on_deep_stack(program, kernel, || {
        let private_bytes = stack::private_bytes(&lower::kernel(program, kernel)?);
        Ok(Outline { private_bytes })
    })
}

/// An estimate of the private memory of one work-item, also for a kernel that is refused.
pub fn private_bytes(program: &Program, kernel: FunctionId) -> u64 {
    match admit(program, kernel) {
        Ok(outline) => outline.private_bytes,
        Err(_) => stack::declared_bytes(program, kernel),
    }
}

/// Tells which checks a kernel keeps.
pub fn review(program: &Program, kernel: FunctionId) -> Result<Review, Refusal> {
    on_deep_stack(program, kernel, || {
        let module = lower::kernel(program, kernel)?;
        Ok(Review::new(program, &module, &proof::prove(&module)))
    })
}

/// Prints one variant of a kernel. One that reaches a mistake is refused.
pub fn check(program: &Program, kernel: FunctionId, variant: &Variant) -> Result<Checked, Refusal> {
    on_deep_stack(program, kernel, || {
        let mut module = lower::kernel(program, kernel)?;
        if !variant.cpu {
            lower::require_literal_strings(&module)?;
        }
        let (proof, private_bytes) = (proof::prove(&module), stack::private_bytes(&module));
        let policy = Policy {
            proof: &proof,
            variant,
        };

        let outcome = passes::control(&mut module, policy);
        let mut plan = Plan::new(program, &module, &proof, private_bytes);
        passes::accesses(&mut module, policy);

        let printed = Printer::new(program, &module, variant, outcome, "").program();
        (plan.entry, plan.hidden) = (printed.entry, printed.hidden);
        Ok(Checked {
            text: printed.text,
            lines: printed.lines,
            plan,
        })
    })
}

/// Prints a function that takes and gives plain values, so that it touches only its own variables
/// and constants. After a fault it records that, and gives some value. Each name in its text starts
/// with `prefix`.
pub fn check_function(
    program: &Program,
    function: FunctionId,
    prefix: &str,
) -> Result<CheckedFunction, Refusal> {
    on_deep_stack(program, function, || {
        let mut module = lower::function(program, function)?;
        let proof = proof::prove(&module);
        // No host tests anything, so only what holds for all arguments counts as proved.
        let variant = &Variant {
            doubted: u64::MAX,
            ..Variant::default()
        };
        let policy = Policy {
            proof: &proof,
            variant,
        };

        let outcome = passes::control(&mut module, policy);
        let plan = Plan {
            is_function: true,
            ..Plan::new(program, &module, &proof, 0)
        };
        passes::accesses(&mut module, policy);
        Ok(Printer::new(program, &module, variant, outcome, prefix).library(plan))
    })
}

/// The stages recurse as deep as the text nests, which `lower` limits to what this stack holds.
/// Its pages cost nothing until they are touched.
fn on_deep_stack<T: Send>(
    program: &Program,
    function: FunctionId,
    work: impl FnOnce() -> Result<T, Refusal> + Send,
) -> Result<T, Refusal> {
    const STACK_BYTES: usize = 256 << 20;

    thread::scope(|scope| {
        let builder = thread::Builder::new().name("clkernel-checker".into());
        match builder.stack_size(STACK_BYTES).spawn_scoped(scope, work) {
            Ok(worker) => worker
                .join()
                .unwrap_or_else(|panic| panic::resume_unwind(panic)),
            Err(error) => Err(Refusal {
                what: format!(
                    "more than this process can give: no thread could be started ({error})"
                ),
                extent: program.functions[function].extent,
            }),
        }
    })
}
