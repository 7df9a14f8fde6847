//! The `ocl` crate, with prepared kernels that are given only the arguments that change.

use clkernel_bench::{Trial, ocl_device, timed};
use ocl::{Buffer, Context, Kernel, OclPrm, Program, Queue};

use super::Peer;
use crate::solver::{CHECK_EVERY, GROUP};
use crate::work::{Launches, RANGE, SOLVER_SOURCE, System, TALLY_SOURCE, Transfers};

pub struct Ocl {
    context: Context,
    queue: Queue,
    program: Program,
}

/// Prepares the kernel `$name`, in groups of `$local` if that is given.
macro_rules! prepared {
    ($peer:expr, $program:expr, $name:literal, $global:expr $(, $local:expr)?; $($arg:expr),*) => {
        (Kernel::builder().program($program).name($name).queue($peer.queue.clone()))
            .global_work_size($global)$(.local_work_size($local))?$(.arg($arg))*.build().unwrap()
    };
}

fn enqueue(kernel: &Kernel) {
    // SAFETY: each kernel here has buffers that cover its range.
    unsafe { kernel.enq().unwrap() }
}

fn download<T: OclPrm>(buffer: &Buffer<T>) -> Vec<T> {
    let mut data = vec![T::default(); buffer.len()];
    buffer.read(&mut data).enq().unwrap();
    data
}

/// Gives the total, and starts it again.
fn take(y: &Buffer<u32>) -> u32 {
    let total = download(y)[0];
    y.write(&[0][..]).enq().unwrap();
    total
}

impl Ocl {
    pub fn new(ours: &clkernel::Device) -> Self {
        let (platform, device) = ocl_device(ours);
        let context = Context::builder()
            .platform(platform)
            .devices(device)
            .build()
            .unwrap();
        let program = Program::builder()
            .src(TALLY_SOURCE)
            .build(&context)
            .unwrap();
        Self {
            queue: Queue::new(&context, device, None).unwrap(),
            context,
            program,
        }
    }

    fn upload<T: OclPrm>(&self, data: &[T]) -> Buffer<T> {
        Buffer::builder()
            .queue(self.queue.clone())
            .len(data.len())
            .copy_host_slice(data)
            .build()
            .unwrap()
    }

    fn zeros<T: OclPrm>(&self, len: usize) -> Buffer<T> {
        Buffer::builder()
            .queue(self.queue.clone())
            .len(len)
            .fill_val(T::default())
            .build()
            .unwrap()
    }

    fn solve_with(&self, program: &Program, system: &System) -> Vec<f32> {
        let (len, group, bb) = (system.b.len(), GROUP as usize, system.bb());
        let (n, rows, groups) = (
            len as u32,
            len.next_multiple_of(group),
            len.div_ceil(group) as u32,
        );
        let (starts, columns, values) = system.a.parts();
        let [starts, columns] = [starts, columns].map(|part| self.upload(part));
        let [values, r, p, mut rr] =
            [values, &system.b, &system.b, &[bb]].map(|part| self.upload(part));
        let [x, q, shares, mut old_rr, pq] =
            [len, len, groups as usize, 1, 1].map(|len| self.zeros::<f32>(len));
        let multiply = prepared!(self, program, "multiply", rows, group; n, &starts, &columns, &values, &p, &q, &shares);
        let add_shares = prepared!(self, program, "add_shares", group, group; groups, &shares, &pq);
        let descend =
            prepared!(self, program, "descend", rows, group; n, &rr, &pq, &p, &q, &x, &r, &shares);
        let turn = prepared!(self, program, "turn", rows, group; n, &rr, &old_rr, &r, &p);
        while System::unsolved(download(&rr)[0], bb) {
            for _ in 0..CHECK_EVERY {
                enqueue(&multiply);
                add_shares.set_arg(2, &pq).unwrap();
                enqueue(&add_shares);
                descend.set_arg(1, &rr).unwrap();
                enqueue(&descend);
                std::mem::swap(&mut rr, &mut old_rr);
                add_shares.set_arg(2, &rr).unwrap();
                enqueue(&add_shares);
                turn.set_arg(1, &rr).unwrap();
                turn.set_arg(2, &old_rr).unwrap();
                enqueue(&turn);
            }
        }
        download(&x)
    }
}

impl Peer for Ocl {
    fn name(&self) -> &'static str {
        "ocl"
    }

    fn launches(&self, work: Launches) -> Option<Trial<'_>> {
        let [x, y] = [1_u32, 0].map(|value| [(); 2].map(|()| self.upload(&[value])));
        let kernel =
            prepared!(self, &self.program, "tally", work.range; 0_u32, 0_u32, 0_u32, &x[0], &y[0]);
        Some(Box::new(move || {
            let time = timed(|| {
                for side in work.sides() {
                    if work.changing {
                        (0..3).for_each(|index| kernel.set_arg(index, side as u32).unwrap());
                        kernel.set_arg(3, &x[side]).unwrap();
                        kernel.set_arg(4, &y[side]).unwrap();
                    }
                    enqueue(&kernel);
                }
                self.queue.finish().unwrap();
            });
            work.check(y.each_ref().map(take));
            time
        }))
    }

    fn transfers(&self, work: Transfers) -> Option<Trial<'_>> {
        let (buffer, mut host) = (self.zeros::<u8>(work.bytes), vec![1; work.bytes]);
        Some(Box::new(move || {
            work.run(&mut host, |host, write| match write {
                true => buffer.write(&*host).enq().unwrap(),
                false => buffer.read(host).enq().unwrap(),
            })
        }))
    }

    fn temporaries(&self, count: usize, len: usize) -> Option<Trial<'_>> {
        let y = self.upload(&[0_u32]);
        let kernel = prepared!(self, &self.program, "tally", RANGE; 1_u32, 0_u32, 0_u32, &y, &y);
        Some(Box::new(move || {
            let time = timed(|| {
                for _ in 0..count {
                    kernel.set_arg(3, self.zeros::<u32>(len)).unwrap();
                    enqueue(&kernel);
                }
                self.queue.finish().unwrap();
            });
            assert_eq!(take(&y) as usize, count);
            time
        }))
    }

    fn solve<'a>(&'a self, system: &'a System) -> Option<Trial<'a>> {
        let program = Program::builder()
            .src(SOLVER_SOURCE)
            .cmplr_opt(System::options())
            .build(&self.context)
            .unwrap();
        Some(Box::new(move || {
            system.run(|| self.solve_with(&program, system))
        }))
    }
}
