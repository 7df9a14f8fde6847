//! The runtime on a real driver, through the public interface.

mod allocations;
mod certain_races;
mod costs;
mod devices;
#[cfg(target_os = "linux")]
mod exhaustion;
#[cfg(target_os = "linux")]
mod failures;
mod faults;
mod futures;
mod host_memory;
mod images;
mod interop;
mod launches;
mod limits;
mod offsets;
mod ordering;
mod padding;
mod poison;
mod poison_model;
mod pool;
mod process;
mod rectangles;
mod releases;
#[cfg(unix)]
mod remote;
mod run;
mod sanitizer;
mod stopping;
mod streaming;
mod threads;
mod transfers;
mod tuning;
mod undefined;
mod vectors;
mod views;

use clkernel::{Device, ErrorKind, Queue, cl_kernel};

cl_kernel! {
    #![unsafe(contract(stir: global[0] <= from.len(), global[0] <= to.len()))]

    /// Stirs `from` into `to`. More rounds make it slower.
    kernel void stir(uint rounds, global const uint *from, global uint *to) {
        uint value = to[get_global_id(0)];
        for (uint n = 0; n < rounds; n++) value = (value ^ value >> 15) * 747796405u + 1;
        to[get_global_id(0)] = value + from[get_global_id(0)];
    }
}

/// Many rounds, but fewer than the 65,535 at which llvmpipe ends any loop.
const SLOW: u32 = 60_000;

fn stir_on_host(rounds: u32, from: &[u32], to: &mut [u32]) {
    for (from, value) in from.iter().zip(to) {
        for _ in 0..rounds {
            *value = (*value ^ *value >> 15)
                .wrapping_mul(747_796_405)
                .wrapping_add(1);
        }
        *value = value.wrapping_add(*from);
    }
}

fn queue() -> Queue {
    Queue::new(&Device::preferred().unwrap()).unwrap()
}

/// Requires an error of this kind whose text has all these parts.
#[track_caller]
fn refused<T>(result: clkernel::Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = result else {
        panic!("succeeded, where an error with {parts:?} was due");
    };
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "no {part:?} in: {error}");
    }
}

#[track_caller]
fn invalid<T>(result: clkernel::Result<T>, parts: &[&str]) {
    refused(result, ErrorKind::InvalidInput, parts);
}

#[track_caller]
fn assert_usable(queue: &Queue) {
    let (from, mut to) = (
        queue.upload(&[1, 2]).unwrap(),
        queue.upload(&[10, 20]).unwrap(),
    );
    stir(0, &from, &mut to).launch(queue, 2).unwrap();
    assert_eq!(queue.download(&to).unwrap(), [11, 22]);
}
