//! Makes an OpenCL C kernel safe to launch, for [clkernel](https://docs.rs/clkernel).
//!
//! A typed kernel goes in. Out come text in which every access is checked or proved, and a
//! [`Plan`] with the conditions that the host must test for the proofs to hold.
//!
//! Each stage uses only those above it.
//!
//! | Stage | Job |
//! | --- | --- |
//! | `plan`, `transformation`, `variant` | What the host evaluates at a launch and reads after a fault, and which form it asks for |
//! | `ir` | The module, in which pointers are regions and offsets, with its text form and validator |
//! | `lower` | From the typed tree to a module |
//! | `analysis` | Facts about a module, in side tables |
//! | `transform` | Specialising and coarsening, which come before the proof |
//! | `proof` | For each site, the condition under which it cannot fault |
//! | `slicing` | The part of a kernel that the host runs to find the races that are certain |
//! | `safeguard` | Checks, votes, loop exits and zeroing, and the record of why each access is safe |
//! | `undefined` | Faults for zero divisors, unset values and the like, where they are used |
//! | `optimize` | Hoisting, `restrict`, padding and hints |
//! | `workaround` | One pass for each driver's bug |
//! | `print`, `describe` | The device's text, and the host's plan |
//! | `pipeline` | The one list of passes, which ends by confirming that each access is checked or proved |

mod analysis;
mod deep_stack;
mod describe;
mod ir;
mod lower;
mod optimize;
mod pipeline;
mod places;
mod plan;
mod print;
mod proof;
mod review;
mod safeguard;
mod slicing;
mod transform;
mod transformation;
mod undefined;
mod variant;
mod workaround;

use std::collections::HashSet;
use std::sync::Arc;

use clkernel_syntax::LineRun;
use clkernel_syntax::typed::{Extent, FunctionId, Program};

use analysis::{Reach, stack};
use deep_stack::on_deep_stack;
use ir::{Module, ObjectId};
use places::Places;
use print::Printer;
use proof::Proof;
use safeguard::Context;
use transform::Transformed;

pub use deep_stack::with_deep_stack;
pub use plan::{
    Alignment, FaultKind, Grid, Hidden, Input, Location, MOST_NUMBERS, Number, Placement, Plan,
    RECORD_WORDS, RaceFinder, RaceNotes, RacyObjects, Report, Shadow, ShadowNumber, Shadowed,
    Space, Verdict,
};
pub use print::allows_flag;
pub use proof::ARITHMETIC_BIT;
pub use review::{PossibleRace, Remaining, Review};
pub use transformation::{Candidate, Grouping, Mapping, Transformation, Workload};
pub use variant::{
    Driver, LaunchFacts, Rounding, Safeguard, Sanitize, Switches, Variant, Views, Workarounds,
};

/// Why a kernel cannot be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The construct, as a phrase that can follow "it uses": "recursion".
    pub what: String,
    /// Where it stands.
    pub extent: Extent,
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

/// A kernel in the checker's own terms. It keeps nothing of the program that it came from.
pub struct LoweredKernel {
    module: Module,
    places: Arc<Places>,
}

impl LoweredKernel {
    /// A kernel that reaches a mistake is refused.
    pub fn new(program: &Program, kernel: FunctionId, rounding: Rounding) -> Result<Self, Refusal> {
        on_deep_stack(program.functions[kernel].extent, || {
            let module = transform::normalize(lower::kernel(program, kernel)?, rounding);
            let places = Arc::new(Places::of(&module, program));
            Ok(Self { module, places })
        })
    }

    /// Transforms a copy of the kernel, and proves that. Only a [`Mapping`] may be refused.
    pub fn prove(&self, transformation: &Transformation) -> Result<ProvedKernel, Refusal> {
        /// Drivers take minutes to compile several hundred checks in a row, and those gain nothing.
        const MOST_UNROLLED_CHECKS: usize = 128;

        on_deep_stack(self.module.entry().extent, || {
            let proved = self.prove_with_vectors(transformation)?;
            if transformation.unrolled_size == 0 || proved.checks() <= MOST_UNROLLED_CHECKS {
                return Ok(proved);
            }
            self.prove_with_vectors(&Transformation {
                unrolled_size: 0,
                ..transformation.clone()
            })
        })
    }

