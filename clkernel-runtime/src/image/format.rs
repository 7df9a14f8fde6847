//! How an image stores a pixel.

use std::fmt;

use opencl_sys as cl;

use super::pixel::{Pixel, Scalar};
use crate::{Error, Result};

/// Defines an enum from one table of its variants' driver codes and one further property.
macro_rules! coded {
    (
        $(#[$about:meta])* $name:ident, $property:ident: $type:ty {
            $($(#[$doc:meta])* $variant:ident = $code:ident, $value:expr;)*
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            pub(super) fn code(self) -> u32 {
                match self { $(Self::$variant => cl::$code,)* }
            }

            fn from_code(code: u32) -> Option<Self> {
                match code { $(cl::$code => Some(Self::$variant),)* _ => None }
            }

            fn $property(self) -> $type {
                match self { $(Self::$variant => $value,)* }
            }
        }
    };
}

coded! {
    /// The channels of a pixel, in their order in memory.
    ChannelOrder, channels: usize {
        /// Red.
        R = CL_R, 1;
        /// Alpha.
        A = CL_A, 1;
        /// Red and green.
        Rg = CL_RG, 2;
        /// Red and alpha.
        Ra = CL_RA, 2;
        /// Red, green and blue, for the packed channel types alone.
        Rgb = CL_RGB, 3;
        /// Red, green, blue and alpha.
        Rgba = CL_RGBA, 4;
        /// Blue, green, red and alpha.
        Bgra = CL_BGRA, 4;
        /// Alpha, red, green and blue.
        Argb = CL_ARGB, 4;
        /// Alpha, blue, green and red.
        Abgr = CL_ABGR, 4;
        /// Like `Rgba` with the sRGB curve, which kernels read as linear.
        Srgba = CL_sRGBA, 4;
        /// One value that is read in all four channels.
        Intensity = CL_INTENSITY, 1;
        /// One value that is read as red, green and blue.
        Luminance = CL_LUMINANCE, 1;
    }
}

coded! {
    /// How a channel is stored, and so which type the host transfers and which function a kernel
    /// reads it with.
    ChannelType, scalar: Scalar {
        /// `u8`, which `read_imagef` scales to 0 to 1.
        UnormInt8 = CL_UNORM_INT8, Scalar::U8;
        /// `u16`, which `read_imagef` scales to 0 to 1.
        UnormInt16 = CL_UNORM_INT16, Scalar::U16;
        /// `i8`, which `read_imagef` scales to −1 to 1.
        SnormInt8 = CL_SNORM_INT8, Scalar::I8;
        /// `i16`, which `read_imagef` scales to −1 to 1.
        SnormInt16 = CL_SNORM_INT16, Scalar::I16;
        /// `u8`, for `read_imageui`.
        UnsignedInt8 = CL_UNSIGNED_INT8, Scalar::U8;
        /// `u16`, for `read_imageui`.
        UnsignedInt16 = CL_UNSIGNED_INT16, Scalar::U16;
        /// `u32`, for `read_imageui`.
        UnsignedInt32 = CL_UNSIGNED_INT32, Scalar::U32;
        /// `i8`, for `read_imagei`.
        SignedInt8 = CL_SIGNED_INT8, Scalar::I8;
        /// `i16`, for `read_imagei`.
        SignedInt16 = CL_SIGNED_INT16, Scalar::I16;
        /// `i32`, for `read_imagei`.
        SignedInt32 = CL_SIGNED_INT32, Scalar::I32;
        /// `f16`, for `read_imagef`.
        HalfFloat = CL_HALF_FLOAT, Scalar::F16;
        /// `f32`, for `read_imagef`.
        Float = CL_FLOAT, Scalar::F32;
        /// Three channels of 5, 6 and 5 bits packed in a `u16`, for `read_imagef`.
        UnormShort565 = CL_UNORM_SHORT_565, Scalar::U16;
        /// Three channels of 5 bits packed in a `u16`, for `read_imagef`.
        UnormShort555 = CL_UNORM_SHORT_555, Scalar::U16;
        /// Three channels of 10 bits packed in a `u32`, for `read_imagef`.
        UnormInt101010 = CL_UNORM_INT_101010, Scalar::U32;
    }
}

/// The channels of an image's pixels, and how each is stored.
///
/// [`Device::image_formats`](crate::Device::image_formats) lists those that a device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    order: ChannelOrder,
    channel_type: ChannelType,
}

impl ImageFormat {
    /// Four `u8` channels that kernels see as 0 to 1. Every device with images has it.
    pub const RGBA8: Self = Self::new(ChannelOrder::Rgba, ChannelType::UnormInt8);

    /// Four `f32` channels. Every device with images has it.
    pub const RGBA32F: Self = Self::new(ChannelOrder::Rgba, ChannelType::Float);

    /// The format with these channels of this type.
    pub const fn new(order: ChannelOrder, channel_type: ChannelType) -> Self {
        Self {
            order,
            channel_type,
        }
    }

    /// The channels.
    pub const fn order(self) -> ChannelOrder {
        self.order
    }

    /// How each channel is stored.
    pub const fn channel_type(self) -> ChannelType {
        self.channel_type
    }

    /// The bytes of one pixel.
    pub fn pixel_size(self) -> usize {
        self.scalars() * self.channel_type.scalar().size()
    }

    fn is_packed(self) -> bool {
        use ChannelType::{UnormInt101010, UnormShort555, UnormShort565};
        matches!(
            self.channel_type,
            UnormShort565 | UnormShort555 | UnormInt101010
        )
    }

    fn scalars(self) -> usize {
        if self.is_packed() {
            1
        } else {
            self.order.channels()
        }
    }

    pub(super) fn codes(self) -> [u32; 2] {
        [self.order.code(), self.channel_type.code()]
    }

    /// `None` for a format that has no name here, or whose size OpenCL does not define.
    pub(super) fn from_codes([order, channel_type]: [u32; 2]) -> Option<Self> {
        let format = Self::new(
            ChannelOrder::from_code(order)?,
            ChannelType::from_code(channel_type)?,
        );
        (format.is_packed() == (format.order == ChannelOrder::Rgb)).then_some(format)
    }

    /// How many `P` make one pixel.
    pub(super) fn elements_per_pixel<P: Pixel>(self) -> Result<usize> {
        let (scalar, scalars) = (self.channel_type.scalar(), self.scalars());
        if P::SCALAR == scalar && [1, scalars].contains(&P::CHANNELS) {
            return Ok(scalars / P::CHANNELS);
        }
        Err(Error::invalid(format_args!(
            "an image of format {self} is transferred as `{scalar}` or `[{scalar}; {scalars}]`, not as `{}`",
            std::any::type_name::<P>()
        )))
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}/{:?}", self.order, self.channel_type)
    }
}
