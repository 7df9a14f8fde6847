//! Pictures on the host, and their PNG files.

use std::error::Error;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub struct Picture {
    pub size: [usize; 2],
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Rings on a chequered ground.
    pub fn sample() -> Self {
        let size = [250, 190];
        let pixel = |n: usize| {
            let (x, y) = (n % size[0], n / size[0]);
            let ring = (x.abs_diff(125).pow(2) + y.abs_diff(95).pow(2)).isqrt() / 20;
            match ring {
                1 | 3 => [240, 200, 60, 255],
                _ if (x / 50 + y / 50).is_multiple_of(2) => [20, 40, 90, 255],
                _ => [40, 110, 140, 255],
            }
        };
        Self {
            size,
            pixels: (0..size[0] * size[1]).map(pixel).collect(),
        }
    }

    pub fn load(path: &Path) -> Result<Self, Box<dyn Error>> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(
            png::Transformations::ALPHA | png::Transformations::normalize_to_color8(),
        );
        let mut reader = decoder.read_info()?;
        let mut bytes = vec![
            0;
            reader
                .output_buffer_size()
                .ok_or("the picture is too large")?
        ];
        let frame = reader.next_frame(&mut bytes)?;
        let pixels = bytes[..frame.buffer_size()].chunks(frame.color_type.samples());
        let rgba = |pixel: &[u8]| match *pixel {
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => [pixel[0], pixel[0], pixel[0], pixel[1]],
        };
        Ok(Self {
            size: [frame.width as usize, frame.height as usize],
            pixels: pixels.map(rgba).collect(),
        })
    }

    pub fn save(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let [width, height] = self.size.map(|side| side as u32);
        let mut encoder = png::Encoder::new(File::create(path)?, width, height);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
