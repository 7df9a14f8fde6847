//! The work that every peer does, and the checks of its results.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use crate::matrix::Matrix;

pub const TALLY_SOURCE: &str = include_str!("tally.cl");
pub const SOLVER_SOURCE: &str = include_str!("solver/kernels.cl");

/// The work-items of a launch, unless a benchmark says otherwise.
pub const RANGE: usize = 256;

/// A run of launches of `tally`, whose two `x` buffers hold 1 and whose two `y` buffers start at 0.
#[derive(Clone, Copy)]
pub struct Launches {
    pub count: usize,
    /// The work-items of each, which the driver groups.
    pub range: usize,
    /// Whether all five arguments differ from one launch to the next, or none does.
    pub changing: bool,
}

impl Launches {
    /// For each launch, the value of the three scalars and the index of the two buffers.
    pub fn sides(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |n| n & usize::from(self.changing))
    }

    pub fn check(self, y: [u32; 2]) {
        let on_side = |side| self.sides().filter(|&s| s == side).count() as u32;
        assert_eq!(y, [on_side(0), 4 * on_side(1)]);
    }
}

/// A run of transfers of one size, in one direction.
#[derive(Clone, Copy)]
pub struct Transfers {
    pub bytes: usize,
    pub count: usize,
    pub write: bool,
}

impl Transfers {
    /// Times `transfer`, which takes the host's memory and whether to write it to the device. An
    /// untimed transfer the other way provides the data or fetches the result.
    pub fn run(self, host: &mut [u8], mut transfer: impl FnMut(&mut [u8], bool)) -> Duration {
        let stamp = host[0] % 200 + 1;
        let mark =
            |host: &mut [u8], value| host.iter_mut().step_by(4093).for_each(|byte| *byte = value);
        mark(host, stamp);
        if !self.write {
            transfer(host, true);
            mark(host, 0);
        }
        let time =
            clkernel_bench::timed(|| (0..self.count).for_each(|_| transfer(host, self.write)));
        if self.write {
            mark(host, 0);
            transfer(host, false);
        }
        assert!(host.iter().step_by(4093).all(|&byte| byte == stamp));
        time
    }
}

/// Runs `work` on each of `workers` at once, and times them from the first's start to the last's end.
pub fn in_parallel<W: Send>(workers: &mut [W], work: impl Fn(&mut W) + Sync) -> Duration {
    let line = Barrier::new(workers.len());
    let run = |worker: &mut W| {
        line.wait();
        let start = Instant::now();
        work(worker);
        (start, Instant::now())
    };
    let (starts, ends): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let threads: Vec<_> = workers
            .iter_mut()
            .map(|worker| scope.spawn(|| run(worker)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .unzip()
    });
    *ends.iter().max().unwrap() - *starts.iter().min().unwrap()
}

/// A system for the conjugate-gradient example.
pub struct System {
    pub a: Matrix<f32>,
    pub b: Vec<f32>,
}

impl System {
    pub const TOLERANCE: f32 = 1e-4;

    pub fn new(side: u16) -> Self {
        let a = Matrix::poisson(side);
        let b = (0..a.size())
            .map(|n| (n * n % 1009) as f32 - 504.0)
            .collect();
        Self { a, b }
    }

    /// The options that give the peers the solver's `float` kernels.
    pub fn options() -> String {
        format!("-DT=float -DGROUP={}", crate::solver::GROUP)
    }

    pub fn bb(&self) -> f32 {
        self.b.iter().map(|b| b * b).sum()
    }

    /// Whether a solver goes on, at this squared residual.
    pub fn unsolved(rr: f32, bb: f32) -> bool {
        rr > Self::TOLERANCE * Self::TOLERANCE * bb
    }

    pub fn run(&self, solve: impl FnOnce() -> Vec<f32>) -> Duration {
        let start = Instant::now();
        let x = solve();
        let time = start.elapsed();
        assert!(self.a.relative_residual(&x, &self.b) < 3.0 * f64::from(Self::TOLERANCE));
        time
    }
}
