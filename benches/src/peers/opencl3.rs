//! The `opencl3` crate.

use std::ptr::null_mut;

use clkernel_bench::{Trial, timed};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::Peer;
use crate::solver::{CHECK_EVERY, GROUP};
use crate::work::{Launches, RANGE, SOLVER_SOURCE, System, TALLY_SOURCE, Transfers};

pub struct Opencl3 {
    pub context: Context,
    program: Program,
}

/// A queue with what launches of `tally` need.
pub struct Station {
    pub queue: CommandQueue,
    pub kernel: Kernel,
    pub x: [Buffer<u32>; 2],
    pub y: [Buffer<u32>; 2],
}

/// Launches `$kernel` on `$queue` in groups of `$local`, if that is given.
macro_rules! execute {
    ($queue:expr, $kernel:expr, $global:expr $(, $local:expr)?; $($arg:expr),*) => {{
        let mut execution = ExecuteKernel::new($kernel);
        execution.set_global_work_size($global)$(.set_local_work_size($local))?;
        // SAFETY: each use passes the kernel's own parameters, with buffers that cover its range.
        unsafe { execution$(.set_arg($arg))*.enqueue_nd_range($queue).unwrap() };
    }};
}

impl Opencl3 {
    pub fn new(device: &clkernel::Device) -> Self {
        let context = Context::from_device(&Device::new(device.as_raw())).unwrap();
        let program = Program::create_and_build_from_source(&context, TALLY_SOURCE, "").unwrap();
        Self { context, program }
    }

    pub fn queue(&self) -> CommandQueue {
        CommandQueue::create_default(&self.context, 0).unwrap()
    }

    pub fn buffer<T>(&self, len: usize) -> Buffer<T> {
        // SAFETY: there is no host pointer.
        unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, len, null_mut()).unwrap() }
    }

    fn upload<T>(&self, queue: &CommandQueue, data: &[T]) -> Buffer<T> {
        let mut buffer = self.buffer(data.len());
        write(queue, &mut buffer, data);
        buffer
    }

    fn zeros<T: Default>(&self, queue: &CommandQueue, len: usize) -> Buffer<T> {
        let mut buffer = self.buffer(len);
        // SAFETY: the range is the whole buffer.
        unsafe {
            queue
                .enqueue_fill_buffer(&mut buffer, &[T::default()], 0, len * size_of::<T>(), &[])
                .unwrap()
        };
        buffer
    }

    pub fn station(&self) -> Station {
        let queue = self.queue();
        let [x, y] = [1, 0].map(|value| [(); 2].map(|()| self.upload(&queue, &[value])));
        Station {
            kernel: Kernel::create(&self.program, "tally").unwrap(),
            queue,
            x,
            y,
        }
    }

    fn solve_with(&self, queue: &CommandQueue, kernels: &[Kernel; 4], system: &System) -> Vec<f32> {
        let [multiply, add_shares, descend, turn] = kernels;
        let (len, group, bb) = (system.b.len(), GROUP as usize, system.bb());
        let (n, rows, groups) = (
            len as u32,
            len.next_multiple_of(group),
            len.div_ceil(group) as u32,
        );
        let (starts, columns, values) = system.a.parts();
        let [starts, columns] = [starts, columns].map(|part| self.upload(queue, part));
        let [values, r, p, mut rr] =
            [values, &system.b, &system.b, &[bb]].map(|part| self.upload(queue, part));
        let [x, q, shares, mut old_rr, pq] =
            [len, len, groups as usize, 1, 1].map(|len| self.zeros::<f32>(queue, len));
        while System::unsolved(download(queue, &rr, 1)[0], bb) {
            for _ in 0..CHECK_EVERY {
                execute!(queue, multiply, rows, group; &n, &starts, &columns, &values, &p, &q, &shares);
                execute!(queue, add_shares, group, group; &groups, &shares, &pq);
                execute!(queue, descend, rows, group; &n, &rr, &pq, &p, &q, &x, &r, &shares);
                std::mem::swap(&mut rr, &mut old_rr);
                execute!(queue, add_shares, group, group; &groups, &shares, &rr);
                execute!(queue, turn, rows, group; &n, &rr, &old_rr, &r, &p);
            }
        }
        download(queue, &x, len)
    }
}

fn write<T>(queue: &CommandQueue, buffer: &mut Buffer<T>, data: &[T]) {
    // SAFETY: the write is blocking.
    unsafe {
        queue
            .enqueue_write_buffer(buffer, CL_BLOCKING, 0, data, &[])
            .unwrap()
    };
}

fn read<T>(queue: &CommandQueue, buffer: &Buffer<T>, into: &mut [T]) {
    // SAFETY: the read is blocking.
    unsafe {
        queue
            .enqueue_read_buffer(buffer, CL_BLOCKING, 0, into, &[])
            .unwrap()
    };
}

fn download<T: Clone + Default>(queue: &CommandQueue, buffer: &Buffer<T>, len: usize) -> Vec<T> {
    let mut data = vec![T::default(); len];
    read(queue, buffer, &mut data);
    data
}

impl Station {
    /// Gives the totals, and starts them again.
    pub fn take(&mut self) -> [u32; 2] {
        self.y.each_mut().map(|y| {
            let total = download(&self.queue, y, 1)[0];
            write(&self.queue, y, &[0]);
            total
        })
    }

    /// Times `enqueue` up to the end of its commands, and gives the totals to `check`.
    pub fn trial<'a>(
        mut self,
        enqueue: impl Fn(&Self) + 'a,
        check: impl Fn([u32; 2]) + 'a,
    ) -> Option<Trial<'a>> {
        Some(Box::new(move || {
            let time = timed(|| {
                enqueue(&self);
                self.queue.finish().unwrap();
            });
            check(self.take());
            time
        }))
    }
}

impl Peer for Opencl3 {
    fn name(&self) -> &'static str {
        "opencl3"
    }

    fn launches(&self, work: Launches) -> Option<Trial<'_>> {
        let enqueue = move |s: &Station| {
            for side in work.sides() {
                let value = side as u32;
                execute!(&s.queue, &s.kernel, work.range; &value, &value, &value, &s.x[side], &s.y[side]);
            }
        };
        self.station().trial(enqueue, move |y| work.check(y))
    }

    fn transfers(&self, work: Transfers) -> Option<Trial<'_>> {
        let (queue, mut buffer, mut host) =
            (self.queue(), self.buffer(work.bytes), vec![1; work.bytes]);
        Some(Box::new(move || {
            work.run(&mut host, |host, to_device| match to_device {
                true => write(&queue, &mut buffer, host),
                false => read(&queue, &buffer, host),
            })
        }))
    }

    fn temporaries(&self, count: usize, len: usize) -> Option<Trial<'_>> {
        let enqueue = move |s: &Station| {
            for _ in 0..count {
                let temporary = self.zeros::<u32>(&s.queue, len);
                execute!(&s.queue, &s.kernel, RANGE; &1_u32, &0_u32, &0_u32, &temporary, &s.y[0]);
            }
        };
        self.station()
            .trial(enqueue, move |y| assert_eq!(y[0] as usize, count))
    }

    fn solve<'a>(&'a self, system: &'a System) -> Option<Trial<'a>> {
        let program =
            Program::create_and_build_from_source(&self.context, SOLVER_SOURCE, &System::options())
                .unwrap();
        let kernels = ["multiply", "add_shares", "descend", "turn"]
            .map(|name| Kernel::create(&program, name).unwrap());
        let queue = self.queue();
        Some(Box::new(move || {
            system.run(|| self.solve_with(&queue, &kernels, system))
        }))
    }
}
