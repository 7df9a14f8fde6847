//! Faults: how a checked kernel's record gets from the device to whoever waits for its results.

mod record;
mod slot;
mod watch;

pub(crate) use record::{Record, Tag};
pub(crate) use watch::{Duties, Watch};

use crate::frontend::{Report, snippet};
use crate::{Error, ErrorKind};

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
    kernel: String,
    file: String,
    line: u32,
    object: Option<String>,
    index: Option<i64>,
    len: Option<u64>,
    was_proved: bool,
}

#[expect(clippy::len_without_is_empty, reason = "it is not the fault's length")]
impl Fault {
    /// The kernel's name.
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
}

/// Whether the proof had ruled the fault out, which only an audit can find.
pub fn was_proved(fault: &Fault) -> bool {
    fault.was_proved
}

#[cold]
pub(crate) fn error(kernel: &str, report: Report) -> Error {
    let message = format!("{}\n{}", report.message, snippet(&report.location));
    Error::new(ErrorKind::Fault, message).with_fault(Fault {
        kernel: kernel.into(),
        file: report.location.file,
        line: report.location.line,
        object: report.object,
        index: report.index,
        len: report.len,
        was_proved: report.was_proved,
    })
}
