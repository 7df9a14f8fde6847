//! Draws a wave whose kernel can be edited while it runs:
//!
//! ```sh
//! CLKERNEL_RELOAD=. cargo run --example reload
//! ```
//!
//! Then save a change to `examples/reload/wave.cl`. A mistake is logged, and the wave goes on.

#![forbid(unsafe_code)]

use std::time::Duration;

use clkernel::{Device, Queue, cl_kernel};

cl_kernel! {
    #include "examples/reload/wave.cl"
}

const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

fn main() -> clkernel::Result<()> {
    tracing_subscriber::fmt().init();
    let is_live = std::env::var_os("CLKERNEL_RELOAD").is_some();
    let frames = if is_live { u32::MAX } else { 3 };

    let queue = Queue::new(&Device::preferred()?)?;
    let mut heights = queue.zeros(64)?;
    for frame in 0..frames {
        // An edit may also fault, which need not end the program either.
        let launched = wave(0.4 * frame as f32, &mut heights).run(&queue, 64);
        match launched.and_then(|()| queue.download(&heights)) {
            Ok(heights) => println!("{}", heights.into_iter().map(level).collect::<String>()),
            Err(error) if error.fault().is_some() => println!("{error}"),
            Err(error) => return Err(error),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

fn level(height: f32) -> char {
    LEVELS[((height * LEVELS.len() as f32) as usize).min(LEVELS.len() - 1)]
}
