//! The description of a program. The macro's borrows from statics; any other owns its parts.

use std::borrow::Cow;

pub use crate::frontend::LineRun;

/// A text in a description.
pub type Text = Cow<'static, str>;

/// A list in a description.
pub type List<T> = Cow<'static, [T]>;

/// One `cl_kernel!` invocation, one instance of a generic one, or a text from run time.
#[derive(Clone, Debug, Default)]
pub struct ProgramSpec {
    /// What logs and errors call the program.
    pub name: Text,
    /// The self-contained text for the device: defines, the user's text with its includes, guards.
    pub source: Text,
    /// The byte offset in `source`, at the start of a line, where run-time defines go: after those
    /// of `-D`, and before the first `#line`.
    pub defines_end: usize,
    /// The options for the driver, one word each, without `-D` and `-I`.
    pub flags: List<Text>,
    /// Where the lines of `source` come from, in rising order.
    pub lines: List<LineRun>,
    /// What each guard protects, as a phrase: "the signature of kernel `saxpy`".
    pub guards: List<Text>,
    /// The kernels, which launches name by their index here.
    pub kernels: List<KernelSpec>,
    /// The same program as a SPIR-V module.
    pub spirv: Option<&'static [u8]>,
    /// Each type parameter, with the C type that this instance has for it.
    pub type_arguments: List<(Text, Text)>,
    /// What it was made from, if it includes files, which can then be replaced.
    pub original: Option<Cow<'static, Original>>,
}

/// All that it takes to read a program again.
#[derive(Clone, Debug, Default)]
pub struct Original {
    /// The package that holds it, or nothing.
    pub package: Text,
    /// The name of the file that holds `text`.
    pub name: Text,
    /// The root text.
    pub text: Text,
    /// The line and the column at which it starts.
    pub start: (u32, u32),
    /// The compiler's options, as they were written.
    pub options: Text,
    /// The names that are exported or bound.
    pub exports: List<Text>,
    /// The files that it includes.
    pub files: List<IncludedFile>,
}

/// A file as it was when its program was described.
#[derive(Clone, Debug)]
pub struct IncludedFile {
    /// What messages call it.
    pub name: Text,
    /// Its contents.
    pub bytes: List<u8>,
}

/// A kernel's signature, as parsed when the program was described.
#[derive(Clone, Debug)]
pub struct KernelSpec {
    /// The C name.
    pub name: Text,
    /// The C declaration, for messages.
    pub signature: Text,
    /// The parameters.
    pub params: List<ParamSpec>,
    /// The conditionals around the definition, such as `#ifdef cl_khr_fp64`, which explain why a
    /// device may lack the kernel.
    pub condition: Option<Text>,
    /// The private memory of one work-item, for a launch under a contract. Zero if it is unknown.
    pub private_bytes: u64,
}

/// A kernel's parameter.
#[derive(Clone, Debug)]
pub struct ParamSpec {
    /// The C name.
    pub name: Text,
    /// Whether it points to `constant` memory.
    pub is_constant: bool,
    /// Whether its data holds a pointer or a `size_t`, to which the host gives 64 bits.
    pub needs_64_bits: bool,
}
