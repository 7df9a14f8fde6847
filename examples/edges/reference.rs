//! The pipeline on the host, to check the device's result against.

use crate::picture::Picture;
use crate::{GAIN, Taps};

/// Each output pixel is `stencil` of a function that reads the input at an offset from it.
fn apply(
    input: &[f32],
    [width, height]: [usize; 2],
    stencil: impl Fn(&dyn Fn(i32, i32) -> f32) -> f32,
) -> Vec<f32> {
    let moved =
        |at: usize, by: i32, size: usize| at.saturating_add_signed(by as isize).min(size - 1);
    (0..input.len())
        .map(|n| {
            stencil(&|x, y| input[moved(n / width, y, height) * width + moved(n % width, x, width)])
        })
        .collect()
}

/// The grey level of each pixel. Brightness is linear in the colours, so it can be taken first.
pub fn edges(picture: &Picture, taps: &Taps) -> Vec<u8> {
    let brightness = |&[r, g, b, _]: &[u8; 4]| {
        (0.2126 * r as f32 + 0.7152 * g as f32 + 0.0722 * b as f32) / 255.0
    };
    let mut grey: Vec<f32> = picture.pixels.iter().map(brightness).collect();
    for [x, y] in [[1, 0], [0, 1]] {
        grey = apply(&grey, picture.size, |read| {
            let term = |n: i32| taps.weights[n.unsigned_abs() as usize] * read(n * x, n * y);
            (-taps.radius..=taps.radius).map(term).sum()
        });
    }
    let steepness = apply(&grey, picture.size, |read| {
        let column = |x| read(x, -1) + 2.0 * read(x, 0) + read(x, 1);
        let row = |y| read(-1, y) + 2.0 * read(0, y) + read(1, y);
        GAIN * (column(1) - column(-1)).hypot(row(1) - row(-1))
    });
    steepness
        .into_iter()
        .map(|value| (255.0 * value).round() as u8)
        .collect()
}
