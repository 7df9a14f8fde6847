//! How long each kind of transfer holds the host up, on a queue that is busy with a long kernel.

use std::time::{Duration, Instant};

use clkernel::{Buffer, Device, Queue, Result, cl_kernel};

cl_kernel! {
    kernel void spin(uint rounds, global uint *state) {
        uint value = *state;
        for (uint n = 0; n < rounds; n++) value = (value ^ value >> 15) * 747796405u + 1;
        *state = value;
    }
}

/// About how long the kernel runs.
const BUSY: Duration = Duration::from_millis(100);

struct Busy {
    queue: Queue,
    state: Buffer<u32>,
    rounds: u32,
}

impl Busy {
    fn new(device: &Device) -> Result<Self> {
        const TRIAL: u32 = 1 << 20;

        let queue = Queue::new(device)?;
        let mut state = queue.zeros(1)?;
        spin(1, &mut state).run(&queue, 1)?;
        let time = spin(TRIAL, &mut state).run_timed(&queue, 1)?;
        let rounds = (f64::from(TRIAL) * BUSY.div_duration_f64(time)) as u32;
        Ok(Self {
            queue,
            state,
            rounds,
        })
    }

    /// Prints when `call` returned, and when the queue then finished.
    fn time<R>(&mut self, title: &str, call: impl FnOnce(&Queue) -> R) -> Result<R> {
        self.queue.finish()?;
        spin(self.rounds, &mut self.state).run(&self.queue, 1)?;
        self.queue.flush()?;
        let start = Instant::now();
        let result = call(&self.queue);
        let returned = start.elapsed();
        self.queue.finish()?;
        print!(" | {title} {returned:.1?} of {:.0?}", start.elapsed());
        Ok(result)
    }
}

pub fn run(device: &Device) -> Result<()> {
    let mut busy = Busy::new(device)?;
    let queue = busy.queue.clone();
    for bytes in [4, 64 << 10, 1 << 20, 64 << 20] {
        print!("{:<28}", format!("busy queue, {bytes} B"));
        let (data, mut pinned) = (vec![7_u8; bytes], queue.pinned(bytes)?);
        let mut buffer = busy.time("upload", |queue| queue.upload(&data))??;
        assert!(queue.download(&buffer)? == data);
        busy.time("write", |queue| queue.write(&mut buffer, &data))??;

        let read = |queue: &Queue| queue.read_async(&buffer, pinned);
        pinned = busy.time("pinned read_async", read)?.wait()?;
        let write = |queue: &Queue| queue.write_async(&mut buffer, pinned);
        assert!(*busy.time("pinned write_async", write)?.wait()? == data);

        let mut plain = vec![0; bytes];
        let read = |queue: &Queue| queue.read_async(&buffer, plain);
        plain = busy.time("Vec read_async", read)?.wait()?;
        let write = |queue: &Queue| queue.write_async(&mut buffer, plain);
        assert!(busy.time("Vec write_async", write)?.wait()? == data);
        println!();
    }
    Ok(())
}
