//! A process with a limit on its memory, as on a batch system.

use clkernel::{
    ChannelOrder, ChannelType, DeviceKind, ErrorKind, Image2d, ImageFormat, Queue, Result,
};
use clkernel_testkit::Child;

use crate::{assert_usable, queue, refused};

const ROOM: u64 = 192 << 20;
const LARGE: usize = 16 << 20;

/// Lets the address space grow by `ROOM`.
fn limit_memory() {
    let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
    let pages: u64 = statm.split(' ').next().unwrap().parse().unwrap();
    // SAFETY: neither call has conditions, and the limit is a plain struct.
    unsafe {
        let bytes = pages * libc::sysconf(libc::_SC_PAGESIZE) as u64 + ROOM;
        let limit = libc::rlimit {
            rlim_cur: bytes as _,
            rlim_max: bytes as _,
        };
        assert_eq!(libc::setrlimit(libc::RLIMIT_AS, &limit), 0);
    }
}

/// Allocates until that is refused. The queue must then work, and dropped memory must come back.
fn exhaust<T>(allocate: impl Fn(&Queue) -> Result<T>) {
    if !Child::new().enter() {
        return;
    }
    let queue = queue();
    if queue.device().kind() != DeviceKind::Cpu {
        return clkernel_testkit::ignore("the device has memory of its own");
    }
    assert_usable(&queue);
    drop(allocate(&queue).unwrap());
    queue.finish().unwrap();
    limit_memory();

    let one = || allocate(&queue).and_then(|made| queue.finish().map(|()| made));
    for _ in 0..2 {
        let mut held = vec![one().unwrap()];
        let outcome: Result<()> = (0..100_000).try_for_each(|_| one().map(|it| held.push(it)));
        refused(outcome, ErrorKind::OutOfMemory, &[]);
    }
    assert_usable(&queue);
}

#[test]
fn a_large_buffer_is_refused() {
    exhaust(|queue| queue.zeros::<u8>(LARGE));
}

#[test]
fn a_small_buffer_is_refused() {
    if queue().device().platform() == "rusticl" {
        return clkernel_testkit::ignore("its compiler aborts in a heap that small buffers filled");
    }
    exhaust(|queue| queue.upload(&[7u8; 100_000]));
}

#[test]
fn pinned_memory_is_refused() {
    exhaust(|queue| queue.pinned::<u8>(LARGE));
}

#[test]
fn an_image_is_refused() {
    let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::UnsignedInt8);
    exhaust(|queue| queue.zeros_image::<Image2d>(format, [2048, 2048]));
}
