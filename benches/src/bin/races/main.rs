//! What the sanitizer costs, on seven kernels that each have a sound form and a racy one.
//!
//! `cargo run --release -p clkernel-bench --bin races [-- LOG2_N]` times them on 2^LOG2_N elements.
//! Under Oclgrind it times the kernels as they are written, so set `OCLGRIND_DATA_RACES=1` there.
//! `scripts/bench-racecheck` does the same for NVIDIA's tool.

use std::env;
use std::error::Error;
use std::time::{Duration, Instant};

use clkernel::__private::{self as hidden, Argument, Safeguard, Sanitize, TestSwitches};
use clkernel::{Buffer, Device, DeviceKind, NdRange, Program, Queue};
use clkernel_bench::cpu_time;
use clkernel_syntax::{Guards, Input, analyze};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const KERNELS: [&str; 7] = [
    "reduction",
    "tiled_product",
    "histogram",
    "stencil",
    "scatter",
    "scan",
    "bytes",
];
const ROUNDS: usize = 7;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Plain,
    Sanitized,
    /// Even the objects that are proved free of races have a shadow.
    AllShadowed,
}

fn main() -> Result<()> {
    let device = Device::preferred()?;
    let is_oclgrind = device.platform() == "Oclgrind";
    let log2_len = match env::args().nth(1) {
        Some(text) => text.parse()?,
        None if is_oclgrind => 14,
        None if device.kind() == DeviceKind::Gpu => 24,
        None => 22,
    };
    if !(12..=30).contains(&log2_len) {
        return Err("LOG2_N must lie between 12 and 30".into());
    }
    println!(
        "{device}, driver {}, 2^{log2_len} elements",
        device.driver_version()
    );
    let mut bench = Bench::new(&device, log2_len)?;
    if is_oclgrind {
        simulate(&mut bench)
    } else {
        sanitize(&mut bench)
    }
}

fn sanitize(bench: &mut Bench) -> Result<()> {
    let programs = [Way::Plain, Way::Sanitized, Way::AllShadowed].map(|way| program(false, way));
    let racy = program(true, Way::Sanitized);
    println!("| Kernel | Time | Slowdown | Without the proof | The racy form |");
    println!("| --- | --- | --- | --- | --- |");

    let mut rows = Vec::new();
    for kernel in KERNELS {
        let expected = bench.result(&programs[0], kernel)?;
        for program in &programs[1..] {
            if bench.result(program, kernel)? != expected {
                return Err(format!("`{kernel}` gives another result when it is sanitized").into());
            }
        }
        let mut best = [Duration::MAX; 3];
        for _ in 0..ROUNDS {
            for (best, program) in best.iter_mut().zip(&programs) {
                *best = bench.run(program, kernel)?.min(*best);
            }
        }
        let verdict = match bench.result(&racy, kernel) {
            Ok(_) => "Missed".to_owned(),
            Err(error) => error.to_string().lines().take(1).collect(),
        };
        let [time, others @ ..] = best;
        let [usual, worst] = others.map(|other| other.div_duration_f64(time));
        println!("| {kernel} | {time:.1?} | {usual:.1} | {worst:.1} | {verdict} |");
        rows.push([usual, worst]);
    }
    let [usual, worst] = [0, 1].map(|column| {
        let logarithms = rows.iter().map(|row| row[column].ln());
        (logarithms.sum::<f64>() / rows.len() as f64).exp()
    });
    println!("| Geometric mean | | {usual:.1} | {worst:.1} | |");
    Ok(())
}

/// Oclgrind prints what it finds in a racy form after that kernel's line.
fn simulate(bench: &mut Bench) -> Result<()> {
    let [sound, racy] = [false, true].map(|is_racy| program(is_racy, Way::Plain));
    for kernel in KERNELS {
        sound.build(bench.queue.device())?;
        println!("{kernel}: {:.1?}", bench.launch(&sound, kernel, false)?);
        bench.launch(&racy, kernel, false)?;
    }
    Ok(())
}

fn program(is_racy: bool, way: Way) -> Program {
    let source = format!(
        "#define RACY {}\n{}",
        u8::from(is_racy),
        include_str!("kernels.cl")
    );
    let analysis = analyze(&Input::new("kernels.cl", &source, "."));
    let switches = TestSwitches {
        sanitize: Some(if way == Way::Plain {
            Sanitize::NONE
        } else {
            Sanitize::USUAL
        }),
        without_race_proof: way == Way::AllShadowed,
        // The host would refuse most of the racy forms before the device saw them.
        without: Some(Safeguard::CertainRaces),
        ..TestSwitches::default()
    };
    hidden::program_under_test(hidden::describe("races", &analysis, Guards::With), switches)
}

struct Bench {
    queue: Queue,
    log2_len: u32,
    out: Buffer<u32>,
    permutation: Buffer<u32>,
}

impl Bench {
    fn new(device: &Device, log2_len: u32) -> Result<Self> {
        let queue = Queue::new(device)?;
        let mut permutation = Vec::from_iter(0..1u32 << log2_len);
        fastrand::Rng::with_seed(1).shuffle(&mut permutation);
        Ok(Self {
            log2_len,
            out: queue.zeros(permutation.len())?,
            permutation: queue.upload(&permutation)?,
            queue,
        })
    }

    /// The argument `n`, and the range.
    fn sizes(&self, kernel: &str) -> (u32, NdRange) {
        let (len, order) = (1usize << self.log2_len, 1usize << (self.log2_len / 2 - 2));
        match kernel {
            "tiled_product" => (order as u32, NdRange::new([order, order]).local([16, 16])),
            "histogram" => (len as u32, NdRange::new(len / 16).local(256)),
            _ => (len as u32, NdRange::new(len).local(256)),
        }
    }

    fn result(&mut self, program: &Program, kernel: &str) -> Result<Vec<u32>> {
        self.run(program, kernel)?;
        Ok(self.queue.download(&self.out)?)
    }

    fn run(&mut self, program: &Program, kernel: &str) -> Result<Duration> {
        self.launch(program, kernel, true)
    }

    /// The time from the call to its end, so with the clearing of the shadow. On a CPU it is CPU time.
    fn launch(&mut self, program: &Program, kernel: &str, is_checked: bool) -> Result<Duration> {
        let ((n, range), queue) = (self.sizes(kernel), &self.queue);
        queue.fill(&mut self.out, 0)?;
        queue.finish()?;
        let n = n.to_ne_bytes();
        let arguments = [
            Argument::buffer_mut(&mut self.out),
            Argument::buffer(&self.permutation),
            Argument::value(&n),
        ];
        let launch = hidden::call(program, kernel, &arguments)?;
        let (start, cpu_start) = (Instant::now(), cpu_time());
        match is_checked {
            true => launch.run(queue, range)?,
            // SAFETY: with these sizes each kernel stays within its buffers, racy or not.
            false => unsafe { launch.launch(queue, range)? },
        }
        queue.finish()?;
        Ok(match queue.device().kind() {
            DeviceKind::Cpu => cpu_time() - cpu_start,
            _ => start.elapsed(),
        })
    }
}
