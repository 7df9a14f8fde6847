//! The options of `clBuildProgram`.

/// Compiler options, split and checked.
#[derive(Clone, Debug, Default)]
pub struct Options {}

/// An option that is malformed or unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptionError {
    /// What is wrong, and what to write instead.
    pub message: String,
}

impl Options {
    /// Splits `text` as a shell would. The errors come beside the options that are sound, so that
    /// one misspelt word leads to no further errors.
    pub fn parse(text: &str) -> (Self, Vec<OptionError>) {
        unimplemented!("{text}")
    }
}
