//! What the macro tells the runtime about a program.

/// The file that `#line` names for guards. Its line `n` is `ProgramSpec::guards[n - 1]`.
pub const GUARD_FILE: &str = "<clkernel guard>";

/// One `cl_kernel!` invocation, or one instance of a generic one.
#[derive(Debug)]
pub struct ProgramSpec {
    /// What logs and errors call the program.
    pub name: &'static str,
    /// The self-contained text for the device: defines, the user's text with its includes, guards.
    pub source: &'static str,
    /// The byte offset in `source`, at the start of a line, where run-time defines go: after those
    /// of `-D`, and before the first `#line`.
    pub defines_end: usize,
    /// The options for the driver, one word each, without `-D` and `-I`.
    pub flags: &'static [&'static str],
    /// Where the lines of `source` come from, in rising order.
    pub lines: &'static [LineRun],
    /// What each guard protects, as a phrase: "the signature of kernel `saxpy`".
    pub guards: &'static [&'static str],
    /// The kernels, which launches name by their index here.
    pub kernels: &'static [KernelSpec],
    /// The same program as a SPIR-V module.
    pub spirv: Option<&'static [u8]>,
}

/// The lines of a source from `start` up to the next run, as a `#line` directive declares them.
#[derive(Debug)]
pub struct LineRun {
    /// The first line in `ProgramSpec::source`, counted from 1.
    pub start: u32,
    /// The user's file, or [`GUARD_FILE`].
    pub file: &'static str,
    /// The line of `file` that stands at `start`.
    pub line: u32,
}

/// A kernel's signature, as parsed at compile time.
#[derive(Debug)]
pub struct KernelSpec {
    /// The C name.
    pub name: &'static str,
    /// The C declaration, for messages.
    pub signature: &'static str,
    /// The parameters' C names.
    pub params: &'static [&'static str],
    /// The conditionals around the definition, such as `#ifdef cl_khr_fp64`, which explain why a
    /// device may lack the kernel.
    pub condition: Option<&'static str>,
}
