//! Launching kernels.
//!
//! Every launch becomes a `Request`, and takes the one path in `submit`:
//!
//! | Step | Modules |
//! | --- | --- |
//! | Find or build the queue's entry for the kernel | `table`, `divert`, `entry`, `form`, `embedded` |
//! | Shape the range, check the contract and pick a form | `shape`, `contract`, `inputs`, `planner`, `pinned`, `sanitizing`, `racy` |
//! | Refuse a race that is certain | `races`, `pace` |
//! | Put a faster form in its place | `tune` |
//! | Set the arguments | `binder`, `views`, `local`, `hidden`, `shadow` |
//! | Enqueue, or say why not | `enqueue`, `tried`, `explain` |
//! | Pass poison on to what it writes | `flow` |
//! | Log | `trace` |

mod args;
mod argument;
mod binder;
mod contract;
mod divert;
mod embedded;
mod enqueue;
mod entry;
mod explain;
mod flow;
mod form;
mod grouping;
mod hidden;
mod inputs;
mod limits;
mod list;
mod local;
mod pace;
mod padding;
mod pinned;
mod planner;
mod races;
mod racy;
mod range;
mod request;
mod sanitizing;
mod shadow;
mod shape;
mod submit;
mod table;
mod trace;
mod tried;
mod tune;
mod views;

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::panic::Location;
use std::time::Duration;

pub use args::{Args, Local, Runnable, Sound, Value};
pub use argument::Argument;
pub(crate) use argument::Role;
pub use contract::{Checked, Contract, Geometry};
pub use limits::KernelLimits;
pub use list::{ArgList, IntoArg};
pub(crate) use list::{ListItem, RustType};
pub use range::NdRange;

use self::args::{Arguments, Tree};
use self::list::SealedList;
use self::request::{Key, Request};
use crate::frontend::CheckedFunction;
use crate::{BuildOptions, Device, Error, Program, Queue, Result, driver};

/// A kernel with its arguments, as a function from `cl_kernel!` or
/// [`Module::call`](crate::Module::call) returns it.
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
///     launch.run(&queue, 2)?;
/// }
/// assert_eq!(queue.download(&x)?, [8, 24]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[must_use = "a kernel does not run until `.run(&queue, range)` is called"]
pub struct Launch<'a, A> {
    key: Key<'a>,
    /// They are values and references, with nothing to drop. Saying so lets their borrows end at
    /// the launch's last use, although the caller cannot see their type.
    args: ManuallyDrop<A>,
    /// A module's kernel has its arguments here instead, where they are freed.
    list: Option<SealedList<'a>>,
    allows_races: bool,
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
#[must_use = "a kernel does not run until `.run(&queue, range)` is called"]
pub struct CheckedLaunch<'a, A>(Launch<'a, A>);

/// Kernel number `kernel` of `program`, with `args` for its `N` parameters. `B` is the verdict on
/// its body: see [`Sound`].
#[inline]
pub fn launch<'a, B, A: Tree + 'a, const N: usize>(
    program: &'a Program,
    kernel: usize,
    args: A,
) -> Launch<'a, Arguments<A, B, N>> {
    Launch::new(program, kernel, Arguments(args, PhantomData))
}

/// Like [`launch`], with a list that has been held to the kernel's signature.
#[inline]
pub(crate) fn listed<'a>(program: &'a Program, kernel: usize, list: ArgList<'a>) -> Launch<'a, ()> {
    Launch {
        list: Some(SealedList::new(list)),
        ..Launch::new(program, kernel, ())
    }
}

/// Like [`launch`], under a contract.
///
/// # Safety
/// Every launch that keeps the contract meets the conditions of [`Launch::launch`].
#[inline]
pub unsafe fn checked<'a, B, A, F, const N: usize>(
    program: &'a Program,
    kernel: usize,
    args: Checked<A, F>,
) -> CheckedLaunch<'a, Arguments<Checked<A, F>, B, N>>
where
    A: Tree + 'a,
    F: Fn(usize, &Geometry) -> Option<bool> + 'a,
{
    CheckedLaunch(launch(program, kernel, args))
}

/// The kernel `name` of `program`, with a list of arguments. Only their number is checked.
///
/// # Errors
/// If there is no such kernel, or that number is wrong.
pub fn call<'a>(
    program: &'a Program,
    name: &str,
    args: &'a [Argument<'a>],
) -> Result<Launch<'a, impl Runnable + 'a + use<'a>>> {
    let kernels = &program.spec().kernels;
    let index = kernels.iter().position(|kernel| kernel.name == name);
    let index = index.ok_or_else(|| Error::invalid(format_args!("there is no kernel `{name}`")))?;
    let (declared, given) = (kernels[index].params.len(), args.len());
    if declared != given {
        return Err(Error::invalid(format_args!(
            "kernel `{name}` takes {declared} arguments, but was given {given}"
        )));
    }
    Ok(Launch::new(program, index, args))
}

