//! The runtime beside bare driver calls, opencl3, ocl and PyOpenCL.
//!
//! `cargo run --release -p clkernel-bench [-- NAME...]` runs the named benchmarks, or all.

mod busy;
#[path = "../examples/conjugate_gradient/matrix.rs"]
mod matrix;
mod overhead;
mod peers;
mod solver;
mod stream;
mod work;

use std::error::Error;

use clkernel::Device;
use clkernel_bench::{Trial, Unit, compare};

use peers::{Peer, bare::Bare, ocl::Ocl, opencl3::Opencl3, ours::Ours, python::Python};
use work::{Launches, RANGE, System, Transfers};

const NAMES: [&str; 10] = [
    "launch",
    "run",
    "overhead",
    "threads",
    "transfer",
    "pinned",
    "temporary",
    "solver",
    "busy",
    "stream",
];

struct Field(Vec<Box<dyn Peer>>);

impl Field {
    fn new(device: &Device) -> Self {
        let mut peers: Vec<Box<dyn Peer>> = vec![
            Box::new(Ours(device.clone())),
            Box::new(Bare(Opencl3::new(device))),
            Box::new(Opencl3::new(device)),
            Box::new(Ocl::new(device)),
        ];
        match Python::start(device) {
            Some(python) => peers.push(Box::new(python)),
            None => println!("PyOpenCL is left out; `pip install pyopencl` adds it"),
        }
        Self(peers)
    }

    fn race<'a>(
        &'a self,
        title: &str,
        unit: Unit,
        rounds: usize,
        enter: impl Fn(&'a dyn Peer) -> Option<Trial<'a>>,
    ) {
        let contenders = self
            .0
            .iter()
            .filter_map(|peer| Some((peer.name(), enter(&**peer)?)));
        compare(title, unit, rounds, contenders.collect());
    }

    fn transfers<'a>(
        &'a self,
        kind: &str,
        sizes: &[usize],
        enter: impl Fn(&'a dyn Peer, Transfers) -> Option<Trial<'a>>,
    ) {
        // Largest first, which also takes clkernel past the traffic at which it starts to stage.
        for (verb, write) in [("write", true), ("read", false)] {
            for &bytes in sizes {
                let count = ((16 << 20) / bytes).clamp(1, 100);
                let (unit, rounds) = match bytes {
                    ..=0xffff => (Unit::Each(count), 101),
                    _ => (
                        Unit::Bytes(count * bytes),
                        if bytes > 16 << 20 { 15 } else { 41 },
                    ),
                };
                let work = Transfers {
                    bytes,
                    count,
                    write,
                };
                self.race(&format!("{kind}{verb} {bytes} B"), unit, rounds, |peer| {
                    enter(peer, work)
                });
            }
        }
    }

    fn run(&self, name: &str, device: &Device) -> clkernel::Result<()> {
        let count = 1000;
        match name {
            "launch" => {
                for (title, range, changing) in [
                    ("launch, same arguments", RANGE, false),
                    ("launch, all five change", RANGE, true),
                    ("launch of one work-item", 1, true),
                ] {
                    let work = Launches {
                        count,
                        range,
                        changing,
                    };
                    self.race(title, Unit::Each(count), 101, |peer| peer.launches(work));
                }
            }
            "run" => checked_launches(device, count),
            "overhead" => overhead::run(),
            "threads" => {
                let work = Launches {
                    count,
                    range: RANGE,
                    changing: true,
                };
                self.race(
                    "launch on eight threads",
                    Unit::Each(8 * count),
                    41,
                    |peer| peer.threads(8, work),
                );
            }
            "transfer" => {
                let sizes = [
                    256 << 20,
                    64 << 20,
                    16 << 20,
                    4 << 20,
                    1 << 20,
                    256 << 10,
                    4 << 10,
                    4,
                ];
                // Small reads take their faster way only in a program that makes many.
                let queue = clkernel::Queue::new(device)?;
                let byte = queue.zeros::<u8>(1)?;
                (0..1000).try_for_each(|_| queue.download(&byte).map(drop))?;
                drop(queue);
                // Where memory happens to lie changes a copy's speed by a tenth, so each round has
                // its own, and warms it first.
                self.transfers("", &sizes, |peer, work| {
                    Some(Box::new(move || {
                        let mut trial = peer.transfers(work).unwrap();
                        trial();
                        trial()
                    }))
                });
            }
            "pinned" => self.transfers("pinned ", &[256 << 20, 1 << 20], Peer::pinned_transfers),
            "temporary" => {
                for kib in [512, 4096] {
                    let title = format!("temporary of {kib} KiB");
                    self.race(&title, Unit::Each(100), 21, |peer| {
                        peer.temporaries(100, kib << 8)
                    });
                }
            }
            "solver" => {
                for side in [50, 256] {
                    let system = System::new(side);
                    self.race(
                        &format!("solver, {side} x {side} grid"),
                        Unit::Each(1),
                        21,
                        |peer| peer.solve(&system),
                    );
                }
            }
            "busy" => busy::run(device)?,
            _ => stream::run(device)?,
        }
        Ok(())
    }
}

/// `Module::call` and `run`, beside bare launches.
fn checked_launches(device: &Device, count: usize) {
    let (ours, bare) = (Ours(device.clone()), Bare(Opencl3::new(device)));
    for (title, changing) in [
        ("run, same arguments", false),
        ("run, all five change", true),
    ] {
        let work = Launches {
            count,
            range: RANGE,
            changing,
        };
        let contenders = vec![
            (bare.name(), bare.launches(work).unwrap()),
            ("launch", ours.macro_launches::<false>(work)),
            ("run", ours.macro_launches::<true>(work)),
            ("Module", ours.module_launches(work)),
        ];
        compare(title, Unit::Each(count), 101, contenders);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let device = Device::preferred()?;
    if wanted == [overhead::INNER] {
        overhead::inner(&device);
        return Ok(());
    }
    if let Some(unknown) = wanted.iter().find(|name| !NAMES.contains(&name.as_str())) {
        return Err(format!(
            "there is no benchmark `{unknown}`; choose from {}",
            NAMES.join(", ")
        )
        .into());
    }
    println!(
        "{device}, driver {}. In brackets: that time over the first's.",
        device.driver_version()
    );
    let field = Field::new(&device);
    for name in NAMES
        .iter()
        .filter(|&name| wanted.is_empty() || wanted.iter().any(|w| w == name))
    {
        field.run(name, &device)?;
    }
    Ok(())
}
