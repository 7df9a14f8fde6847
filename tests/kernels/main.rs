//! What `cl_kernel!` generates, run on a real device.

#![deny(warnings, missing_docs)]

mod bind;
mod calls;
mod contracts;
mod fault_messages;
mod generic_types;
mod generics;
mod guards;
mod images;
mod large;
mod names;
mod sources;
mod spirv;
mod structs;
mod unions;
mod wrappers;

use clkernel::{Device, Queue};

fn queue() -> Queue {
    Queue::new(&Device::preferred().unwrap()).unwrap()
}

/// The message of a launch that must fail.
#[track_caller]
fn refusal(result: clkernel::Result<()>) -> String {
    result
        .expect_err("the launch should be refused")
        .to_string()
}
