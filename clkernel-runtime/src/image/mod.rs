//! Images and samplers.

mod format;
mod pixel;
mod sampler;
mod storage;
mod transfer;

use std::ffi::c_void;
use std::fmt;

pub use format::{ChannelOrder, ChannelType, ImageFormat};
pub use pixel::Pixel;
pub use sampler::{Addressing, Coordinates, Filter, Sampler};

use self::storage::Kind;
pub(crate) use self::storage::Storage;
use crate::{Device, DeviceSlice, Dims, Error, ErrorKind, Result};

/// Any of the six image types, for the [`Queue`](crate::Queue) methods that serve them all.
pub trait Image: Stored + fmt::Debug {
    /// A size or a position in the image. The layer of an array comes last.
    type Size: Dims;
}

pub trait Stored: Sized {
    const KIND: &'static Kind;
    fn wrap(storage: Storage) -> Self;
    fn storage(&self) -> &Storage;
}

macro_rules! images {
    ($($(#[$doc:meta])* $name:ident: $kind:ident, $size:ty, $unpad:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name(Storage);

        impl $name {
            /// The size in pixels.
            pub fn size(&self) -> $size {
                $unpad(self.0.size)
            }

            /// How the pixels are stored.
            pub fn format(&self) -> ImageFormat {
                self.0.format
            }

            /// Like [`DeviceSlice::clear_poison`], for all pixels.
            pub fn clear_poison(&self) {
                self.0.footprint().clear();
            }

            /// The `cl_mem`, on the terms of [`DeviceSlice::as_raw`].
            pub fn as_raw(&self) -> *mut c_void {
                self.0.mem().raw()
            }
        }

        impl Image for $name {
            type Size = $size;
        }

        impl Stored for $name {
            const KIND: &'static Kind = &Kind::$kind;

            fn wrap(storage: Storage) -> Self {
                Self(storage)
            }

            fn storage(&self) -> &Storage {
                &self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} of {:?} {}", Self::KIND.name, self.size(), self.format())
            }
        }
    )*};
}

images! {
    /// An `image1d_t`: a row of pixels.
    Image1d: LINE, usize, |[x, _, _]: [usize; 3]| x;
    /// An `image1d_array_t`, of size `[width, layers]`.
    Image1dArray: LINES, [usize; 2], |[x, y, _]: [usize; 3]| [x, y];
    /// An `image1d_buffer_t`: a long row of pixels that is also a buffer.
    Image1dBuffer: BUFFER, usize, |[x, _, _]: [usize; 3]| x;
    /// An `image2d_t`, of size `[width, height]`.
    ///
    /// ```
    /// use clkernel::{Image2d, ImageFormat};
    ///
    /// clkernel::cl_kernel! {
    ///     kernel void invert(read_only image2d_t from, write_only image2d_t to) {
    ///         int2 at = (int2)(get_global_id(0), get_global_id(1));
    ///         write_imagef(to, at, 1.0f - read_imagef(from, at));
    ///     }
    /// }
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let from: Image2d = queue.upload_image(ImageFormat::RGBA8, [1, 1], &[[255u8, 0, 55, 0]])?;
    /// let mut to: Image2d = queue.zeros_image(ImageFormat::RGBA8, from.size())?;
    /// invert(&from, &mut to).run(&queue, from.size())?;
    /// assert_eq!(queue.download_image::<u8>(&to)?, [0, 255, 200, 255]);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    Image2d: PLANE, [usize; 2], |[x, y, _]: [usize; 3]| [x, y];
    /// An `image2d_array_t`, of size `[width, height, layers]`.
    Image2dArray: PLANES, [usize; 3], std::convert::identity;
    /// An `image3d_t`, of size `[width, height, depth]`.
    Image3d: VOLUME, [usize; 3], std::convert::identity;
}

impl Image1dBuffer {
    /// The pixels as a buffer, without a copy. [`DeviceSlice::cast`] gives them a type.
    pub fn bytes(&self) -> &DeviceSlice<u8> {
        self.0
            .buffer()
            .expect("this kind of image is made over a buffer")
    }

    /// Like [`bytes`](Self::bytes), for writing.
    pub fn bytes_mut(&mut self) -> &mut DeviceSlice<u8> {
        self.0
            .buffer_mut()
            .expect("this kind of image is made over a buffer")
    }
}

impl Device {
    /// The formats that images of type `I` can have here. Kernels can write all but a few, such as
    /// sRGB on most GPUs; a launch that would write one of those gives an error.
    ///
    /// # Errors
    /// If the driver cannot list them.
    pub fn image_formats<I: Image>(&self) -> Result<Vec<ImageFormat>> {
        I::KIND.all_formats(self)
    }
}

fn require_images(device: &Device) -> Result<()> {
    if device.supports_images() {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Unsupported,
        format_args!("{device} has no images or samplers"),
    ))
}
