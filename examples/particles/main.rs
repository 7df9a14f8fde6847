//! Grains in a funnel, on a uniform grid: select drops those that have left, sort and scan find
//! each cell's grains, and reduce gives their energy.

#![forbid(unsafe_code)]

mod picture;
mod reference;

use std::error::Error;

use clkernel::{Buffer, Device, Queue, algorithms, cl_kernel};

cl_kernel! {
    #![export(SIDE, STEP, GRAVITY, STIFFNESS, DRAG, is_inside, energy_of, add)]
    #include "examples/particles/kernels.cl"
}

const STEPS: usize = 500;
const CHECK_EVERY: usize = 100;

struct Simulation {
    /// The first `len` are in play.
    grains: Buffer<Grain>,
    len: usize,
    sorted: Buffer<Grain>,
    cells: Buffer<u32>,
    starts: Buffer<u32>,
}

impl Simulation {
    fn new(queue: &Queue, grains: &[Grain]) -> clkernel::Result<Self> {
        Ok(Self {
            grains: queue.upload(grains)?,
            len: grains.len(),
            sorted: queue.zeros(grains.len())?,
            cells: queue.zeros(grains.len())?,
            starts: queue.zeros((SIDE * SIDE + 1) as usize)?,
        })
    }

    fn step(&mut self, queue: &Queue) -> clkernel::Result<()> {
        let in_play = self.grains.slice(..self.len)?;
        self.len = algorithms::select(queue, &mut self.sorted, &in_play, is_inside)?;
        let mut sorted = self.sorted.slice_mut(..self.len)?;
        let mut cells = self.cells.slice_mut(..self.len)?;

        queue.fill(&mut self.starts, 0)?;
        find_cells(&sorted, &mut cells, &mut self.starts).run(queue, self.len)?;
        algorithms::sort_by_key(queue, &mut cells, &mut sorted)?;
        algorithms::exclusive_sum_in_place(queue, &mut self.starts)?;
        advance(&sorted, &self.starts, &mut self.grains).run(queue, self.len)
    }

    fn energy(&self, queue: &Queue) -> clkernel::Result<f32> {
        algorithms::map_reduce(queue, &self.grains.slice(..self.len)?, energy_of, 0.0, add)
    }

    fn download(&self, queue: &Queue) -> clkernel::Result<Vec<Grain>> {
        queue.download(&self.grains.slice(..self.len)?)
    }
}

fn layers() -> Vec<Grain> {
    let grain = |n: u32| Grain {
        x: 2.0 + (n % 58) as f32 * 1.03 + fastrand::Rng::with_seed(n.into()).f32() * 0.3,
        y: 25.0 + (n / 58) as f32,
        layer: n / 58 / 4,
        ..Grain::default()
    };
    (0..58 * 28).map(grain).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let queue = Queue::new(&Device::preferred()?)?;
    let start = layers();
    let mut simulation = Simulation::new(&queue, &start)?;

    // Rounding makes two such simulations drift apart, so single steps are compared.
    for _ in 0..STEPS / CHECK_EVERY {
        for _ in 1..CHECK_EVERY {
            simulation.step(&queue)?;
        }
        let expected = reference::step(&simulation.download(&queue)?);
        simulation.step(&queue)?;
        reference::compare(
            &simulation.download(&queue)?,
            simulation.energy(&queue)?,
            &expected,
        )?;
    }

    picture::save("particles.png", &simulation.download(&queue)?)?;
    let (gone, device) = (start.len() - simulation.len, queue.device());
    println!("particles: particles.png is right on {device}; {gone} grains fell through");
    Ok(())
}
