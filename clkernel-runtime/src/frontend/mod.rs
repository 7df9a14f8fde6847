//! The one way to the crates that read and check OpenCL C.

mod describe;
mod reading;

pub use clkernel_checker::Safeguard;
pub(crate) use clkernel_checker::{
    Hidden, Input, Location, Plan, RECORD_WORDS, Report, Variant, Verdict, allows_flag,
};
pub(crate) use clkernel_syntax::typed::Assumption;
pub(crate) use clkernel_syntax::{GUARD_FILE, RUN_TIME_DEFINES};
pub use describe::describe;
pub(crate) use reading::{Macro, Printout, Reading};

/// A place with its line, as rustc shows one.
pub(crate) fn snippet(location: &Location) -> String {
    let Location {
        file,
        line,
        column,
        text,
        ..
    } = location;
    let width = |end: u32| {
        let start = text.get(..end as usize).unwrap_or(text);
        start.replace('\t', "    ").chars().count()
    };
    let gutter = " ".repeat(line.to_string().len());
    let indent = " ".repeat(width(location.start));
    let marks = "^".repeat(width(location.end).saturating_sub(indent.len()).max(1));
    let text = text.trim_end().replace('\t', "    ");
    format!(
        "{gutter}--> {file}:{line}:{column}\n{gutter} |\n{line} | {text}\n{gutter} | {indent}{marks}"
    )
}
