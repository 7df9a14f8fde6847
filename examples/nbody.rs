//! Gravity between bodies: structs that are declared once, in C, and used on both sides.

#![forbid(unsafe_code)]

use clkernel::{Device, Queue, cl_kernel};

cl_kernel! {
    typedef struct {
        float3 position;
        float3 velocity;
        float mass;
    } Body;

    typedef struct {
        float seconds;
        /// Added to each squared distance, so that a body does not pull itself infinitely hard.
        float softening;
    } Step;

    /// Moves every body on by one step.
    kernel void advance(Step by, uint count, global const Body *before, global Body *after) {
        Body body = before[get_global_id(0)];
        for (uint other = 0; other < count; other++) {
            float3 gap = before[other].position - body.position;
            float square = dot(gap, gap) + by.softening;
            body.velocity += gap * (by.seconds * before[other].mass / (square * sqrt(square)));
        }
        body.position += body.velocity * by.seconds;
        after[get_global_id(0)] = body;
    }
}

fn advance_on_host(by: Step, bodies: &[Body]) -> Vec<Body> {
    let advanced = |mut body: Body| {
        for other in bodies {
            let gap: [f32; 3] = std::array::from_fn(|d| other.position[d] - body.position[d]);
            let square = gap.iter().map(|x| x * x).sum::<f32>() + by.softening;
            let pull = by.seconds * other.mass / square.powf(1.5);
            (0..3).for_each(|d| body.velocity[d] += gap[d] * pull);
        }
        (0..3).for_each(|d| body.position[d] += body.velocity[d] * by.seconds);
        body
    };
    bodies.iter().copied().map(advanced).collect()
}

fn main() -> clkernel::Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    let by = Step::new(0.01, 0.1);
    let mut bodies: Vec<Body> = (0..200)
        .map(|n| {
            let (sin, cos) = (n as f32).sin_cos();
            let radius = 1.0 + n as f32 / 50.0;
            let position = [radius * cos, radius * sin, 0.1 * sin * cos];
            Body::new(position.into(), [-sin, cos, 0.0].into(), 0.05)
        })
        .collect();

    let mut now = queue.upload(&bodies)?;
    let mut next = queue.zeros(bodies.len())?;
    for _ in 0..10 {
        advance(by, bodies.len() as u32, &now, &mut next).run(&queue, bodies.len())?;
        std::mem::swap(&mut now, &mut next);
        bodies = advance_on_host(by, &bodies);
    }

    for (found, expected) in queue.download(&now)?.iter().zip(&bodies) {
        let near = |d: usize| (found.position[d] - expected.position[d]).abs() < 1e-4;
        assert!((0..3).all(near), "{found:?} should be {expected:?}");
    }
    println!(
        "nbody: {} orbits are right on {}",
        bodies.len(),
        queue.device()
    );
    Ok(())
}
