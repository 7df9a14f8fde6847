//! `run` beside `unsafe launch` of the same text, with equal results.
//!
//! `cargo run --release -p clkernel-bench --bin run [-- NAME...]` runs the named benchmarks, or
//! all. `KERNELS` keeps only the kernels whose names hold it.

mod common;
mod host;
#[path = "../../../examples/conjugate_gradient/matrix.rs"]
mod matrix;
mod race;
mod solver;

use std::env;
use std::error::Error;

use clkernel::{Device, DeviceKind, Queue};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const NAMES: [&str; 5] = ["common", "padding", "stopping", "launch", "solver"];

fn main() -> Result<()> {
    let wanted: Vec<String> = env::args().skip(1).collect();
    if let Some(unknown) = wanted.iter().find(|name| !NAMES.contains(&name.as_str())) {
        let names = NAMES.join(", ");
        return Err(format!("there is no benchmark `{unknown}`; choose from {names}").into());
    }
    let device = Device::preferred()?;
    let (queue, is_gpu) = (Queue::new(&device)?, device.kind() == DeviceKind::Gpu);
    println!(
        "{device}, driver {}. A ratio is the time of `run` over that of `launch`.",
        device.driver_version()
    );

    let is_wanted = |name: &&str| wanted.is_empty() || wanted.iter().any(|each| each == name);
    for name in NAMES.into_iter().filter(is_wanted) {
        println!("\n{name}");
        match name {
            "common" => race::table(&queue, &[common::in_groups(is_gpu)])?,
            "padding" => race::table(&queue, &[common::at_awkward_sizes()])?,
            "stopping" => race::table(&queue, &[common::cancellable(is_gpu)])?,
            "launch" => host::warm_launches(&queue)?,
            _ => solver::race(&queue),
        }
    }
    Ok(())
}