/// Launches a kernel of the algorithms as it is written. If any of `functions` can fault, it takes
/// a `Number::Tag` and the records after `arguments`.
///
/// # Safety
/// As for [`Launch::launch`], and `arguments` suit its parameters.
pub(crate) unsafe fn launch_ours(
    queue: &Queue,
    (program, kernel): (&Program, usize),
    (functions, caller): (&[&CheckedFunction], &'static Location<'static>),
    arguments: &[Argument<'_>],
    range: &NdRange,
) -> Result<()> {
    let request = Request {
        key: Key::new(program, kernel),
        queue,
        range,
        arguments,
        contract: None,
        functions,
        is_timed: false,
        allows_races: false,
        caller,
    };
    // SAFETY: the caller's conditions are passed on.
    unsafe { submit::submit(&request) }.map(drop)
}

/// Waits for a timed launch, which has no event if its range was empty.
fn duration(queue: &Queue, event: Option<driver::Event>) -> Result<Duration> {
    let Some(event) = event else {
        return Ok(Duration::ZERO);
    };
    event.wait()?;
    if queue.timeline().faults.may_report() {
        queue.finish()?;
    }
    event.duration()
}

/// Whether a launch is of the checked kernel, or of the text as it is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Checked,
    AsWritten,
}

impl<'a, A: Args> Launch<'a, A> {
    #[inline]
    fn new(program: &'a Program, kernel: usize, args: A) -> Self {
        Self {
            key: Key::new(program, kernel),
            args: ManuallyDrop::new(args),
            list: None,
            allows_races: false,
            not_sync: PhantomData,
        }
    }

