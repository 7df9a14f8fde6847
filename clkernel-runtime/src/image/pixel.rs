//! The host types that image transfers take.

use std::fmt;

use bytemuck::Pod;
use half::f16;

use crate::vector;

/// A channel or a whole pixel on the host: `u8`, `i8`, `u16`, `i16`, `u32`, `i32`, `f16` or `f32`,
/// an array of one of them, or a vector of two or four. A transfer checks it against the format.
pub trait Pixel: Pod + Channels {}

pub trait Channels {
    const SCALAR: Scalar;
    const CHANNELS: usize;
}

macro_rules! scalars {
    ($($variant:ident $type:ident $two:ident $four:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Scalar {
            $($variant,)*
        }

        impl Scalar {
            pub(super) fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$type>(),)* }
            }
        }

        impl fmt::Display for Scalar {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => stringify!($type),)* })
            }
        }

        $(
            scalars!(@pixel $variant, $type, 1);
            scalars!(@pixel $variant, [$type; N], N, N);
            scalars!(@pixel $variant, vector::$two, 2);
            scalars!(@pixel $variant, vector::$four, 4);
        )*
    };
    (@pixel $scalar:ident, $type:ty, $channels:expr $(, $length:ident)?) => {
        impl$(<const $length: usize>)? Pixel for $type {}

        impl$(<const $length: usize>)? Channels for $type {
            const SCALAR: Scalar = Scalar::$scalar;
            const CHANNELS: usize = $channels;
        }
    };
}

scalars! {
    U8 u8 Uchar2 Uchar4,
    I8 i8 Char2 Char4,
    U16 u16 Ushort2 Ushort4,
    I16 i16 Short2 Short4,
    U32 u32 Uint2 Uint4,
    I32 i32 Int2 Int4,
    F16 f16 Half2 Half4,
    F32 f32 Float2 Float4,
}
