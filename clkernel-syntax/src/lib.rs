//! The OpenCL C front end of [clkernel](https://docs.rs/clkernel): text in, checked interface out.
//!
//! This crate serves the `cl_kernel!` macro and the `clkernel` command. It preprocesses a program,
//! parses its declarations (function bodies are skipped), lays out the types that kernels reach,
//! and writes the self-contained source that a device compiles.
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

mod arena;
pub mod builtins;
mod check;
mod ctype;
mod device;
mod diagnostic;
mod flaw;
mod input;
mod instance;
mod interface;
mod layout;
mod lexer;
mod limits;
mod literal;
mod named;
mod number;
mod options;
mod parse;
mod preprocess;
mod sources;
mod splice;
mod symbol;
mod token;
#[allow(dead_code, unused_imports)]
pub mod typed;
mod types;

pub use ctype::AddressSpace;
pub use device::{DeviceSource, GUARD_FILE, Guards, LineRun, RUN_TIME_DEFINES};
pub use diagnostic::{Diagnostic, Severity, closest};
pub use input::Input;
pub use interface::{
    Access, Analysis, Constant, Export, Fault, Image, Kernel, Name, Number, Param, ParamKind, Space,
};
pub use options::{OptionError, Options};
pub use sources::{FileId, Position, Site, Sources, Span};
pub use types::{Body, Definition, DefinitionId, Enumerator, Field, Layout, Scalar, Type};

/// Works out a program's interface. Mistakes are gathered in [`Analysis::diagnostics`].
pub fn analyze(input: &Input) -> Analysis {
    let mut parser = parse::Parser::new(preprocess::Preprocessor::new(input));
    parser.read_program();
    let mut checker = check::Checker::new(parser);
    let kernels = checker.kernels();
    let exports = input
        .exports
        .iter()
        .map(|name| checker.export(name))
        .collect();
    let text = device::embed(&mut checker.parser.pp, &checker.reached);
    let constant = |name: &String| checker.relied_constant(name, &text.undefined);
    let constants = input.constants.iter().map(constant).collect();
    let plan = device::Plan::new(&checker.parser, &checker.reached, text);
    let check::Checker {
        parser,
        definitions,
        broken_types,
        ..
    } = checker;
    let (sources, diagnostics) = parser.pp.finish();
    Analysis {
        kernels,
        definitions,
        exports,
        constants,
        broken_types,
        diagnostics,
        sources,
        plan,
    }
}
