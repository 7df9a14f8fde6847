//! Draws the Mandelbrot set into `mandelbrot.png`, or the file that the first argument names.

#![forbid(unsafe_code)]

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;

use clkernel::{Device, Queue, cl_kernel};

cl_kernel! {
    #![options = "-DLIMIT=200"]
    #![export(LIMIT)]

    /// Counts the steps until each pixel's orbit leaves the circle of radius 2, up to `LIMIT`.
    kernel void escape_times(float2 corner, float pixel, global int *steps) {
        size_t x = get_global_id(0), y = get_global_id(1);
        float2 c = corner + pixel * (float2)(x, y), z = 0;
        int n = 0;
        for (; n < LIMIT && dot(z, z) <= 4; n++) {
            z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        }
        steps[y * get_global_size(0) + x] = n;
    }
}

const WIDTH: usize = 768;
const HEIGHT: usize = 640;
const CORNER: [f32; 2] = [-2.25, -1.25];
const PIXEL: f32 = 1.0 / 256.0;

fn escape_time_on_host(index: usize) -> i32 {
    let c = [
        CORNER[0] + PIXEL * (index % WIDTH) as f32,
        CORNER[1] + PIXEL * (index / WIDTH) as f32,
    ];
    let next = |&[x, y]: &[f32; 2]| Some([x * x - y * y + c[0], 2.0 * x * y + c[1]]);
    let orbit = std::iter::successors(Some([0.0; 2]), next).take(LIMIT as usize);
    orbit.take_while(|[x, y]| x * x + y * y <= 4.0).count() as i32
}

fn colour(steps: i32) -> [u8; 3] {
    let glow = if steps == LIMIT {
        0.0
    } else {
        (steps as f32 / LIMIT as f32).sqrt()
    };
    [1.5, 1.0, 0.5].map(|power| (255.0 * glow.powf(power)) as u8)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .unwrap_or("mandelbrot.png".into()),
    );
    let queue = Queue::new(&Device::preferred()?)?;
    let mut steps = queue.zeros(WIDTH * HEIGHT)?;
    escape_times(CORNER.into(), PIXEL, &mut steps).run(&queue, [WIDTH, HEIGHT])?;
    let steps = queue.download(&steps)?;

    // Orbits on the set's edge are chaotic, so a device that fuses multiplies differs on a few.
    let sample = (0..steps.len()).step_by(7);
    let differing = sample
        .clone()
        .filter(|&n| steps[n] != escape_time_on_host(n))
        .count();
    assert!(
        differing * 200 < sample.len(),
        "{differing} pixels differ from the host's"
    );

    let file = File::create(&path).map_err(|e| format!("cannot write {}: {e}", path.display()))?;
    let mut encoder = png::Encoder::new(file, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&steps.into_iter().flat_map(colour).collect::<Vec<_>>())?;
    writer.finish()?;
    println!(
        "mandelbrot: {} is right on {}",
        path.display(),
        queue.device()
    );
    Ok(())
}
