//! `clkernel::algorithms` against Rust's own, on each path that the device can take.
//!
//! Each type and path is a program to build, so most combinations are in `campaign`, which runs
//! with `--ignored`.

mod calls;
mod campaign;
mod checks;
mod drivers;
mod errors;
mod exports;
mod functions;
mod numbers;
mod queues;
mod sorts;

use clkernel::algorithms::__private::{Forced, Path, force};
use clkernel::{Device, Queue};

fn queue() -> Queue {
    Queue::new(&Device::preferred().unwrap()).unwrap()
}

/// Few parts, so that short inputs have several, and parts of several tiles.
const FEW_PARTS: Forced = Forced {
    path: None,
    wide: false,
    tile: None,
    parts: Some(3),
    flags: "",
};

const PORTABLE: Forced = Forced {
    path: Some(Path::Portable),
    ..FEW_PARTS
};

fn under(choices: Forced, test: impl FnOnce(&Queue)) {
    // SAFETY: no test forces a tile or a flag.
    unsafe { force(choices) };
    test(&queue());
}

/// The device's own path, and the portable one.
fn on_both_paths(test: impl Fn(&Queue)) {
    under(FEW_PARTS, &test);
    under(PORTABLE, &test);
}