    /// Enqueues the kernel over `range`, without waiting for it, in a form that cannot leave its
    /// arguments and its own variables.
    ///
    /// Accesses that are proved safe cost nothing, and the device checks the rest. Where the range
    /// names no work-group and the kernel cannot tell, a good one is picked for it.
    ///
    /// # Errors
    /// [`ErrorKind::Fault`](crate::ErrorKind::Fault) if the host can tell that the kernel would
    /// leave its bounds or race. Otherwise a fault poisons the `&mut` arguments, so that every read of
    /// them, or of what is computed from them, gives it. [`Queue::finish`] reports it too.
    ///
    /// [`ErrorKind::Uncheckable`](crate::ErrorKind::Uncheckable) if the device's macros or the
    /// options bring in something that cannot be checked, and those of [`launch`](Self::launch).
    #[inline]
    #[track_caller]
    pub fn run(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()>
    where
        A: Runnable,
    {
        // SAFETY: the launch is checked.
        unsafe { self.submit(queue, &range.into(), Mode::Checked, false) }.map(drop)
    }

    /// Like [`run`](Self::run), but waits for the kernel, reports its fault, and gives the time that
    /// the device spent on it.
    ///
    /// # Errors
    /// As for [`run`](Self::run) and [`Queue::finish`].
    #[track_caller]
    pub fn run_timed(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<Duration>
    where
        A: Runnable,
    {
        // SAFETY: the launch is checked.
        let event = unsafe { self.submit(queue, &range.into(), Mode::Checked, true) }?;
        duration(queue, event)
    }

    /// Builds all that [`run`](Self::run) would with these arguments and this range, stores it in
    /// the cache, and runs nothing. It moves the wait for the compiler to a time of your choice.
    ///
    /// ```
    /// clkernel::cl_kernel! {
    ///     kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }
    /// }
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let mut x = queue.upload(&[1, 3])?;
    /// twice(&mut x).prepare(&queue, 2)?;
    /// assert_eq!(queue.download(&x)?, [1, 3]);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the kernel does not build or cannot be checked, the range does not suit the device, or
    /// the host can tell that `run` would fault.
    #[track_caller]
    pub fn prepare(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()>
    where
        A: Runnable,
    {
        self.with_request(queue, &range.into(), Mode::Checked, false, submit::prepare)
    }

    /// Enqueues the kernel over `range` as it is written, unchecked and without waiting for it.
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
    #[track_caller]
    pub unsafe fn launch(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()> {
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.submit(queue, &range.into(), Mode::AsWritten, false) }.map(drop)
    }

    /// Runs the kernel after the commands so far, waits for it, and gives the time that the device
    /// spent on it.
    ///
    /// # Errors
    /// As for [`launch`](Self::launch) and [`Queue::finish`].
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    #[track_caller]
    pub unsafe fn time(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<Duration> {
        // SAFETY: the caller vouches for the kernel.
        let event = unsafe { self.submit(queue, &range.into(), Mode::AsWritten, true) }?;
        duration(queue, event)
    }

    /// What `device` says of the kernel as it is written, which is built for that if need be. The
    /// arguments play no part.
    ///
    /// # Errors
    /// If the program does not build.
    pub fn limits(&self, device: &Device) -> Result<KernelLimits> {
        KernelLimits::of(&self.key, device)
    }

    /// Uses the program as built with `options`, in place of any given before.
    #[inline]
    pub fn options(mut self, options: &'a BuildOptions) -> Self {
        self.key.options = Some(options);
        self
    }

    /// Lets [`run`](Self::run) launch a kernel that races by design. It still cannot leave its
    /// bounds, but the values that it races on are unspecified.
    ///
    /// ```
    /// clkernel::cl_kernel! {
    ///     kernel void any_id(global uint *id) { *id = get_global_id(0); }
    /// }
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let mut id = queue.zeros(1)?;
    /// assert!(any_id(&mut id).run(&queue, 8).is_err());
    /// any_id(&mut id).allow_races().run(&queue, 8)?;
    /// assert!(queue.download(&id)?[0] < 8);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    #[inline]
    pub fn allow_races(mut self) -> Self {
        self.allows_races = true;
        self
    }

    /// # Safety
    /// As for `launch`, unless the mode is checked.
    #[inline]
    #[track_caller]
    unsafe fn submit(
        &self,
        queue: &Queue,
        range: &NdRange,
        mode: Mode,
        is_timed: bool,
    ) -> Result<Option<driver::Event>> {
        // SAFETY: the caller's conditions are passed on.
        let submit = |request: &Request<'_>| unsafe { submit::submit(request) };
        self.with_request(queue, range, mode, is_timed, submit)
    }

    #[inline(always)]
    #[track_caller]
    fn with_request<T>(
        &self,
        queue: &Queue,
        range: &NdRange,
        mode: Mode,
        is_timed: bool,
        act: impl FnOnce(&Request<'_>) -> T,
    ) -> T {
        let caller = Location::caller();
        self.args.lend(|typed, contract| {
            let request = Request {
                key: Key {
                    is_checked: mode == Mode::Checked,
                    ..self.key
                },
                queue,
                range,
                arguments: self.list.as_ref().map_or(typed, SealedList::arguments),
                contract: contract.filter(|_| self.key.options.is_none()),
                functions: &[],
                is_timed,
                allows_races: self.allows_races,
                caller,
            };
            act(&request)
        })
    }
}

impl<'a, A: Args> CheckedLaunch<'a, A> {
    /// Like [`Launch::run`], after checking the contract.
    ///
    /// # Errors
    /// Those of [`Launch::run`] and of [`launch`](Self::launch).
    #[inline]
    #[track_caller]
    pub fn run(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()>
    where
        A: Runnable,
    {
        self.0.run(queue, range)
    }

    /// Like [`Launch::run_timed`], after checking the contract.
    ///
    /// # Errors
    /// As for [`run`](Self::run) and [`Queue::finish`].
    #[track_caller]
    pub fn run_timed(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<Duration>
    where
        A: Runnable,
    {
        self.0.run_timed(queue, range)
    }

    /// Like [`Launch::prepare`], after checking the contract.
    ///
    /// # Errors
    /// Those of [`Launch::prepare`], or the contract is broken.
    #[track_caller]
    pub fn prepare(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()>
    where
        A: Runnable,
    {
        self.0.prepare(queue, range)
    }

    /// Checks the contract, and enqueues the kernel over `range` without waiting for it.
    ///
    /// # Errors
    /// [`ErrorKind::Contract`](crate::ErrorKind::Contract), quoting the broken clause, and those
    /// of [`Launch::launch`].
    #[inline]
    #[track_caller]
    pub fn launch(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<()> {
        // SAFETY: the arguments check the contract first, and its author vouches for the rest.
        unsafe { self.0.launch(queue, range) }
    }

    /// Like [`Launch::time`], after checking the contract.
    ///
    /// # Errors
    /// As for [`launch`](Self::launch) and [`Queue::finish`].
    #[track_caller]
    pub fn time(&self, queue: &Queue, range: impl Into<NdRange>) -> Result<Duration> {
        // SAFETY: as in `launch`.
        unsafe { self.0.time(queue, range) }
    }

    /// Like [`Launch::limits`].
    ///
    /// # Errors
    /// If the program does not build.
    pub fn limits(&self, device: &Device) -> Result<KernelLimits> {
        self.0.limits(device)
    }

    /// Uses the program as built with `options`. They can change what the kernel does, so the
    /// contract is not checked, and only `run` stays safe.
    #[inline]
    pub fn options(self, options: &'a BuildOptions) -> Launch<'a, A> {
        self.0.options(options)
    }

    /// Like [`Launch::allow_races`].
    #[inline]
    pub fn allow_races(self) -> Self {
        Self(self.0.allow_races())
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
