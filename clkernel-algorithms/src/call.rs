//! Calling one exported function from Rust.

use std::alloc::Layout;
use std::collections::HashMap;
use std::panic::Location;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bytemuck::{CheckedBitPattern, NoUninit};
use clkernel_runtime::__private::library::{self, CheckedFunction, Memory};
use clkernel_runtime::{NdRange, Program, Queue, Result};

use crate::function::{Function, Untyped};
use crate::launch::Caller;
use crate::source::{self, Source};

macro_rules! calls {
    ($($(#[$attribute:meta])* ($($argument:ident: $ty:ident),*);)*) => {$(
        impl<$($ty: NoUninit,)* R: CheckedBitPattern> Function<fn($($ty),*) -> R> {
            $(#[$attribute])*
            #[allow(clippy::too_many_arguments, reason = "they are the C function's")]
            #[track_caller]
            pub fn call(self, queue: &Queue, $($argument: $ty),*) -> Result<R> {
                let arguments = [$(bytemuck::bytes_of(&$argument)),*];
                let caller = Location::caller();
                let result = call(queue, self.untyped, &arguments, size_of::<R>(), caller)?;
                // Only a `bool` has invalid values, and the checked text gives it 0 or 1.
                Ok(bytemuck::checked::pod_read_unaligned(&result))
            }
        }
    )*};
}

calls! {
    /// Calls a function without parameters.
    ();
    /// Runs the function once on the queue's device, waits, and gives its result. It is for tests,
    /// since each call is a launch and two transfers. There is one for up to 12 parameters.
    ///
    /// ```
    /// use clkernel::{Device, ErrorKind, Queue, cl_kernel};
    ///
    /// cl_kernel! {
    ///     #![export(days_in)]
    ///     constant int DAYS[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    ///     int days_in(int month) { return DAYS[month - 1]; }
    /// }
    ///
    /// let queue = Queue::new(&Device::preferred()?)?;
    /// assert_eq!(days_in.call(&queue, 2)?, 28);
    /// assert_eq!(days_in.call(&queue, 13).unwrap_err().kind(), ErrorKind::Fault);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    ///
    /// # Errors
    /// The function faults, has a mistake, or uses something that cannot be checked.
    (a: A);
    /// Calls a function of two parameters.
    (a: A, b: B);
    #[doc(hidden)] (a: A, b: B, c: C);
    #[doc(hidden)] (a: A, b: B, c: C, d: D);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E, f: F);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E, f: F, g: G);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K);
    #[doc(hidden)] (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L);
}

/// A function, with the bytes that Rust gives its parameters and its result.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Callee {
    pub function: Arc<CheckedFunction>,
    pub parameters: Vec<Layout>,
    pub result: Layout,
}

fn call(
    queue: &Queue,
    function: Untyped,
    arguments: &[&[u8]],
    result_size: usize,
    caller: Caller,
) -> Result<Vec<u8>> {
    let mut result = vec![0; result_size];
    let callee = Callee {
        function: function.checked(queue, "function_")?,
        parameters: arguments.iter().copied().map(Layout::for_value).collect(),
        result: Layout::for_value(&*result),
    };
    let (program, function) = (program(&callee), &*callee.function);
    let faulting = Vec::from_iter(function.plan.is_some().then_some(function));

    // The last byte is there because neither a buffer nor a struct can be empty.
    let given = queue.upload(&[&*arguments.concat(), &[0]].concat())?;
    let given = Memory::reading(queue, "arguments", &given)?;
    library::fetch(queue, &mut result, |result| {
        let (buffers, range) = ([given.buffer(), result.buffer()], NdRange::new(1).local(1));
        // SAFETY: the kernel reads and writes structs of bytes that have the sizes of these two
        // buffers, and the checked function touches only its own variables.
        unsafe { library::launch(queue, &program, 0, &buffers, range, &faulting, caller) }
    })?;
    Ok(result)
}

/// Programs are never dropped. There is one for each function that the process calls.
fn program(callee: &Callee) -> Arc<Program> {
    static PROGRAMS: LazyLock<Mutex<HashMap<Callee, Arc<Program>>>> = LazyLock::new(Mutex::default);

    let mut programs = PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner);
    let make = || Arc::new(new_program(callee));
    programs.entry(callee.clone()).or_insert_with(make).clone()
}

fn new_program(callee: &Callee) -> Program {
    // A value is loaded, passed, converted to the function's own type, and passed again.
    const COPIES: u64 = 4;

    let Source { text, flags } = source::call(callee);
    let values = callee.parameters.iter().chain([&callee.result]);
    let value_bytes: u64 = values.map(|value| value.size() as u64).sum();
    let private_bytes = (callee.function.private_bytes).saturating_add(COPIES * value_bytes);

    let name = format!("call of {}", callee.function.name);
    let kernels = [("algorithms_call".to_owned(), 2)];
    library::program(name, text, flags, kernels.into_iter(), private_bytes)
}
