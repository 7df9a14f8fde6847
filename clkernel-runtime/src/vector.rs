//! OpenCL's vector types, with the device's size and alignment.
//!
//! Their lanes are fields, named `x` to `w` or `s0` to `sf` as in C. Arithmetic works lane by lane,
//! with a vector or a number on the right, and overflows as the lanes' own type does in Rust.
//!
//! Each converts from and to an array, and dereferences to one. A three-element vector has the
//! size of four; the fourth is padding, which `Debug` and `==` ignore. With the `glam` feature,
//! those of two to four elements also convert from and to glam's vectors.
//!
//! ```
//! use clkernel::vector::Float3;
//!
//! let mut position = Float3::new(1.0, 2.0, 3.0);
//! position += Float3::splat(0.5) * 2.0;
//! position.z = -position[0];
//! assert_eq!(position.to_array(), [2.0, 3.0, -2.0]);
//! assert_eq!(size_of::<Float3>(), 16);
//! ```

use std::any::TypeId;
use std::fmt;
use std::ops::{self, Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use half::f16;

macro_rules! vectors {
    ($($c:literal $scalar:ty: $($name:ident $len:tt $align:literal),*;)*) => {
        /// The identity and the name in Rust of the type that C calls `name`.
        pub(crate) fn by_c_name(name: &str) -> Option<(TypeId, &'static str)> {
            match name {
                $($(concat!($c, $len) => Some((TypeId::of::<$name>(), stringify!($name))),)*)*
                _ => None,
            }
        }

        $($(vector!($c $scalar: $name $len $align);)*)*
    };
}

macro_rules! vector {
    ($c:literal $scalar:ty: $name:ident 2 $align:literal) => {
        vector!($c $scalar: $name 2 $align [x y]);
    };
    ($c:literal $scalar:ty: $name:ident 3 $align:literal) => {
        vector!($c $scalar: $name 3 $align [x y z] padding);
    };
    ($c:literal $scalar:ty: $name:ident 4 $align:literal) => {
        vector!($c $scalar: $name 4 $align [x y z w]);
    };
    ($c:literal $scalar:ty: $name:ident 8 $align:literal) => {
        vector!($c $scalar: $name 8 $align [s0 s1 s2 s3 s4 s5 s6 s7]);
    };
    ($c:literal $scalar:ty: $name:ident 16 $align:literal) => {
        vector!($c $scalar: $name 16 $align [s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf]);
    };
    ($c:literal $scalar:ty: $name:ident $len:literal $align:literal [$($lane:ident)*] $($padding:ident)?) => {
        #[doc = concat!("OpenCL's `", $c, $len, "`.")]
        #[derive(Clone, Copy, Default)]
        #[repr(C, align($align))]
        #[allow(missing_docs, clippy::manual_non_exhaustive)]
        pub struct $name {
            $(pub $lane: $scalar,)*
            $($padding: $scalar,)?
        }

        // SAFETY: the type is a row of numbers whose size is its alignment, so it has no padding.
        unsafe impl Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl Pod for $name {}

        impl $name {
            /// The vector of these lanes.
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub const fn new($($lane: $scalar),*) -> Self {
                Self {
                    $($lane,)*
                    $($padding: <$scalar>::from_ne_bytes([0; size_of::<$scalar>()]),)?
                }
            }

            /// The vector with `value` in every lane.
            #[inline]
            pub const fn splat(value: $scalar) -> Self {
                Self::from_array([value; $len])
            }

            /// The vector of these elements.
            #[inline]
            pub const fn from_array([$($lane),*]: [$scalar; $len]) -> Self {
                Self::new($($lane),*)
            }

            /// The elements.
            #[inline]
            pub const fn to_array(self) -> [$scalar; $len] {
                [$(self.$lane),*]
            }
        }

        operators!($name $scalar: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign, Div div DivAssign div_assign);

        // The bound is put off, so that a vector of unsigned lanes merely lacks the operator.
        impl ops::Neg for $name
        where
            for<'a> $scalar: ops::Neg<Output = $scalar>,
        {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self::from_array(self.to_array().map(ops::Neg::neg))
            }
        }

        impl From<[$scalar; $len]> for $name {
            #[inline]
            fn from(elements: [$scalar; $len]) -> Self {
                Self::from_array(elements)
            }
        }

        impl From<$name> for [$scalar; $len] {
            #[inline]
            fn from(vector: $name) -> Self {
                vector.to_array()
            }
        }

        impl Deref for $name {
            type Target = [$scalar; $len];

            #[inline]
            fn deref(&self) -> &Self::Target {
                bytemuck::from_bytes(&bytemuck::bytes_of(self)[..size_of::<Self::Target>()])
            }
        }

        impl DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                bytemuck::from_bytes_mut(&mut bytemuck::bytes_of_mut(self)[..size_of::<Self::Target>()])
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                **self == **other
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}

macro_rules! operators {
    ($name:ident $scalar:ty: $($trait:ident $method:ident $assign:ident $assign_method:ident),*) => {$(
        impl<Right: Operand<Self>> ops::$trait<Right> for $name {
            type Output = Self;

            #[inline]
            fn $method(self, right: Right) -> Self {
                Self::from_array(zip(*self, *right.spread(), ops::$trait::$method))
            }
        }

        impl<Right: Operand<Self>> ops::$assign<Right> for $name {
            #[inline]
            fn $assign_method(&mut self, right: Right) {
                *self = ops::$trait::$method(*self, right);
            }
        })*

        impl Operand<$name> for $name {
            #[inline]
            fn spread(self) -> Self {
                self
            }
        }

        impl Operand<$name> for $scalar {
            #[inline]
            fn spread(self) -> $name {
                $name::splat(self)
            }
        }
    };
}

use sealed::Operand;

mod sealed {
    /// What can stand to the right of a `Vector`: another one, or the number for all its lanes.
    pub trait Operand<Vector> {
        fn spread(self) -> Vector;
    }
}

#[inline]
fn zip<T: Copy, const N: usize>(left: [T; N], right: [T; N], operate: fn(T, T) -> T) -> [T; N] {
    std::array::from_fn(|lane| operate(left[lane], right[lane]))
}

vectors! {
    "char" i8: Char2 2 2, Char3 3 4, Char4 4 4, Char8 8 8, Char16 16 16;
    "uchar" u8: Uchar2 2 2, Uchar3 3 4, Uchar4 4 4, Uchar8 8 8, Uchar16 16 16;
    "short" i16: Short2 2 4, Short3 3 8, Short4 4 8, Short8 8 16, Short16 16 32;
    "ushort" u16: Ushort2 2 4, Ushort3 3 8, Ushort4 4 8, Ushort8 8 16, Ushort16 16 32;
    "int" i32: Int2 2 8, Int3 3 16, Int4 4 16, Int8 8 32, Int16 16 64;
    "uint" u32: Uint2 2 8, Uint3 3 16, Uint4 4 16, Uint8 8 32, Uint16 16 64;
    "long" i64: Long2 2 16, Long3 3 32, Long4 4 32, Long8 8 64, Long16 16 128;
    "ulong" u64: Ulong2 2 16, Ulong3 3 32, Ulong4 4 32, Ulong8 8 64, Ulong16 16 128;
    "half" f16: Half2 2 4, Half3 3 8, Half4 4 8, Half8 8 16, Half16 16 32;
    "float" f32: Float2 2 8, Float3 3 16, Float4 4 16, Float8 8 32, Float16 16 64;
    "double" f64: Double2 2 16, Double3 3 32, Double4 4 32, Double8 8 64, Double16 16 128;
}

#[cfg(feature = "glam")]
macro_rules! glam_conversions {
    ($($ours:ident = $theirs:ident),*) => {$(
        impl From<glam::$theirs> for $ours {
            #[inline]
            fn from(vector: glam::$theirs) -> Self {
                Self::from_array(vector.to_array())
            }
        }

        impl From<$ours> for glam::$theirs {
            #[inline]
            fn from(vector: $ours) -> Self {
                Self::from_array(vector.to_array())
            }
        }
    )*};
}

#[cfg(feature = "glam")]
glam_conversions! {
    Char2 = I8Vec2, Char3 = I8Vec3, Char4 = I8Vec4, Uchar2 = U8Vec2, Uchar3 = U8Vec3, Uchar4 = U8Vec4,
    Short2 = I16Vec2, Short3 = I16Vec3, Short4 = I16Vec4, Ushort2 = U16Vec2, Ushort3 = U16Vec3, Ushort4 = U16Vec4,
    Int2 = IVec2, Int3 = IVec3, Int4 = IVec4, Uint2 = UVec2, Uint3 = UVec3, Uint4 = UVec4,
    Long2 = I64Vec2, Long3 = I64Vec3, Long4 = I64Vec4, Ulong2 = U64Vec2, Ulong3 = U64Vec3, Ulong4 = U64Vec4,
    Float2 = Vec2, Float3 = Vec3, Float3 = Vec3A, Float4 = Vec4, Double2 = DVec2, Double3 = DVec3, Double4 = DVec4
}