    /// Leaves the accesses to an object narrow if one of its vectors would need a check.
    fn prove_with_vectors(&self, transformation: &Transformation) -> Result<ProvedKernel, Refusal> {
        let mut left_narrow = self.never_widened(transformation);
        loop {
            let transformed = transform::apply(self.module.clone(), transformation, &left_narrow);
            let Transformed { module, vectors } = transformed.ok_or_else(|| Refusal {
                what: "work-items that cannot share a thread".into(),
                extent: self.module.entry().extent,
            })?;
            let mut proved = ProvedKernel::of(module, self.places.clone());
            proved.abandoned = proved.foreseen_doubts(transformation).unwrap_or(0);
            let known = left_narrow.len();
            let unproved = vectors
                .iter()
                .filter(|vector| !proved.proof.is_safe(vector.0, proved.abandoned));
            left_narrow.extend(unproved.map(|vector| vector.1));
            if left_narrow.len() == known {
                return Ok(proved);
            }
        }
    }

    /// The objects with an access that may use an undefined value. A vector may be stored with some
    /// lanes unset, and its fault could name only one lane's work-item.
    fn never_widened(&self, transformation: &Transformation) -> HashSet<ObjectId> {
        if transformation.vector_bytes == 0 {
            return HashSet::new();
        }
        let narrow = Transformation {
            mapping: None,
            vector_bytes: 0,
            ..transformation.clone()
        };
        let narrow = transform::apply(self.module.clone(), &narrow, &HashSet::new());
        let narrow = narrow.expect("only a mapping is refused");
        undefined::values::checked_objects(&narrow.module)
    }

    /// The transformations that are worth timing, the most promising first.
    pub fn candidates(
        &self,
        workload: &Workload,
        driver: &Driver,
    ) -> Result<Vec<Candidate>, Refusal> {
        on_deep_stack(self.module.entry().extent, || {
            Ok(transform::candidates(&self.module, workload, driver))
        })
    }

    /// The transformations that pay on a large range without being timed: one for a range of one
    /// dimension, and then one for a range of more. Most kernels have none.
    pub fn openings(&self, driver: &Driver) -> Result<Vec<Candidate>, Refusal> {
        if driver.cpu {
            return Ok(Vec::new());
        }
        on_deep_stack(self.module.entry().extent, || {
            Ok(transform::openings(&self.module, driver))
        })
    }

    /// The integer arguments that a [`Transformation`] can make constants.
    pub fn integer_inputs(&self) -> Vec<Input> {
        let parameters = transform::scalar_parameters(&self.module).into_iter();
        parameters.map(|(input, _)| input).collect()
    }

    /// The numbers of a launch that had better be constants for this driver to build the kernel.
    pub fn barrier_inputs(&self, driver: &Driver) -> Result<Vec<Input>, Refusal> {
        if !driver.workarounds.follows_first_item {
            return Ok(Vec::new());
        }
        on_deep_stack(self.module.entry().extent, || {
            Ok(transform::barrier_inputs(&self.module))
        })
    }
}

/// A kernel under one [`Transformation`], with its proof. Any variant can be printed from it.
pub struct ProvedKernel {
    module: Module,
    places: Arc<Places>,
    reach: Reach,
    proof: Proof,
    /// The conditions that the constants already fail. No variant relies on them, so the plan has none.
    abandoned: u64,
}

impl ProvedKernel {
    /// Lowers and proves a kernel as it is written.
    pub fn new(program: &Program, kernel: FunctionId) -> Result<Self, Refusal> {
        LoweredKernel::new(program, kernel, Rounding::Unknown)?.prove(&Transformation::default())
    }

    fn of(module: Module, places: Arc<Places>) -> Self {
        Self {
            reach: Reach::of(&module),
            proof: proof::prove(&module),
            abandoned: 0,
            module,
            places,
        }
    }

    /// How many accesses keep a check in every launch.
    fn checks(&self) -> usize {
        let mut checks = 0;
        self.module.visit(|statement| {
            let is_unproved = |site| !self.proof.is_safe(site, self.abandoned);
            checks += usize::from(statement.site().is_some_and(is_unproved));
        });
        checks
    }

