//! clkernel.

use std::ops::DerefMut;

use clkernel::{Buffer, Device, Module, Queue, args, cl_kernel};
use clkernel_bench::{Trial, timed};

use super::Peer;
use crate::work::{Launches, RANGE, System, TALLY_SOURCE, Transfers, in_parallel};

cl_kernel! {
    #include "src/tally.cl"
}

pub struct Ours(pub Device);

pub struct Launcher {
    queue: Queue,
    x: [Buffer<u32>; 2],
    y: [Buffer<u32>; 2],
}

impl Launcher {
    pub fn new(device: &Device) -> Self {
        let queue = Queue::new(device).unwrap();
        let [x, y] = [1, 0].map(|value| [(); 2].map(|()| queue.upload(&[value]).unwrap()));
        Self { queue, x, y }
    }

    /// With `run` if `CHECKED`, else with `launch`.
    pub fn launch_all<const CHECKED: bool>(&mut self, work: Launches) {
        for side in work.sides() {
            let launch = tally(
                side as u32,
                side as u32,
                side as u32,
                &self.x[side],
                &mut self.y[side],
            );
            match CHECKED {
                true => launch.run(&self.queue, work.range).unwrap(),
                // SAFETY: one work-item uses one element of each buffer.
                false => unsafe { launch.launch(&self.queue, work.range).unwrap() },
            }
        }
        self.queue.finish().unwrap();
    }

    pub fn run_module(&mut self, module: &Module, work: Launches) {
        for side in work.sides() {
            let n = side as u32;
            let launch = module.call("tally", args![n, n, n, &self.x[side], &mut self.y[side]]);
            launch.unwrap().run(&self.queue, work.range).unwrap();
        }
        self.queue.finish().unwrap();
    }

    /// Gives the totals, and starts them again.
    fn take(&mut self) -> [u32; 2] {
        self.y.each_mut().map(|y| {
            let total = self.queue.download(y).unwrap()[0];
            self.queue.write(y, &[0]).unwrap();
            total
        })
    }
}

impl Ours {
    fn queue(&self) -> Queue {
        Queue::new(&self.0).unwrap()
    }

    /// With `run` if `CHECKED`, else with `launch`.
    pub fn macro_launches<const CHECKED: bool>(&self, work: Launches) -> Trial<'_> {
        let mut launcher = Launcher::new(&self.0);
        Box::new(move || {
            let time = timed(|| launcher.launch_all::<CHECKED>(work));
            work.check(launcher.take());
            time
        })
    }

    pub fn module_launches(&self, work: Launches) -> Trial<'_> {
        let module = Module::new(TALLY_SOURCE, "").unwrap();
        let mut launcher = Launcher::new(&self.0);
        Box::new(move || {
            let time = timed(|| launcher.run_module(&module, work));
            work.check(launcher.take());
            time
        })
    }
}

fn transfers<'a>(
    queue: Queue,
    mut host: impl DerefMut<Target = [u8]> + 'a,
    work: Transfers,
) -> Trial<'a> {
    let mut buffer = queue.zeros(work.bytes).unwrap();
    Box::new(move || {
        work.run(&mut host, |host, write| match write {
            true => queue.write(&mut buffer, host).unwrap(),
            false => queue.read(&buffer, host).unwrap(),
        })
    })
}

impl Peer for Ours {
    fn name(&self) -> &'static str {
        "clkernel"
    }

    fn launches(&self, work: Launches) -> Option<Trial<'_>> {
        Some(self.macro_launches::<false>(work))
    }

    fn threads(&self, threads: usize, work: Launches) -> Option<Trial<'_>> {
        let mut launchers: Vec<_> = (0..threads).map(|_| Launcher::new(&self.0)).collect();
        Some(Box::new(move || {
            let time = in_parallel(&mut launchers, |launcher| {
                launcher.launch_all::<false>(work)
            });
            launchers
                .iter_mut()
                .for_each(|launcher| work.check(launcher.take()));
            time
        }))
    }

    fn transfers(&self, work: Transfers) -> Option<Trial<'_>> {
        Some(transfers(self.queue(), vec![1; work.bytes], work))
    }

    fn pinned_transfers(&self, work: Transfers) -> Option<Trial<'_>> {
        let queue = self.queue();
        let host = queue.pinned(work.bytes).unwrap();
        Some(transfers(queue, host, work))
    }

    fn temporaries(&self, count: usize, len: usize) -> Option<Trial<'_>> {
        let mut launcher = Launcher::new(&self.0);
        Some(Box::new(move || {
            let Launcher {
                queue, y: [y, _], ..
            } = &mut launcher;
            let time = timed(|| {
                for _ in 0..count {
                    let temporary = queue.zeros(len).unwrap();
                    // SAFETY: one work-item uses one element of each buffer.
                    unsafe { tally(1, 0, 0, &temporary, y).launch(queue, RANGE).unwrap() };
                }
                queue.finish().unwrap();
            });
            assert_eq!(launcher.take()[0] as usize, count);
            time
        }))
    }

    fn solve<'a>(&'a self, system: &'a System) -> Option<Trial<'a>> {
        let queue = self.queue();
        let solve = move || {
            crate::solver::solve(&queue, &system.a, &system.b, System::TOLERANCE)
                .unwrap()
                .0
        };
        Some(Box::new(move || system.run(&solve)))
    }
}
