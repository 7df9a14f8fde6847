//! The front end's view of a program, held against a device's compiler.

mod guards;
mod includes;
mod layouts;

use clkernel::__private::{KernelSpec, LineRun, ProgramSpec, launch, program};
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
    fn leak(text: &str) -> &'static str {
        text.to_owned().leak()
    }
    fn leak_all<T, U>(items: &[T], convert: impl FnMut(&T) -> U) -> &'static [U] {
        items.iter().map(convert).collect::<Vec<_>>().leak()
    }
    let source = analysis.device_source(guards);
    let spec = ProgramSpec {
        name: "main",
        source: leak(&source.text),
        defines_end: source.defines_end,
        flags: leak_all(&source.flags, |flag| leak(flag)),
        lines: leak_all(&source.lines, |run| LineRun {
            start: run.start,
            file: leak(&run.file),
            line: run.line,
        }),
        guards: leak_all(&source.guards, |phrase| leak(phrase)),
        kernels: leak_all(&analysis.kernels, |kernel| KernelSpec {
            name: leak(&kernel.name.text),
            signature: leak(&kernel.signature),
            params: leak_all(&kernel.params, |param| leak(&param.name.text)),
            condition: kernel.condition.as_deref().map(leak),
        }),
        spirv: None,
    };
    Box::leak(Box::new(program(Box::leak(Box::new(spec)))))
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
    let call = launch(program, 0, &mut *out).options(options);
    // SAFETY: one work-item runs, and writes at most `len` elements.
    unsafe { call.launch(&queue, 1) }.unwrap_or_else(|error| panic!("{error}"));
    drop(call);
    queue.download(&out).unwrap()
}
