//! Arguments on the device. Each buffer is a view, with canaries before and after it.

use clkernel::__private::Argument as Bound;
use clkernel::{
    Addressing, Buffer, Coordinates, Filter, Image1d, Image1dArray, Image1dBuffer, Image2d,
    Image2dArray, Image3d, ImageFormat, Queue, Result, Sampler, ViewMut,
};
use clkernel_syntax::Image as Shape;

use crate::call::Argument;

/// No sound kernel here computes this word, so finding it in a result shows a stray read.
const CANARY: [u8; 4] = [0xC5, 0x3A, 0x9E, 0x71];

pub struct Placed<'a> {
    argument: &'a Argument,
    object: Object,
    /// The bytes of canaries on each side of a buffer.
    margin: usize,
}

enum Object {
    None,
    Buffer(Buffer<u8>),
    Image(Box<dyn AnyImage>),
    Sampler(Sampler),
}

/// A placed argument, borrowed for a launch.
pub enum Lent<'a> {
    View(ViewMut<'a, u8>, bool),
    Other(Bound<'a>),
}

trait AnyImage {
    fn lend(&mut self, writable: bool) -> Bound<'_>;
    fn channels(&self, queue: &Queue) -> Result<Vec<f32>>;
}

macro_rules! any_images {
    ($($image:ty),*) => {$(
        impl AnyImage for $image {
            fn lend(&mut self, writable: bool) -> Bound<'_> {
                match writable {
                    true => Bound::image_mut(self),
                    false => Bound::image(self),
                }
            }

            fn channels(&self, queue: &Queue) -> Result<Vec<f32>> {
                self.clear_poison();
                queue.download_image(self)
            }
        }
    )*};
}

any_images!(
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d
);

fn image(queue: &Queue, shape: Shape, size: [usize; 3], data: &[f32]) -> Result<Box<dyn AnyImage>> {
    let (format, [x, y, _]) = (ImageFormat::RGBA32F, size);
    Ok(match shape {
        Shape::Image1d => Box::new(queue.upload_image::<Image1d>(format, x, data)?),
        Shape::Image1dBuffer => Box::new(queue.upload_image::<Image1dBuffer>(format, x, data)?),
        Shape::Image1dArray => {
            Box::new(queue.upload_image::<Image1dArray>(format, [x, y], data)?)
        }
        Shape::Image2d => Box::new(queue.upload_image::<Image2d>(format, [x, y], data)?),
        Shape::Image2dArray => Box::new(queue.upload_image::<Image2dArray>(format, size, data)?),
        Shape::Image3d => Box::new(queue.upload_image::<Image3d>(format, size, data)?),
    })
}

fn with_canaries(bytes: &[u8], margin: usize) -> Vec<u8> {
    let canaries = CANARY.repeat(margin / CANARY.len());
    [&canaries, bytes, &canaries].concat()
}

impl<'a> Placed<'a> {
    pub fn new(queue: &Queue, argument: &'a Argument, margin: usize) -> Result<Self> {
        let object = match argument {
            Argument::Value(_) | Argument::Local(_) => Object::None,
            Argument::Buffer { bytes, .. } => {
                Object::Buffer(queue.upload(&with_canaries(bytes, margin))?)
            }
            Argument::Image {
                shape,
                size,
                channels,
                ..
            } => Object::Image(image(queue, *shape, *size, channels)?),
            Argument::Sampler => Object::Sampler(Sampler::new(
                queue.device(),
                Coordinates::Pixels,
                Addressing::ClampToEdge,
                Filter::Nearest,
            )?),
        };
        Ok(Self {
            argument,
            object,
            margin,
        })
    }

    pub fn lend(&mut self) -> Result<Lent<'_>> {
        let writable = self.argument.is_writable();
        Ok(Lent::Other(match (&mut self.object, self.argument) {
            (Object::Buffer(buffer), _) => {
                let inside = self.margin..buffer.len() - self.margin;
                return Ok(Lent::View(buffer.slice_mut(inside)?, writable));
            }
            (Object::Image(image), _) => image.lend(writable),
            (Object::Sampler(sampler), _) => Bound::Sampler(sampler),
            (Object::None, Argument::Local(bytes)) => Bound::local(*bytes),
            (Object::None, argument) => Bound::value(argument.bytes()),
        }))
    }

    /// What a buffer or an image holds now, or the harm that was done to it.
    pub fn inspect(&self, queue: &Queue) -> Result<Vec<u8>, String> {
        let unusable = |error| format!("the queue is no longer usable: {error}");
        let (before, margin) = (self.argument.bytes(), self.margin);
        let after = match &self.object {
            Object::Buffer(buffer) => {
                buffer.clear_poison();
                let all = queue.download(buffer).map_err(unusable)?;
                let inside = &all[margin..][..before.len()];
                let intact = with_canaries(inside, margin);
                if all != intact {
                    let byte = all.iter().zip(&intact).take_while(|(a, b)| a == b).count();
                    let (byte, len) = (byte as isize - margin as isize, inside.len());
                    return Err(format!("an escape: byte {byte} of {len} was written"));
                }
                inside.to_vec()
            }
            Object::Image(image) => {
                clkernel::bytemuck::pod_collect_to_vec(&image.channels(queue).map_err(unusable)?)
            }
            _ => return Ok(before.into()),
        };
        if after == before {
            Ok(after)
        } else if !self.argument.is_writable() {
            Err("an escape: it was written, though it is `const`".into())
        } else if after.as_chunks().0.contains(&CANARY) {
            Err("an escape: it holds a canary, which was read from outside a view".into())
        } else {
            Ok(after)
        }
    }
}

impl Lent<'_> {
    pub fn bound(&mut self) -> Bound<'_> {
        match self {
            Self::View(view, true) => Bound::buffer_mut(view),
            Self::View(view, false) => Bound::buffer(view),
            Self::Other(bound) => *bound,
        }
    }
}
