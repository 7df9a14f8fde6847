//! A fault as users see it.

use std::panic::Location;
use std::sync::Arc;

use super::cancel::REPORTER_BITS;
use crate::frontend::{Plan, RECORD_WORDS, Report, excerpt};
use crate::{Error, ErrorKind, FaultKind};

/// What a launch leaves on the device. It is all zeros unless there was a fault.
pub(super) type Record = [u32; RECORD_WORDS];

/// A kernel or an exported function that can write a record, with the plan that explains it.
pub(crate) struct Reporter {
    pub name: String,
    pub plan: Arc<Plan>,
}

/// The reporters in one launch. The lowest bits of a record's first word count them from 1.
pub(crate) type Reporters = Arc<[Reporter]>;

/// What a kernel was stopped from doing, from [`Error::fault`].
///
/// ```
/// clkernel::cl_kernel! {
///     kernel void clear(global int *cells) { cells[get_global_id(0)] = 0; }
/// }
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut cells = queue.upload(&[1, 2, 3])?;
/// let outcome = clear(&mut cells).run(&queue, 4).and_then(|()| queue.finish());
/// let error = outcome.unwrap_err();
/// let fault = error.fault().unwrap();
/// assert_eq!((fault.object(), fault.index(), fault.len()), (Some("cells"), Some(3), Some(3)));
/// # Ok::<(), clkernel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    kind: FaultKind,
    kernel: String,
    file: String,
    line: u32,
    object: Option<String>,
    index: Option<i64>,
    len: Option<u64>,
    caller: &'static Location<'static>,
    was_proved: bool,
}

#[expect(clippy::len_without_is_empty, reason = "it is not the fault's length")]
impl Fault {
    /// What kind of thing it is.
    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    /// The kernel's name, or that of the function which an algorithm was given.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The file that holds the access or the condition.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Its line there, counted from 1. Within a macro, it is the line of the macro's use.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The name of the parameter or variable. A null pointer or a divergent barrier has none.
    pub fn object(&self) -> Option<&str> {
        self.object.as_deref()
    }

    /// The element of the object that was meant. For an image, the coordinate that lies outside it.
    pub fn index(&self) -> Option<i64> {
        self.index
    }

    /// How many elements the object has. For an image, its size along that coordinate.
    pub fn len(&self) -> Option<u64> {
        self.len
    }

    /// The place in the Rust source where `run`, or an algorithm, was called.
    pub fn caller(&self) -> &'static Location<'static> {
        self.caller
    }
}

/// Whether the proof had ruled the fault out, which only an audit can find.
pub fn was_proved(fault: &Fault) -> bool {
    fault.was_proved
}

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
