//! One step on the CPU, with no grid: every grain is tried against every other.

use crate::{DRAG, GRAVITY, Grain, SIDE, STEP, STIFFNESS};

pub fn step(grains: &[Grain]) -> Vec<Grain> {
    let mut inside = grains.to_vec();
    inside.retain(|g| [g.x, g.y].iter().all(|at| (0.0..SIDE as f32).contains(at)));
    inside.sort_by_key(|g| (g.y as u32, g.x as u32));
    inside.iter().map(|&g| advanced(g, &inside)).collect()
}

fn advanced(mut g: Grain, all: &[Grain]) -> Grain {
    let (mut push_x, mut push_y) = push_of_walls(g.x, g.y);
    for other in all {
        let (x, y) = (g.x - other.x, g.y - other.y);
        let gap = (x * x + y * y).sqrt();
        if gap > 0.0 && gap < 1.0 {
            push_x += x * (1.0 - gap) / gap;
            push_y += y * (1.0 - gap) / gap;
        }
    }
    g.vx = DRAG * g.vx + STEP * STIFFNESS * push_x;
    g.vy = DRAG * g.vy + STEP * (STIFFNESS * push_y - GRAVITY);
    g.x += STEP * g.vx;
    g.y += STEP * g.vy;
    g
}

fn push_of_walls(x: f32, y: f32) -> (f32, f32) {
    let side = SIDE as f32;
    let sides = (1.0 - x).max(0.0) - (x - (side - 1.0)).max(0.0);
    let from_middle = x - side / 2.0;
    let depth = 8.0 + from_middle.abs() / 2.0 - y;
    if from_middle.abs() > 4.0 && depth > 0.0 && depth < 2.0 {
        (sides - depth * 0.4 * from_middle.signum(), depth * 0.8)
    } else {
        (sides, 0.0)
    }
}

pub fn compare(found: &[Grain], energy: f32, expected: &[Grain]) -> Result<(), String> {
    if found.len() != expected.len() {
        return Err(format!("{} grains, not {}", found.len(), expected.len()));
    }
    for (a, b) in found.iter().zip(expected) {
        let errors = [a.x - b.x, a.y - b.y, a.vx - b.vx, a.vy - b.vy];
        if a.layer != b.layer || !errors.iter().all(|error| error.abs() < 1e-3) {
            return Err(format!("{a:?} should be {b:?}"));
        }
    }
    let energies = expected.iter().map(|g| (g.vx * g.vx + g.vy * g.vy) / 2.0);
    let on_cpu: f32 = energies.sum();
    let agrees = (energy / on_cpu - 1.0).abs() < 1e-3;
    agrees
        .then_some(())
        .ok_or(format!("the energy is {energy}, not {on_cpu}"))
}
