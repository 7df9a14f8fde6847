//! Time and memory at ten times the input, for each way in which a program can grow.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clkernel_bench::{median, timed};
use clkernel_syntax::Input;

const SMALL: usize = 2000;
const ROUNDS: usize = 9;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

fn count(added: usize, freed: usize) {
    let live = LIVE.load(Relaxed).wrapping_add(added).wrapping_sub(freed);
    LIVE.store(live, Relaxed);
    PEAK.store(PEAK.load(Relaxed).max(live), Relaxed);
}

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// A name, the text before, the part that repeats with `@` for its number, and the text after.
const SHAPES: [[&str; 4]; 13] = [
    [
        "kernels",
        "",
        "kernel void k@(float a, global float *x) { x[get_global_id(0)] *= a; }\n",
        "",
    ],
    [
        "types",
        "",
        "typedef struct { char c; float4 v[2]; } T@; kernel void k@(global T@ *t) {}\n",
        "",
    ],
    [
        "conditionals",
        "",
        "#ifndef A@\nstruct S@ { int a; }; kernel void k@(struct S@ s) {}\n#else\n#endif\n",
        "",
    ],
    [
        "macros",
        "#define ADD(a, b) ((a) + (b))\nkernel void k(global int *x) {\n",
        "#define M@ ADD(@, 1)\nx[@] = ADD(M@, ADD(1, 2));\n",
        "}",
    ],
    [
        "fields",
        "struct S {\n",
        "int f@;\n",
        "}; kernel void k(global struct S *s) {}",
    ],
    [
        "parameters",
        "kernel void k(int first\n",
        ", global float *p@\n",
        ") {}",
    ],
    [
        "table",
        "constant uint TABLE[] = {\n",
        "0x@,\n",
        "}; kernel void k(void) {}",
    ],
    [
        "statements",
        "kernel void k(global float4 *x, int n) {\n",
        "float4 v@ = x[n + @]; if (v@.x > 0) x[n] += sqrt(v@) * 2;\n",
        "}",
    ],
    [
        "terms",
        "kernel void k(global float *x) { x[0] = 0\n",
        "+ x[@] * 2\n",
        "; }",
    ],
    [
        "else-ifs",
        "kernel void k(global int *x, int n) { if (n == 0) x[0] = 1;\n",
        "else if (n == @) x[@] = n;\n",
        "}",
    ],
    [
        "cases",
        "kernel void k(global int *x, int n) { switch (n) {\n",
        "case @: x[@] = n; break;\n",
        "} }",
    ],
    [
        "labels",
        "kernel void k(global int *x) {\n",
        "if (x[@]) goto past@; x[0]++; past@:;\n",
        "}",
    ],
    [
        "helpers",
        "",
        "int f@(int a) { return a + @; } kernel void k@(global int *x) { *x = f@(1); }\n",
        "",
    ],
];

/// Prints the seconds and the peak bytes that one input takes.
pub fn measure(shape: &str, count: usize) {
    let [name, before, part, after] = SHAPES.into_iter().find(|found| found[0] == shape).unwrap();
    let parts: String = (0..count)
        .map(|n| part.replace('@', &format!("{}", 100_000 + n)))
        .collect();
    let input = Input::new(name, [before, &parts, after].concat(), ".");
    let live = LIVE.load(Relaxed);
    PEAK.store(live, Relaxed);
    let time = timed(|| drop(crate::read(&input)));
    println!("{} {}", time.as_secs_f64(), PEAK.load(Relaxed) - live);
}

/// Each measurement has its own process, so that neither size finds memory that is already mapped.
pub fn run() {
    for [name, ..] in SHAPES {
        let (mut times, mut bytes) = ([Vec::new(), Vec::new()], [0.0; 2]);
        for _ in 0..ROUNDS {
            for (side, count) in [SMALL, 10 * SMALL].into_iter().enumerate() {
                let mut command = Command::new(std::env::current_exe().unwrap());
                let output = command
                    .args(["--shape", name, &count.to_string()])
                    .output()
                    .unwrap();
                let printed = String::from_utf8(output.stdout).unwrap();
                let figures: Vec<f64> = printed
                    .split_whitespace()
                    .map(|word| word.parse().unwrap())
                    .collect();
                times[side].push(1e3 * figures[0]);
                bytes[side] = figures[1] / 1e6;
            }
        }
        let [little, much] = bytes;
        let [small, large] = times.map(median);
        println!(
            "10 times the {name:<12} | {small:.1} to {large:.1} ms ({:.1}x) | {little:.1} to {much:.1} MB ({:.1}x)",
            large / small,
            much / little
        );
    }
}
