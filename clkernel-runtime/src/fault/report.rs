//! From what a launch has left on the device to an error.

use std::panic::Location;
use std::sync::Arc;

use super::cancel::REPORTER_BITS;
use super::details::Fault;
use crate::frontend::{Plan, RECORD_WORDS, Report, excerpt};
use crate::{Error, ErrorKind};

/// What a launch leaves on the device. It is all zeros unless there was a fault.
pub(super) type Record = [u32; RECORD_WORDS];

/// A kernel or an exported function that can write a record, with the plan that explains it.
pub(crate) struct Reporter {
    pub name: String,
    pub plan: Arc<Plan>,
}

/// The reporters in one launch. The lowest bits of a record's first word count them from 1.
pub(crate) type Reporters = Arc<[Reporter]>;

#[cold]
pub(crate) fn error(kernel: &str, report: Report, caller: &'static Location<'static>) -> Error {
    let place = excerpt(&report);
    let message = format!("{}\n{place}\nnote: launched at {caller}", report.message);
    Error::new(ErrorKind::Fault, message).with_fault(Fault {
        kind: report.kind,
        kernel: kernel.into(),
        file: report.location.file,
        line: report.location.line,
        object: report.object,
        index: report.index,
        len: report.len,
        caller,
        was_proved: report.was_proved,
    })
}

/// The error for a record that is not empty.
#[cold]
pub(super) fn explain(
    record: &Record,
    reporters: &[Reporter],
    caller: &'static Location<'static>,
) -> Error {
    let reporter = ((record[0] % (1 << REPORTER_BITS)).checked_sub(1))
        .and_then(|index| reporters.get(index as usize));
    match reporter.and_then(|reporter| Some((reporter, reporter.plan.report(record)?))) {
        Some((reporter, report)) => error(&reporter.name, report, caller),
        None => Error::new(
            ErrorKind::Driver,
            format_args!(
                "something overwrote the queue's record of faults with {record:?}, such as an \
                 unchecked kernel that left its buffers"
            ),
        ),
    }
}
