//! A fault as users see it.

use std::panic::Location;

use crate::FaultKind;

/// What a kernel was stopped from doing, from [`Error::fault`](crate::Error::fault).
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
    pub(super) kind: FaultKind,
    pub(super) kernel: String,
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) object: Option<String>,
    pub(super) index: Option<i64>,
    pub(super) len: Option<u64>,
    pub(super) caller: &'static Location<'static>,
    pub(super) was_proved: bool,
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

    /// Its line there, counted from 1. Within a macro, it is the line of the macro's use, and the
    /// message shows the definition too.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The name of the parameter or variable. A null pointer or a divergent barrier has none.
    pub fn object(&self) -> Option<&str> {
        self.object.as_deref()
    }

    /// The element of the object that was meant, counted through all rows of a variable that is an
    /// array of arrays. For an image, the coordinate that lies outside it.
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
