//! The constants that the language names, and whose values each driver chooses.

pub const CONSTANTS: &[(&str, i32)] = &[("CLK_LOCAL_MEM_FENCE", 1)];
