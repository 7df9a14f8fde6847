//! An image pipeline in `.cl` files with a shared header: blurs a PNG, then finds its edges.
//!
//! `cargo run --example edges -- [IN.png [OUT.png]]`. Without `IN.png` it draws its own picture.

#![forbid(unsafe_code)]

mod picture;
mod reference;

use std::error::Error;
use std::path::PathBuf;

use clkernel::{Device, Image2d, ImageFormat, NdRange, Queue, cl_kernel};

use picture::Picture;

cl_kernel! {
    #![export(MAX_RADIUS)]

    #include "examples/edges/blur.cl"
    #include "examples/edges/sobel.cl"
}

const GAIN: f32 = 1.5;

fn gaussian(sigma: f32) -> Taps {
    let mut taps = Taps {
        radius: MAX_RADIUS.min((3.0 * sigma).ceil() as i32),
        ..Taps::default()
    };
    let bell = |n: i32| (-0.5 * (n as f32 / sigma).powi(2)).exp();
    let total: f32 = (-taps.radius..=taps.radius).map(bell).sum();
    for n in 0..=taps.radius {
        taps.weights[n as usize] = bell(n) / total;
    }
    taps
}

fn find_edges(queue: &Queue, picture: &Picture, taps: Taps) -> clkernel::Result<Picture> {
    let size = picture.size;
    let range = NdRange::new(size).local([16, 8]).round_up();
    let taps = queue.upload(&[taps])?;
    let mut colours: Image2d = queue.upload_image(ImageFormat::RGBA8, size, &picture.pixels)?;
    let mut across: Image2d = queue.zeros_image(ImageFormat::RGBA32F, size)?;
    let mut blurred: Image2d = queue.zeros_image(ImageFormat::RGBA32F, size)?;

    blur(&colours, &mut across, &taps, [1, 0].into()).run(queue, range)?;
    blur(&across, &mut blurred, &taps, [0, 1].into()).run(queue, range)?;
    sobel(&blurred, &mut colours, GAIN).run(queue, range)?;

    Ok(Picture {
        size,
        pixels: queue.download_image(&colours)?,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let picture = match paths.next() {
        Some(path) => {
            Picture::load(&path).map_err(|e| format!("cannot read {}: {e}", path.display()))?
        }
        None => Picture::sample(),
    };
    let output = paths.next().unwrap_or("edges.png".into());

    let queue = Queue::new(&Device::preferred()?)?;
    let taps = gaussian(1.5);
    let edges = find_edges(&queue, &picture, taps)?;

    for (found, expected) in edges.pixels.iter().zip(reference::edges(&picture, &taps)) {
        assert!(
            found[0].abs_diff(expected) <= 1,
            "{found:?} should be {expected}"
        );
    }
    edges
        .save(&output)
        .map_err(|e| format!("cannot write {}: {e}", output.display()))?;
    println!("edges: {} is right on {}", output.display(), queue.device());
    Ok(())
}
