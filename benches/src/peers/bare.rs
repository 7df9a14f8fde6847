//! The driver's C functions, called directly and with no events. opencl3 only sets the scene.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use clkernel_bench::Trial;
use ocl::ffi as cl;
use opencl3::memory::ClMem;

use super::Peer;
use super::opencl3::{Opencl3, Station};
use crate::work::{Launches, RANGE, Transfers, in_parallel};

pub struct Bare(pub Opencl3);

#[inline]
fn set_arguments(station: &Station, scalars: [u32; 3], buffers: [*mut c_void; 2]) {
    let (kernel, handle) = (station.kernel.get(), size_of::<usize>());
    // SAFETY: these are `tally`'s five parameters.
    let failures = unsafe {
        cl::clSetKernelArg(kernel, 0, 4, (&raw const scalars[0]).cast())
            | cl::clSetKernelArg(kernel, 1, 4, (&raw const scalars[1]).cast())
            | cl::clSetKernelArg(kernel, 2, 4, (&raw const scalars[2]).cast())
            | cl::clSetKernelArg(kernel, 3, handle, (&raw const buffers[0]).cast())
            | cl::clSetKernelArg(kernel, 4, handle, (&raw const buffers[1]).cast())
    };
    assert_eq!(failures, 0);
}

#[inline]
fn launch(station: &Station, range: usize) {
    let (queue, kernel) = (station.queue.get(), station.kernel.get());
    // SAFETY: the arguments are set, and one work-item uses them.
    let code = unsafe {
        cl::clEnqueueNDRangeKernel(
            queue,
            kernel,
            1,
            null(),
            &range,
            null(),
            0,
            null(),
            null_mut(),
        )
    };
    assert_eq!(code, 0);
}

/// A kernel object keeps its arguments, so those that stay the same are set once.
fn launch_all(station: &Station, work: Launches) {
    for (n, side) in work.sides().enumerate() {
        if work.changing || n == 0 {
            let buffers = [station.x[side].get(), station.y[side].get()];
            set_arguments(station, [side as u32; 3], buffers);
        }
        launch(station, work.range);
    }
}

impl Bare {
    fn transfers_of<'a>(
        &self,
        mut host: impl AsMut<[u8]> + 'a,
        work: Transfers,
    ) -> Option<Trial<'a>> {
        let (queue, buffer) = (self.0.queue(), self.0.buffer::<u8>(work.bytes));
        Some(Box::new(move || {
            work.run(host.as_mut(), |host, write| {
                let (queue, buffer, bytes, host) = (
                    queue.get(),
                    buffer.get(),
                    host.len(),
                    host.as_mut_ptr().cast(),
                );
                // SAFETY: both calls are blocking, and of the host slice's length.
                let code = unsafe {
                    match write {
                        true => cl::clEnqueueWriteBuffer(
                            queue,
                            buffer,
                            1,
                            0,
                            bytes,
                            host,
                            0,
                            null(),
                            null_mut(),
                        ),
                        false => cl::clEnqueueReadBuffer(
                            queue,
                            buffer,
                            1,
                            0,
                            bytes,
                            host,
                            0,
                            null(),
                            null_mut(),
                        ),
                    }
                };
                assert_eq!(code, 0);
            })
        }))
    }
}

impl Peer for Bare {
    fn name(&self) -> &'static str {
        "bare"
    }

    fn launches(&self, work: Launches) -> Option<Trial<'_>> {
        self.0.station().trial(
            move |station| launch_all(station, work),
            move |y| work.check(y),
        )
    }

    fn threads(&self, threads: usize, work: Launches) -> Option<Trial<'_>> {
        let mut stations: Vec<_> = (0..threads).map(|_| self.0.station()).collect();
        Some(Box::new(move || {
            let time = in_parallel(&mut stations, |station| {
                launch_all(station, work);
                station.queue.finish().unwrap();
            });
            stations
                .iter_mut()
                .for_each(|station| work.check(station.take()));
            time
        }))
    }

    fn transfers(&self, work: Transfers) -> Option<Trial<'_>> {
        self.transfers_of(vec![1; work.bytes], work)
    }

    fn pinned_transfers(&self, work: Transfers) -> Option<Trial<'_>> {
        let (context, queue, bytes) = (self.0.context.get(), self.0.queue(), work.bytes);
        // SAFETY: the buffer is never unmapped or released, so the slice stays valid.
        let host = unsafe {
            let pinned = cl::clCreateBuffer(
                context,
                cl::CL_MEM_ALLOC_HOST_PTR,
                bytes,
                null_mut(),
                null_mut(),
            );
            let flags = cl::CL_MAP_READ | cl::CL_MAP_WRITE;
            let start = cl::clEnqueueMapBuffer(
                queue.get(),
                pinned,
                1,
                flags,
                0,
                bytes,
                0,
                null(),
                null_mut(),
                null_mut(),
            );
            assert!(!start.is_null());
            start.write_bytes(0, bytes);
            std::slice::from_raw_parts_mut(start.cast::<u8>(), bytes)
        };
        self.transfers_of(host, work)
    }

    fn temporaries(&self, count: usize, len: usize) -> Option<Trial<'_>> {
        let enqueue = move |station: &Station| {
            for _ in 0..count {
                let (temporary, zero) = (self.0.buffer::<u32>(len), 0_u32);
                let (queue, mem, zero) = (
                    station.queue.get(),
                    temporary.get(),
                    (&raw const zero).cast(),
                );
                // SAFETY: the pattern is four bytes, and the range is the whole buffer.
                let code = unsafe {
                    cl::clEnqueueFillBuffer(queue, mem, zero, 4, 0, 4 * len, 0, null(), null_mut())
                };
                assert_eq!(code, 0);
                set_arguments(station, [1, 0, 0], [mem, station.y[0].get()]);
                launch(station, RANGE);
            }
        };
        self.0
            .station()
            .trial(enqueue, move |y| assert_eq!(y[0] as usize, count))
    }
}
