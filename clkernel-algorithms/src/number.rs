//! The types that have built-in operators.

use bytemuck::Pod;

/// An integer or a float of up to 64 bits, `f16` among them.
pub trait Number: Pod + Sealed {}

pub trait Sealed {
    const FORMAT: Format;
}

/// How a number's bits are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub(crate) kind: Kind,
    pub(crate) size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Unsigned,
    Signed,
    Float,
}

impl Format {
    /// The format for work in which an integer's sign makes no difference, so that signed and
    /// unsigned types share a program.
    pub(crate) fn signless(self) -> Self {
        let kind = match self.kind {
            Kind::Signed => Kind::Unsigned,
            kind => kind,
        };
        Self { kind, ..self }
    }

    pub(crate) fn is_float_of(self, size: usize) -> bool {
        self.kind == Kind::Float && self.size == size
    }
}

macro_rules! numbers {
    ($kind:ident: $($ty:ty),*) => {$(
        impl Number for $ty {}

        impl Sealed for $ty {
            const FORMAT: Format = Format {
                kind: Kind::$kind,
                size: size_of::<$ty>(),
            };
        }
    )*};
}

numbers!(Unsigned: u8, u16, u32, u64, usize);
numbers!(Signed: i8, i16, i32, i64, isize);
numbers!(Float: half::f16, f32, f64);
