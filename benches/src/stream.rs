//! Frames that are written, worked on and read through two buffers, beside each stage alone.

use std::time::Duration;

use clkernel::{Buffer, Device, DeviceKind, PinnedBuffer, Queue, Result, cl_kernel};
use clkernel_bench::{Trial, Unit, compare, timed};

cl_kernel! {
    kernel void churn(uint rounds, uint kept, global const uint *input, global uint *output) {
        size_t i = get_global_id(0);
        uint value = input[i];
        for (uint n = 0; n < rounds; n++) value = (value ^ value >> 15) * 747796405u;
        if (i < kept) output[i] = value;
    }
}

/// The work on each frame.
#[derive(Clone, Copy)]
struct Job {
    frames: u32,
    /// The words that go to the device.
    sent: usize,
    /// The words that come back.
    fetched: usize,
    rounds: u32,
}

/// What one frame needs on the device.
struct Slot {
    input: Buffer<u32>,
    output: Buffer<u32>,
}

impl Job {
    fn slot(self, queue: &Queue) -> Result<Slot> {
        Ok(Slot {
            input: queue.zeros(self.sent)?,
            output: queue.zeros(self.fetched)?,
        })
    }

    fn compute(self, queue: &Queue, slot: &mut Slot) -> Result<()> {
        let kept = self.fetched as u32;
        churn(self.rounds, kept, &slot.input, &mut slot.output).run(queue, self.sent)?;
        queue.flush()
    }

    /// Marks the first and the last word that come back, since the host is not to be a stage.
    fn stamp(self, input: &mut [u32], frame: u32) {
        (input[0], input[self.fetched - 1]) = (frame, frame);
    }

    fn check(self, output: &[u32], frame: u32) {
        let step = |value: u32, _| (value ^ value >> 15).wrapping_mul(747_796_405);
        let expected = (0..self.rounds).fold(frame, step);
        assert_eq!([output[0], output[self.fetched - 1]], [expected; 2]);
    }
}

/// Each stage has a queue of its own, unless they are clones.
fn stream<'a>(job: Job, [up, compute, down]: [Queue; 3]) -> Result<Trial<'a>> {
    let mut slots = [job.slot(&up)?, job.slot(&up)?];
    let mut inputs = vec![up.pinned(job.sent)?, up.pinned(job.sent)?];
    let mut outputs = vec![up.pinned(job.fetched)?, up.pinned(job.fetched)?];
    let mut run = move || {
        let (mut sending, mut fetching) = ([None, None], [None, None]);
        for frame in 0..job.frames {
            let (side, slot) = (frame as usize % 2, &mut slots[frame as usize % 2]);
            let mut input = reclaim(sending[side].take(), &mut inputs)?;
            job.stamp(&mut input, frame + 1);
            sending[side] = Some(up.write_async(&mut slot.input, input));
            job.compute(&compute, slot)?;

            let output = reclaim(fetching[side].take(), &mut outputs)?;
            if frame >= 2 {
                job.check(&output, frame - 1);
            }
            fetching[side] = Some(down.read_async(&slot.output, output));
        }
        for (transfers, idle) in [(sending, &mut inputs), (fetching, &mut outputs)] {
            for transfer in transfers.into_iter().flatten() {
                idle.push(transfer.wait()?);
            }
        }
        Result::<()>::Ok(())
    };
    Ok(Box::new(move || timed(|| run().unwrap())))
}

type Host = PinnedBuffer<u32>;

/// The memory of an earlier transfer, or some that is idle if there has been none.
fn reclaim(earlier: Option<clkernel::Transfer<Host>>, idle: &mut Vec<Host>) -> Result<Host> {
    earlier.map_or_else(|| Ok(idle.pop().unwrap()), clkernel::Transfer::wait)
}

/// One stage for each frame, with nothing else on the device.
fn alone<'a>(
    job: Job,
    queue: Queue,
    stage: impl Fn(&Queue, &mut Slot, &mut [u32]) -> Result<()> + 'a,
) -> Result<Trial<'a>> {
    let (mut slot, mut host) = (job.slot(&queue)?, queue.pinned(job.sent)?);
    Ok(Box::new(move || {
        timed(|| {
            (0..job.frames).for_each(|_| stage(&queue, &mut slot, &mut host).unwrap());
            queue.finish().unwrap();
        })
    }))
}

/// A write and a read at once, which share the bus, with no kernel between them.
fn both_ways<'a>(job: Job, up: Queue, down: Queue) -> Result<Trial<'a>> {
    let mut slot = job.slot(&up)?;
    let mut hosts = Some((up.pinned(job.sent)?, up.pinned(job.fetched)?));
    let mut frame = move || {
        let (input, output) = hosts.take().unwrap();
        let sending = up.write_async(&mut slot.input, input);
        let fetching = down.read_async(&slot.output, output);
        hosts = Some((sending.wait().unwrap(), fetching.wait().unwrap()));
    };
    Ok(Box::new(move || {
        timed(|| (0..job.frames).for_each(|_| frame()))
    }))
}

fn race(title: &str, device: &Device, job: Job) -> Result<()> {
    let queue = || Queue::new(device);
    let single = queue()?;
    let write = alone(job, queue()?, |queue, slot, host| {
        queue.write(&mut slot.input, host)
    });
    let kernel = alone(job, queue()?, move |queue, slot, _| {
        job.compute(queue, slot)
    });
    let read = alone(job, queue()?, move |queue, slot, host| {
        queue.read(&slot.output, &mut host[..job.fetched])
    });
    let contenders = vec![
        ("stream", stream(job, [queue()?, queue()?, queue()?])?),
        ("write", write?),
        ("kernel", kernel?),
        ("read", read?),
        ("both ways", both_ways(job, queue()?, queue()?)?),
        ("one queue", stream(job, [(); 3].map(|()| single.clone()))?),
    ];
    compare(title, Unit::Each(job.frames as usize), 3, contenders);
    Ok(())
}

/// The rounds at which the kernel takes as long as a frame's write.
fn rounds_of_a_write(device: &Device, job: Job) -> Result<f64> {
    let queue = Queue::new(device)?;
    let second = |mut trial: Trial<'_>| -> Duration { [trial(), trial()][1] };
    let job = Job { frames: 4, ..job };
    let write = alone(job, queue.clone(), |queue, slot, host| {
        queue.write(&mut slot.input, host)
    });
    let kernel = alone(job, queue, |queue, slot, _| job.compute(queue, slot));
    Ok(f64::from(job.rounds) * second(write?).div_duration_f64(second(kernel?)))
}

pub fn run(device: &Device) -> Result<()> {
    let (frames, sent, rounds) = match device.kind() {
        DeviceKind::Gpu => (60, 8 << 20, 1000),
        _ => (10, 1 << 18, 10),
    };
    let job = Job {
        frames,
        sent,
        fetched: sent,
        rounds,
    };
    let even = rounds_of_a_write(device, job)?;
    // The stages' lengths are in writes.
    for (title, fetched, kernel_to_write) in [
        ("stream, kernel 2, read 1", sent, 2.0),
        ("stream, kernel 1.5, read 1", sent, 1.5),
        ("stream, kernel 1, read 1", sent, 1.0),
        ("stream, kernel .7, read 1/4", sent / 4, 0.7),
        ("stream, kernel .7, read 1/64", sent / 64, 0.7),
    ] {
        let rounds = (even * kernel_to_write).ceil() as u32;
        let job = Job {
            fetched,
            rounds,
            ..job
        };
        race(title, device, job)?;
    }
    Ok(())
}