    /// The conditions that fail in every launch, if the transformation settles all of the proof's inputs.
    fn foreseen_doubts(&self, transformation: &Transformation) -> Option<u64> {
        let Proof {
            inputs,
            formula,
            conditions,
            ..
        } = &self.proof;
        transformation.mapping?;
        let values = inputs.iter().map(|&input| transformation.foreseen(input));
        let mut slots = values.collect::<Option<Vec<i128>>>()?;
        slots.resize(inputs.len() + formula.len(), 0);
        formula.evaluate(&mut slots, inputs.len());
        Some(plan::doubts(conditions, &slots))
    }

    /// Prints one variant.
    pub fn print(&self, variant: &Variant) -> Result<Checked, Refusal> {
        self.print_with_prefix(variant, "")
    }

    /// The same, with `prefix` before each name, so that the text can share a program with others.
    pub fn print_with_prefix(&self, variant: &Variant, prefix: &str) -> Result<Checked, Refusal> {
        on_deep_stack(self.module.entry().extent, || {
            if !variant.driver.cpu {
                lower::require_literal_strings(&self.module)?;
            }
            let (module, mut plan) = self.finish(variant)?;
            let printed = Printer::new(&module, &self.places, prefix).program();
            (plan.entry, plan.hidden) = (printed.entry, printed.hidden);
            Ok(Checked {
                text: printed.text,
                lines: printed.lines,
                plan,
            })
        })
    }

    /// The accesses that the proof leaves to be checked in a launch that doubts these conditions,
    /// as [`Verdict::Doubted`] gives them. It is for the proof's fuzzer.
    #[doc(hidden)]
    pub fn checked_accesses(&self, doubted: u64) -> impl Iterator<Item = Extent> {
        let sites = self.module.pool.sites.iter();
        let checked = sites.filter(move |(id, site)| {
            !matches!(site.kind, ir::SiteKind::Hazard(_)) && !self.proof.is_safe(*id, doubted)
        });
        checked.map(|(_, site)| site.extent)
    }

    /// Runs the passes on a copy of the module.
    fn finish(&self, variant: &Variant) -> Result<(Module, Plan), Refusal> {
        let mut module = self.module.clone();
        let mut variant = *variant;
        variant.launch.doubted |= self.abandoned;
        let mut context = Context::new(&module, &self.proof, &self.reach, &variant);
        pipeline::run(&mut module, &mut context, pipeline::PASSES)?;
        let mut plan = describe::plan(
            &self.module,
            &module,
            &self.proof,
            &self.reach,
            &self.places,
        );
        plan.conditions
            .retain(|&(_, bit)| self.abandoned >> bit & 1 == 0);
        Ok((module, plan))
    }
}

/// Tells whether a kernel can be checked, which takes far less time than proving it. If it can,
/// this gives an upper estimate of the private memory of one work-item.
pub fn admit(program: &Program, kernel: FunctionId) -> Result<u64, Refusal> {
    on_deep_stack(program.functions[kernel].extent, || {
        let module = lower::kernel(program, kernel)?;
        Ok(stack::private_bytes(&module, &Reach::of(&module)))
    })
}

/// An estimate of the private memory of one work-item, also for a kernel that is refused.
pub fn private_bytes(program: &Program, kernel: FunctionId) -> u64 {
    admit(program, kernel).unwrap_or_else(|_| stack::declared_bytes(program, kernel))
}

/// Tells which checks a kernel keeps.
pub fn review(program: &Program, kernel: FunctionId) -> Result<Review, Refusal> {
    on_deep_stack(program.functions[kernel].extent, || {
        let module = transform::normalize(lower::kernel(program, kernel)?, Rounding::Unknown);
        Ok(Review::new(program, &module, &proof::prove(&module)))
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
    on_deep_stack(program.functions[function].extent, || {
        let module = lower::function(program, function)?;
        let places = Arc::new(Places::of(&module, program));
        let proved = ProvedKernel::of(module, places);
        // No host tests anything, so only what holds for all arguments counts as proved.
        let mut variant = Variant::default();
        variant.launch.doubted = u64::MAX;
        let (module, mut plan) = proved.finish(&variant)?;
        plan.is_function = true;

        let printed = Printer::new(&module, &proved.places, prefix).library();
        Ok(CheckedFunction {
            text: printed.text,
            entry: printed.entry,
            result: printed.result,
            parameters: printed.parameters,
            private_bytes: plan.private_bytes,
            plan: module.harness.reported_ids.map(|_| plan),
        })
    })
}
