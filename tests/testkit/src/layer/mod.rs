//! A layer over the OpenCL loader that counts driver calls and makes a real driver misbehave.
//!
//! A call passes through `watch`, which counts or fails it, then `distort` and `habits`, then
//! the loader.

mod distort;
mod entry;
mod exports;
mod habits;
mod persona;
mod watch;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use entry::{LOADER, REAL_LOADER, library, loader};
use opencl_sys::{CL_KERNEL_FUNCTION_NAME, CL_KERNEL_NUM_ARGS, CL_PROGRAM_KERNEL_NAMES};
pub use persona::Persona;

use crate::Child;

/// In the parent, runs the current test in a child under the layer, requires it to pass, and gives
/// `None`. In that child, gives the layer.
#[track_caller]
pub fn under_layer() -> Option<Layer> {
    Child::new().layer().enter().then(Layer::install)
}

/// A kind of driver object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is named for its OpenCL type")]
pub enum Handle {
    Context,
    Queue,
    Memory,
    Sampler,
    Program,
    Kernel,
    Event,
}

type Rewrite = Arc<dyn Fn(Vec<u8>) -> Vec<u8> + Send + Sync>;

struct State {
    /// Holds every watched call, so that a misspelt name is noticed.
    calls: BTreeMap<&'static str, Call>,
    events_requested: usize,
    /// The references that the application holds to each object.
    references: BTreeMap<(Handle, usize), usize>,
    answers: BTreeMap<(&'static str, u32), Rewrite>,
    /// Answers that are given without asking the driver, which may not know the query.
    claims: BTreeMap<(&'static str, u32), Vec<u8>>,
    habits: habits::Habits,
    source: Option<Rewrite>,
    kernel_suffix: Option<String>,
    platform_copies: usize,
    build_options: Vec<String>,
}

#[derive(Default)]
struct Call {
    count: usize,
    passes_left: usize,
    failures_left: usize,
    code: i32,
    before: Option<Arc<dyn Fn() + Send + Sync>>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State {
        calls: BTreeMap::new(),
        events_requested: 0,
        references: BTreeMap::new(),
        answers: BTreeMap::new(),
        claims: BTreeMap::new(),
        habits: habits::Habits::NONE,
        source: None,
        kernel_suffix: None,
        platform_copies: 1,
        build_options: Vec::new(),
    });
    STATE.lock().unwrap_or_else(|poison| poison.into_inner())
}

/// Controls the layer in this process. Calls go by their C names, such as `"clCreateBuffer"`.
#[derive(Clone, Copy, Debug)]
pub struct Layer(());

impl Layer {
    /// Takes control of the layer. Call it before any other use of OpenCL, in a process started
    /// with [`Child::layer`].
    pub fn install() -> Self {
        entry::connect();
        Self(())
    }

    #[track_caller]
    fn call<T>(self, name: &str, access: impl FnOnce(&mut Call) -> T) -> T {
        match state().calls.get_mut(name) {
            Some(call) => access(call),
            None => panic!("the layer does not watch `{name}`"),
        }
    }

    /// How often a call was made since the last [`reset`](Self::reset), failed ones included.
    #[track_caller]
    pub fn count(self, call: &str) -> usize {
        self.call(call, |call| call.count)
    }

    /// The count of each call that was made since the last [`reset`](Self::reset).
    pub fn counts(self) -> BTreeMap<&'static str, usize> {
        let state = state();
        let counts = state.calls.iter().map(|(name, call)| (*name, call.count));
        counts.filter(|(_, count)| *count > 0).collect()
    }

    /// How many enqueued commands asked for an event since the last [`reset`](Self::reset).
    pub fn events_requested(self) -> usize {
        state().events_requested
    }

    /// How many objects of a kind the process has made or retained, and not released.
    pub fn live(self, kind: Handle) -> usize {
        let state = state();
        state.references.keys().filter(|key| key.0 == kind).count()
    }

    /// The options of each build that has reached the driver.
    pub fn build_options(self) -> Vec<String> {
        state().build_options.clone()
    }

    /// Sets the counts of calls and of requested events to zero.
    pub fn reset(self) {
        let mut state = state();
        state.calls.values_mut().for_each(|call| call.count = 0);
        state.events_requested = 0;
    }

    /// Fails the next `times` such calls with `code`, before they reach the driver.
    #[track_caller]
    pub fn fail(self, call: &str, code: i32, times: usize) {
        self.fail_after(call, 0, code, times);
    }

    /// Like [`fail`](Self::fail), once `passes` such calls have gone through.
    #[track_caller]
    pub fn fail_after(self, call: &str, passes: usize, code: i32, times: usize) {
        self.call(call, |call| {
            (call.passes_left, call.code, call.failures_left) = (passes, code, times);
        });
    }

    /// Runs `action` on the calling thread before each such call. It may block.
    #[track_caller]
    pub fn before(self, call: &str, action: impl Fn() + Send + Sync + 'static) {
        self.call(call, |call| call.before = Some(Arc::new(action)));
    }

    /// Rewrites the driver's answer to one query of a platform, device, program, build, kernel or event.
    #[track_caller]
    pub fn answer(
        self,
        call: &'static str,
        query: u32,
        rewrite: impl Fn(Vec<u8>) -> Vec<u8> + Send + Sync + 'static,
    ) {
        assert!(distort::QUERIES.contains(&call), "cannot rewrite `{call}`");
        state().answers.insert((call, query), Arc::new(rewrite));
    }

    /// Like [`answer`](Self::answer), for a query that gives text.
    #[track_caller]
    pub fn answer_text(
        self,
        call: &'static str,
        query: u32,
        rewrite: impl Fn(&str) -> String + Send + Sync + 'static,
    ) {
        self.answer(call, query, move |bytes| {
            (rewrite(String::from_utf8_lossy(&bytes).trim_end_matches('\0')) + "\0").into_bytes()
        });
    }

    /// Like [`answer`](Self::answer), with an answer that does not depend on the driver's.
    #[track_caller]
    pub fn claim(self, call: &'static str, query: u32, answer: impl Into<Vec<u8>>) {
        assert!(distort::QUERIES.contains(&call), "cannot rewrite `{call}`");
        state().claims.insert((call, query), answer.into());
    }

    /// Rewrites each program's source on its way to the driver.
    pub fn rewrite_source(self, rewrite: impl Fn(&str) -> String + Send + Sync + 'static) {
        state().source = Some(Arc::new(move |bytes| {
            rewrite(&String::from_utf8_lossy(&bytes)).into_bytes()
        }));
    }

    /// Has the loader give its whole list of platforms `times` over.
    pub fn repeat_platforms(self, times: usize) {
        state().platform_copies = times;
    }

    /// Has every kernel claim `count` arguments.
    pub fn claim_argument_count(self, count: u32) {
        self.answer("clGetKernelInfo", CL_KERNEL_NUM_ARGS, move |_| {
            count.to_ne_bytes().into()
        });
    }

    /// Has the driver know every kernel only by its name with `suffix`, such as `.1`, appended.
    pub fn rename_kernels(self, suffix: &'static str) {
        let rename = move |names: &str| {
            let names = names.split(';').map(|name| format!("{name}{suffix}"));
            names.collect::<Vec<_>>().join(";")
        };
        self.answer_text("clGetProgramInfo", CL_PROGRAM_KERNEL_NAMES, rename);
        self.answer_text("clGetKernelInfo", CL_KERNEL_FUNCTION_NAME, rename);
        state().kernel_suffix = Some(suffix.into());
    }
}
