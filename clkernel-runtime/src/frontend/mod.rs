//! The one way to the crates that read and check OpenCL C.

mod compare;
mod define;
mod describe;
mod function;
mod module;
mod reading;
mod replace;
mod snippet;

pub(crate) use clkernel_checker::{
    ARITHMETIC_BIT, Alignment, Candidate, Driver, Grid, Grouping, Hidden, Input, LaunchFacts,
    MOST_NUMBERS, Mapping, Number, Placement, Plan, ProvedKernel, RECORD_WORDS, RaceFinder,
    RacyObjects, Refusal, Report, Rounding, Shadow, ShadowNumber, Shadowed, Space, Switches,
    Transformation, Variant, Verdict, Views, Workarounds, Workload, allows_flag, with_deep_stack,
};
pub use clkernel_checker::{FaultKind, Safeguard, Sanitize};
pub use clkernel_syntax::LineRun;
pub(crate) use clkernel_syntax::typed::Assumption;
pub(crate) use clkernel_syntax::{
    Defines, GUARD_FILE, OVERRIDE_ERROR, REPLACED, RUN_TIME_DEFINES, closest,
};
pub(crate) use define::directives;
pub use describe::describe;
pub use function::CheckedFunction;
pub(crate) use module::{Element, Parameter, Signature, Takes, read_module};
pub(crate) use reading::{Lowered, Macro, Printout, Reading, check_parameter_order};
pub(crate) use replace::{Files, is_editable, read_from, with_files};
pub(crate) use snippet::excerpt;

use clkernel_syntax::{Analysis, Diagnostic, Severity};

use crate::{Error, ErrorKind, Result};

/// Fails with the errors among `diagnostics`, if there are any. The message shows the first few.
fn refuse<'a>(
    analysis: &Analysis,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> Result<()> {
    const SHOWN: usize = 5;

    let errors = diagnostics
        .into_iter()
        .filter(|found| found.severity == Severity::Error);
    let errors: Vec<_> = errors.collect();
    if errors.is_empty() {
        return Ok(());
    }
    let shown = errors.iter().take(SHOWN);
    let mut parts: Vec<_> = shown.map(|error| error.render(&analysis.sources)).collect();
    if errors.len() > SHOWN {
        parts.push(format!(
            "{} more are in the build log",
            errors.len() - SHOWN
        ));
    }
    let log = errors.iter().map(|error| {
        let at = analysis.sources.position(error.site.span);
        format!(
            "{}:{}:{}: error: {}\n",
            at.file, at.line, at.column, error.message
        )
    });
    Err(Error::new(ErrorKind::Build, parts.join("\n\n")).with_build_log(log.collect()))
}
