//! The one error type.

use std::sync::Arc;
use std::{fmt, io};

use opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, error_text,
};

use crate::Fault;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a sentence that names the cause.
///
/// Beside the causes that its documentation names, any call that reaches the driver can give
/// [`ErrorKind::Driver`], [`ErrorKind::OutOfMemory`] or [`ErrorKind::Forked`].
///
/// `Debug` prints the same text as `Display`, so an error that leaves `main` reads well.
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    code: Option<i32>,
    build_log: Option<String>,
    fault: Option<Fault>,
    source: Option<Arc<io::Error>>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no OpenCL loader, no device, or none that `CLKERNEL_DEVICE` names.
    NoDevice,
    /// A program did not build.
    Build,
    /// An argument, a range, an option or a variable has a value that cannot work.
    InvalidInput,
    /// A launch would break its kernel's contract.
    Contract,
    /// The device lacks a feature, an image format or a kernel.
    Unsupported,
    /// The device or the host cannot provide that much memory.
    OutOfMemory,
    /// The process was forked after it first used OpenCL.
    Forked,
    /// The driver reported any other failure; [`Error::code`] has its code.
    Driver,
    /// The system refused a file, a folder or a thread; `source()` has its error.
    Io,
    /// A kernel was stopped from doing harm, or the memory depends on one that was;
    /// [`Error::fault`] has the details.
    Fault,
    /// [`Queue::finish_timeout`](crate::Queue::finish_timeout) gave up, and the work goes on.
    Timeout,
    /// What this device's preprocessor or these defines make of a kernel cannot be checked.
    Uncheckable,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The OpenCL error code, if the driver gave one.
    pub fn code(&self) -> Option<i32> {
        self.0.code
    }

    /// The compiler's log, if a build failed.
    pub fn build_log(&self) -> Option<&str> {
        self.0.build_log.as_deref()
    }

    /// What a kernel was stopped from doing, if the kind is [`ErrorKind::Fault`].
    pub fn fault(&self) -> Option<&Fault> {
        self.0.fault.as_ref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Arc::new(Details {
            kind,
            message: message.to_string(),
            code: None,
            build_log: None,
            fault: None,
            source: None,
        }))
    }

    #[cold]
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    #[cold]
    pub(crate) fn io(doing: impl fmt::Display, cause: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, format_args!("{doing}: {cause}"));
        Arc::make_mut(&mut error.0).source = Some(Arc::new(cause));
        error
    }

    #[cold]
    pub(crate) fn driver(call: &str, code: i32) -> Self {
        let kind = match code {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => ErrorKind::OutOfMemory,
            CL_OUT_OF_RESOURCES if matches!(call, "clCreateBuffer" | "clCreateImage") => {
                ErrorKind::OutOfMemory
            }
            _ => ErrorKind::Driver,
        };
        let name = error_text(code);
        Self::new(kind, format_args!("{call} failed with {name} ({code})")).with_code(code)
    }

    pub(crate) fn with_code(mut self, code: i32) -> Self {
        Arc::make_mut(&mut self.0).code = Some(code);
        self
    }

    pub(crate) fn with_fault(mut self, fault: Fault) -> Self {
        Arc::make_mut(&mut self.0).fault = Some(fault);
        self
    }

    pub(crate) fn with_build_log(mut self, log: String) -> Self {
        Arc::make_mut(&mut self.0).build_log = Some(log);
        self
    }

    /// Says what was being done: "`doing`: this error".
    #[cold]
    pub(crate) fn context(mut self, doing: impl fmt::Display) -> Self {
        let details = Arc::make_mut(&mut self.0);
        details.message = format!("{doing}: {}", details.message);
        self
    }

    /// Adds a line at the end.
    #[cold]
    pub(crate) fn note(mut self, note: impl fmt::Display) -> Self {
        Arc::make_mut(&mut self.0).message += &format!("\nnote: {note}");
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

// `io::Error` is not marked so, but nothing can change the one in here.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}
