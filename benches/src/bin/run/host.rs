//! What a warm launch costs the host.

use std::time::Duration;

use clkernel::{Buffer, NdRange, Queue, cl_kernel};
use clkernel_bench::{Trial, Unit, allocations, compare, timed};

const COUNT: usize = 1000;
const LEN: usize = 256;

#[global_allocator]
static ALLOCATOR: allocations::Counting = allocations::Counting;

cl_kernel! {
    kernel void add(uint step, uint n, global const uint *x, global uint *y) {
        size_t i = get_global_id(0);
        if (i < n) y[i] += step + x[i];
    }
}

struct Launcher<'a> {
    queue: &'a Queue,
    x: [Buffer<u32>; 2],
    y: [Buffer<u32>; 2],
    /// Whether every argument, a length among them, differs from one launch to the next.
    changing: bool,
    checked: bool,
}

impl Launcher<'_> {
    fn launch_all(&mut self) -> clkernel::Result<()> {
        let range = NdRange::new(LEN).local(LEN);
        for side in (0..COUNT).map(|n| n & usize::from(self.changing)) {
            let n = (LEN - side) as u32;
            let launch = add(side as u32, n, &self.x[side], &mut self.y[side]);
            match self.checked {
                true => launch.run(self.queue, range)?,
                // SAFETY: both buffers have `n` elements.
                false => unsafe { launch.launch(self.queue, range)? },
            }
        }
        self.queue.finish()
    }

    fn trial(&mut self) -> clkernel::Result<Duration> {
        self.y.iter_mut().try_for_each(|y| self.queue.fill(y, 0))?;
        self.queue.finish()?;
        let (before, mut result) = (allocations::count(), Ok(()));
        let time = timed(|| result = self.launch_all());
        assert_eq!(allocations::count(), before, "a warm launch allocated");
        result?;

        let rounds = if self.changing { COUNT / 2 } else { COUNT };
        assert_eq!(self.queue.download(&self.y[0])?, [rounds as u32; LEN]);
        Ok(time)
    }
}

pub fn warm_launches(queue: &Queue) -> clkernel::Result<()> {
    let buffers =
        || -> clkernel::Result<_> { Ok([queue.upload(&[1; LEN])?, queue.upload(&[1; LEN - 1])?]) };
    for (title, changing) in [("the same arguments", false), ("all change", true)] {
        let contender = |checked| -> clkernel::Result<Trial<'_>> {
            let mut launcher = Launcher {
                queue,
                x: buffers()?,
                y: buffers()?,
                changing,
                checked,
            };
            launcher.launch_all()?;
            Ok(Box::new(move || launcher.trial().unwrap()))
        };
        let contenders = vec![("launch", contender(false)?), ("run", contender(true)?)];
        compare(title, Unit::Each(COUNT), 101, contenders);
    }
    Ok(())
}
