//! The grains as discs, coloured by the layer that they started in.

use std::error::Error;
use std::fs::File;

use crate::{Grain, SIDE};

/// The pixels across a grain.
const SCALE: i32 = 10;
const WIDTH: i32 = SIDE * SCALE;
const COLOURS: [[u8; 3]; 3] = [[233, 196, 106], [231, 111, 81], [42, 157, 143]];

pub fn save(path: &str, grains: &[Grain]) -> Result<(), Box<dyn Error>> {
    let mut pixels = vec![[24, 28, 36]; (WIDTH * WIDTH) as usize];
    for grain in grains {
        let [left, bottom] = [grain.x, grain.y].map(|at| (at * SCALE as f32) as i32);
        for (dx, dy) in disc() {
            let (x, y) = (left + dx, WIDTH - bottom + dy);
            if (0..WIDTH).contains(&x) && (0..WIDTH).contains(&y) {
                pixels[(y * WIDTH + x) as usize] = COLOURS[grain.layer as usize % COLOURS.len()];
            }
        }
    }

    let file = File::create(path).map_err(|e| format!("cannot write {path}: {e}"))?;
    let mut encoder = png::Encoder::new(file, WIDTH as u32, WIDTH as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}

fn disc() -> impl Iterator<Item = (i32, i32)> {
    let radius = SCALE / 2;
    let square = (-radius..radius).flat_map(move |x| (-radius..radius).map(move |y| (x, y)));
    square.filter(move |(x, y)| x * x + y * y < radius * radius)
}
