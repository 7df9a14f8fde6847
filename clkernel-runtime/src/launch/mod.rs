//! Launching kernels.

mod args;
mod binder;
mod contract;
mod grouping;
mod range;
mod submit;
mod table;

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::time::Duration;

pub use args::{Args, Local, Runnable, Sound, Value};
pub use contract::{Checked, Contract, Geometry};
pub(crate) use range::padded;
pub use range::{Dims, NdRange};
pub(crate) use table::KernelTable;

use self::args::{Arguments, Bind};
use self::table::Key;
use crate::{BuildOptions, Program, Queue, Result};

/// A kernel with its arguments, as a function from `cl_kernel!` returns it.
///
/// The first launch on a device builds the program. Later ones allocate nothing, and give the
/// driver only the arguments that have changed.
///
/// ```
/// clkernel::cl_kernel! {
///     kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }
/// }
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut x = queue.upload(&[1, 3])?;
/// let launch = twice(&mut x);
/// for _ in 0..3 {
///     // SAFETY: there is one work-item for each element of `x`.
///     unsafe { launch.launch(&queue, 2)? };
/// }
/// assert_eq!(queue.download(&x)?, [8, 24]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[must_use = "a kernel does not run until `.launch(&queue, range)` is called"]
pub struct Launch<'a, A> {
    key: Key<'a>,
    /// They are values and references, with nothing to drop. Saying so lets their borrows end at
    /// the launch's last use, although the caller cannot see their type.
    args: ManuallyDrop<A>,
    /// Two threads must not launch with the same `&mut` buffers at once.
    not_sync: PhantomData<Cell<()>>,
}

/// A kernel with its arguments and a contract, which makes launching it safe.
///
/// ```
/// clkernel::cl_kernel! {
///     #![unsafe(contract(twice: global[0] <= x.len()))]
///     kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }
/// }
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut x = queue.upload(&[1, 3])?;
/// twice(&mut x).launch(&queue, 2)?;
/// assert!(twice(&mut x).launch(&queue, 3).is_err());
/// assert_eq!(queue.download(&x)?, [2, 6]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[must_use = "a kernel does not run until `.launch(&queue, range)` is called"]
pub struct CheckedLaunch<'a, A>(Launch<'a, A>);

/// Kernel number `kernel` of `program`, with `args` for its parameters. `B` is the verdict on its
/// body: see [`Sound`].
#[inline]
pub fn launch<'a, B, A: Bind + 'a>(
    program: &'a Program,
    kernel: usize,
    args: A,
) -> Launch<'a, Arguments<A, B>> {
    Launch {
        key: Key {
            program,
            kernel,
            options: None,
        },
        args: ManuallyDrop::new(Arguments(args, PhantomData)),
        not_sync: PhantomData,
    }
}

/// Like [`launch`], under a contract.
///
/// # Safety
/// Every launch that keeps the contract meets the conditions of [`Launch::launch`].
#[inline]
pub unsafe fn checked<'a, B, A: Bind + 'a, F: Fn(usize, &Geometry) -> Option<bool> + 'a>(
    program: &'a Program,
    kernel: usize,
    args: Checked<A, F>,
) -> CheckedLaunch<'a, Arguments<Checked<A, F>, B>> {
    CheckedLaunch(launch(program, kernel, args))
}

impl<'a, A: Args> Launch<'a, A> {
    /// Enqueues the kernel over `range`, without waiting for it.
    ///
    /// # Errors
    /// If the program does not build, or the range or an argument does not suit the device.
    /// Nothing is then enqueued, and the queue stays usable.
    ///
    /// # Safety
    /// The types of the arguments are checked, but not what the kernel's body does with them, and
    /// on a CPU device it runs inside this process. Over this range and with these arguments, it
    /// must stay within its buffers and local memory, have no data race, reach each barrier with
    /// the whole work-group, and write nothing through a `const` pointer.
    #[inline]
    pub unsafe fn launch(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()> {
        // SAFETY: the caller vouches for the kernel.
        unsafe { submit::enqueue(&self.key, &*self.args, queue, &range.into()) }
    }

    /// Runs the kernel after the commands so far, waits for it, and gives the time that the device
    /// spent on it.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn time(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<Duration> {
        // SAFETY: the caller vouches for the kernel.
        unsafe { submit::time(&self.key, &*self.args, queue, &range.into()) }
    }

    /// Uses the program as built with `options`, in place of any given before.
    #[inline]
    pub fn options(mut self, options: &'a BuildOptions) -> Self {
        self.key.options = Some(options);
        self
    }
}

impl<'a, A: Args> CheckedLaunch<'a, A> {
    /// Checks the contract, and enqueues the kernel over `range` without waiting for it.
    ///
    /// # Errors
    /// [`ErrorKind::Contract`](crate::ErrorKind::Contract), quoting the broken clause, and those
    /// of [`Launch::launch`].
    #[inline]
    pub fn launch(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()> {
        // SAFETY: the arguments check the contract first, and its author vouches for the rest.
        unsafe { self.0.launch(queue, range) }
    }

    /// Like [`Launch::time`], after checking the contract.
    pub fn time(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<Duration> {
        // SAFETY: as in `launch`.
        unsafe { self.0.time(queue, range) }
    }

    /// Uses the program as built with `options`. They can change what the kernel does, so
    /// launching is `unsafe` again, and the contract is not checked.
    #[inline]
    pub fn options(self, options: &'a BuildOptions) -> Launch<'a, A> {
        self.0.options(options)
    }
}

impl<A> fmt::Debug for Launch<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch")
            .field("kernel", &self.key.spec().name)
            .finish_non_exhaustive()
    }
}

impl<A> fmt::Debug for CheckedLaunch<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CheckedLaunch").field(&self.0).finish()
    }
}
