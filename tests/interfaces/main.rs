//! The front end's view of a program, held against a device's compiler.

mod branches;
mod guards;
mod includes;
mod layouts;

use clkernel::__private::{describe, launch, program};
use clkernel::{BuildOptions, Device, Program, Queue};
use clkernel_syntax::{Analysis, Guards, Input, Options, analyze};

fn input(text: &str, options: &str) -> Input {
    let mut input = Input::new("main.cl", text, ".");
    let (options, errors) = Options::parse(options);
    assert_eq!(errors, []);
    input.options = options;
    input
}

fn checked(input: &Input) -> Analysis {
    let analysis = analyze(input);
    let rendered: Vec<_> = analysis
        .diagnostics
        .iter()
        .map(|found| found.render(&analysis.sources))
        .collect();
    assert!(rendered.is_empty(), "{}", rendered.join("\n"));
    analysis
}

/// What the macro would emit, for a text that is only made at run time.
fn make_program(analysis: &Analysis, guards: Guards) -> &'static Program {
    Box::leak(Box::new(program(describe("main", analysis, guards))))
}

fn device() -> Device {
    Device::preferred().unwrap()
}

/// Options under which the device sees a macro that compile time did not.
fn elsewhere() -> BuildOptions {
    BuildOptions::new().define("ELSEWHERE", 1)
}

/// Runs the first kernel, which takes one `global ulong *` and fills `len` elements of it.
fn run(program: &'static Program, options: &BuildOptions, len: usize) -> Vec<u64> {
    let queue = Queue::new(&device()).unwrap();
    let mut out = queue.zeros::<u64>(len).unwrap();
    let call = launch::<(), _, 1>(program, 0, &mut *out).options(options);
    // SAFETY: one work-item runs, and writes at most `len` elements.
    unsafe { call.launch(&queue, 1) }.unwrap_or_else(|error| panic!("{error}"));
    queue.download(&out).unwrap()
}
