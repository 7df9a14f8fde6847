//! The OpenCL C front end of [clkernel](https://docs.rs/clkernel): from text to a typed program,
//! an interface for the host, and the source that a device compiles.
//!
//! Each stage hands the next one plain data, and none knows of those after it:
//!
//! | Module | Makes |
//! | --- | --- |
//! | `source` | Texts, places in them, and diagnostics |
//! | `lex` | The tokens of one text |
//! | `preprocess` | One stream of tokens, and a record of includes and branches |
//! | `parse` | The syntax `tree`, in arenas, with a `flaw` for what cannot be read |
//! | `resolve` | The [`typed`] program: names, interned types and constants. It asks [`builtins`]. |
//! | `lint` | Warnings of what devices take, but hardly anybody means |
//! | `interface` | Kernels and shared types, with an error for each flaw that they reach |
//! | `device` | The user's text with its includes embedded, and guards for that interface |
//!
//! ```
//! use clkernel_syntax::{Input, ParamKind, analyze};
//!
//! let text = "kernel void scale(float a, global float *x) { x[get_global_id(0)] *= a; }";
//! let analysis = analyze(&Input::new("scale.cl", text, "."));
//! assert!(analysis.diagnostics.is_empty());
//! assert_eq!(analysis.kernels[0].name.text, "scale");
//! assert!(matches!(analysis.kernels[0].params[1].kind, ParamKind::Pointer { .. }));
//! ```

mod analysis;
mod arena;
pub mod builtins;
mod device;
mod flaw;
mod input;
mod instance;
mod interface;
mod lex;
mod limits;
mod lint;
mod number;
mod operator;
mod options;
mod parse;
mod preprocess;
mod resolve;
mod source;
mod spelling;
mod tree;
pub mod typed;

pub use analysis::Analysis;
pub use device::{
    Defines, DeviceSource, GUARD_FILE, Guards, LineRun, OVERRIDE_ERROR, REPLACED, RUN_TIME_DEFINES,
};
pub use input::{Bodies, Input};
pub use interface::{
    Access, Body, Constant, Definition, DefinitionId, Enumerator, Export, Fault, Field, Image,
    Kernel, Layout, Name, Number, Numeric, Param, ParamKind, Scalar, Space, Type,
};
pub use options::{OptionError, Options};
pub use source::{
    Diagnostic, FileId, Included, Place, Position, Severity, Site, Sources, Span, closest,
};
pub use typed::AddressSpace;

use preprocess::Preprocessed;
use resolve::Resolved;
use source::Report;

/// Reads a program, and works out its interface and its device's source.
pub fn analyze(input: &Input) -> Analysis {
    let (text, resolved, mut report) = resolve_text(input);
    let errors = report.errors().cloned().collect();
    let interface = interface::describe(input, &text, &resolved, &mut report);
    let plan = device::Plan::new(input, &text, &resolved.types, &interface.reached);
    let mut program = resolve::into_program(text, resolved, &report, errors);
    lint::run(&mut program);

    Analysis {
        kernels: interface.kernels,
        definitions: interface.definitions,
        exports: interface.exports,
        constants: interface.constants,
        broken_types: interface.broken_types,
        diagnostics: report.finish(&program.sources),
        sources: program.sources.clone(),
        program,
        plan,
    }
}

/// Reads a program, without asking what the host can share with it.
pub fn read(input: &Input) -> typed::Program {
    let (text, resolved, report) = resolve_text(input);
    let errors = report.errors().cloned().collect();
    let mut program = resolve::into_program(text, resolved, &report, errors);
    lint::run(&mut program);
    program
}

fn resolve_text(input: &Input) -> (Preprocessed, Resolved, Report) {
    let (text, mut report) = preprocess::preprocess(input);
    let resolve = |bodies| {
        let (tree, flaws) = parse::parse(&text, bodies);
        resolve::resolve(&text, &tree, flaws)
    };
    let mut resolved = resolve(&input.bodies);
    // Only the other kernels can tell whether a variable that they share is ever written.
    if matches!(input.bodies, Bodies::Kernel(_)) && resolved.has_mutable_globals() {
        resolved = resolve(&Bodies::Reached);
    }
    resolved.report_to(&mut report, &text);
    (text, resolved, report)
}
