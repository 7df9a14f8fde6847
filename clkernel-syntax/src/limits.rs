//! Bounds on the input, which keep time, memory and the stack finite. docs/language.md lists them.

/// Files open inside one another.
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` lines carried out.
pub const INCLUDES: usize = 20_000;
/// Bytes of text, with every inclusion counted.
pub const TEXT_BYTES: usize = 64 << 20;
/// Bytes embedded a second time for branches that compile time did not take.
pub const REPEATED_BYTES: usize = 4 << 20;
/// Levels of brackets, statements, operators, conditionals, macro arguments or types within types.
pub const NESTING: u32 = 256;
/// Tokens handled for one macro call in the text, with all the calls that it leads to.
pub const EXPANSION_TOKENS: usize = 1 << 22;
/// Tokens handled for all macro calls.
pub const TOTAL_TOKENS: usize = 1 << 25;
/// Bytes in one type.
pub const TYPE_BYTES: u64 = 1 << 40;
/// The largest alignment that Rust can express.
pub const ALIGNMENT: u64 = 1 << 29;
/// Values that the ranges of one program's initialisers, as in `[0 ... 99] = 1`, add.
pub const REPEATED_VALUES: u64 = 1 << 20;
/// Unknown names in bodies for which a similar one is looked for.
pub const SUGGESTIONS: usize = 50;
/// Diagnostics reported for one program.
pub const DIAGNOSTICS: usize = 200;
