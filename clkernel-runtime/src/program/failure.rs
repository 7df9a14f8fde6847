//! The error of a build that failed.

use std::fmt::Write;

use opencl_sys as codes;

use super::log::{Line, Log, Message, Severity};
use super::positions::Position;
use super::recipe::Recipe;
use crate::{Device, Error, ErrorKind};

/// How many characters of a long line are shown on each side of the column.
const REACH: usize = 100;

pub(super) const ABOUT_PRINTED_TEXT: &str = "note: the driver was given the checked form that \
    clkernel prints for `run`, not your text; `CLKERNEL_DUMP_DIR` shows it";

pub(super) fn explain(recipe: &Recipe, device: &Device, cause: Error, log: &Log) -> Error {
    let mut text = format!("cannot build `{}` for {device}", recipe.spec.name);
    if !recipe.shown_options.is_empty() {
        let _ = write!(text, " with options `{}`", recipe.shown_options);
    }
    let _ = write!(text, ": {cause}");

    // A mistake in the source can break a guard too, and is then the only thing to mend.
    let mut errors = log
        .messages()
        .filter(|message| message.severity == Severity::Error);
    let source_is_sound = errors.all(|error| error.position.is_none() || error.guard().is_some());
    let mut broken = Vec::new();
    for line in &log.lines {
        match line {
            Line::Message(message) => match protected(recipe, message) {
                Some(what)
                    if source_is_sound
                        && message.severity == Severity::Error
                        && !broken.contains(&what) =>
                {
                    broken.push(what);
                    let _ = write!(
                        text,
                        "\nerror: the device does not agree with Rust on {what}"
                    );
                }
                None if message.severity != Severity::Remark => {
                    let _ = write!(text, "\n{message}");
                    text.extend(message.position.as_ref().and_then(quote));
                }
                _ => {}
            },
            Line::Other(other)
                if log.messages().all(|message| message.position.is_none())
                    && !other.trim().is_empty() =>
            {
                let _ = write!(text, "\n{other}");
            }
            _ => {}
        }
    }
    if !broken.is_empty() {
        text += "\nhelp: a run-time define, a macro that only the device defines, or the device's \
                 own rules of layout make it differ from what the crate was compiled with";
    }

    if recipe.printed_from.is_some() {
        let _ = write!(text, "\n{ABOUT_PRINTED_TEXT}");
    }

    let kind = match cause.code() {
        Some(
            codes::CL_BUILD_PROGRAM_FAILURE
            | codes::CL_COMPILE_PROGRAM_FAILURE
            | codes::CL_LINK_PROGRAM_FAILURE
            | codes::CL_INVALID_BUILD_OPTIONS
            | codes::CL_INVALID_COMPILER_OPTIONS
            | codes::CL_COMPILER_NOT_AVAILABLE,
        ) => ErrorKind::Build,
        // NVIDIA answers some mistakes in the source with codes of its own.
        _ if log
            .messages()
            .any(|message| message.severity == Severity::Error) =>
        {
            ErrorKind::Build
        }
        _ => cause.kind(),
    };
    let error = Error::new(kind, text).with_build_log(log.text());
    match cause.code() {
        Some(code) => error.with_code(code),
        None => error,
    }
}

/// What the guard that a message is about protects.
fn protected<'a>(recipe: &Recipe<'a>, message: &Message) -> Option<&'a str> {
    let index = message.guard()?.checked_sub(1)?;
    Some(recipe.spec.guards.get(index)?)
}

/// The offending line, with a mark under the column if that is known.
fn quote(position: &Position) -> Option<String> {
    let column = position.column.saturating_sub(1);
    let skipped = column.saturating_sub(REACH);
    let shown = position.text?.chars().skip(skipped).take(2 * REACH);
    let shown: String = shown.map(|c| if c == '\t' { ' ' } else { c }).collect();
    let number = format!("{:>5}", position.line);
    let (gutter, indent) = (" ".repeat(number.len()), " ".repeat(column - skipped));
    let line = format!("\n{number} | {}", shown.trim_end());
    Some(match position.column {
        0 => line,
        _ => format!("{line}\n{gutter} | {indent}^"),
    })
}
