//! Launches that the driver itself fails to run.

use std::fs::File;

use clkernel::{ErrorKind, NdRange, Result, cl_kernel};
use clkernel_testkit::{Child, ignore};

use crate::{assert_usable, queue, refused};

cl_kernel! {
    kernel void bump(global int *x) { x[get_global_id(0)] += 1; }
}

/// Runs `work` while the process can open no file.
fn without_files<T>(work: impl FnOnce() -> T) -> T {
    let limit = libc::rlimit {
        rlim_cur: 256,
        rlim_max: 256,
    };
    // SAFETY: the limit is a plain struct.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limit) }, 0);
    let _all: Vec<_> = std::iter::from_fn(|| File::open("/dev/null").ok()).collect();
    work()
}

#[test]
fn a_launch_whose_code_cannot_be_generated_is_an_error() -> Result<()> {
    let child = Child::new();
    let cache = child.scratch().join("pocl");
    if !child.env("POCL_CACHE_DIR", cache).enter() {
        return Ok(());
    }
    let (queue, other) = (queue(), queue());
    let device = queue.device();
    if device.platform() != "Portable Computing Language" || device.driver_version() < "7" {
        ignore("only PoCL 7 survives this and goes on");
        return Ok(());
    }
    let mut x = queue.upload(&[100; 64])?;
    let mut later = queue.zeros::<i32>(1)?;
    bump(&mut x).run(&queue, NdRange::new(64).local(8))?;
    queue.finish()?;

    let range = NdRange::new(64).local(16);
    let read = without_files(|| {
        bump(&mut x).run(&queue, range)?;
        queue.fill(&mut later, 1)?;
        queue.download(&x)
    });
    refused(read, ErrorKind::Driver, &["failed to run kernel `bump`"]);
    refused(other.download(&later), ErrorKind::Driver, &["`bump`"]);
    refused(queue.finish(), ErrorKind::Driver, &["`bump`"]);

    queue.fill(&mut x, 5)?;
    bump(&mut x).run(&queue, range)?;
    assert_eq!(queue.download(&x)?, [6; 64]);
    assert_usable(&queue);
    queue.finish()
}
